use unmoved_ledger::{Allowance, Comparison, Event};

use crate::{compared, from_entry, log, logs, spawn, write};

fn allowance(keys: &str) -> Allowance {
    toml::from_str(&format!("{keys}\nreason = 'wanted'")).unwrap()
}

fn narrowest(comparison: &Comparison) -> Allowance {
    from_entry(&Allowance::narrowest(&comparison.deltas().next().unwrap(), "wanted").to_toml())
}

#[test]
fn a_bad_entry_says_what_is_wrong() {
    for (entry, expected) in [
        ("class = 'value'", "needs a `reason`"),
        ("class = 'value'\nreason = ' '", "needs a `reason`"),
        ("scenario = 'nightly'\nreason = 'x'", "would let every change pass"),
        ("class = 'moved'\nreason = 'x'", "unknown variant `moved`"),
        ("target = '[a'\nreason = 'x'", "unclosed character class"),
        ("clas = 'value'\nreason = 'x'", "unknown field `clas`"),
    ] {
        let error = toml::from_str::<Allowance>(entry).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn every_key_narrows_and_entries_that_match_nothing_are_told() {
    let mut comparison = compared([write("out/charges.csv", "1")], [write("out/charges.csv", "2")]);
    let stale = ["class = 'extra'", "kind = 'log'", "target = 'charges*'", "case = 'x'", "delta = '0'"];
    assert_eq!(comparison.allow(&stale.map(allowance)), [false; 5]);
    assert_eq!(comparison.allow(&[allowance("scenario = 'other'\nclass = 'value'")]), [false]);
    assert!(comparison.changed());
    assert_eq!(comparison.allow(&["target = '*charges*'", "class = 'value'"].map(allowance)), [true; 2]);
    assert_eq!(comparison.deltas().next().unwrap().allowed(), Some("wanted"));
    assert!(!comparison.changed());
}

#[test]
fn allowing_a_value_hides_neither_its_move_nor_where_that_is() {
    let old = [write("b", "1"), log("x"), log("y"), log("z"), write("a", "1")];
    let mut comparison = compared(old, [write("b", "2"), log("x"), write("a", "2"), log("y"), log("z")]);
    comparison.allow(&[allowance("class = 'value'")]);
    assert_eq!(comparison.first_divergence().unwrap().new_index, 2);
}

#[test]
fn the_narrowest_entry_is_valid_for_any_target_and_reason() {
    for target in ["a[1]*?.csv", "{a,b}", r"a\b\", "it's \"x\"", "a\nb\u{1b}\u{7f}", "**/é", "!a/", ""] {
        let mut comparison = compared([], [write(target, ""), write("a1.csv", "")]);
        let reason = "\"\n[[allow]]\\ '''";
        let entry = Allowance::narrowest(&comparison.deltas().next().unwrap(), reason).to_toml();
        assert!(entry.chars().all(|c| c == '\n' || !c.is_control()));
        comparison.allow(&[from_entry(&entry)]);
        let allowed: Vec<_> = comparison.deltas().map(|delta| delta.allowed()).collect();
        assert_eq!(allowed, [Some(reason), None], "{entry}");
    }
}

#[test]
fn an_id_holds_when_events_shift_but_not_for_another_change() {
    let entry = narrowest(&compared(logs(&["total 1"]), logs(&["total 2"])));
    let allows = |old: &[&str], new: &[&str]| compared(logs(old), logs(new)).allow(std::slice::from_ref(&entry))[0];
    assert!(allows(&["a", "total 1"], &["a", "b", "total 2"]));
    assert!(!allows(&["total 1"], &["total 3"]));
}

#[test]
fn allowing_a_second_charge_does_not_allow_a_third() {
    let charges = |count| vec![spawn("pay 5"); count];
    let mut comparison = compared(charges(1), charges(3));
    assert_eq!(comparison.allow(&[narrowest(&compared(charges(1), charges(2)))]), [true]);
    assert!(comparison.changed());
}

#[test]
fn allowing_a_move_past_a_line_does_not_allow_one_past_a_write() {
    let with_mail_at = |index| {
        let mut events: Vec<Event> = vec![write("db", ""), log("a"), log("b")];
        events.insert(index, spawn("mail ann"));
        events
    };
    let entry = narrowest(&compared(with_mail_at(3), with_mail_at(1)));
    assert_eq!(compared(with_mail_at(3), with_mail_at(0)).allow(&[entry]), [false]);
}

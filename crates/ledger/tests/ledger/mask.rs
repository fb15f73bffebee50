use serde_json::json;
use unmoved_ledger::{Event, Kind, Mask};

use crate::{ledger, log, spawn, write};

/// Also checks that masking twice changes nothing more.
fn masked(entry: &str, event: Event) -> Event {
    let masks = [toml::from_str::<Mask>(entry).unwrap()];
    let mut ledger = ledger([event]);
    assert_eq!(ledger.mask(&masks), [true], "{entry}");
    let once = ledger.clone();
    ledger.mask(&masks);
    assert_eq!(ledger, once, "{entry}");
    ledger.cases[0].events.remove(0)
}

#[test]
fn a_pattern_hides_its_groups_or_its_whole_match() {
    for (pattern, expected) in [
        (r"took (\d+) ms", "job 7 took <masked> ms"),
        (r"(\d) took ((\d)\d)", "job <masked> took <masked> ms"),
        (r"\d*", "job <masked> took <masked> ms"),
        (r"[a-z]+", "<masked> 7 <masked> 12 <masked>"),
        (r"^.", "<masked>ob 7 took 12 ms"),
    ] {
        assert_eq!(masked(&format!("pattern = '{pattern}'"), log("job 7 took 12 ms")), log(expected));
    }
}

#[test]
fn a_field_is_a_path_into_the_payload_or_the_target() {
    assert_eq!(masked("field = 'args.1'", spawn("cp a b")), spawn("cp a <masked>"));
    assert_eq!(masked("field = 'text'", log("a")), log("<masked>"));
    assert_eq!(masked("field = 'target'\npattern = '\\d+'", write("a1", "1")), write("a<masked>", "1"));
    let zip = |time| Event::new(Kind::FsWrite, "z", &json!({"op": "write", "zip": {"a.txt": {"time": time}}}));
    for field in ["zip.a.txt.time", "zip.*.time"] {
        assert_eq!(masked(&format!("field = '{field}'"), zip(json!(5))), zip(json!("<masked>")));
    }
}

#[test]
fn masks_that_match_nothing_are_told() {
    let narrowed = ["scenario = 'other'", "kind = 'log'", "target = '*.txt'", "field = 'mode'", "target = '*.csv'"];
    let masks = narrowed.map(|key| toml::from_str::<Mask>(&format!("{key}\npattern = '1'")).unwrap());
    assert_eq!(ledger([write("out/a.csv", "1")]).mask(&masks), [false, false, false, false, true]);
}

#[test]
fn a_bad_mask_says_what_is_wrong() {
    for (entry, expected) in [("kind = 'log'", "needs a `field`"), ("pattern = '('", "unclosed group")] {
        assert!(toml::from_str::<Mask>(entry).unwrap_err().to_string().contains(expected));
    }
}

#[test]
fn a_pattern_leaves_digests_alone() {
    let mut sealed = ledger([write("a", &"1\n".repeat(9000))]);
    let _ = sealed.seal();
    assert_eq!(sealed.mask(&[toml::from_str(r"pattern = '\d'").unwrap()]), [false]);
}

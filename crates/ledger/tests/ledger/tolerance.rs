use serde_json::{Value, json};
use unmoved_ledger::{Class, Rules};

use crate::{call, classes, compared_by, file_of, from_entry, headers, ledger, log, returned, sentences};

fn rules(entry: &str) -> Rules {
    Rules { tolerances: vec![from_entry(&format!("[[tolerance]]\n{entry}"))], ..Rules::default() }
}

#[test]
fn a_tolerance_covers_its_field_and_its_distance_and_only_floats() {
    let rules = rules("field = 'value.total'\nrelative = 1e-3\nabsolute = 1e-9");
    let total = |total: Value| json!({"total": total});
    for (old, new, passes) in [
        (total(json!(0.3)), total(json!(0.1 + 0.2)), true),
        (total(json!([1.5, {"a": 2.0}])), total(json!([1.5001, {"a": 2.0001}])), true),
        (total(json!(0.0)), total(json!(1e-12)), true),
        (total(json!(0.0)), total(json!({"$": "float", "value": "-0.0"})), true),
        (total(json!(3)), total(json!(3.000001)), true),
        (total(json!(1.0)), total(json!(1.01)), false),
        (total(json!(3)), total(json!(3.0)), false),
        (total(json!(100_000)), total(json!(100_001)), false),
        (total(json!(1.0)), total(json!({"$": "float", "value": "nan"})), false),
        (json!({"tax": 0.3}), json!({"tax": 0.1 + 0.2}), false),
    ] {
        for header in headers() {
            let comparison = compared_by(&rules, &header, &[returned(old.clone())], &[returned(new.clone())]);
            assert_eq!((!comparison.changed(), comparison.remarks().tolerated[0]), (passes, passes), "{old} {new}");
        }
    }
}

#[test]
fn drift_is_no_move_and_no_part_of_another_delta() {
    let compare = |old: &[_], new: &[_]| compared_by(&rules("relative = 1e-6"), &headers()[0], old, new);
    let [low, high, other] = [0.3, 0.1 + 0.2, 9.5].map(|amount| call("pay", json!([amount])));
    assert!(!compare(&[low.clone(), log("a"), high.clone()], &[high.clone(), log("a"), low.clone()]).changed());
    assert_eq!(classes(&compare(&[log("a"), low], &[other, log("a"), high])), [Class::Extra]);

    let comparison = compare(&[returned(json!({"a": 0.3, "b": 1}))], &[returned(json!({"a": 0.1 + 0.2, "b": 2}))]);
    assert_eq!(sentences(&comparison), ["in the result, b is now 2, not 1"]);
}

#[test]
fn a_large_value_under_a_tolerance_is_stored_readable() {
    let (mut stored, rules) = (ledger([returned(json!(vec![0.125; 3000]))]), rules("absolute = 0.01"));
    assert!(stored.seal_for(&rules).is_empty() && file_of(&stored).contains("0.125") && !rules.need_vault_for(&stored));
    assert!(!stored.seal().is_empty() && rules.need_vault_for(&stored));
}

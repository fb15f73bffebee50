//! Private fields that only changed their name, which nothing outside the class can notice.

use serde_json::{Map, Value};

use crate::normal::TYPE;

/// Gives each private field of `new` that took the place of one of `old` the old name, and lists those pairs.
pub(super) fn undo(old: &Value, new: &mut Value, renames: &mut Vec<(String, String)>) {
    match (old, new) {
        (Value::Array(old), Value::Array(new)) => old.iter().zip(new).for_each(|(old, new)| undo(old, new, renames)),
        (Value::Object(old), Value::Object(new)) => {
            if old.contains_key(TYPE)
                && let (Some(Value::Object(was)), Some(Value::Object(is))) = (old.get("fields"), new.get_mut("fields"))
            {
                undo_in_fields(was, is, renames);
            }
            for (name, new) in new {
                old.get(name).inspect(|old| undo(old, new, renames));
            }
        }
        _ => {}
    }
}

fn undo_in_fields(old: &Map<String, Value>, new: &mut Map<String, Value>, renames: &mut Vec<(String, String)>) {
    let only_in = |fields: &Map<String, Value>, others: &Map<String, Value>| -> Vec<String> {
        fields.keys().filter(|name| name.starts_with(['_', '#']) && !others.contains_key(*name)).cloned().collect()
    };
    let (gone, added) = (only_in(old, new), only_in(new, old));
    if gone.len() == added.len() {
        for (was, is) in gone.into_iter().zip(added) {
            let value = new.shift_remove(&is).expect("the name was just listed");
            new.insert(was.clone(), value);
            renames.push((was, is));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::{Event, Header, Kind, Ledger, Payloads, compare};

    fn differs(old: Value, new: Value) -> bool {
        let [old, new] = [old, new].map(|fields| {
            let state = Event::new(Kind::State, "receiver", &json!({"value": [{"$": "Cart", "fields": fields}]}));
            Ledger::command(Header::new("cart", Payloads::Readable), vec![state])
        });
        compare(old, new).unwrap().changed()
    }

    #[test]
    fn a_private_field_may_change_its_name_and_nothing_else() {
        assert!(!differs(json!({"_lines": [1], "total": 2}), json!({"_items": [1], "total": 2})));
        assert!(differs(json!({"_lines": [1]}), json!({"_items": [2]})));
        assert!(differs(json!({"total": 2}), json!({"sum": 2})));
        assert!(differs(json!({"_hits": 1, "_misses": 0}), json!({"_hits": 0, "_misses": 1})));
    }
}

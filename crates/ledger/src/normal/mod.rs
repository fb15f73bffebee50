//! The form in which a payload is compared. What is stored keeps the program's own order and spelling.

mod sql;

use serde_json::{Map, Value, json};

pub(crate) use self::sql::respaced;
use crate::seal::{SEALED, UNORDERED, digest_of};
use crate::{Event, Kind};

/// The key that names the type of a value which JSON has no form for.
pub(crate) const TYPE: &str = "$";

/// Whether the order of a map's keys counts. That of a set's members or an instance's fields never does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MapOrder {
    #[default]
    Ignored,
    Compared,
}

impl Event {
    /// Whether the payload holds a program's values, in the forms of `docs/probes.md`.
    pub(crate) fn is_typed(&self) -> bool {
        match self.kind {
            Kind::Call | Kind::Return | Kind::Raise | Kind::State | Kind::DbExec => true,
            Kind::Log => !matches!(&*self.target, "stdout" | "stderr" | "syslog"),
            _ => false,
        }
    }

    /// `payload` is this event's own, sealed or not. Two that mean the same come out the same.
    pub(crate) fn normal(&self, payload: Value, order: MapOrder) -> Value {
        let mut payload = self.ordered(payload, order);
        if let (Kind::DbExec, Some(Value::String(sql))) = (self.kind, payload.get_mut("sql")) {
            *sql = respaced(sql);
        }
        payload
    }

    /// Like [`Self::normal`], but all text stays as a mask would find it.
    pub(crate) fn ordered(&self, mut payload: Value, order: MapOrder) -> Value {
        if self.is_typed() {
            order.envelope(&mut payload);
        }
        payload
    }
}

impl MapOrder {
    /// An object whose keys are ours: a payload, or a value with a type.
    fn envelope(self, envelope: &mut Value) {
        if digest_of(envelope).is_some() {
            return self.value(envelope);
        }
        let Value::Object(parts) = envelope else { return };
        parts.sort_keys();
        for (key, part) in parts {
            let is_sealed = digest_of(part).is_some();
            match (key.as_str(), part) {
                ("error", error) => self.envelope(error),
                ("fields" | "kwargs" | "params", Value::Object(named)) if !is_sealed => {
                    named.sort_keys();
                    self.values(named);
                }
                (key, part) => {
                    self.value(part);
                    let is_unordered = key == "members" || key == "entries" && self == Self::Ignored;
                    if let (true, Value::Array(items)) = (is_unordered, part) {
                        items.sort_by_cached_key(Value::to_string);
                    }
                }
            }
        }
    }

    fn value(self, value: &mut Value) {
        if digest_of(value).is_some() {
            if self == Self::Ignored {
                *value = json!({SEALED: value.get(UNORDERED).unwrap_or(&value[SEALED])});
            }
            return;
        }
        match value {
            Value::Object(parts) if parts.contains_key(TYPE) => self.envelope(value),
            Value::Object(map) => {
                if self == Self::Ignored {
                    map.sort_keys();
                }
                self.values(map);
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            _ => {}
        }
    }

    fn values(self, map: &mut Map<String, Value>) {
        map.values_mut().for_each(|value| self.value(value));
    }
}

//! `[[tolerance]]`: how far the user lets a float drift.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::normal::TYPE;
use crate::selector::{TargetGlob, named_parts, selects, step_into, toml_entry};
use crate::{Event, Kind};

/// One `[[tolerance]]` entry. Deserializing checks it; it takes effect through [`Rules`](crate::Rules).
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Entry")]
pub struct Tolerance(Entry);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    scenario: Option<String>,
    kind: Option<Kind>,
    target: Option<TargetGlob>,
    field: Option<String>,
    relative: Option<f64>,
    absolute: Option<f64>,
    reason: Option<String>,
}

impl TryFrom<Entry> for Tolerance {
    type Error = &'static str;

    fn try_from(entry: Entry) -> Result<Self, Self::Error> {
        match (entry.relative, entry.absolute) {
            (None, None) => Err("a tolerance needs `relative`, `absolute` or both, as in relative = 1e-9"),
            (Some(relative), _) if relative <= 0.0 || relative >= 1.0 => Err("`relative` must be between 0 and 1"),
            (_, Some(absolute)) if absolute <= 0.0 => Err("`absolute` must be above 0"),
            _ => Ok(Self(entry)),
        }
    }
}

impl Tolerance {
    /// The scenario that the entry is limited to.
    pub fn scenario(&self) -> Option<&str> {
        self.0.scenario.as_deref()
    }

    /// The entry as it stands in `unmoved.toml`, with a final newline.
    pub fn to_toml(&self) -> String {
        toml_entry("tolerance", &self.0)
    }

    /// Only a program's values and its sleeps hold floats.
    pub(crate) fn selects(&self, scenario: &str, event: &Event) -> bool {
        (event.is_typed() || event.kind == Kind::Clock)
            && self.scenario().is_none_or(|name| name == scenario)
            && selects(self.0.kind, self.0.target.as_ref(), event)
    }

    /// Gives each float of `new` the value that it has in `old`, if that is close enough. Tells whether any changed.
    pub(crate) fn snap(&self, old: &mut Value, new: &mut Value) -> bool {
        self.snap_at(self.0.field.as_deref().unwrap_or_default(), old, new)
    }

    fn snap_at(&self, path: &str, old: &mut Value, new: &mut Value) -> bool {
        if path.is_empty() && self.are_close(old, new) {
            *new = old.clone();
            return true;
        }
        let mut olds: std::collections::HashMap<_, _> = named_parts(old).into_iter().collect();
        named_parts(new).into_iter().fold(false, |snapped, (name, new)| {
            let rest = if path.is_empty() { Some(path) } else { step_into(path, &name) };
            rest.zip(olds.remove(&name)).is_some_and(|(rest, old)| self.snap_at(rest, old, new)) | snapped
        })
    }

    /// JavaScript writes a whole float as an integer, so one of the two may be one. But 1 is still not 1.0.
    fn are_close(&self, old: &Value, new: &Value) -> bool {
        let (Some(from), Some(to)) = (number(old), number(new)) else { return false };
        let is_integer = |value: &Value| value.is_i64() || value.is_u64();
        let relative = self.0.relative.unwrap_or_default() * from.abs().max(to.abs());
        !(is_integer(old) && is_integer(new))
            && from.to_bits() != to.to_bits()
            && (from - to).abs() <= relative.max(self.0.absolute.unwrap_or_default())
    }
}

fn number(value: &Value) -> Option<f64> {
    let is_negative_zero = || {
        let is_float = matches!(&*value[TYPE].as_str()?.to_lowercase(), "float" | "double" | "number");
        (is_float && matches!(value["value"].as_str()?, "-0" | "-0.0")).then_some(-0.0)
    };
    value.as_f64().or_else(is_negative_zero)
}

//! `[[allow]]`: deltas that the user expects, each with a reason.

use serde::{Deserialize, Serialize};

use crate::selector::{TargetGlob, selects, toml_entry};
use crate::{Class, Delta, Kind};

/// One `[[allow]]` entry. Deserializing checks it; [`Comparison::allow`](crate::Comparison::allow) applies it.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Entry")]
pub struct Allowance(Entry);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    scenario: Option<String>,
    case: Option<String>,
    class: Option<Class>,
    kind: Option<Kind>,
    target: Option<TargetGlob>,
    delta: Option<String>,
    #[serde(default)]
    reason: String,
}

impl TryFrom<Entry> for Allowance {
    type Error = &'static str;

    fn try_from(entry: Entry) -> Result<Self, Self::Error> {
        if entry.reason.trim().is_empty() {
            return Err("an allowance needs a `reason` that says why the change is wanted");
        }
        if let Entry { case: None, class: None, kind: None, target: None, delta: None, .. } = entry {
            return Err("this allowance would let every change pass: give it a `class`, `kind`, `target` or `delta`");
        }
        Ok(Self(entry))
    }
}

impl Allowance {
    /// The entry that allows this delta and no other. An empty `reason` renders as a blank that has to be filled in.
    pub fn narrowest(delta: &Delta<'_>, reason: &str) -> Self {
        Self(Entry {
            scenario: Some(delta.scenario().into()),
            case: (delta.case() != crate::COMMAND_CASE).then(|| delta.case().into()),
            class: Some(delta.class()),
            kind: Some(delta.kind()),
            target: TargetGlob::literal(delta.target(), None),
            delta: Some(delta.id()),
            reason: reason.into(),
        })
    }

    /// The scenario that the entry is limited to.
    pub fn scenario(&self) -> Option<&str> {
        self.0.scenario.as_deref()
    }

    pub fn reason(&self) -> &str {
        &self.0.reason
    }

    /// The entry as it stands in `unmoved.toml`, with a final newline.
    pub fn to_toml(&self) -> String {
        toml_entry("allow", &self.0)
    }

    pub(crate) fn covers(&self, delta: &Delta<'_>) -> bool {
        let entry = &self.0;
        self.scenario().is_none_or(|scenario| scenario == delta.scenario())
            && entry.case.as_ref().is_none_or(|case| case == delta.case())
            && entry.class.is_none_or(|class| class == delta.class())
            && entry.kind.is_none_or(|kind| kind == delta.kind())
            && selects(None, entry.target.as_ref(), delta.event())
            && entry.delta.as_ref().is_none_or(|id| *id == delta.id())
    }
}

//! Where two payloads, or two texts, differ.

use std::hash::Hash;

use serde_json::{Map, Value, json};

use crate::Event;
use crate::compare::lcs;
use crate::normal::TYPE;
use crate::seal::digest_of;
use crate::selector::key_name;

/// The path's last step when only the order of an object's keys differs.
pub(crate) const KEY_ORDER: &str = "(order of keys)";

#[derive(Clone)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
    /// A key such as `fields`, which belongs to the form of a value and not to the program.
    Form(String),
}

impl Step {
    pub(super) fn form(&self) -> Option<&str> {
        if let Self::Form(key) = self { Some(key) } else { None }
    }
}

/// Two values that differ and cannot be taken apart further. One may be absent.
pub(crate) struct Difference {
    pub path: Vec<Step>,
    pub old: Option<Value>,
    pub new: Option<Value>,
}

impl Difference {
    /// The path as a mask names it.
    pub fn field(&self) -> String {
        let name = |step: &Step| match step {
            Step::Key(key) | Step::Form(key) => key.clone(),
            Step::Index(index) => index.to_string(),
        };
        self.path.iter().map(name).collect::<Vec<_>>().join(".")
    }
}

/// The path as a program would spell it, such as `.items[0].price`.
pub(super) fn spelled(path: &[Step]) -> String {
    let step = |step: &Step| match step {
        Step::Key(key) => format!(".{key}"),
        Step::Index(index) => format!("[{index}]"),
        Step::Form(_) => String::new(),
    };
    path.iter().map(step).collect()
}

/// Like [`differences`], for two payloads of `event`. A bare line can be set against one that is an object because its
/// newline is missing.
pub(crate) fn payload_differences(event: &Event, old: Value, new: Value) -> Vec<Difference> {
    if event.is_typed() {
        let mut found = Vec::new();
        walk(&mut Vec::new(), true, Some(old), Some(new), &mut found);
        return found;
    }
    let is_open_line = |payload: &Value| payload.get("newline").is_some();
    let as_object = |line: Value| json!({"text": line, "newline": true});
    match (old, new) {
        (old @ Value::String(_), new) if is_open_line(&new) => differences(as_object(old), new),
        (old, new @ Value::String(_)) if is_open_line(&old) => differences(old, as_object(new)),
        (old, new) => differences(old, new),
    }
}

pub(super) fn differences(old: Value, new: Value) -> Vec<Difference> {
    let mut found = Vec::new();
    walk(&mut Vec::new(), false, Some(old), Some(new), &mut found);
    found
}

fn walk(path: &mut Vec<Step>, typed: bool, old: Option<Value>, new: Option<Value>, found: &mut Vec<Difference>) {
    let is_whole = old.iter().chain(&new).any(|value| digest_of(value).is_some())
        || typed && old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| !are_comparable_in_parts(old, new));
    let is_form = typed && (path.is_empty() || old.as_ref().is_some_and(|old| old.get(TYPE).is_some()));
    let is_set = matches!(path.last(), Some(Step::Form(key)) if key == "members");
    let mut descend = |step, old, new| {
        path.push(step);
        walk(path, typed, old, new, found);
        path.pop();
    };
    if is_form
        && !is_whole
        && let (Some(old), Some(new)) = (old.as_ref().and_then(by_key), new.as_ref().and_then(by_key))
    {
        return by_keys(old, new, Step::Key, descend);
    }
    match (old, new) {
        (Some(Value::Object(old)), Some(Value::Object(new))) if !is_whole => {
            by_keys(old, new, if is_form { Step::Form } else { Step::Key }, descend);
        }
        (Some(Value::Array(mut old)), Some(Value::Array(mut new))) => {
            let [old_texts, new_texts] =
                [&old, &new].map(|items| items.iter().map(Value::to_string).collect::<Vec<_>>());
            for (index, from, to) in unaligned(&old_texts, &new_texts) {
                let step = if is_set { Step::Form("*".into()) } else { Step::Index(index) };
                descend(step, from.map(|from| old[from].take()), to.map(|to| new[to].take()));
            }
        }
        // As text, since 0.0 and -0.0 are equal values.
        (old, new) if old.as_ref().map(Value::to_string) == new.as_ref().map(Value::to_string) => {}
        (old, new) => found.push(Difference { path: path.clone(), old, new }),
    }
}

fn by_keys(
    old: Map<String, Value>,
    mut new: Map<String, Value>,
    step: fn(String) -> Step,
    mut descend: impl FnMut(Step, Option<Value>, Option<Value>),
) {
    let [old_order, new_order] = [(&old, &new), (&new, &old)].map(|(fields, others)| {
        fields.keys().filter(|key| others.contains_key(*key)).cloned().collect::<Vec<_>>().join(", ")
    });
    let added: Vec<String> = new.keys().filter(|key| !old.contains_key(*key)).cloned().collect();
    for (key, old) in old {
        let new = new.get_mut(&key).map(Value::take);
        descend(step(key), Some(old), new);
    }
    for key in added {
        let new = new.get_mut(&key).map(Value::take);
        descend(step(key), None, new);
    }
    descend(Step::Key(KEY_ORDER.into()), Some(old_order.into()), Some(new_order.into()));
}

/// Values of two types are best shown whole, and so are short scalars such as `Decimal 1.50`.
fn are_comparable_in_parts(old: &Value, new: &Value) -> bool {
    const SHORT: usize = 60;
    let is_short_scalar = |value: &Value| {
        let text = value.get("value").or(value.get("hex")).and_then(Value::as_str);
        value.get(TYPE).is_some() && text.is_some_and(|text| text.len() <= SHORT)
    };
    old.get(TYPE) == new.get(TYPE) && !(is_short_scalar(old) && is_short_scalar(new))
}

/// A map with `entries` and nothing else, by its keys' names. `None` if two keys have one name.
fn by_key(map: &Value) -> Option<Map<String, Value>> {
    let entries = map["entries"].as_array().filter(|_| map.as_object().is_some_and(|parts| parts.len() == 2))?;
    let named: Map<_, _> = entries.iter().map(|entry| (key_name(&entry[0]), entry[1].clone())).collect();
    (named.len() == entries.len()).then_some(named)
}

/// A line that differs, with its line ending. One side may be absent.
pub(super) struct ChangedLine<'a> {
    pub number: usize,
    pub old: Option<&'a str>,
    pub new: Option<&'a str>,
}

pub(super) fn changed_lines<'a>(old: &'a str, new: &'a str) -> Vec<ChangedLine<'a>> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let line = |(index, from, to): (usize, Option<usize>, Option<usize>)| ChangedLine {
        number: index + 1,
        old: from.map(|from| old[from]),
        new: to.map(|to| new[to]),
    };
    unaligned(&old, &new).into_iter().map(line).collect()
}

/// Whether two texts hold the same lines, in whatever order.
pub(crate) fn same_lines(old: &str, new: &str) -> bool {
    fn sorted(text: &str) -> Vec<&str> {
        let mut lines: Vec<&str> = text.split('\n').collect();
        lines.sort_unstable();
        lines
    }
    old.len() == new.len() && sorted(old) == sorted(new)
}

/// The items outside a common subsequence, set side by side within each gap: the index to show, the old and the new.
fn unaligned<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<(usize, Option<usize>, Option<usize>)> {
    let [old_ids, new_ids] = lcs::number(old, new);
    let aligned =
        lcs::common_subsequence(&old_ids, &new_ids).into_iter().map(|(from, to)| (from as usize, to as usize));
    let (mut unaligned, mut next) = (Vec::new(), (0, 0));
    for (old_end, new_end) in aligned.chain([(old.len(), new.len())]) {
        let (mut olds, mut news) = (next.0..old_end, next.1..new_end);
        unaligned.extend(std::iter::from_fn(|| {
            let (from, to) = (olds.next(), news.next());
            Some((to.or(from)?, from, to))
        }));
        next = (old_end + 1, new_end + 1);
    }
    unaligned
}

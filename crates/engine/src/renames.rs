//! Module variables that only changed their name.
//!
//! By their events alone, a renamed variable and a change to the wrong one look the same: one `state` is gone and
//! another has its value. The source tells them apart, since only a rename takes the old name out of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde_json::Value;
use unmoved_ledger::{Kind, Ledger};

use crate::problem::some_of;

const SOURCE_EXTENSIONS: [&str; 10] = ["py", "js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx", "java"];

/// Gives the renamed variables of `new` their old names, and returns a note if there were any. Both are sealed alike.
pub(crate) fn undo(old: &Ledger, new: &mut Ledger, opened: &BTreeSet<PathBuf>) -> Option<String> {
    let (before, mut after) = (variables(old), variables(new));
    let gone: Vec<_> = before.iter().filter(|(name, _)| !after.contains_key(*name)).collect();
    after.retain(|name, _| !before.contains_key(name));
    let mut renames = BTreeMap::new();
    for (was, values) in gone {
        if let Some(is) = after.iter().find(|(_, others)| *others == values).map(|(name, _)| name.clone())
            && !is_in_source(was, opened)
        {
            after.remove(&is);
            renames.insert(is, was);
        }
    }
    for event in new.cases.iter_mut().flat_map(|case| &mut case.events).filter(|event| event.kind == Kind::State) {
        if let Some(was) = renames.get(&*event.target) {
            event.target = was.as_str().into();
        }
    }
    let pairs = renames.iter().map(|(is, was)| format!("{was} to {is}"));
    (!renames.is_empty()).then(|| format!("variables taken as renamed: {}", some_of(pairs)))
}

/// What each case left in each variable.
fn variables(ledger: &Ledger) -> BTreeMap<String, BTreeMap<String, Value>> {
    let mut variables: BTreeMap<String, BTreeMap<String, Value>> = BTreeMap::new();
    for case in &ledger.cases {
        let states = case.events.iter().filter(|event| event.kind == Kind::State);
        // The rest are arguments, the receiver, and settings of the process.
        for event in states.filter(|event| &*event.target != "receiver" && event.target.chars().all(is_in_name)) {
            variables.entry(event.target.to_string()).or_default().insert(case.name.clone(), event.payload());
        }
    }
    variables
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

fn is_in_source(name: &str, opened: &BTreeSet<PathBuf>) -> bool {
    let is_source = |path: &&PathBuf| {
        let is_installed = path.iter().any(|folder| folder == "node_modules" || folder == "site-packages");
        !is_installed && SOURCE_EXTENSIONS.iter().any(|known| path.extension() == Some(known.as_ref()))
    };
    let mut sources = opened.iter().filter(is_source).filter_map(|path| std::fs::read(path).ok());
    sources.any(|source| String::from_utf8_lossy(&source).split(|letter| !is_in_name(letter)).any(|word| word == name))
}

//! From the text of unmoved.toml to a [`Config`].

use std::cell::Cell;
use std::collections::HashSet;

use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_json::Value;
use toml_edit::Document;
use unmoved_ledger::{Mask, Tolerance};

use super::section::{Lines, Section, mistake};
use super::{AD_HOC, Config, Entries, Scenario, Settings, check_name, values, work};
use crate::problem::Result;

const SETTINGS: [&str; 9] =
    ["setup", "clock", "env", "seed", "timeout", "payloads", "secrets", "strict_reads", "strict_order"];
const TOP_ONLY: [&str; 4] = ["scenario", "allow", "mask", "tolerance"];
const SCENARIO_ONLY: [&str; 6] = ["run", "stdin", "source", "cases", "stub", "watch"];
const MASK_KEYS: [&str; 6] = ["scenario", "kind", "target", "field", "pattern", "reason"];
const TOLERANCE_KEYS: [&str; 7] = ["scenario", "kind", "target", "field", "relative", "absolute", "reason"];
const ALLOW_KEYS: [&str; 7] = ["scenario", "case", "class", "kind", "target", "delta", "reason"];

impl Config {
    pub fn parse(text: &str) -> Result<Self> {
        let document = document(text)?;
        let lines = Lines::of(document.raw());
        let top = Section::top(&lines, document.as_table());
        top.refuse_unknown(&[&SETTINGS[..], &TOP_ONLY].concat(), home)?;

        let defaults = settings(&top, Settings::default())?;
        let mut config = Self { scenarios: scenarios(&top, &defaults)?, defaults, ..Self::default() };
        config.allowances = entries(&top.entries("allow")?, &ALLOW_KEYS)?;
        let masks = top.entries("mask")?;
        config.masks = entries(&masks, &MASK_KEYS)?;
        let tolerances = top.entries("tolerance")?;
        config.tolerances = entries(&tolerances, &TOLERANCE_KEYS)?;
        // An allowance that outlives its scenario is reported as stale. These would just be silent.
        let limits = config
            .masks
            .items
            .iter()
            .map(Mask::scenario)
            .chain(config.tolerances.items.iter().map(Tolerance::scenario));
        for (scenario, section) in limits.zip(masks.iter().chain(&tolerances)) {
            if let Some(name) = scenario.filter(|name| *name != AD_HOC)
                && let Err(unknown) = config.scenario(name)
            {
                return Err(section.mistake("scenario", unknown.cause).fix(config.hint_for(name)));
            }
        }
        Ok(config)
    }
}

pub(super) fn document(text: &str) -> Result<Document<String>> {
    // Otherwise a multi-line string would hold whichever line ending the checkout has.
    let text = text.replace("\r\n", "\n");
    Document::parse(text.clone()).map_err(|error| {
        let line = Lines::of(&text).at(error.span().map_or(0, |span| span.start));
        let is_conflict = text.lines().nth(line - 1).is_some_and(|line| line.starts_with("<<<<<<<"));
        mistake(line, if is_conflict { "a merge conflict is not resolved" } else { error.message().trim() })
    })
}

/// Where a key belongs. TOML puts a key in whichever table was opened last, which is easy to overlook.
fn home(key: &str) -> Option<&'static str> {
    if SCENARIO_ONLY.contains(&key) {
        Some("under a [scenario.NAME]")
    } else if SETTINGS.contains(&key) {
        Some("to the top of the file, or under a [scenario.NAME]")
    } else {
        ["allow", "mask", "tolerance"]
            .contains(&key)
            .then_some("into an entry such as [[allow]] or [[mask]], with `scenario = \"NAME\"`")
    }
}

fn settings(section: &Section, mut settings: Settings) -> Result<Settings> {
    settings.setup.extend(section.get("setup", values::command)?);
    settings.clock = section.get("clock", values::clock)?.unwrap_or(settings.clock);
    settings.seed = section.get("seed", values::seed)?.unwrap_or(settings.seed);
    settings.timeout = section.get("timeout", values::timeout)?.unwrap_or(settings.timeout);
    settings.payloads = section.get("payloads", values::payloads)?.unwrap_or(settings.payloads);
    settings.strict_reads = section.get("strict_reads", values::switch)?.unwrap_or(settings.strict_reads);
    settings.strict_order = section.get("strict_order", values::switch)?.unwrap_or(settings.strict_order);
    settings.secrets.extend(section.get("secrets", values::variable_names)?.unwrap_or_default());
    if let Some(env) = section.table("env", r#"env = { REGION = "north" }"#)? {
        for name in env.keys() {
            if !values::is_variable_name(name) {
                return Err(env.mistake(name, format!("`{name}` cannot name an environment variable")));
            }
            settings.env.extend(env.get(name, values::any_text)?.map(|value| (name.to_owned(), value)));
        }
    }
    if let Some(name) = settings.secrets.iter().find(|name| settings.env.contains_key(*name)) {
        let key = if section.keys().any(|key| key == "env") { "env" } else { "secrets" };
        let fix = "remove it from `env`: a secret comes from your environment, and is stored nowhere";
        return Err(section.mistake(key, format!("`{name}` is in both `env` and `secrets`")).fix(fix));
    }
    Ok(settings)
}

fn scenarios(top: &Section, defaults: &Settings) -> Result<Vec<Scenario>> {
    const EXAMPLE: &str = "[scenario.NAME]";
    let Some(all) = top.table("scenario", EXAMPLE)? else { return Ok(Vec::new()) };
    let mut folders = HashSet::new();
    let mut scenarios = Vec::new();
    for name in all.keys() {
        let section = all.table(name, EXAMPLE).map_err(|_| {
            all.mistake(name, format!("`{name}` belongs to no scenario")).fix(format!("start each with {EXAMPLE}"))
        })?;
        let section = section.expect("the key was just listed");
        check_name(name).map_err(|cause| all.mistake(name, cause))?;
        if !folders.insert(name.to_lowercase()) {
            return Err(all.mistake(name, format!("`{name}` differs only in case from another scenario's name")));
        }
        section.refuse_unknown(&[&SCENARIO_ONLY[..], &SETTINGS].concat(), home)?;
        let mut files = Vec::new();
        let work = work::work(name, &section, &mut files)?;
        let collaborators = work::collaborators(&section, &mut files)?;
        let stdin = section.get("stdin", values::text)?.map(Into::into);
        let settings = settings(&section, defaults.clone())?;
        scenarios.push(Scenario { name: name.into(), work, collaborators, files, stdin, settings });
    }
    Ok(scenarios)
}

fn entries<T: DeserializeOwned>(sections: &[Section], known: &[&str]) -> Result<Entries<T>> {
    let items = sections.iter().map(|section| entry(section, known)).collect::<Result<_>>()?;
    Ok(Entries { items, lines: sections.iter().map(|section| section.line).collect() })
}

/// The ledger's own types judge an entry. The key that they were reading when they objected gives the line.
fn entry<T: DeserializeOwned>(section: &Section, known: &[&str]) -> Result<T> {
    section.refuse_unknown(known, home)?;
    let field = |key| match key {
        "relative" | "absolute" => Ok((key, Value::from(section.get(key, values::number)?))),
        _ => Ok((key, Value::from(section.get(key, values::any_text)?))),
    };
    let mut fields = section.keys().map(field).collect::<Result<Vec<_>>>()?.into_iter();
    let reading = Cell::new(None);
    let watched = std::iter::from_fn(|| {
        let field = fields.next();
        reading.set(field.as_ref().map(|(key, _)| *key));
        field
    });
    T::deserialize(MapDeserializer::new(watched)).map_err(|error| match reading.get() {
        Some(key) => section.mistake(key, format!("in `{key}`: {error}")),
        None => mistake(section.line, error.to_string()),
    })
}

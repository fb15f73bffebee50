//! The reports of `record`, `accept` and `show`.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use unmoved_engine::Verdict;
use unmoved_engine::workflow::{Accepted, Recorded, Recording, Saved, Shown};
use unmoved_ledger::{COMMAND_CASE, Event, Header};

use super::report::scenario;
use super::{Json, Streamed, error, loosenings};

impl Json for Recording {
    fn fields(&self) -> impl Serialize {
        let recorded = |Recorded { name, outcome }: &Recorded| {
            json!({
                "name": name,
                "verdict": if outcome.is_ok() { Verdict::Same } else { Verdict::Error },
                "saved": outcome.as_ref().ok().and_then(Option::as_ref).map(saved),
                "error": outcome.as_ref().err().map(error),
            })
        };
        let scenarios: Vec<_> = self.scenarios.iter().map(recorded).collect();
        json!({"scenarios": scenarios, "added": self.added.as_ref().map(|added| &added.entry)})
    }
}

impl Json for Accepted {
    fn fields(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Fields<S> {
            replaced: S,
            saved: Value,
        }
        Fields { replaced: scenario(&self.name, &self.replaced), saved: saved(&self.saved) }
    }
}

impl Json for Shown {
    fn fields(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Fields<'a, E> {
            path: &'a Path,
            #[serde(flatten)]
            header: &'a Header,
            cases: Vec<&'a str>,
            events: E,
        }
        #[derive(Serialize)]
        struct InCase<'a> {
            case: &'a str,
            #[serde(flatten)]
            event: &'a Event,
        }
        let cases = &self.ledger.cases;
        let events =
            || cases.iter().flat_map(|case| case.events.iter().map(|event| InCase { case: &case.name, event }));
        let cases = cases.iter().map(|case| case.name.as_str()).collect();
        Fields { path: &self.path, header: &self.ledger.header, cases, events: Streamed(events) }
    }
}

fn saved(saved: &Saved) -> Value {
    let command = saved.ledger.cases.iter().find(|case| case.name == COMMAND_CASE);
    json!({
        "path": saved.path,
        "bytes": saved.bytes,
        "events": saved.ledger.events().count(),
        "cases": saved.ledger.cases.len(),
        "added_cases": saved.added_cases,
        "exit": command.and_then(|case| Some(case.events[case.exit()?].payload())),
        "too_big_to_review": saved.too_big_to_review,
        "masks": loosenings(&saved.masks),
        "notes": saved.notes,
    })
}

//! The reports of `record`, `accept` and `show`.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use unmoved_engine::Verdict;
use unmoved_engine::workflow::{Accepted, Recorded, Recording, Saved, Shown};
use unmoved_ledger::Header;

use super::report::scenario;
use super::{Json, Streamed, error, masks};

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
            events: E,
        }
        Fields { path: &self.path, header: &self.ledger.header, events: Streamed(|| self.ledger.events()) }
    }
}

fn saved(saved: &Saved) -> Value {
    json!({
        "path": saved.path,
        "bytes": saved.bytes,
        "events": saved.ledger.events().count(),
        "exit": saved.ledger.events().last().map(|exit| exit.payload()),
        "too_big_to_review": saved.too_big_to_review,
        "masks": masks(&saved.masks),
        "notes": saved.notes,
    })
}

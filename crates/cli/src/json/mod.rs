//! Reports for programs: one object on standard output. `docs/commands.md` lists the fields.

mod baselines;
mod report;

use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use unmoved_engine::workflow::{Demo, Diagnosis};
use unmoved_engine::{Loosening, Problem, Variation, Verdict};

pub trait Json {
    /// An object. [`print`] adds the verdict.
    fn fields(&self) -> impl Serialize;
}

#[derive(Serialize)]
struct Judged<T> {
    verdict: Verdict,
    #[serde(flatten)]
    fields: T,
}

pub fn print(subject: &impl Json, verdict: Verdict) -> io::Result<()> {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    serde_json::to_writer(&mut stdout, &Judged { verdict, fields: subject.fields() })?;
    writeln!(stdout)?;
    stdout.flush()
}

/// An array whose items are made as they are written, since there may be millions.
struct Streamed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

impl Json for Problem {
    fn fields(&self) -> impl Serialize {
        json!({"scenarios": [], "error": error(self)})
    }
}

impl Json for Diagnosis {
    fn fields(&self) -> impl Serialize {
        json!({"findings": self.findings})
    }
}

impl Json for Demo {
    fn fields(&self) -> impl Serialize {
        let [refactor, slip] = [&self.refactor.report, &self.slip.report]
            .map(|report| Judged { verdict: report.verdict(), fields: report.fields() });
        json!({"record": self.recording.fields(), "refactor": refactor, "slip": slip})
    }
}

fn error(problem: &Problem) -> Value {
    let variation = |variation: &Variation| {
        let Variation { case, index, class, kind, target, field, sentence, changes, likely_cause, mask } = variation;
        json!({
            "case": case, "event": index + 1, "class": class, "kind": kind, "target": target, "field": field,
            "sentence": sentence, "changes": changes, "likely_cause": likely_cause, "mask": mask,
        })
    };
    let unstable = problem.instability.as_ref().map(|instability| {
        let variations: Vec<_> = instability.variations.iter().map(variation).collect();
        json!({"deltas": instability.deltas, "variations": variations, "hazards": instability.hazards})
    });
    json!({"cause": problem.cause, "fix": problem.fix, "output": problem.output, "unstable": unstable})
}

fn loosenings(entries: &[Loosening]) -> Vec<Value> {
    entries.iter().map(|entry| json!({"line": entry.line, "entry": entry.entry, "matched": entry.matched})).collect()
}

//! Reads what the probes said, and by it sorts the tracer's records into cases and gives them their source lines.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use unmoved_ledger::{COMMAND_CASE, Kind, LOAD_CASE};
use unmoved_sandbox::{Act, FileChange, Record};

/// An absolute path and a line.
pub type Site = Option<Rc<(PathBuf, u32)>>;

pub struct Step {
    pub pid: i32,
    pub deed: Deed,
    pub site: Site,
}

pub enum Deed {
    Traced(Act),
    Told(Told),
}

/// An event that a probe reported.
pub struct Told {
    pub kind: Kind,
    pub target: String,
    pub payload: Value,
}

impl Told {
    /// Reads are no effects, so they separate nothing.
    pub fn is_read(&self) -> bool {
        matches!(self.kind, Kind::Random | Kind::EnvRead) || (self.kind == Kind::Clock && self.target != "sleep")
    }
}

/// All that the probes said apart from events.
#[derive(Default)]
pub struct Remarks {
    pub aliases: HashMap<String, String>,
    pub attached: BTreeSet<String>,
    pub unset: BTreeSet<String>,
    pub languages: BTreeSet<String>,
    pub notes: BTreeSet<String>,
    pub error: Option<String>,
    /// The first program that was started.
    pub command: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Message {
    event: Option<Kind>,
    target: Option<String>,
    #[serde(default)]
    payload: Value,
    #[serde(default, deserialize_with = "present")]
    site: Option<Option<(PathBuf, u32)>>,
    path: Option<PathBuf>,
    explains: Option<bool>,
    #[serde(default, deserialize_with = "present")]
    case: Option<Option<String>>,
    #[serde(default)]
    isolated: bool,
    alias: Option<String>,
    #[serde(rename = "as")]
    placeholder: Option<String>,
    attached: Option<String>,
    unset: Option<String>,
    hello: Option<String>,
    note: Option<String>,
    error: Option<String>,
}

/// Tells a `null` from a key that is absent.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(value: D) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}

#[derive(Clone, Default)]
struct Process {
    case: Option<usize>,
    site: Site,
    probed: bool,
}

#[derive(Default)]
struct Narration {
    cases: Vec<(String, Vec<Step>)>,
    times_named: HashMap<String, usize>,
    outside: Vec<Step>,
    /// The isolated case that is under way. A driver's end is its outcome, whichever process began it.
    isolated: Option<usize>,
    any_isolated: bool,

    processes: HashMap<i32, Process>,
    /// How many brackets each thread has open.
    explaining: HashMap<i32, u32>,
    file_sites: HashMap<PathBuf, Site>,
    remarks: Remarks,
}

pub fn read(records: Vec<Record>) -> (Vec<(String, Vec<Step>)>, Remarks) {
    let mut narration = Narration::default();
    for Record { pid, thread, act } in records {
        match act {
            Act::Said(line) => match serde_json::from_slice(&line) {
                Ok(message) => narration.hear(pid, thread, message),
                Err(error) => narration.remarks.error = Some(format!("a probe sent a malformed message: {error}")),
            },
            act => narration.see(pid, thread, act),
        }
    }
    let Narration { mut cases, outside, any_isolated, remarks, .. } = narration;
    if cases.is_empty() || any_isolated {
        cases.insert(0, (if any_isolated { LOAD_CASE } else { COMMAND_CASE }.to_owned(), outside));
    }
    (cases, remarks)
}

impl Narration {
    fn add(&mut self, case: Option<usize>, step: Step) {
        match case {
            Some(case) => self.cases[case].1.push(step),
            // A driver that is started again loads again.
            None if self.cases.is_empty() => self.outside.push(step),
            None => {}
        }
    }

    fn see(&mut self, pid: i32, thread: i32, act: Act) {
        let process = self.processes.get(&pid).cloned().unwrap_or_default();
        let (mut case, mut site) = (process.case, process.site.clone());
        match &act {
            Act::Forked { child } => {
                self.explaining.remove(child);
                self.processes.insert(*child, process);
            }

            Act::Printed { .. } | Act::File { .. } if self.explaining.get(&thread).is_some_and(|open| *open > 0) => {
                return;
            }
            Act::File { path, change: FileChange::Wrote { .. } } => {
                site = self.file_sites.get(std::path::Path::new(path)).cloned().unwrap_or(site);
            }
            // A probe tells the project's sleeps from those of its libraries.
            Act::Slept(_) if process.probed => return,
            Act::Ended(_) => {
                (case, site) = (self.isolated.take(), None);
                self.processes.clear();
                self.explaining.clear();
            }
            _ => {}
        }
        self.add(case, Step { pid, deed: Deed::Traced(act), site });
    }

    fn hear(&mut self, pid: i32, thread: i32, message: Message) {
        let site = message.site.map(|site| site.map(Rc::new));
        let process = self.processes.entry(pid).or_default();
        process.probed = true;
        if let Some(kind) = message.event {
            let told = Told { kind, target: message.target.unwrap_or_default(), payload: message.payload };
            // A driver reports the death of a case from outside it.
            let case = process.case.or(self.isolated);
            return self.add(case, Step { pid, deed: Deed::Told(told), site: site.flatten() });
        }
        if let Some(site) = site {
            self.file_sites.extend(message.path.map(|path| (path, site.clone())));
            process.site = site;
        }
        if let Some(name) = message.case {
            (process.case, process.site) = (name.is_some().then_some(self.cases.len()), None);
            self.isolated = process.case.filter(|_| message.isolated);
            self.any_isolated |= message.isolated;
            if let Some(name) = name {
                // Tests may share a name.
                let times = self.times_named.entry(name.clone()).or_default();
                *times += 1;
                self.cases.push((if *times == 1 { name } else { format!("{name} #{times}") }, Vec::new()));
            }
        }
        if let Some(begins) = message.explains {
            let open = self.explaining.entry(thread).or_default();
            *open = if begins { *open + 1 } else { open.saturating_sub(1) };
        }
        let remarks = &mut self.remarks;
        remarks.aliases.extend(message.alias.filter(|text| !text.is_empty()).zip(message.placeholder));
        remarks.attached.extend(message.attached);
        remarks.unset.extend(message.unset);
        remarks.languages.extend(message.hello);
        remarks.notes.extend(message.note);
        remarks.error = remarks.error.take().or(message.error);
    }
}

//! Words drafts as events, with this checkout's paths and this run's temp names replaced.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;

use aho_corasick::{AhoCorasick, MatchKind};
use serde_json::{Value, json};
use unmoved_ledger::{Event, Kind, Site};
use unmoved_sandbox::{Exit, FileChange, Stream};

use super::content::{self, Fields, escape};
use super::drafts::{Draft, Manner, Sited, Write};
use super::narration::Told;
use super::places::Places;
use super::temp_names::{self, TempNames};
use super::traces;

const USUAL_FOLDER_MODE: u32 = 0o755;
const SIGNALS: &str = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP \
                       TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS";

fn exit(exit: Exit) -> Value {
    match exit {
        Exit::Status(status) => json!({"status": status}),
        Exit::Signal(number) => {
            let name = SIGNALS.split_whitespace().nth(number as usize - 1).map_or(number.to_string(), str::to_owned);
            json!({"signal": format!("SIG{name}")})
        }
        Exit::TimedOut => json!({"timed_out": true}),
    }
}

pub struct Renderer<'a> {
    places: &'a Places,
    unstable: AhoCorasick,
    replacements: Vec<&'a str>,
}

impl<'a> Renderer<'a> {
    pub fn new(places: &'a Places, temp_names: &'a TempNames, aliases: &'a HashMap<String, String>) -> Self {
        let aliases = aliases.iter().map(|(text, placeholder)| (text.as_bytes(), placeholder.as_str()));
        let names = temp_names.placeholders.iter().map(|(name, placeholder)| (name.as_slice(), placeholder.as_str()));
        let (patterns, replacements): (Vec<_>, Vec<_>) = places.mentions().chain(aliases).chain(names).unzip();
        let unstable =
            AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(patterns).expect("paths are short");
        Self { places, unstable, replacements }
    }

    pub fn event(&self, (draft, site): Sited) -> Event {
        let mut event = self.without_site(draft);
        event.site = site.map(|site| Box::new(Site { file: self.path(&site.0), line: site.1 }));
        event
    }

    fn without_site(&self, draft: Draft) -> Event {
        match draft {
            Draft::Ended(ended) => Event::new(Kind::Exit, "command", &exit(ended)),
            Draft::Told(Told { kind, target, payload }) => {
                let target =
                    if target.starts_with('/') { self.path(target.as_ref()) } else { self.text(target.as_bytes()) };
                Event::new(kind, target, &self.value(payload))
            }
            Draft::Line { stream, bytes, ended } => self.line(stream, &bytes, ended),
            Draft::Spawn { program, arguments, folder } => {
                let arguments: Vec<String> =
                    arguments.iter().map(|argument| self.argument(argument, &folder)).collect();
                Event::new(Kind::ProcSpawn, self.program(&program), &json!({"args": arguments}))
            }
            Draft::Write(write) => Event::new(Kind::FsWrite, self.path(&write.path), &self.write(&write).into()),
            Draft::File { path, change } => Event::new(Kind::FsWrite, self.path(&path), &self.change(change)),
            Draft::LeftRunning { program } => {
                Event::new(Kind::Exit, self.program(&program), &json!({"left_running": true}))
            }
        }
    }

    fn value(&self, value: Value) -> Value {
        match value {
            Value::String(text) => escape(&traces::strip_text(&self.stabilize(text.as_bytes()))).into(),
            Value::Array(items) => items.into_iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => {
                fields.into_iter().map(|(name, value)| (self.text(name.as_bytes()), self.value(value))).collect()
            }
            scalar => scalar,
        }
    }

    fn line(&self, stream: Stream, bytes: &[u8], ended: bool) -> Event {
        let target = match stream {
            Stream::Stdout => "stdout",
            Stream::Stderr => "stderr",
            Stream::Syslog => "syslog",
        };
        let payload = match str::from_utf8(bytes) {
            Ok(text) if ended => text.into(),
            _ => {
                let mut fields = self.content(bytes);
                fields.extend((!ended).then(|| ("newline".to_owned(), false.into())));
                fields.into()
            }
        };
        Event::new(Kind::Log, target, &payload)
    }

    fn write(&self, write: &Write) -> Fields {
        let (op, offset) = match write.manner {
            Manner::Whole => ("write", None),
            Manner::Append => ("append", None),
            Manner::Patch => ("patch", Some(write.offset)),
        };
        let details = [
            ("op", Some(op.into())),
            ("offset", offset.map(Value::from)),
            ("mode", write.mode.map(octal)),
            // Copying routines differ in this for no reason, but it is what makes a lock a lock.
            ("exclusive", (write.exclusive && temp_names::is_lock(&write.path)).then_some(true.into())),
        ];
        let details = details.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
        details.chain(self.content(&write.bytes)).collect()
    }

    fn change(&self, change: FileChange) -> Value {
        match change {
            FileChange::Opened(_) | FileChange::Reopened | FileChange::Wrote { .. } => {
                unreachable!("opens and writes are folded")
            }
            FileChange::Resized(size) => json!({"op": "truncate", "size": size}),
            FileChange::Locked { shared } => json!({"op": "lock", "shared": shared}),
            FileChange::Synced => json!({"op": "sync"}),
            FileChange::MadeFolder { mode: USUAL_FOLDER_MODE } => json!({"op": "mkdir"}),
            FileChange::MadeFolder { mode } => json!({"op": "mkdir", "mode": octal(mode)}),
            FileChange::MadeNode { mode } => json!({"op": "mknod", "mode": octal(mode)}),
            FileChange::Deleted => json!({"op": "delete"}),
            FileChange::RenamedFrom(from) => json!({"op": "rename", "from": self.path(from.as_ref())}),
            FileChange::ExchangedWith(other) => json!({"op": "exchange", "with": self.path(other.as_ref())}),
            FileChange::LinkedTo(existing) => json!({"op": "link", "to": self.path(existing.as_ref())}),
            FileChange::SymlinkedTo(target) => json!({"op": "symlink", "to": self.text(target.as_encoded_bytes())}),
            FileChange::Mode(mode) => json!({"op": "chmod", "mode": octal(mode)}),
            FileChange::Owner { user, group } => json!({"op": "chown", "owner": format!("{user}:{group}")}),
            FileChange::Touched(time) => {
                let time = jiff::Timestamp::from_nanosecond(time.into()).expect("64 bits of nanoseconds are in range");
                json!({"op": "touch", "time": time.to_string()})
            }
            FileChange::Attribute { name, value } => {
                let details = [("op", "xattr".into()), ("name", self.text(name.as_encoded_bytes()).into())];
                let details = details.into_iter().map(|(name, value)| (name.to_owned(), value));
                details.chain(value.iter().flat_map(|value| self.content(value))).collect::<Fields>().into()
            }
        }
    }

    /// The project's own programs go by their path. Others go by name, wherever and in whichever version installed.
    fn program(&self, path: &Path) -> String {
        let is_installed =
            |path: &Path| path.iter().any(|name| name == ".bin") || path.parent().is_some_and(is_environment);
        let name = self.text(path.file_name().unwrap_or_default().as_encoded_bytes());
        match self.places.in_project(path).filter(|_| !is_installed(path)) {
            Some(_) => self.path(&path.components().collect::<std::path::PathBuf>()),
            None if name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python" => "python".into(),
            None => name,
        }
    }

    /// For a program that starts in the project's folder, `x`, `./x` and the absolute path name the same file.
    fn argument(&self, argument: &OsStr, folder: &Path) -> String {
        let bytes = argument.as_encoded_bytes();
        let relative = self.places.in_project(argument.as_ref()).filter(|_| self.places.is_project(folder));
        match (relative, bytes.strip_prefix(b"./")) {
            (Some(path), _) => {
                self.text(path.as_os_str().as_encoded_bytes()) + if bytes.ends_with(b"/") { "/" } else { "" }
            }
            // Without the dot, a name that begins with a dash would be an option.
            (_, Some(rest @ [first, ..])) if *first != b'-' => self.text(rest),
            _ => self.text(bytes),
        }
    }

    fn path(&self, path: &Path) -> String {
        self.text(self.places.target(path).as_os_str().as_encoded_bytes())
    }

    fn content(&self, bytes: &[u8]) -> Fields {
        content::describe(bytes, &|bytes| self.stabilize(bytes))
    }

    pub fn text(&self, bytes: &[u8]) -> String {
        escape(&self.stabilize(bytes)).into_owned()
    }

    pub fn stabilize<'b>(&self, bytes: &'b [u8]) -> Cow<'b, [u8]> {
        let continues =
            |byte: Option<&u8>, marks: &[u8]| byte.is_some_and(|b| b.is_ascii_alphanumeric() || marks.contains(b));
        let (mut stable, mut copied) = (Vec::new(), 0);
        for found in self.unstable.find_iter(bytes) {
            // `/app` is not the project in `/application`, nor in `example.test/app`. `\n/app` is.
            let (before, after) = (&bytes[..found.start()], &bytes[found.end()..]);
            let marks: &[u8] = if bytes[found.start()] == b'/' { b"_-" } else { b"" };
            let after_escape_or_option = matches!(before, [.., b'\\', b'n' | b't'] | [b'-', _] | [.., b' ', b'-', _]);
            if (after_escape_or_option || !continues(before.last(), marks)) && !continues(after.first(), marks) {
                stable.extend(&before[copied..]);
                stable.extend(self.replacements[found.pattern()].as_bytes());
                copied = found.end();
            }
        }
        if copied == 0 { bytes.into() } else { [&stable, &bytes[copied..]].concat().into() }
    }
}

fn is_environment(folder: &Path) -> bool {
    folder.ends_with("bin")
        && folder.parent().and_then(Path::file_name).is_some_and(|name| name.to_string_lossy().contains("env"))
}

fn octal(mode: u32) -> Value {
    format!("{mode:o}").into()
}

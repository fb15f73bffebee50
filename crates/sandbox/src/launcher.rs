//! Programs whose only job is to start another. Until they hand over, nothing that they do is recorded.

use std::cell::Cell;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub const SHELLS: [&str; 3] = ["sh", "bash", "dash"];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launcher {
    /// The file names that it goes by; any name if empty.
    #[serde(default)]
    pub names: Vec<String>,
    /// The end of the folder that it lies in.
    pub folder: Option<String>,
    /// The first argument that is not an option must be one of these, unless there are none.
    #[serde(default)]
    pub subcommands: Vec<String>,
    /// And it must be there, and be none of these, unless there are none.
    #[serde(default)]
    pub except: Vec<String>,
    pub handoff: Handoff,
    /// The program runs in a new process, not in the launcher's own.
    #[serde(default)]
    pub forks: bool,
}

/// How to know the program among all that a launcher runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Handoff {
    /// It has the launcher's name and arguments, in another folder.
    SameName,
    /// It is a `sh -c` line.
    Shell,
    /// Its name and arguments end the launcher's arguments.
    Trailing,
    /// Its path contains this text.
    PathContains(String),
    /// This is one of its arguments.
    Argument(String),
    /// There is none: this is a query that libraries make for themselves.
    Never,
}

/// One run of a launcher, which its helpers share.
pub(crate) struct Launch {
    pub launcher: Launcher,
    pub invocation: Invocation,
    pub pid: i32,
    pub has_handed_over: Cell<bool>,
}

/// A program as it was asked for: a script counts as itself, not as its interpreter.
#[derive(Clone, Debug)]
pub(crate) struct Invocation {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

impl Invocation {
    pub fn name(&self) -> &OsStr {
        self.program.file_name().unwrap_or_default()
    }

    pub fn is_shell_line(&self) -> bool {
        SHELLS.iter().any(|shell| self.name() == *shell) && self.arguments.first().is_some_and(|a| a == "-c")
    }

    /// Its own effects count, but starting it says nothing that the programs which it starts do not.
    pub fn is_transparent(&self) -> bool {
        self.is_shell_line() || self.name() == "jspawnhelper" || (self.name() == "env" && !self.arguments.is_empty())
    }
}

impl Launcher {
    pub(crate) fn matches(&self, invocation: &Invocation) -> bool {
        let listed =
            |list: &[String], word: Option<&OsStr>| list.is_empty() || list.iter().any(|w| Some(w.as_ref()) == word);
        let subcommand = invocation.arguments.iter().find(|argument| !argument.as_encoded_bytes().starts_with(b"-"));
        let folder = invocation.program.parent().unwrap_or(Path::new(""));
        listed(&self.names, Some(invocation.name()))
            && listed(&self.subcommands, subcommand.map(OsString::as_os_str))
            && (self.except.is_empty() || subcommand.is_some_and(|word| !listed(&self.except, Some(word))))
            && self.folder.as_ref().is_none_or(|end| folder.ends_with(end))
    }

    pub(crate) fn hands_over(&self, launched: &Invocation, next: &Invocation) -> bool {
        match &self.handoff {
            Handoff::SameName => {
                next.name() == launched.name()
                    && next.arguments == launched.arguments
                    && next.program != launched.program
            }
            Handoff::Never => false,
            Handoff::Shell => next.is_shell_line(),
            Handoff::Trailing => launched.arguments.strip_suffix(next.arguments.as_slice()).is_some_and(|before| {
                // A bare script is run by an interpreter that the launcher picks, and is then the first argument.
                let named = before.last().and_then(|word| Path::new(word).file_name()) == Some(next.name());
                let script = next.arguments.first().is_some_and(|first| Path::new(first).extension().is_some());
                named || (script && !before.is_empty())
            }),
            Handoff::PathContains(text) => next.program.to_string_lossy().contains(text),
            Handoff::Argument(word) => next.arguments.iter().any(|argument| argument == word.as_str()),
        }
    }
}

//! What a scenario does: a command or calls into a source file, and the functions that it stubs or watches.

use std::path::{Component, Path, PathBuf};

use super::section::{Section, mistake};
use super::values;
use crate::problem::Result;
use crate::run::{Calls, Collaborators, Work};

/// A file that the scenario cannot run without.
#[derive(Clone, Debug)]
pub(crate) struct NamedFile {
    key: &'static str,
    line: usize,
    path: PathBuf,
}

impl NamedFile {
    pub fn require(&self, root: &Path) -> Result<()> {
        if root.join(&self.path).is_file() {
            return Ok(());
        }
        let cause = format!("`{}` names {}, and there is no such file", self.key, self.path.display());
        Err(mistake(self.line, cause)
            .fix("give the path from the folder of unmoved.toml; if the file has moved, its new one"))
    }
}

pub(super) fn work(name: &str, section: &Section, files: &mut Vec<NamedFile>) -> Result<Work> {
    const CASE: &str = "cases.small = 'total([1, 2])'";
    let cases = section.table("cases", CASE)?;
    match (section.get("run", values::command)?, section.get("source", values::text)?) {
        (Some(_), Some(_)) => Err(section
            .mistake("source", format!("the scenario `{name}` has both `run` and `source`"))
            .fix("keep `run` for a command, or `source` for calls into a file")),
        (Some(_), None) if cases.is_some() => Err(section
            .mistake("cases", "`cases` are calls into a `source`, and this scenario has `run`")
            .fix("move them to a scenario of their own")),
        (Some(command), None) => Ok(Work::Command(command)),
        (None, None) => Err(mistake(section.line, format!("the scenario `{name}` has no `run` or `source`"))
            .fix(r#"add run = "COMMAND", or source = "FILE" and its `cases`"#)),
        (None, Some(source)) => {
            let cases = cases.filter(|cases| cases.keys().next().is_some()).ok_or_else(|| {
                mistake(section.line, format!("the scenario `{name}` has no `cases`"))
                    .fix(format!("add one, as in {CASE}"))
            })?;
            let source = file("source", section.line_of("source"), &source, files)?;
            Ok(Work::Calls(Calls {
                source,
                cases: cases.keys().map(|name| case(&cases, name)).collect::<Result<_>>()?,
            }))
        }
    }
}

fn case(cases: &Section, name: &str) -> Result<(String, String)> {
    if name.trim().is_empty() || name.contains(char::is_control) {
        return Err(cases.mistake(name, "a case's name must be one line of text"));
    }
    if name.starts_with('(') && name.ends_with(')') {
        return Err(cases.mistake(name, format!("`{name}` cannot name a case: names in parentheses are reserved")));
    }
    Ok((name.to_owned(), cases.get(name, values::text)?.expect("the key was just listed")))
}

pub(super) fn collaborators(section: &Section, files: &mut Vec<NamedFile>) -> Result<Collaborators> {
    let mut collaborators = Collaborators::default();
    if let Some(stubs) = section.table("stub", r#"stub = { "billing/rates.py:fetch_rate" = "1.25" }"#)? {
        for name in stubs.keys() {
            let function = function("stub", stubs.line_of(name), name, files)?;
            collaborators.stub.extend(stubs.get(name, values::expression)?.map(|reply| (function, reply)));
        }
    }
    for name in section.get("watch", values::functions)?.unwrap_or_default() {
        let function = function("watch", section.line_of("watch"), &name, files)?;
        if collaborators.stub.contains_key(&function) {
            let fix = "remove it from `watch`: a stub's calls are events already";
            return Err(section.mistake("watch", format!("`{name}` is in both `stub` and `watch`")).fix(fix));
        }
        if !collaborators.watch.contains(&function) {
            collaborators.watch.push(function);
        }
    }
    Ok(collaborators)
}

fn function(key: &'static str, line: usize, written: &str, files: &mut Vec<NamedFile>) -> Result<String> {
    let parts = written.rsplit_once(':').filter(|(path, name)| !path.is_empty() && !name.is_empty());
    let (path, name) = parts.ok_or_else(|| {
        mistake(line, format!("`{written}` in `{key}` is not FILE:NAME"))
            .fix("write it as in billing/mail.py:Mailer.send")
    })?;
    Ok(format!("{}:{name}", file(key, line, path, files)?.display()))
}

fn file(key: &'static str, line: usize, written: &str, files: &mut Vec<NamedFile>) -> Result<PathBuf> {
    let path: PathBuf = Path::new(written).components().filter(|part| *part != Component::CurDir).collect();
    if !path.components().all(|part| matches!(part, Component::Normal(_))) {
        let cause = format!("`{key}` names {written}, which is not a path within the project");
        return Err(mistake(line, cause).fix("give the path from the folder of unmoved.toml, without `..`"));
    }
    files.push(NamedFile { key, line, path: path.clone() });
    Ok(path)
}

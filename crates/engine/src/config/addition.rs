//! Adding a scenario to unmoved.toml. It is appended as text, so every byte of the user's stays as it is.

use toml_edit::{Array, Key, Value};

use super::{FILE, check_name, parse};
use crate::problem::{Problem, Result};
use crate::run::Command;

pub(crate) struct Addition<'a> {
    name: &'a str,
    command: &'a Command,
}

impl<'a> Addition<'a> {
    pub fn new(name: &'a str, command: &'a Command) -> Result<Self> {
        check_name(name).map_err(Problem::new)?;
        Ok(Self { name, command })
    }

    pub fn to_toml(&self) -> String {
        let run = match self.command {
            Command::Shell(line) => Value::from(line),
            Command::Arguments(arguments) => Array::from_iter(arguments).into(),
        };
        format!("[scenario.{}]\nrun = {run}\n", Key::new(self.name))
    }

    /// `text` with the scenario at its end, or as it is if it has one of that name.
    pub fn apply(&self, text: &str) -> Result<String> {
        if parse::document(text)?.get("scenario").and_then(|all| all.get(self.name)).is_some() {
            return Ok(text.to_owned());
        }
        let gap = match text.trim_start_matches('\u{feff}').replace('\r', "") {
            text if text.is_empty() || text.ends_with("\n\n") => "",
            text if text.ends_with('\n') => "\n",
            _ => "\n\n",
        };
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let longer = text.to_owned() + &format!("{gap}{}", self.to_toml()).replace('\n', newline);
        parse::document(&longer).map_err(|_| {
            Problem::new(format!("{FILE} holds its scenarios in a form that cannot be added to"))
                .fix("write each as a [scenario.NAME] table, or add this one by hand")
        })?;
        Ok(longer)
    }
}

//! Where every line for people goes, so that none can hold a character that a terminal would act on.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};

use console::Style;
use unmoved_ledger::visible;

#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Good,
    Bad,
    Wary,
    Strong,
    Faint,
}

pub struct Page {
    stdout: BufWriter<Stdout>,
    to_stderr: bool,
    all: bool,
}

impl Page {
    /// With `all`, no list is abridged.
    pub fn new(all: bool) -> Self {
        Self { stdout: BufWriter::new(io::stdout()), to_stderr: false, all }
    }

    /// How many items of a list to show.
    pub fn limit(&self, usual: usize) -> usize {
        if self.all { usize::MAX } else { usual }
    }

    pub fn on_stderr(&mut self, write: impl FnOnce(&mut Self)) {
        let _ = self.stdout.flush();
        self.to_stderr = true;
        write(self);
        self.to_stderr = false;
    }

    pub fn blank(&mut self) {
        self.line(0, "");
    }

    pub fn line(&mut self, indent: usize, text: impl Display) {
        self.headed(indent, Tone::Plain, "", text);
    }

    pub fn toned(&mut self, indent: usize, tone: Tone, text: impl Display) {
        self.headed(indent, tone, text, "");
    }

    /// A line that starts with `head` in `tone`.
    pub fn headed(&mut self, indent: usize, tone: Tone, head: impl Display, rest: impl Display) {
        let style = match tone {
            Tone::Plain => Style::new(),
            Tone::Good => Style::new().green().bold(),
            Tone::Bad => Style::new().red().bold(),
            Tone::Wary => Style::new().yellow(),
            Tone::Strong => Style::new().bold(),
            Tone::Faint => Style::new().dim(),
        };
        let style = if self.to_stderr { style.for_stderr() } else { style };
        let (head, rest) = (style.apply_to(visible(&head.to_string())), visible(&rest.to_string()));
        let line = format!("{:indent$}{head}{rest}\n", "");
        let _ = if self.to_stderr {
            io::stderr().write_all(line.as_bytes())
        } else {
            self.stdout.write_all(line.as_bytes())
        };
    }

    /// `text` may have several lines, which line up after `head`.
    pub fn hanging(&mut self, indent: usize, tone: Tone, head: &str, text: &str) {
        let mut lines = text.lines();
        self.headed(indent, tone, head, lines.next().unwrap_or_default());
        lines.for_each(|line| self.line(indent + head.chars().count(), line));
    }

    pub fn block(&mut self, indent: usize, text: &str) {
        text.lines().for_each(|line| self.line(indent, line));
    }

    pub fn note(&mut self, indent: usize, text: impl Display) {
        self.headed(indent, Tone::Wary, "note: ", text);
    }

    pub fn left_out(&mut self, indent: usize, what: impl Display) {
        self.toned(indent, Tone::Faint, format!("… {what}; --all lists them"));
    }
}

//! What can be typed. The comments here are the help text.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};
use unmoved_engine::Problem;

const AFTER_HELP: &str = "\
Start with:
  unmoved record nightly -- python3 jobs/nightly.py    before the refactor
  unmoved check                                        after it

Exit status: 0 nothing moved, 1 something moved, 2 could not tell.";

/// Shows whether a refactor changed what legacy code does
#[derive(Parser)]
#[command(name = "unmoved", version, after_help = AFTER_HELP)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// How to report; json is one object on standard output
    #[arg(long, global = true, value_enum, default_value = "human", display_order = 10)]
    pub format: Format,
    /// List every event and delta, however many there are
    #[arg(long, global = true, display_order = 11)]
    pub all: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Human,
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Add a scenario and record its baseline, or record the scenarios that have none
    Record {
        /// The scenario to add; without a command, the ones to record [default: all]
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// Let the command reach real services, once (this version reaches none)
        #[arg(long)]
        live: bool,
        /// A program and its arguments, or one quoted line for the shell
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Run again, and compare with the baselines or with a git revision
    Check {
        /// The scenarios to check [default: all]
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// Compare with how this revision behaves, not with the baselines
        #[arg(long, value_name = "REV")]
        against: Option<String>,
        /// With --against, a command to run on both sides; it needs no unmoved.toml
        #[arg(last = true, requires = "against")]
        command: Vec<String>,
    },
    /// Read a baseline
    Show {
        /// The scenario
        name: String,
    },
    /// Classify the deltas between two ledger files
    Diff {
        /// The earlier ledger
        old: PathBuf,
        /// The later ledger
        new: PathBuf,
    },
    /// Replace a baseline on purpose
    Accept {
        /// The scenario
        name: String,
        /// Why the behaviour was meant to change; kept in the baseline
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// Try what this machine can do, and give the fix for what it cannot
    Doctor,
    /// Record a small built-in job, pass a true refactor and catch a slip
    Demo,
}

/// Prints help or bad usage and exits, unless JSON was asked for: then bad usage comes back, to be reported as JSON.
pub fn parse() -> Result<Arguments, Problem> {
    Arguments::try_parse().map_err(|error| {
        let ours: Vec<_> = std::env::args_os().take_while(|word| word != "--").collect();
        let wants_json =
            ours.iter().any(|word| word == "--format=json") || ours.windows(2).any(|pair| pair == ["--format", "json"]);
        if !(wants_json && error.use_stderr()) {
            error.exit();
        }
        Problem::new(error.to_string().trim_start_matches("error: ").trim_end())
    })
}

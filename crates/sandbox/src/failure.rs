//! Why a run has no trustworthy result.

use std::fmt::Display;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Exit;

#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    #[error("the sandbox could not {step}: {cause}")]
    Sandbox { step: String, cause: String },
    #[error("cannot read the standard input {path}: {cause}")]
    Stdin { path: String, cause: String },
    #[error("setup failed with {}", describe(*.0))]
    Setup(Exit),
    #[error("the command was not found, or cannot be run")]
    NotStarted,
    #[error("the command did not end within {0:?}")]
    TimedOut(Duration),
    #[error("the command hangs: all of it waits, with no timeout, for something that nothing can bring about")]
    Stuck,
    #[error("the command went past the limit of {0}")]
    Limit(String),
    #[error("the command tried to reach {0}")]
    Network(String),
    /// The program would have behaved otherwise outside, or did something that cannot be seen.
    #[error("the sandbox cannot follow the command: {0}")]
    Unsupported(String),
}

fn describe(exit: Exit) -> String {
    match exit {
        Exit::Status(status) => format!("exit status {status}"),
        Exit::Signal(signal) => format!("signal {signal}"),
        Exit::TimedOut => "a timeout".into(),
    }
}

/// Names the step of setting up the sandbox at which an error happened.
pub(crate) trait Step<T> {
    fn step(self, step: impl Display) -> Result<T, Failure>;
}

impl<T, E: Display> Step<T> for Result<T, E> {
    fn step(self, step: impl Display) -> Result<T, Failure> {
        self.map_err(|cause| Failure::Sandbox { step: step.to_string(), cause: cause.to_string() })
    }
}

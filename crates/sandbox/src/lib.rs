//! Runs a command confined, traced and in a frozen world.
//!
//! A [`Spec`] goes into [`run`], and a stream of [`Record`]s comes out, in the order in which things happened. The spec
//! says what the command should see and never how that is arranged, so the way of confining can change behind it.
//!
//! Three processes take part. The caller starts a copy of its own program, the *warden*, which makes the namespaces.
//! The first process inside them is the *tracer*, which starts the command and sends the records back through a pipe.
//! Each dies with its parent, and the kernel ends everything inside when the tracer is gone.

#![allow(unsafe_code, reason = "this crate is where the project talks to the kernel")]

mod confine;
mod failure;
mod launch;
mod launcher;
mod messages;
mod record;
mod spec;
mod trace;
mod world;

pub use failure::Failure;
pub use launch::{enter_if_asked, run};
pub use launcher::{Handoff, Launcher, SHELLS};
pub use record::{Act, Ending, Exit, FileChange, Opening, Record, Stream};
pub use spec::{FIRST_CASE_VARIABLE, Laid, Limits, Spec};
pub use world::pids::PROGRAM_PIDS;
pub use world::{HOST_NAME, PROJECT_FILE_AGE};

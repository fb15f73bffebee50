//! What the commands do. Each takes the folder that the user is in, absolute and with links resolved.

mod accept;
mod against;
mod check;
mod demo;
mod diff;
mod doctor;
mod evidence;
mod record;
mod show;

pub use accept::{Accepted, accept};
pub use against::check_against;
pub use check::check;
pub use demo::{Demo, DemoCheck, demo};
pub use diff::diff;
pub use doctor::{Diagnosis, Finding, Health, doctor};
pub use record::{Added, Recorded, Recording, Saved, record, record_command};
pub use show::{Shown, show};

//! The timeline without a process.

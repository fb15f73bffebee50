//! Runs a command confined, traced and in a frozen world.

//! Doing several things at once, and telling whoever watches.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::config::Scenario;

/// Hears how a workflow is getting on, from several threads.
pub trait Progress: Sync {
    fn planned(&self, scenarios: usize);
    fn started(&self, scenario: &str);
    fn finished(&self, scenario: &str);
}

pub(crate) fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| resume_unwind(panic)), second)
    })
}

/// The results are in the scenarios' order. One worker to a core, because a run's timeout is in real time.
pub(crate) fn for_each<T: Send>(
    scenarios: &[&Scenario],
    progress: &dyn Progress,
    work: impl Fn(&Scenario) -> T + Sync,
) -> Vec<T> {
    progress.planned(scenarios.len());
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut done = Vec::new();
        loop {
            let place = next.fetch_add(1, Ordering::Relaxed);
            let Some(scenario) = scenarios.get(place) else { return done };
            progress.started(&scenario.name);
            done.push((place, work(scenario)));
            progress.finished(&scenario.name);
        }
    };
    let workers = thread::available_parallelism().map_or(1, usize::from).min(scenarios.len());
    let mut done = thread::scope(|scope| {
        let others: Vec<_> = (1..workers).map(|_| scope.spawn(worker)).collect();
        let mut done = worker();
        done.extend(others.into_iter().flat_map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic))));
        done
    });
    done.sort_by_key(|(place, _)| *place);
    done.into_iter().map(|(_, result)| result).collect()
}

//! Puts a program's start where its parent asked for it.
//!
//! A shell forks the parts of a pipeline in order, but they reach their `exec` in any order. So the start of a child
//! that has done nothing else, with the redirections that it opened, moves back to its fork.

use std::collections::HashMap;

use unmoved_sandbox::{Act, FileChange, Record};

pub fn settle(records: Vec<Record>) -> Vec<Act> {
    // For each child that has only opened files so far: where it was forked, and where those opens are.
    let mut newborn: HashMap<i32, (usize, Vec<usize>)> = HashMap::new();
    let mut positions: Vec<usize> = (0..records.len()).collect();
    for (index, Record { pid, act }) in records.iter().enumerate() {
        match (act, newborn.remove(pid)) {
            (Act::File { change: FileChange::Opened(_), .. }, Some((fork, mut opens))) => {
                opens.push(index);
                newborn.insert(*pid, (fork, opens));
            }
            (Act::Started { .. }, Some((fork, opens))) => {
                opens.into_iter().chain([index]).for_each(|at| positions[at] = fork)
            }
            (Act::Forked { child }, _) => drop(newborn.insert(*child, (index, Vec::new()))),
            _ => {}
        }
    }
    let mut acts: Vec<(usize, Act)> = positions.into_iter().zip(records.into_iter().map(|record| record.act)).collect();
    acts.sort_by_key(|(position, _)| *position);
    acts.into_iter().map(|(_, act)| act).collect()
}

//! Moves what happened at a time that the program did not choose to one that it did.

use std::collections::HashMap;
use std::ffi::OsString;

use unmoved_sandbox::{Act, FileChange};

use super::narration::{Deed, Step};

/// The usual buffers hold 4 or 8 KB, and may go out when less than full.
const SMALLEST_SPILL: usize = 2048;

/// A shell forks the parts of a pipeline in order, but they reach their `exec` in any order. So the start of a child
/// that has done nothing else, with the redirections that it opened, moves back to its fork.
pub fn start_at_fork(steps: Vec<Step>) -> Vec<Step> {
    // For each child that has only opened files so far: where it was forked, and where those opens are.
    let mut newborn: HashMap<i32, (usize, Vec<usize>)> = HashMap::new();
    let mut positions: Vec<usize> = (0..steps.len()).collect();
    for (index, step) in steps.iter().enumerate() {
        let Deed::Traced(act) = &step.deed else { continue };
        match (act, newborn.remove(&step.pid)) {
            (Act::File { change: FileChange::Opened(_) | FileChange::Reopened, .. }, Some((fork, mut opens))) => {
                opens.push(index);
                newborn.insert(step.pid, (fork, opens));
            }
            (Act::Started { .. }, Some((fork, opens))) => {
                opens.into_iter().chain([index]).for_each(|at| positions[at] = fork)
            }
            (Act::Forked { child }, _) => drop(newborn.insert(*child, (index, Vec::new()))),
            _ => {}
        }
    }
    let mut steps: Vec<(usize, Step)> = positions.into_iter().zip(steps).collect();
    steps.sort_by_key(|(position, _)| *position);
    steps.into_iter().map(|(_, step)| step).collect()
}

/// A buffered file goes out whenever its buffer is full, which any change in how it is filled shifts. So a large
/// write that the same open file continues is put off until that continuation.
pub fn join_spills(steps: Vec<Step>) -> Vec<Step> {
    let mut kept: Vec<Option<Step>> = Vec::with_capacity(steps.len());
    let mut spills: HashMap<OsString, usize> = HashMap::new();
    for mut step in steps {
        if let Deed::Traced(Act::File { path, change }) = &mut step.deed {
            let spill = spills.remove(path).map(|index| &mut kept[index]);
            if let FileChange::Wrote { offset, at_end: true, bytes } = change {
                let is_spill = bytes.len() >= SMALLEST_SPILL;
                if let Some(slot) = spill
                    && let Some(Step { pid, deed: Deed::Traced(Act::File { change: earlier, .. }), .. }) = slot
                    && let FileChange::Wrote { offset: start, bytes: head, .. } = earlier
                    && (*pid, *start + head.len() as u64) == (step.pid, *offset)
                {
                    head.append(bytes);
                    (*offset, *bytes) = (*start, std::mem::take(head));
                    *slot = None;
                }
                spills.extend(is_spill.then(|| (path.clone(), kept.len())));
            }
        }
        kept.push(Some(step));
    }
    kept.into_iter().flatten().collect()
}

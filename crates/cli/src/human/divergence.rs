//! The events around the first divergence, with an arrow for a move.

use unmoved_ledger::{Class, Comparison, Divergence, Event, Ledger, Rules};

use super::page::{Page, Tone};
use super::words::{counted, digits, event_line};

const ROWS_BEFORE: usize = 2;
const ROWS_FROM: usize = 4;
/// Of a long arrow, this many rows show at each end.
const ARROW_END: usize = 3;

/// One line of the two ledgers merged into one list.
#[derive(Clone, Copy, PartialEq)]
enum Row {
    /// An event of the new ledger.
    Now(usize),
    /// The place of an event of the old ledger that is missing or has moved.
    Was(usize),
}

/// One case of both ledgers, with the class of each event's delta. A move outranks a change of value.
struct Sides<'a> {
    rules: &'a Rules,
    old: &'a [Event],
    new: &'a [Event],
    old_classes: Vec<Option<Class>>,
    new_classes: Vec<Option<Class>>,
}

pub fn write_divergence(page: &mut Page, comparison: &Comparison, divergence: Divergence) {
    let sides = Sides::of(comparison, divergence.case);
    let before = (0..divergence.new_index).rev().filter(|index| !sides.rules.passes_over(&sides.new[*index]));
    let mut rows: Vec<Row> = before.take(ROWS_BEFORE).map(Row::Now).collect();
    rows.reverse();
    let first = rows.len();
    let mut merged = sides.merged_from(divergence);
    rows.extend(merged.by_ref().take(ROWS_FROM));

    let ends = first_move(comparison, divergence.case, &rows[first..]);
    if ends.is_some_and(|ends| !ends.iter().all(|end| rows.contains(end))) {
        for row in merged {
            rows.push(row);
            if ends.is_some_and(|ends| ends.contains(&row)) {
                break;
            }
        }
    }
    // Only the move with the arrow shows where it was.
    let is_end = |row: &Row| ends.is_some_and(|ends| ends.contains(row));
    rows.retain(|row| {
        is_end(row) || !matches!(row, Row::Was(index) if sides.old_classes[*index] == Some(Class::Reorder))
    });
    let arrow = rows.iter().position(is_end).zip(rows.iter().rposition(is_end));

    let width = digits(sides.new.len());
    for (place, row) in rows.iter().enumerate() {
        let tip = if matches!(row, Row::Now(_)) { '>' } else { '─' };
        let margin = match arrow {
            Some((top, _)) if place == top => format!("┌─{tip}"),
            Some((_, bottom)) if place == bottom => format!("└─{tip}"),
            Some((top, bottom)) if top < place && place < bottom => {
                let skipped = top + ARROW_END..bottom.saturating_sub(ARROW_END - 1);
                if skipped.len() > 1 && skipped.contains(&place) {
                    if place == skipped.start {
                        page.headed(2, Tone::Wary, "│   ", format!("… {}", counted(skipped.len(), "event")));
                    }
                    continue;
                }
                format!("│ {}", sides.mark(*row))
            }
            _ => format!("  {}", sides.mark(*row)),
        };
        let text = match *row {
            Row::Now(index) => {
                format!("{:>width$}  {}", index + 1, event_line(&comparison.readable(&sides.new[index])))
            }
            Row::Was(_) if is_end(row) => format!("{:width$}  was here", ""),
            Row::Was(index) => format!("{:width$}  {}", "", event_line(&comparison.readable(&sides.old[index]))),
        };
        page.headed(2, Tone::Wary, margin, format!(" {text}"));
    }
}

/// Both ends of the first move that has an end among `rows`.
fn first_move(comparison: &Comparison, case: &str, rows: &[Row]) -> Option<[Row; 2]> {
    let moves = comparison.deltas().filter(|delta| delta.class() == Class::Reorder && delta.allowed().is_none());
    let moves = moves.filter(|delta| delta.case() == case);
    let ends = moves.filter_map(|delta| Some([Row::Was(delta.old_index()?), Row::Now(delta.new_index()?)]));
    let placed = ends.filter_map(|ends| Some((rows.iter().position(|row| ends.contains(row))?, ends)));
    placed.min_by_key(|(place, _)| *place).map(|(_, ends)| ends)
}

impl<'a> Sides<'a> {
    fn of(comparison: &'a Comparison, case: &str) -> Self {
        let events = |ledger: &'a Ledger| {
            ledger.cases.iter().find(|other| other.name == case).map_or(&[][..], |case| &case.events)
        };
        let (old, new) = (events(comparison.old_ledger()), events(comparison.new_ledger()));
        let (mut old_classes, mut new_classes) = (vec![None; old.len()], vec![None; new.len()]);
        for delta in comparison.deltas().filter(|delta| delta.case() == case) {
            for (classes, index) in [(&mut old_classes, delta.old_index()), (&mut new_classes, delta.new_index())] {
                if let Some(index) = index {
                    classes[index].get_or_insert(delta.class());
                }
            }
        }
        Self { rules: comparison.rules(), old, new, old_classes, new_classes }
    }

    /// Events that kept their place pair off in order. The others stand between them, the old before the new.
    /// Reads that do not count are left out.
    fn merged_from(&self, divergence: Divergence) -> impl Iterator<Item = Row> + use<'_, 'a> {
        let (mut old, mut new) = (divergence.old_index, divergence.new_index);
        let is_displaced = |class: &Option<Class>| class.is_some_and(|class| class != Class::Value);
        let counts = |events: &[Event], classes: &[Option<Class>], index: usize| {
            events.get(index).is_none_or(|event| classes[index].is_some() || !self.rules.passes_over(event))
        };
        std::iter::from_fn(move || {
            old = (old..).find(|index| counts(self.old, &self.old_classes, *index))?;
            new = (new..).find(|index| counts(self.new, &self.new_classes, *index))?;
            if self.old_classes.get(old).is_some_and(is_displaced) {
                old += 1;
                return Some(Row::Was(old - 1));
            }
            old += usize::from(!is_displaced(self.new_classes.get(new)?));
            new += 1;
            Some(Row::Now(new - 1))
        })
    }

    fn mark(&self, row: Row) -> char {
        let class = match row {
            Row::Now(index) => self.new_classes[index],
            Row::Was(index) => self.old_classes[index],
        };
        match class {
            None => ' ',
            Some(Class::Extra) => '+',
            Some(Class::Missing) => '-',
            Some(Class::Reorder) => '>',
            Some(Class::Value) => '~',
        }
    }
}

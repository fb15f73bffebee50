//! `check --against`: a git revision stands in for the baselines.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use unmoved_ledger::{Comparison, Header, Kind, Payloads};

use super::evidence;
use crate::baseline::Baseline;
use crate::config::Scenario;
use crate::git::Revision;
use crate::parallel::{Progress, both, for_each};
use crate::problem::{Problem, Result, some_of};
use crate::project::{Project, find_root, typed_command};
use crate::renames;
use crate::report::{Checked, Compared, Report, Verdict};
use crate::run::{Command, Laid, Layer, Work};
use crate::runner::Runner;
use crate::secrets::Secrets;

/// Runs the named scenarios and the command in `words` on both sides; given neither, every scenario.
pub fn check_against(
    folder: &Path,
    revision: &str,
    names: &[String],
    words: &[String],
    progress: &dyn Progress,
) -> Result<Report> {
    let needs_scenarios = words.is_empty() || !names.is_empty();
    let project =
        if needs_scenarios { Project::open(folder)? } else { Project::at(find_root(folder).unwrap_or(folder))? };
    let mut scenarios = if needs_scenarios { project.config.select(names)? } else { Vec::new() };
    let ad_hoc;
    if !words.is_empty() {
        let command = typed_command(words, folder, &project.root)?;
        ad_hoc = Scenario::ad_hoc(command, project.config.defaults.clone());
        scenarios.push(&ad_hoc);
    }

    let sides = Sides { project: &project, name: revision, old: Revision::read(folder, revision)? };
    let results = for_each(&scenarios, progress, |scenario| {
        let mut opened = BTreeSet::new();
        (Checked { name: scenario.name.clone(), outcome: sides.compare(scenario, &mut opened) }, opened)
    });
    let (checked, opened): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let opened = opened.into_iter().flatten().collect();

    evidence::require_same_dependencies(revision, &sides.old, &project.root, &opened)?;
    let against = evidence::survey(revision, &sides.old, &opened);
    let report = Report::allowing(&project.config, checked);
    if report.verdict() == Verdict::Same {
        evidence::require_changes_opened(&against)?;
    }
    Ok(Report { against: Some(against), ..report })
}

struct Sides<'a> {
    project: &'a Project,
    name: &'a str,
    old: Revision,
}

impl Sides<'_> {
    /// Adds to `opened` what either side opened.
    fn compare(&self, scenario: &Scenario, opened: &mut BTreeSet<PathBuf>) -> Result<Compared> {
        // A baseline is not needed, but one that is there lends its secrets' shapes, and its salt, which the
        // allowances' ids depend on.
        let kept = Baseline::of(&self.project.root, &scenario.name).read();
        let header = kept.map_or_else(|_| Header::new(&scenario.name, Payloads::Readable), |ledger| ledger.header);
        let secrets = Secrets::as_recorded(&scenario.settings.secrets, &header.secrets)?;
        let runner = Runner::new(self.project, scenario, &secrets, header);
        let run_old = || runner.once(Some(&self.old.layer));
        let on_old_side = |problem: Problem| Problem {
            cause: format!("on {}: {}", self.name, problem.cause),
            fix: self.missing_inputs(scenario).or(problem.fix),
            ..problem
        };

        let (old, new) = both(run_old, || runner.once(None));
        let mut new = new?;
        let mut old = old.map_err(on_old_side)?;
        let ended_alike = old.ledger.events().last() == new.ledger.events().last();
        if !ended_alike && self.missing_inputs(scenario).is_some() {
            return Err(on_old_side(Problem::new("the command ended another way, and lacked a file that it names")));
        }
        let differ = old.ledger != new.ledger;
        if differ {
            old = run_old().and_then(|again| runner.confirm(old, again)).map_err(on_old_side)?;
        }

        let mut vault = old.ledger.seal();
        vault.merge(new.ledger.seal());
        let config = &self.project.config;
        let renamed = renames::undo(&old.ledger, &mut new.ledger, &new.facts.opened);
        let compared = Compared::new(old.ledger, new.ledger, config.rules(scenario), vault)?;
        let mut compared = compared.of_run(config, scenario, &new.facts);
        compared.notes.extend(self.missing_inputs(scenario).filter(|_| differ));
        compared.notes.extend(renamed);
        compared.notes.extend(self.leftovers(&compared.comparison));
        opened.extend(old.facts.opened.into_iter().chain(new.facts.opened));
        Ok(compared)
    }

    /// A driver script or fixture that was written for the check is hidden from the old side, like any new file.
    fn missing_inputs(&self, scenario: &Scenario) -> Option<String> {
        let words = match &scenario.work {
            Work::Command(Command::Shell(line)) => shlex::split(line).unwrap_or_default(),
            Work::Command(Command::Arguments(words)) => words.clone(),
            Work::Calls(calls) => vec![calls.source.display().to_string()],
        };
        let named = words.into_iter().map(PathBuf::from).chain(scenario.stdin.clone());
        let missing: Vec<_> = named.filter(|path| self.is_hidden(path)).collect();
        (!missing.is_empty()).then(|| {
            format!(
                "{} lacks {}, so the old side ran without it; a file that git ignores, through .git/info/exclude \
                 for instance, serves both sides",
                self.name,
                some_of(missing.iter().map(|path| path.display())),
            )
        })
    }

    /// So is the output of a run outside unmoved, and then only the old side has to make its folder.
    fn leftovers(&self, comparison: &Comparison) -> Option<String> {
        let written = comparison.deltas().filter(|delta| delta.kind() == Kind::FsWrite).map(|delta| delta.target());
        let hidden: BTreeSet<_> = written.filter(|target| self.is_hidden(Path::new(target))).collect();
        (!hidden.is_empty()).then(|| {
            format!(
                "only the new side started with {}, which {} lacks; delete what an earlier run left, or have git ignore it",
                some_of(hidden),
                self.name,
            )
        })
    }

    /// Whether the working tree has `path`, which is relative to the project, and the old side does not see it.
    fn is_hidden(&self, path: &Path) -> bool {
        let Layer { root, files } = &self.old.layer;
        self.project
            .root
            .join(path)
            .strip_prefix(root)
            .is_ok_and(|path| self.old.added.contains(path) || matches!(files.get(path), Some(Laid::Absent)))
    }
}

//! `check`: one run, compared with the baseline.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use unmoved_ledger::{Ledger, Vault};

use crate::baseline::Baseline;
use crate::cases::CaseEdits;
use crate::config::Scenario;
use crate::parallel::{Progress, for_each};
use crate::problem::Result;
use crate::project::Project;
use crate::renames;
use crate::report::{Checked, Compared, Report};
use crate::runner::Runner;
use crate::secrets::Secrets;

/// Checks the named scenarios, or all of them. It writes nothing.
pub fn check(folder: &Path, names: &[String], progress: &dyn Progress) -> Result<Report> {
    let project = Project::open(folder)?;
    let checked = for_each(&project.config.select(names)?, progress, |scenario| Checked {
        name: scenario.name.clone(),
        outcome: check_one(&project, scenario),
    });
    Ok(Report::allowing(&project.config, checked))
}

fn check_one(project: &Project, scenario: &Scenario) -> Result<Compared> {
    let old = Baseline::of(&project.root, &scenario.name).load()?;
    let (stored, wanted) = (old.header.payloads, scenario.settings.payloads);
    let secrets = Secrets::as_recorded(&scenario.settings.secrets, &old.header.secrets)?;
    let run = Runner::new(project, scenario, &secrets, old.header.clone()).once(None)?;

    let compared = compare_with_baseline(project, scenario, &secrets, old, run.ledger, &run.facts.opened)?;
    let mut compared = compared.of_run(&project.config, scenario, &run.facts);
    if stored != wanted {
        compared.notes.push(format!(
            "the baseline holds {stored} payloads, and unmoved.toml asks for {wanted} ones; `unmoved accept` rewrites it"
        ));
    }
    Ok(compared)
}

/// Holds the baseline to today's secrets and masks, and the unsealed `new` to the baseline's way of sealing.
pub(super) fn compare_with_baseline(
    project: &Project,
    scenario: &Scenario,
    secrets: &Secrets,
    mut old: Ledger,
    mut new: Ledger,
    opened: &BTreeSet<PathBuf>,
) -> Result<Compared> {
    let masks = &project.config.masks.items;
    let has_new_secrets = secrets.shapes.keys().any(|name| !old.header.secrets.contains_key(name));
    let update = |ledger: &mut Ledger| {
        if has_new_secrets {
            ledger.redact(&secrets.redactor);
        }
        ledger.mask(masks);
    };
    let cases = CaseEdits::take_from(&mut old, &mut new);
    let rules = project.config.rules(scenario);
    let tolerance_needs_vault = rules.need_vault_for(&old);
    update(&mut old);
    new.header = old.header.clone();
    let mut vault = new.seal();
    // The baseline keeps readable what a tolerance applies to.
    vault.merge(old.seal());

    // Neither a mask nor the redactor sees through a seal, so they get another look at what the vault holds.
    let baseline = Baseline::of(&project.root, &scenario.name);
    let mut kept = if old.cases == new.cases { Vault::default() } else { baseline.vault() };
    let mut needs_vault = false;
    if !kept.is_empty() && (has_new_secrets || !masks.is_empty()) {
        let sealed = old.clone();
        old.unseal(&kept);
        update(&mut old);
        kept = old.seal();
        needs_vault = old != sealed;
    }
    vault.merge(kept);
    let renamed = renames::undo(&old, &mut new, opened);
    let mut compared = Compared::new(old, new, rules, vault)?;
    compared.notes.extend(renamed);
    compared.notes.extend(cases.notes());
    compared.cases = cases;
    compared.notes.extend(tolerance_needs_vault.then(|| {
        "a tolerance applies inside a digest, which works only where the private copy is; with readable payloads, \
         `unmoved accept` makes it hold in every clone"
            .to_owned()
    }));
    compared.notes.extend(needs_vault.then(|| {
        "a mask or secret that is newer than the baseline applies inside a digest, which works only where the \
         private copy is; `unmoved accept` makes it hold in every clone"
            .to_owned()
    }));
    Ok(compared)
}

//! Taking providers' settings, and dynamic resources' code, anew from the program and its configuration.

use std::collections::HashSet;
use std::path::Path;

use crate::asking::account::Account;
use crate::asking::question::witnesses;
use crate::asking::witnesses::account_of;
use crate::diagnose::stale::settings::may_lead_elsewhere;
use crate::diagnose::stale::{Present, Renewal, renewals};
use crate::error::{Error, Result};
use crate::interrupt::{check_interrupted, expect_last_words};

use crate::plan::Plan;
use crate::plan::engine::run::Run;
use crate::plan::engine::selection::Selected;
use crate::plan::reread::{Replacement, plan_replacing};
use crate::provider::host::PluginHost;
use crate::provider::launch::Launch;
use crate::state::State;
use crate::state::select::Selection;
use crate::words::count;
use crate::workflow::context::Context;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::plugins::{announce, programs_of, refuse_redacted, site};
use crate::workflow::inspect::program::{ProgramSource, present};
use crate::workflow::warning::Warning;
use crate::workflow::write::destination::Destination;

pub struct SyncRequest<'a> {
    pub selection: &'a Selection,
    pub program: ProgramSource<'a>,
    pub project_folders: &'a [&'a Path],
    pub output: Option<&'a Path>,
    /// The user vouches for settings that no provider could try.
    pub force: bool,
}

impl SyncRequest<'_> {
    /// `cautions` gets what could not be looked at.
    pub fn plan(
        &self,
        context: Context<'_>,
        loaded: &Loaded,
        cautions: &mut Vec<Warning>,
    ) -> Result<Plan> {
        // Refuses now what would otherwise be refused after the work.
        Destination::new(context, loaded, self.output)?;
        refuse_redacted(&loaded.state)?;
        let state = if self.output.is_none() {
            loaded.opened(context)?
        } else {
            loaded.state.clone()
        };
        if state.closed_secrets() > 0 {
            state.keys.unlock()?;
        }
        let present = present(context, loaded, self.project_folders, self.program)?;
        let selected = Selected::of(&state, self.selection)?;
        let chosen = state.resources.iter().filter(|it| selected.has(it));
        let chosen: HashSet<_> = chosen.map(|it| it.serial).collect();
        let mut found = renewals(&state, &present);
        found.retain(|it| chosen.contains(&it.serial));
        if found.is_empty()
            && present.preview.is_none()
            && present.configuration.is_empty()
            && present.moved_paths.is_empty()
        {
            return Err(Error::input("there is no program or configuration to take anything from").hint(
                "Run this in the project's folder, or name that with `--cwd`; or give `--preview FILE`, from `pulumi preview --json --show-sames`.",
            ));
        }
        cautions.extend(shortfalls(&present, &found));
        let replacements = self.proven(context, loaded, &state, &found)?;
        plan_sync(&state, &replacements)
    }

    /// Refuses settings with which a provider does not find the stack's objects.
    pub fn proven(
        &self,
        context: Context<'_>,
        loaded: &Loaded,
        state: &State,
        found: &[Renewal],
    ) -> Result<Vec<Replacement>> {
        let mut replacements: Vec<Replacement> = found.iter().map(Renewal::replacement).collect();
        if !found.iter().any(may_lead_elsewhere) {
            return Ok(replacements);
        }
        let after = plan_sync(state, &replacements)?.after;
        context.note_new_secrets(state, &after);
        let (host, site) = (
            PluginHost::new()?,
            site(context, loaded, self.project_folders),
        );
        let mut announced = Vec::new();
        for (renewal, replacement) in found
            .iter()
            .zip(&mut replacements)
            .filter(|(it, _)| may_lead_elsewhere(it))
        {
            let Some(provider) = after
                .resources
                .iter()
                .find(|it| it.serial == renewal.serial)
            else {
                continue;
            };
            let objects = witnesses(&after, provider);
            if objects.is_empty() {
                continue;
            }
            let account = Launch::of(provider, &after, &site)
                .map_err(|it| it.cause)
                .and_then(|launch| {
                    let mut programs = programs_of([&launch]);
                    programs.retain(|it| !announced.contains(it));
                    announce(context, &programs);
                    announced.extend(programs);
                    expect_last_words();
                    let client = host.client(launch);
                    let account = context.with_spinner("Trying the new settings", || {
                        account_of(&client, Vec::new(), &objects)
                    });
                    context.note_read_secrets(client.take_secrets(), &after);
                    account.map_err(|_| client.failure().unwrap_or_default().to_owned())
                });
            check_interrupted()?;
            self.weigh(renewal, account, objects.len(), replacement)?;
        }
        Ok(replacements)
    }

    /// The error in `account` is a sentence on why the provider gave no answer.
    fn weigh(
        &self,
        renewal: &Renewal,
        account: Result<Account, String>,
        objects: usize,
        replacement: &mut Replacement,
    ) -> Result<()> {
        let (name, keys) = (renewal.stored.urn.name(), renewal.listed_keys());
        match account {
            Ok(Account::Same) => replacement.notes.push(format!("With the new {keys}, `{name}` finds the stack's own objects.")),
            Ok(Account::SameNames) => replacement.warnings.push(format!(
                "With the new {keys}, `{name}` finds {} of the stack by name. Nothing else tells one server from a copy of it.",
                count(objects, "object")
            )),
            Ok(Account::Another) => {
                return Err(Error::refused(format!("with the new {keys}, `{name}` does not find the stack's objects, so that leads to another account, region or server"))
                    .hint("A refresh there would drop the entries, and a destroy would delete their namesakes. Put the setting right in the program or its configuration."));
            }
            doubt => {
                let why = match doubt {
                    Ok(Account::InDoubt) => "It misses some of the stack's objects there.".to_owned(),
                    Ok(_) => "It could read no object with them, as happens with a wrong password or address.".to_owned(),
                    Err(why) => why,
                };
                let doubt = format!("nothing shows that the new {keys} of `{name}` lead to the stack's own objects");
                if !self.force {
                    return Err(Error::refused(doubt).with_details([why])
                        .hint("Check the new values. If you know that they are right, and lead to the same server, cluster or account, `stackmend sync STATE --force` takes your word."));
                }
                replacement.warnings.push(format!("As forced, although {doubt}. {why}"));
            }
        }
        Ok(())
    }
}

pub fn plan_sync(state: &State, replacements: &[Replacement]) -> Result<Plan> {
    let run = Run::of_command("sync", "Take settings and code anew from the program");
    plan_replacing(state, run, replacements)
}

/// What may be stale, and is not renewed.
fn shortfalls(present: &Present, found: &[Renewal]) -> Vec<Warning> {
    let mut all = Vec::new();
    match present.preview.as_ref().map(|it| it.errors.first()) {
        None => all.push("The program was not asked, so only the configuration and the stored paths were compared.".to_owned()),
        Some(Some(error)) => all.push(format!("The preview failed, so the program's secrets, and what it had not reached, were not compared: {error}")),
        Some(None) => {}
    }
    let has_new_code = found.iter().any(|it| !it.stored.urn.is_provider());
    for lost in present
        .moved_paths
        .iter()
        .filter(|it| it.to.is_none() && !has_new_code)
    {
        all.push(format!(
            "Stored code loads `{}`, and the project has no one file of that name.",
            lost.from
        ));
    }
    all.into_iter().map(Warning::OfProgram).collect()
}

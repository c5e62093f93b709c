//! All that would stop a destroy: what the state shows, what the providers read, and what a failed one met.

use std::collections::{HashMap, HashSet};

use super::blocker::{Blocker, Kind, Way};
use super::outcome::is_deleted;
use crate::asking::merge::without;
use crate::asking::provider::ResourceEntry;
use crate::asking::question::{provider_of, providers};
use crate::diagnose::errors::refusals::{Cause, Refusal};
use crate::diagnose::errors::shortened;
use crate::diagnose::stale::code::{code_of, dynamic_entries, paths_in};
use crate::diagnose::stale::settings::is_same_place;
use crate::diagnose::stale::{Present, Renewal};
use crate::facts::Facts;
use crate::facts::holdings::Holdings;
use crate::facts::holdings::blocks::{Lift, force_of, guard_of, name_for_final_snapshot};
use crate::facts::owners::OtherStacks;
use crate::grouping::grouped;
use crate::json::Json;
use crate::secrets::credentials::is_credential_name;
use crate::state::State;
use crate::state::resource::{Resource, Serial};
use crate::words::{count, one_line};

pub struct TeardownCase<'a> {
    pub state: &'a State,
    pub holdings: &'a Holdings,
    pub present: &'a Present,
    pub renewals: &'a [Renewal],
    pub refusals: &'a [Refusal],
    pub probes: &'a Probes,
    pub other_stacks: &'a OtherStacks,
}

/// What the providers found, with the renewed settings.
#[derive(Default)]
pub struct Probes {
    /// For each provider that was tried: what it said, if it cannot reach its service or log in.
    pub cut_off: HashMap<Serial, Option<String>>,
    /// For each object whose contents were listed: whether it has any that the stack does not manage.
    pub is_full: HashMap<Serial, bool>,
}

type Members<'a> = Vec<(&'a Resource, Option<Lift>)>;

fn plain<'a>(resources: impl IntoIterator<Item = &'a Resource>) -> Members<'a> {
    resources.into_iter().map(|it| (it, None)).collect()
}

/// The entry of `provider` without its logins, so that one which stays closed does not hide where it points.
fn settings_of(state: &State, provider: &Resource) -> Option<ResourceEntry> {
    let facts = Facts::of_type(&provider.type_token);
    let is_login = |key: &str| is_credential_name(key) && !facts.points_provider(key);
    let inputs = without(provider.open(&state.keys).ok()?.get("inputs")?, is_login);
    ResourceEntry::of(provider, &Json::object([("inputs", inputs)]))
}

fn quoted(said: &str) -> String {
    format!("“{}”", shortened(&one_line(said)))
}

impl<'a> TeardownCase<'a> {
    pub fn blockers(&self) -> Vec<Blocker> {
        let unreachable = self.unreachable();
        // What cannot be reached meets no other guard of its provider's.
        let cut_off: HashSet<Serial> = unreachable
            .iter()
            .flat_map(|it| &it.members)
            .map(|it| it.serial)
            .collect();
        let reached = self
            .state
            .resources
            .iter()
            .filter(|it| is_deleted(it) && !cut_off.contains(&it.serial));
        let outputs = |it: &Resource| it.open(&self.state.keys).ok()?.get("outputs").cloned();
        let reached: Vec<(&Resource, Json)> = reached
            .map(|it| (it, outputs(it).unwrap_or_default()))
            .collect();
        let protected = self
            .state
            .resources
            .iter()
            .filter(|it| it.protect && !cut_off.contains(&it.serial));
        let mut all = Vec::from_iter(self.pending());
        all.extend(self.stale());
        all.extend(unreachable);
        all.extend(Blocker::of(
            Kind::Protected,
            plain(protected),
            "These have `protect`.",
            &[Way::Forget, Way::Lift],
        ));
        all.extend(guarded(&reached));
        all.extend(self.not_empty(&reached));
        all.extend(self.refused(&reached, &all));
        all.extend(self.referenced());
        all
    }

    fn refusal_of(&self, resource: &Resource) -> Option<&'a Refusal> {
        self.refusals.iter().find(|it| it.serial == resource.serial)
    }

    fn is_renewed(&self, resource: &Resource) -> bool {
        self.renewals.iter().any(|it| it.serial == resource.serial)
    }

    fn pending(&self) -> Option<Blocker> {
        let pending = plain(
            self.state
                .pending
                .iter()
                .filter(|it| it.is_create())
                .map(|it| &it.resource),
        );
        let message = "An update was interrupted while it created these. A destroy would leave their objects behind, and no edit can be imported before they are settled.";
        Some(
            Blocker::of(Kind::Pending, pending, message, &[])?
                .hinted("`stackmend adopt STATE` looks for the objects."),
        )
    }

    fn stale(&self) -> Vec<Blocker> {
        let renewed = self.state.resources.iter().filter(|it| self.is_renewed(it));
        let (settings, code): (Vec<&Resource>, Vec<&Resource>) =
            renewed.partition(|it| it.is_provider());
        let mut keys: Vec<String> = self
            .renewals
            .iter()
            .filter(|it| it.stored.urn.is_provider())
            .flat_map(Renewal::keys)
            .map(|key| format!("`{key}`"))
            .collect();
        keys.sort();
        keys.dedup();
        let message = format!(
            "The project has another {} for these than the state, which is what a destroy uses.",
            keys.join(", ")
        );
        let settings = Blocker::of(Kind::Stale, plain(settings), message, &[Way::Renew]);
        let settings = settings.map(|it| it.hinted("If the program still runs, `pulumi destroy --run-program` gets past this with no edit."));
        let message = "Their stored code is not today's, or loads a file that has moved. A destroy runs the stored code.";
        let code = Blocker::of(Kind::Stale, plain(code), message, &[Way::Renew]);
        let is_lost = |path: &&str| self.present.moved_paths.iter().any(|it| it.from == *path);
        let broken = dynamic_entries(self.state).filter(|(it, entry)| {
            is_deleted(it)
                && !self.is_renewed(it)
                && paths_in(code_of(entry).unwrap_or_default())
                    .iter()
                    .any(is_lost)
        });
        let message = "Their stored code loads a file that is not there, and nothing shows where it has gone.";
        let broken = Blocker::of(
            Kind::Failed,
            plain(broken.map(|(it, _)| it)),
            message,
            &[Way::Forget],
        );
        let broken = broken.map(|it| it.hinted("`stackmend sync STATE` takes the program's code, and the recipe `dynamic-provider-paths` a path from you."));
        [settings, code, broken].into_iter().flatten().collect()
    }

    /// One for each place that cannot be reached, with the resources of every provider that points there.
    fn unreachable(&self) -> Vec<Blocker> {
        let all = providers(self.state);
        let users = |provider: &'a Resource| {
            let resources = self.state.resources.iter().filter(|it| is_deleted(it));
            resources.filter(move |it| provider_of(&[provider], it).is_some())
        };
        let failure = |provider: &'a Resource| match self.probes.cut_off.get(&provider.serial) {
            Some(tried) => tried.as_deref(),
            None if self.is_renewed(provider) => None,
            None => {
                let mut refusals = users(provider).filter_map(|it| self.refusal_of(it));
                Some(refusals.find(|it| it.cause == Cause::CutOff)?.said.as_str())
            }
        };
        let mut told = HashSet::new();
        let mut found = Vec::new();
        for (provider, said) in all.iter().filter_map(|it| Some((*it, failure(it)?))) {
            let own = settings_of(self.state, provider);
            let is_alike = |other: &&'a Resource| {
                let is_untried =
                    !self.probes.cut_off.contains_key(&other.serial) || failure(other).is_some();
                let points_there = own
                    .as_ref()
                    .zip(settings_of(self.state, other))
                    .is_some_and(|(own, other)| is_same_place(own, &other));
                other.serial == provider.serial || (points_there && is_untried)
            };
            let members = all
                .iter()
                .copied()
                .filter(is_alike)
                .filter(|it| told.insert(it.serial))
                .flat_map(users);
            let message = format!(
                "The provider `{}` cannot reach its service, or cannot log in: {} That does not show that anything is gone.",
                provider.urn.name(),
                quoted(said)
            );
            let blocker = Blocker::of(Kind::Unreachable, plain(members), message, &[Way::Forget]);
            found.extend(blocker.map(|it| it.hinted("If the service has moved or its login is new, put that in the program or its configuration, and run `stackmend sync STATE`.")));
        }
        found
    }

    fn not_empty(&self, reached: &[(&'a Resource, Json)]) -> Vec<Blocker> {
        let (mut full, mut unread) = (Vec::new(), Vec::new());
        for (resource, outputs) in reached {
            let Some((key, false)) = force_of(&resource.type_token, outputs) else {
                continue;
            };
            let member = (*resource, Some((key.to_owned(), true.into())));
            let was_refused = self
                .refusal_of(resource)
                .is_some_and(|it| it.cause == Cause::InUse);
            let is_container = self.holdings.of(&resource.type_token).is_some()
                && !resource.type_token.contains("Object");
            match self.probes.is_full.get(&resource.serial) {
                _ if was_refused => full.push(member),
                Some(true) => full.push(member),
                None if is_container => unread.push(member),
                Some(false) | None => {}
            }
        }
        let ways = [Way::Forget, Way::Lift];
        let full = Blocker::of(
            Kind::NotEmpty,
            full,
            "These are not empty, and their provider deletes only empty ones.",
            &ways,
        );
        let unread = Blocker::of(
            Kind::NotEmpty,
            unread,
            "Their provider deletes these only if they are empty, which was not read.",
            &ways,
        );
        full.into_iter()
            .chain(unread.map(|it| Blocker {
                is_certain: false,
                ..it
            }))
            .collect()
    }

    /// The failed deletes that none of `known` accounts for.
    fn refused(&self, reached: &[(&'a Resource, Json)], known: &[Blocker]) -> Vec<Blocker> {
        let explaining = known
            .iter()
            .filter(|it| it.is_certain && it.kind != Kind::Protected);
        let explained: HashSet<Serial> = explaining
            .flat_map(|it| &it.members)
            .map(|it| it.serial)
            .collect();
        let open = reached.iter().filter_map(|(resource, outputs)| {
            let refusal = self
                .refusal_of(resource)
                .filter(|it| it.cause != Cause::CutOff && !explained.contains(&it.serial))?;
            let is_forced = refusal.cause == Cause::InUse
                && matches!(force_of(&resource.type_token, outputs), Some((_, true)));
            (!is_forced).then_some((*resource, refusal))
        });
        let blocker = |alike: Vec<(&Resource, &Refusal)>| {
            let (_, first) = alike.first()?;
            let (kind, what) = match first.cause {
                Cause::Undeletable => {
                    (Kind::Undeletable, "The service never lets these be deleted")
                }
                Cause::InUse => (Kind::InUse, "Something still uses these"),
                Cause::CutOff | Cause::Other => (
                    Kind::Failed,
                    "The delete of these failed, for a cause that is not known",
                ),
            };
            let message = format!("{what}: {}", quoted(&first.said));
            Blocker::of(
                kind,
                plain(alike.iter().map(|(it, _)| *it)),
                message,
                &[Way::Forget],
            )
        };
        grouped(open, |(_, refusal)| refusal.cause)
            .into_iter()
            .filter_map(blocker)
            .collect()
    }

    fn referenced(&self) -> Option<Blocker> {
        let (stack, project) = self.state.stack_and_project()?;
        let refers_here = |it: &Resource, own_project: &str| {
            let mut parts = it.id.rsplit('/');
            let (named, [middle, first]) = (parts.next(), [parts.next(), parts.next()]);
            let named_project = first.and(middle).unwrap_or(own_project);
            it.type_token == "pulumi:pulumi:StackReference"
                && named == Some(stack)
                && named_project == project
        };
        let mut names = Vec::new();
        for (name, other) in &self.other_stacks.states {
            let own_project = other.stack_and_project().map_or("", |(_, project)| project);
            names.extend(
                other
                    .resources
                    .iter()
                    .any(|it| refers_here(it, own_project))
                    .then(|| format!("`{name}`")),
            );
        }
        let root = self
            .state
            .resources
            .iter()
            .filter(|it| it.is_root() && !names.is_empty());
        let message = format!(
            "This stack's outputs are read by {}: {}. Pulumi would destroy it all the same, and their next `up` would find none.",
            count(names.len(), "other stack"),
            names.join(", ")
        );
        Some(
            Blocker::of(Kind::Referenced, plain(root), message, &[])?
                .hinted("Destroy or change those first."),
        )
    }
}

fn guarded(reached: &[(&Resource, Json)]) -> Vec<Blocker> {
    let (mut in_state, mut in_cloud, mut unnamed) = (Vec::new(), Vec::new(), Vec::new());
    let mut keys = [Vec::new(), Vec::new()];
    for (resource, outputs) in reached {
        if let Some(guard) = guard_of(&resource.type_token, outputs) {
            let keys = &mut keys[usize::from(guard.lift.is_none())];
            let key = format!("`{}`", guard.key);
            keys.extend((!keys.contains(&key)).then_some(key));
            if guard.lift.is_some() {
                &mut in_state
            } else {
                &mut in_cloud
            }
            .push((*resource, guard.lift));
        }
        unnamed.extend(
            name_for_final_snapshot(outputs, resource.urn.name())
                .map(|lift| (*resource, Some(lift))),
        );
    }
    let [of_provider, of_cloud] = keys.map(|it| it.join(", "));
    let both = [Way::Forget, Way::Lift];
    let in_cloud = Blocker::of(
        Kind::Guarded,
        in_cloud,
        format!(
            "The cloud refuses to delete these, by their {of_cloud}. No edit of the state lifts that."
        ),
        &[Way::Forget],
    );
    let all = [
        Blocker::of(
            Kind::Guarded,
            in_state,
            format!("Their provider refuses to delete these, by their {of_provider}."),
            &both,
        ),
        Blocker::of(
            Kind::Guarded,
            unnamed,
            "These are to leave a final snapshot, and it has no name. Lifting that names it, so the snapshot is taken.",
            &both,
        ),
        in_cloud.map(|it| {
            it.hinted(
                "To delete them, turn the guard off in the program, and run `pulumi up` first.",
            )
        }),
    ];
    all.into_iter().flatten().collect()
}

//! The values that may stand in a resource's id, and which of them a word means.

use crate::facts::Facts;
use crate::facts::role::{Role, Roles};
use crate::json::Json;
use crate::json::special::is_marker;
use crate::pattern::Pattern;

static ACCOUNT: Pattern = Pattern::new(r"^arn:[\w-]+:[\w-]+:[\w-]*:(\d{12}):");
static SUBSCRIPTION: Pattern = Pattern::new(r"(?i)^/subscriptions/([^/]+)");

/// What the resources of one provider share, by folded names: where it points, and the account that their ids show.
#[derive(Clone, Default)]
pub struct Surroundings(Vec<(String, String)>);

pub struct IdParts<'a> {
    /// Names first, then places, then settings.
    own: Vec<Part>,
    around: &'a Surroundings,
    /// The ids of the entries that it may take the place of.
    former_ids: &'a [String],
    /// The last part of its type, folded.
    noun: String,
}

pub(super) struct Part {
    /// Folded.
    pub key: String,
    pub text: String,
    pub role: Role,
}

impl Surroundings {
    /// `ids` are those of the provider's other resources.
    pub fn new<'i>(
        facts: Facts,
        settings: &Json,
        ids: impl Iterator<Item = &'i str> + Clone,
    ) -> Self {
        let pointing = settings
            .members()
            .iter()
            .filter(|it| facts.points_provider(&it.key) || it.key == "zone");
        let mut all: Vec<(String, String)> = pointing
            .filter_map(|it| Some((folded(&it.key), plain_text(&it.value)?)))
            .collect();
        for (key, pattern) in [("accountid", &ACCOUNT), ("subscriptionid", &SUBSCRIPTION)] {
            let shown = ids
                .clone()
                .find_map(|id| Some(pattern.captures(id)?[1].to_owned()));
            all.extend(shown.map(|text| (key.to_owned(), text)));
        }
        Self(all)
    }

    fn account(&self) -> Option<&str> {
        self.0
            .iter()
            .find(|(key, _)| key == "accountid")
            .map(|(_, text)| text.as_str())
    }

    /// Whether `id` shows the account, which is not known so far.
    pub fn would_learn_from(&self, id: &str) -> bool {
        self.account().is_none() && ACCOUNT.is_in(id)
    }
}

impl<'a> IdParts<'a> {
    /// `resource` has a `type` and `inputs`.
    pub fn of(resource: &Json, around: &'a Surroundings, former_ids: &'a [String]) -> Self {
        let token = resource.text("type");
        let roles = Roles::of(token);
        let mut own = Vec::new();
        for (key, value) in roles.keyed_inputs(resource) {
            let text = plain_text(
                value
                    .items()
                    .first()
                    .filter(|_| !value.holds_secret())
                    .unwrap_or(value),
            );
            own.extend(text.map(|text| Part {
                key: folded(&key),
                text,
                role: roles.role(&key),
            }));
        }
        own.sort_by_key(|part| match part.role {
            Role::Names => 0,
            Role::Places | Role::MayPlace => 1,
            Role::Setting => 2,
        });
        Self {
            own,
            around,
            former_ids,
            noun: folded(token.rsplit(':').next().unwrap_or_default()),
        }
    }

    pub(super) fn own(&self) -> &[Part] {
        &self.own
    }

    pub(super) fn name(&self) -> Option<&str> {
        let names = || self.own.iter().filter(|it| it.role == Role::Names);
        names()
            .find(|it| it.key == "name")
            .or(names().next())
            .map(|it| it.text.as_str())
    }

    /// The value of the input or the setting that has just this name, in any spelling.
    pub(super) fn exactly(&self, word: &str) -> Option<&str> {
        let word = folded(word);
        self.with_key(|key| key == word)
    }

    /// The value that a document may mean by `word`, as `role` by `role_name`.
    pub(super) fn meant_by(&self, word: &str) -> Option<&str> {
        let word = folded(word);
        let subject = stem(&word);
        let is_own_name = !word.ends_with("id")
            && subject.len() > 2
            && (word == "name" || self.noun.ends_with(subject));
        let ends_alike =
            |key: &str| stem(key).len() > 2 && key != "name" && subject.ends_with(stem(key));
        self.exactly(&word)
            .or_else(|| self.with_key(|key| stem(key) == subject))
            .or_else(|| self.name().filter(|_| is_own_name))
            .or_else(|| self.with_key(ends_alike))
    }

    fn with_key(&self, fits: impl Fn(&str) -> bool) -> Option<&str> {
        let own = self.own.iter().map(|it| (&it.key, &it.text));
        let mut all = own.chain(self.around.0.iter().map(|(key, text)| (key, text)));
        all.find(|(key, _)| fits(key))
            .map(|(_, text)| text.as_str())
    }

    /// What a word that means no input may stand for, the likeliest first.
    pub(super) fn spare(&self) -> impl Iterator<Item = &str> {
        let former = self.former_ids.iter().map(String::as_str);
        former
            .chain(self.own.iter().map(|it| it.text.as_str()))
            .chain(self.around.account())
    }
}

/// A secret goes into no id that is only a guess.
fn plain_text(value: &Json) -> Option<String> {
    let text = value
        .as_str()
        .or(value.as_number())
        .filter(|_| !value.holds_secret())?;
    (!text.is_empty() && !is_marker(text) && !text.contains(['\n', '{'])).then(|| text.to_owned())
}

pub(super) fn folded(word: &str) -> String {
    word.chars()
        .filter(char::is_ascii_alphanumeric)
        .collect::<String>()
        .to_ascii_lowercase()
}

/// A folded word without the ending that only says how its subject is given.
fn stem(word: &str) -> &str {
    let stems = ["name", "identifier", "id", "arn"]
        .iter()
        .filter_map(|ending| word.strip_suffix(ending));
    stems
        .into_iter()
        .find(|stem| !stem.is_empty())
        .unwrap_or(word)
}

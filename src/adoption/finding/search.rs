//! The search for one resource's object: the surest leads first, and no verdict without evidence.

use super::guesses::{Guesses, MOST_READS};
use super::leads::{self, Lead, LookupAnswer, MOST_GUESSES, Trust};
use super::proof::{Examined, LeadExaminer, ProvenObject};
use super::regenerate;
use crate::adoption::query::{ObjectQuery, SearchEnd};
use crate::adoption::result::{AdoptionOutcome, AdoptionResult, FoundBy};
use crate::adoption::wanted::Wanted;
use crate::asking::provider::{Provider, Silence};
use crate::facts::holdings::{Kind, Label};
use crate::json::Json;

use crate::words::one_line;

/// What the leads so far have come to.
struct ObjectSearch<'a> {
    query: &'a ObjectQuery,
    examiner: LeadExaminer<'a>,
    tried: Vec<String>,
    proven: Vec<ProvenObject>,
    possible: Vec<String>,
    /// An object that has this resource's name, and why it cannot be adopted.
    unfit: Option<(String, String)>,
    is_absent: bool,
    was_missed: bool,
    doubt: Option<String>,
    /// The last lead that could not be read, and why.
    complaint: Option<(Lead, String)>,
    glimpse: Option<Json>,
}

pub fn search(plugin: &dyn Provider, query: &ObjectQuery) -> Result<SearchEnd, Silence> {
    if let Some(value) = &query.value {
        return regenerate::imported(plugin, &query.wanted, value);
    }
    let examiner = LeadExaminer {
        plugin,
        wanted: &query.wanted,
        rivals: &query.rivals,
        earlier: query.earlier.as_ref(),
    };
    let mut search = ObjectSearch {
        query,
        examiner,
        tried: Vec::new(),
        proven: Vec::new(),
        possible: Vec::new(),
        unfit: None,
        is_absent: false,
        was_missed: false,
        doubt: None,
        complaint: None,
        glimpse: None,
    };
    if let Some(id) = &query.given_id {
        let is_not_there = search.follow(&Lead::new(id, FoundBy::Map, Trust::Exact))?;
        let is_unread = !is_not_there && search.proven.is_empty() && search.unfit.is_none();
        return Ok(on_the_users_word(query)
            .filter(|_| is_unread)
            .unwrap_or_else(|| search.end()));
    }
    let stages = [
        ObjectSearch::by_name,
        ObjectSearch::by_history,
        ObjectSearch::by_likeness,
        ObjectSearch::by_traces,
        ObjectSearch::by_guesses,
        ObjectSearch::by_list,
    ];
    for stage in stages {
        stage(&mut search)?;
        if !search.proven.is_empty() || search.unfit.is_some() || search.is_absent {
            break;
        }
    }
    Ok(search.end())
}

impl ObjectSearch<'_> {
    /// Returns whether the provider says that there is no such object.
    fn follow(&mut self, lead: &Lead) -> Result<bool, Silence> {
        if self.tried.contains(&lead.id) && lead.trust != Trust::ByInputs {
            return Ok(false);
        }
        self.tried.push(lead.id.clone());
        let is_telling = lead.trust == Trust::Exact && lead.found_by != FoundBy::History;
        match self.examiner.examine(lead)? {
            Examined::Proven(object)
                if self.proven.iter().any(|it| it.entry.id == object.entry.id) => {}
            Examined::Proven(object) => self.proven.push(*object),
            // A grant that was never made reads as one with nothing in it.
            Examined::Possible(_) if lead.trust == Trust::ByInputs => {}
            Examined::Possible(id) if self.possible.contains(&id) => {}
            Examined::Possible(id) => self.possible.push(id),
            Examined::Unfit { id, why, glimpse } if is_telling => {
                (self.unfit, self.glimpse) = (Some((id, why)), glimpse)
            }
            Examined::Unfit { id, why, .. } if lead.found_by != FoundBy::Error => {
                self.doubt.get_or_insert(format!("There is `{id}`. {why}"));
            }
            Examined::Unread(why) => {
                if matches!(lead.trust, Trust::Exact | Trust::Loose) {
                    self.doubt.get_or_insert(why.clone());
                }
                self.complaint = Some((lead.clone(), why));
            }
            Examined::Unfit { .. } => {}
            Examined::NotThere => {
                self.was_missed |= lead.found_by != FoundBy::Error;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A made-up name is tried too, since a project can have them made the same each time.
    fn by_name(&mut self) -> Result<(), Silence> {
        let wanted = &self.query.wanted;
        let (facts, token, inputs) = (wanted.facts(), wanted.token(), wanted.inputs());
        let is_not_there = if let Some(id) = facts.id_from_inputs(token, &inputs) {
            self.follow(&Lead::new(&id, FoundBy::Inputs, Trust::Exact))?
        } else if !facts.knows_how_to_find(token)
            && let Some(modelled) = leads::by_example(wanted, &self.query.examples)
        {
            self.follow(&modelled.lead)? && modelled.is_certain
        } else {
            self.look_up(&inputs, Trust::Exact)?
        };
        self.is_absent = is_not_there && wanted.made_up_name().is_none();
        Ok(())
    }

    fn by_history(&mut self) -> Result<(), Silence> {
        if let Some(earlier) = &self.query.earlier {
            self.follow(&Lead::new(&earlier.id, FoundBy::History, Trust::Exact))?;
        }
        Ok(())
    }

    fn by_likeness(&mut self) -> Result<(), Silence> {
        self.is_absent = self.look_up(&self.query.wanted.inputs(), Trust::Loose)?;
        Ok(())
    }

    /// Returns whether even the widest lookup finds nothing.
    fn look_up(&mut self, inputs: &Json, trust: Trust) -> Result<bool, Silence> {
        let wanted = &self.query.wanted;
        let mut lookups = wanted.facts().lookups(wanted.token(), inputs);
        lookups.retain(|lookup| lookup.is_loose == (trust == Trust::Loose));
        for lookup in &lookups {
            match leads::look_up(self.examiner.plugin, lookup, wanted.token())? {
                LookupAnswer::Nothing => continue,
                LookupAnswer::One(id) => {
                    self.follow(&Lead::new(&id, FoundBy::Lookup, trust))?;
                }
                LookupAnswer::Unclear(why) => self.doubt = Some(why),
            }
            return Ok(false);
        }
        Ok(!lookups.is_empty())
    }

    /// The ids in the last run's error, and those of the entries that it may take the place of.
    fn by_traces(&mut self) -> Result<(), Silence> {
        let former = self
            .query
            .former_ids
            .iter()
            .map(|id| Lead::new(id, FoundBy::Predecessor, Trust::Formed));
        for lead in former.chain(leads::in_errors(&self.query.errors)) {
            self.follow(&lead)?;
        }
        Ok(())
    }

    fn by_guesses(&mut self) -> Result<(), Silence> {
        let wanted = &self.query.wanted;
        if wanted.facts().knows_how_to_find(wanted.token()) || wanted.made_up_name().is_some() {
            return Ok(());
        }
        let mut guesses = Guesses::new(self.examiner.plugin, self.query);
        let budget = self.tried.len() + MOST_READS;
        while self.proven.is_empty() && self.tried.len() < budget {
            if let Some((lead, complaint)) = self.complaint.take() {
                guesses.learn_from(&lead, &complaint);
            }
            let Some(lead) = guesses.next_lead() else {
                break;
            };
            self.follow(&lead)?;
        }
        if !self.proven.is_empty() {
            // What an earlier guess met is no rival of an object that has the inputs.
            self.possible.clear();
        } else if guesses.is_unimportable {
            self.doubt = Some(without_importer(wanted));
        }
        Ok(())
    }

    fn by_list(&mut self) -> Result<(), Silence> {
        let Some(listed) = leads::listed(self.examiner.plugin, &self.query.wanted)? else {
            return Ok(());
        };
        if listed.len() > MOST_GUESSES {
            self.doubt = Some(format!(
                "{} objects have a name like its own.",
                listed.len()
            ));
            return Ok(());
        }
        self.is_absent = listed.is_empty() && self.possible.is_empty() && self.doubt.is_none();
        listed
            .iter()
            .try_for_each(|lead| self.follow(lead).map(drop))
    }

    fn end(mut self) -> SearchEnd {
        let wanted = &self.query.wanted;
        if self.proven.len() == 1
            && self.possible.is_empty()
            && let Some(object) = self.proven.pop()
        {
            return adopted(wanted, object);
        }
        if let Some((id, why)) = self.unfit {
            return SearchEnd {
                glimpse: self.glimpse,
                ..AdoptionResult::refused(wanted, &id, why).into()
            };
        }
        if let Some(id) = &self.query.given_id {
            let why = self
                .doubt
                .unwrap_or_else(|| "The provider finds no object with that id.".to_owned());
            return AdoptionResult::refused(wanted, id, why).into();
        }
        if self.is_absent {
            return AdoptionResult::new(wanted, AdoptionOutcome::Absent, "").into();
        }
        let mut candidates: Vec<String> = self
            .proven
            .into_iter()
            .map(|it| it.entry.id)
            .chain(self.possible)
            .collect();
        candidates.sort();
        let why = match (candidates.len(), self.doubt) {
            (0, Some(doubt)) => doubt,
            (0 | 1, _) if wanted.made_up_name().is_some() => {
                "Its name was made up when it was created, and only the state had it.".to_owned()
            }
            (0, None) if self.tried.len() > 1 => format!(
                "None of {} ids that were made of its inputs finds an object. It may be new, or have an id that the cloud made up.",
                self.tried.len()
            ),
            (0, None) => "Its id cannot be had from its inputs.".to_owned(),
            (1, _) => "One object is like it, and nothing shows that to be its own.".to_owned(),
            _ => "Several objects are like it.".to_owned(),
        };
        SearchEnd {
            was_missed: self.was_missed && candidates.is_empty(),
            result: AdoptionResult {
                candidates,
                ..AdoptionResult::cannot_tell(wanted, why)
            },
            entry: None,
            glimpse: None,
        }
    }
}

fn without_importer(wanted: &Wanted) -> String {
    let advice = if matches!(Kind::of(wanted.token()).label(), Some(Label::Relation)) {
        "It is safe for `up` to create it again: it is nothing but its inputs, so at worst that fails as a duplicate."
    } else {
        "Nothing shows that it is safe for `up` to create it again."
    };
    format!(
        "Its type cannot be imported, and a refresh of its inputs does not show that object. {advice}"
    )
}

/// A dynamic provider need have no read, so the id that the user gives may be all there is. Its inputs stand for its outputs.
pub fn on_the_users_word(query: &ObjectQuery) -> Option<SearchEnd> {
    let wanted = &query.wanted;
    let id = query
        .given_id
        .as_ref()
        .filter(|_| wanted.facts().manages_anything() && wanted.gaps().is_empty())?;
    let entry = wanted.entry(id);
    let mut end = adopted(
        wanted,
        ProvenObject {
            entry: entry.with_outputs(entry.inputs.clone()),
            found_by: FoundBy::Map,
            updates: Vec::new(),
            init_errors: Vec::new(),
        },
    );
    end.result.message = "Nothing was read: the id is your word, and the outputs are its inputs. Any that its code adds are missing until a refresh or an update.".into();
    Some(end)
}

fn adopted(wanted: &Wanted, object: ProvenObject) -> SearchEnd {
    let ProvenObject {
        entry,
        found_by,
        updates,
        init_errors,
    } = object;
    let is_lost = |key: &String| {
        entry.inputs.get(key).is_none() && entry.outputs.get(key).is_none_or(Json::is_empty)
    };
    let lost: Vec<String> = wanted
        .texts("additionalSecretOutputs")
        .into_iter()
        .filter(is_lost)
        .map(|key| format!("`{key}`"))
        .collect();
    let mut message = if lost.is_empty() {
        String::new()
    } else {
        format!(
            "The cloud gives no {} back. If it had one, that lived only in the state.",
            lost.join(" or ")
        )
    };
    if let Some(reason) = init_errors.first() {
        message += &format!(
            " It is not ready, so `up` will update it and wait again: “{}”",
            one_line(reason)
        );
    }
    let result = AdoptionResult {
        id: Some(entry.id.clone()),
        found_by: Some(found_by),
        updates,
        init_errors,
        ..AdoptionResult::new(
            wanted,
            AdoptionOutcome::Adopted,
            message.trim_start().to_owned(),
        )
    };
    SearchEnd {
        result,
        entry: Some(entry),
        was_missed: false,
        glimpse: None,
    }
}

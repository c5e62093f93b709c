//! A provider that answers a diagnosis. It starts at the first question, and again after a crash.

use super::invoke::InvokeRequest;
use super::messages::ListRequest;
use crate::asking::provider::ListedObject;
use crate::facts::finding_aids::AllowedLookup;
use crate::provider::messages::CheckFailure;
use crate::secrets::credentials::without_credentials;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};
use std::time::Duration;

use tokio::runtime::Runtime;

use super::connection::{CallFailure, Connection};
use super::diff::diff;
use super::launch::Launch;
use super::messages::{CheckRequest, DiffRequest, GetSchemaRequest, ReadRequest};
use super::schema_cache::cached;
use super::wire::{Encoding, decoded};
use crate::asking::provider::{DiffResult, Provider, ReadManner, Reading, ResourceEntry, Silence};
use crate::facts::Facts;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::words::non_empty;

pub const TIMEOUT_VARIABLE: &str = "STACKMEND_PROVIDER_TIMEOUT";
/// A large provider takes most of a minute to write its schema.
const PATIENCES_FOR_SCHEMA: u32 = 3;
/// An entry may crash a provider several times before its cure is found.
const MOST_CRASHES: usize = 40;
/// After this many in a row, the cloud is taken to be out of reach, and only diffs go on.
const MOST_HUNG_READS: usize = 3;

/// A longer list is given up.
const MOST_LISTED: usize = 10_000;
const MOST_PAGES: usize = 200;

pub struct ProviderClient {
    running: RwLock<Running>,
    runtime: Arc<Runtime>,
    patience: Duration,
    pub launch: Launch,
    /// Why it is asked nothing more.
    given_up: OnceLock<String>,
    /// How many reads in a row have timed out.
    hung_reads: AtomicUsize,
    schema: OnceLock<Option<Json>>,
    /// The texts that it returned as secrets.
    secrets: Mutex<Vec<String>>,
}

#[derive(Default)]
struct Running {
    connection: Option<Connection>,
    crashes: usize,
}

impl ProviderClient {
    pub(super) fn new(launch: Launch, runtime: Arc<Runtime>, patience: Duration) -> Self {
        Self {
            running: RwLock::default(),
            runtime,
            patience,
            launch,
            given_up: OnceLock::new(),
            hung_reads: AtomicUsize::new(0),
            schema: OnceLock::new(),
            secrets: Mutex::default(),
        }
    }

    /// Ends the process. Another question would start it again.
    pub fn stop(&self) {
        self.running
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .connection = None;
    }

    pub fn failure(&self) -> Option<&str> {
        self.given_up.get().map(String::as_str)
    }

    pub fn take_secrets(&self) -> Vec<String> {
        std::mem::take(&mut self.secrets.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Calls run side by side. After a crash each is repeated alone, so that only the one at fault is blamed.
    fn ask<T>(
        &self,
        call: impl Fn(&Connection) -> Result<T, CallFailure>,
    ) -> Result<Result<T, CallFailure>, Silence> {
        let crashes_before = loop {
            let running = self.running.read().unwrap_or_else(PoisonError::into_inner);
            match &running.connection {
                _ if self.given_up.get().is_some() => return Err(Silence),
                Some(connection) => match call(connection) {
                    Err(CallFailure::Crashed(_)) => break running.crashes,
                    answer => return self.unless_fatal(answer),
                },
                None => {
                    drop(running);
                    self.started(
                        &mut self.running.write().unwrap_or_else(PoisonError::into_inner),
                    )?;
                }
            }
        };
        let mut running = self.running.write().unwrap_or_else(PoisonError::into_inner);
        if crashes_before == running.crashes {
            running.note_crash();
        }
        let answer = call(self.started(&mut running)?);
        if let Err(crash @ CallFailure::Crashed(_)) = &answer {
            running.note_crash();
            if running.crashes >= MOST_CRASHES {
                return Err(self.give_up("Again and again,", crash));
            }
        }
        self.unless_fatal(answer)
    }

    fn started<'r>(&self, running: &'r mut Running) -> Result<&'r Connection, Silence> {
        match running.connection.take() {
            _ if self.given_up.get().is_some() => Err(Silence),
            Some(connection) => Ok(running.connection.insert(connection)),
            None => {
                let opened = Connection::open(&self.runtime, &self.launch, self.patience);
                Ok(running.connection.insert(
                    opened.map_err(|failure| self.give_up("When it was started,", &failure))?,
                ))
            }
        }
    }

    fn unless_fatal<T>(
        &self,
        answer: Result<T, CallFailure>,
    ) -> Result<Result<T, CallFailure>, Silence> {
        match answer {
            Err(failure @ (CallFailure::Flooded | CallFailure::Interrupted)) => {
                Err(self.give_up("When it was asked,", &failure))
            }
            answer => Ok(answer),
        }
    }

    fn give_up(&self, when: &str, failure: &CallFailure) -> Silence {
        self.given_up
            .get_or_init(|| format!("{when} {}", self.described(failure)));
        Silence
    }

    /// A clause that ends a sentence.
    fn described(&self, failure: &CallFailure) -> String {
        match failure {
            CallFailure::Unimplemented => "it does not have that call.".to_owned(),
            CallFailure::Refused(words) => {
                format!(
                    "it said “{}”.",
                    without_credentials(words.trim_end_matches([':', '.']))
                )
            }
            CallFailure::Crashed(words) => non_empty(words)
                .map_or("it crashed.".to_owned(), |words| {
                    format!("it crashed: “{}”", without_credentials(words))
                }),
            CallFailure::TimedOut => format!(
                "it gave no answer in {} s; {TIMEOUT_VARIABLE} sets that limit.",
                self.patience.as_secs()
            ),
            CallFailure::Unready(_) => "it said that the object is not ready.".to_owned(),
            CallFailure::Flooded => "it sent more than any answer needs.".to_owned(),
            CallFailure::Interrupted => "it was interrupted.".to_owned(),
        }
    }

    /// A call that needs no cloud, and so must not hang. Any other failure is about the entry.
    fn objection(&self, failure: &CallFailure) -> Result<String, Silence> {
        match failure {
            CallFailure::TimedOut => Err(self.give_up("When it was asked,", failure)),
            _ => Ok(self.described(failure)),
        }
    }

    fn note_secrets(&self, outputs: &Json) {
        let mut secrets = self.secrets.lock().unwrap_or_else(PoisonError::into_inner);
        outputs.walk(&mut PropertyPath::default(), &mut |_, part| {
            let text = part.as_secret().and(part.as_str());
            secrets.extend(text.map(str::to_owned));
            true
        });
    }
}

impl Running {
    fn note_crash(&mut self) {
        self.connection = None;
        self.crashes += 1;
    }
}

impl Provider for ProviderClient {
    fn plugin_facts(&self) -> Facts {
        Facts::of_package(&self.launch.plugin)
    }

    fn check(
        &self,
        entry: &ResourceEntry,
        news: &Json,
    ) -> Result<Result<Json, Vec<String>>, Silence> {
        let answer = self.ask(|connection| {
            let encoding = Encoding {
                contents: true,
                ..connection.encoding
            };
            let request = CheckRequest {
                urn: entry.urn.to_string(),
                olds: Some(encoding.properties(&entry.inputs)),
                news: Some(encoding.properties(news)),
                random_seed: vec![0; 32],
                name: entry.urn.name().to_owned(),
                token: entry.token.clone(),
            };
            connection.call(request, self.patience)
        })?;
        let objection = |failure: &CheckFailure| {
            format!("{} {}", failure.property, failure.reason)
                .trim()
                .to_owned()
        };
        Ok(match answer {
            Ok(checked) if checked.failures.is_empty() => {
                Ok(decoded(&checked.inputs.unwrap_or_default()))
            }
            Ok(checked) => Err(checked.failures.iter().map(objection).collect()),
            Err(CallFailure::Unimplemented) => Ok(news.clone()),
            Err(CallFailure::Refused(words)) => Err(vec![words]),
            Err(failure) => Err(vec![self.objection(&failure)?]),
        })
    }

    fn diff(&self, entry: &ResourceEntry, news: &Json) -> Result<DiffResult, Silence> {
        let answer = self.ask(|connection| {
            let encoded = |properties: &Json| Some(connection.encoding.properties(properties));
            let request = DiffRequest {
                id: entry.id.clone(),
                urn: entry.urn.to_string(),
                olds: encoded(&entry.outputs),
                news: encoded(news),
                ignore_changes: entry.ignored.clone(),
                old_inputs: encoded(&entry.inputs),
                name: entry.urn.name().to_owned(),
                token: entry.token.clone(),
            };
            connection.call(request, self.patience)
        })?;
        match answer {
            Ok(response) => Ok(diff(&response, entry, news)),
            Err(CallFailure::Unimplemented) if entry.urn.is_provider() => Ok(DiffResult::Takes),
            Err(failure) => self.objection(&failure).map(DiffResult::Rejects),
        }
    }

    fn read(&self, entry: &ResourceEntry, manner: ReadManner) -> Result<Reading, Silence> {
        // The code is among the properties, of which an import sends none.
        if manner == ReadManner::Import && entry.facts().manages_anything() {
            return Ok(Reading::Failed("it has no import.".to_owned()));
        }
        if self.hung_reads.load(Ordering::Relaxed) >= MOST_HUNG_READS {
            return Ok(Reading::Failed(self.described(&CallFailure::TimedOut)));
        }
        let answer = self.ask(|connection| {
            let request = ReadRequest {
                id: entry.id.clone(),
                urn: entry.urn.to_string(),
                properties: (manner == ReadManner::Refresh)
                    .then(|| connection.encoding.properties(&entry.outputs)),
                inputs: Some(connection.encoding.properties(&entry.inputs)),
                name: entry.urn.name().to_owned(),
                token: entry.token.clone(),
            };
            let earlier = connection.said.warnings_so_far();
            let response = connection.call(request, self.patience)?;
            Ok((
                response,
                connection.said.warning_since(earlier, entry.urn.as_str()),
            ))
        })?;
        if matches!(answer, Err(CallFailure::TimedOut)) {
            self.hung_reads.fetch_add(1, Ordering::Relaxed);
        } else {
            self.hung_reads.store(0, Ordering::Relaxed);
        }
        let found = |id, properties: Option<prost_types::Struct>, init_errors| {
            let outputs = decoded(&properties.unwrap_or_default());
            self.note_secrets(&outputs);
            Reading::Found {
                id,
                outputs,
                init_errors,
            }
        };
        Ok(match answer {
            Ok((response, warning)) if response.id.is_empty() || response.properties.is_none() => {
                Reading::Absent {
                    warning: warning.as_deref().map(without_credentials),
                }
            }
            Ok((response, _)) => found(response.id, response.properties, Vec::new()),
            Err(CallFailure::Unready(it)) => found(it.id, it.properties, it.reasons),
            Err(failure) => Reading::Failed(self.described(&failure)),
        })
    }

    fn look_up(&self, lookup: &AllowedLookup) -> Result<Result<Json, String>, Silence> {
        let answer = self.ask(|connection| {
            connection.call(
                InvokeRequest::of(lookup, connection.encoding),
                self.patience,
            )
        })?;
        Ok(match answer {
            Ok(response) => match response.failures.first() {
                Some(failure) => Err(format!("it refused an argument: “{}”.", failure.reason)),
                None => Ok(decoded(&response.answer.unwrap_or_default())),
            },
            Err(failure) => Err(self.described(&failure)),
        })
    }

    fn list(&self, token: &str) -> Result<Option<Vec<ListedObject>>, Silence> {
        let mut request = ListRequest {
            token: token.to_owned(),
            continuation: String::new(),
        };
        let mut objects = Vec::new();
        for _ in 0..MOST_PAGES {
            let Ok(page) = self
                .ask(|connection| connection.stream(request.clone(), MOST_LISTED, self.patience))?
            else {
                return Ok(None);
            };
            request.continuation.clear();
            for item in page {
                match (item.result, item.continuation) {
                    (Some(result), _) => objects.push(ListedObject {
                        id: result.id,
                        name: result.name,
                    }),
                    (None, Some(next)) => request.continuation = next.token,
                    (None, None) => return Ok(None),
                }
            }
            if objects.len() >= MOST_LISTED {
                break;
            }
            if request.continuation.is_empty() {
                return Ok(Some(objects));
            }
        }
        Ok(None)
    }

    fn schema(&self) -> Option<&Json> {
        let fetch = || {
            let parameter = self.launch.parameter.clone().unwrap_or_default();
            let request = GetSchemaRequest {
                subpackage_name: parameter.name,
                subpackage_version: parameter.version,
            };
            let answer = self.ask(|connection| {
                connection.call(request.clone(), self.patience * PATIENCES_FOR_SCHEMA)
            });
            Some(answer.ok()?.ok()?.schema)
        };
        self.schema
            .get_or_init(|| cached(&self.launch, fetch))
            .as_ref()
    }
}

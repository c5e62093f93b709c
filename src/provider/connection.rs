//! One running plugin: setting it up as Pulumi's engine does, and calls that end in time.

use std::error::Error as _;
use std::pin::pin;
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status};
use tonic_prost::ProstCodec;

use super::engine::EngineServer;
use super::launch::Launch;
use super::messages::{
    ConfigureRequest, ConfigureResponse, HandshakeRequest, InitFailure, ParameterizeRequest, Rpc,
};
use super::process::{PluginProcess, Utterances};
use super::wire::{Encoding, decoded};
use crate::interrupt::{POLL, is_interrupted};
use crate::json::Json;
use crate::words::one_line;

/// The largest schemas are half of this.
const LARGEST_ANSWER: usize = 200 << 20;
/// How the bridge words the death of the Terraform provider behind it.
const INNER_DEATH: [&str; 2] = [
    "Unavailable desc = error reading from server",
    "Error while dialing: dial unix",
];
/// A dying plugin's last words arrive a moment after its connection breaks.
const TIME_FOR_LAST_WORDS: Duration = Duration::from_millis(60);

/// Why a call has no answer.
#[derive(Clone, Debug, PartialEq)]
pub enum CallFailure {
    Unimplemented,
    /// The plugin's own error.
    Refused(String),
    /// The object is there, and is not ready.
    Unready(Box<InitFailure>),
    /// With its last words, if any.
    Crashed(String),
    TimedOut,
    Flooded,
    Interrupted,
}

pub struct Connection {
    runtime: Arc<Runtime>,
    channel: Channel,
    pub encoding: Encoding,
    pub said: Arc<Utterances>,
    _process: PluginProcess,
    engine: EngineServer,
}

impl Connection {
    /// `patience` is how long each step may take.
    pub fn open(
        runtime: &Arc<Runtime>,
        launch: &Launch,
        patience: Duration,
    ) -> Result<Self, CallFailure> {
        let refused = |cause: &dyn std::fmt::Display| CallFailure::Refused(cause.to_string());
        let said = Arc::new(Utterances::default());
        let engine = EngineServer::start(runtime, &said).map_err(|cause| refused(&cause))?;
        let process = PluginProcess::start(launch, &engine.address, &said)
            .map_err(|cause| refused(&cause))?;
        let port = port_of(&process, &said, patience)?;
        let endpoint = Endpoint::from_shared(format!("http://127.0.0.1:{port}"))
            .map_err(|cause| refused(&cause))?;
        let channel = {
            let _inside = runtime.enter();
            endpoint.connect_lazy()
        };
        let mut connection = Self {
            runtime: Arc::clone(runtime),
            channel,
            encoding: Encoding::default(),
            said,
            _process: process,
            engine,
        };
        connection.encoding = connection.set_up(launch, patience)?;
        Ok(connection)
    }

    fn set_up(&self, launch: &Launch, patience: Duration) -> Result<Encoding, CallFailure> {
        let folder = launch
            .program
            .parent()
            .map(|folder| folder.to_string_lossy().into_owned());
        let handshake = HandshakeRequest {
            engine_address: self.engine.address.clone(),
            root_directory: folder.clone(),
            program_directory: folder,
            configure_with_urn: true,
        };
        let shaken = match self.call(handshake, patience) {
            Err(CallFailure::Unimplemented) => None,
            answer => Some(answer?),
        };
        if launch.parameter.is_some() {
            self.call(
                ParameterizeRequest {
                    value: launch.parameter.clone(),
                },
                patience,
            )?;
        }
        let configured = match &launch.read_only_settings() {
            Some(settings) => self.call(configuration(launch, settings), patience)?,
            None => ConfigureResponse::default(),
        };
        for extension in &launch.extensions {
            self.call(
                ParameterizeRequest {
                    value: Some(extension.clone()),
                },
                patience,
            )?;
        }
        let (secrets, references) = shaken.map_or(
            (configured.accept_secrets, configured.accept_resources),
            |it| (it.accept_secrets, it.accept_resources),
        );
        Ok(Encoding {
            secrets,
            references,
            contents: false,
        })
    }

    pub fn call<R: Rpc>(&self, request: R, patience: Duration) -> Result<R::Answer, CallFailure> {
        let path = request.path();
        let mut client = Grpc::new(self.channel.clone()).max_decoding_message_size(LARGEST_ANSWER);
        let exchange = async {
            client
                .ready()
                .await
                .map_err(|cause| Status::from_error(cause.into()))?;
            client
                .unary(
                    Request::new(request),
                    PathAndQuery::from_static(path),
                    ProstCodec::default(),
                )
                .await
        };
        self.in_time(exchange, patience)
            .map(tonic::Response::into_inner)
    }

    /// The same for a call that answers with a stream. It is read up to `most` items.
    pub fn stream<R: Rpc>(
        &self,
        request: R,
        most: usize,
        patience: Duration,
    ) -> Result<Vec<R::Answer>, CallFailure> {
        let mut client = Grpc::new(self.channel.clone());
        let exchange = async {
            client
                .ready()
                .await
                .map_err(|cause| Status::from_error(cause.into()))?;
            let path = PathAndQuery::from_static(R::PATH);
            let mut stream = client
                .server_streaming(Request::new(request), path, ProstCodec::default())
                .await?
                .into_inner();
            let mut items = Vec::new();
            while items.len() < most
                && let Some(item) = stream.message().await?
            {
                items.push(item);
            }
            Ok(items)
        };
        self.in_time(exchange, patience)
    }

    fn in_time<T>(
        &self,
        exchange: impl Future<Output = Result<T, Status>>,
        patience: Duration,
    ) -> Result<T, CallFailure> {
        let started = Instant::now();
        let answer = self.runtime.block_on(async {
            let mut exchange = pin!(exchange);
            loop {
                keep_waiting(&self.said, started, patience)?;
                if let Ok(answer) = tokio::time::timeout(POLL, &mut exchange).await {
                    return Ok(answer);
                }
            }
        })?;
        answer.map_err(|status| self.failure(&status))
    }

    fn failure(&self, status: &Status) -> CallFailure {
        let message = status.message();
        match status.code() {
            _ if self.said.is_flood() => CallFailure::Flooded,
            Code::Unimplemented => CallFailure::Unimplemented,
            Code::OutOfRange if message.contains("decoded message length too large") => {
                CallFailure::Flooded
            }
            // Only a status that the transport made has a source.
            _ if status.source().is_some() => crashed(&self.said),
            _ if INNER_DEATH.iter().any(|words| message.contains(words)) => {
                let panic = message.lines().find(|line| line.starts_with("panic"));
                CallFailure::Crashed(panic.unwrap_or_default().to_owned())
            }
            _ => match InitFailure::in_details(status.details()) {
                Some(failure) if !failure.id.is_empty() && failure.properties.is_some() => {
                    CallFailure::Unready(Box::new(failure))
                }
                _ => CallFailure::Refused(one_line(message)),
            },
        }
    }
}

fn crashed(said: &Utterances) -> CallFailure {
    std::thread::sleep(TIME_FOR_LAST_WORDS);
    CallFailure::Crashed(said.last_words())
}

fn keep_waiting(
    said: &Utterances,
    started: Instant,
    patience: Duration,
) -> Result<(), CallFailure> {
    if is_interrupted() {
        Err(CallFailure::Interrupted)
    } else if said.is_flood() {
        Err(CallFailure::Flooded)
    } else if started.elapsed() > patience {
        Err(CallFailure::TimedOut)
    } else {
        Ok(())
    }
}

fn port_of(
    process: &PluginProcess,
    said: &Utterances,
    patience: Duration,
) -> Result<u16, CallFailure> {
    let first_line = process
        .first_line
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    let started = Instant::now();
    loop {
        let received = first_line.recv_timeout(POLL);
        keep_waiting(said, started, patience)?;
        match received {
            Ok(line) => {
                return line.parse().map_err(|_| {
                    CallFailure::Refused(format!("it printed `{line}` in place of its port"))
                });
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(crashed(said)),
        }
    }
}

/// Older plugins read their settings only from `variables`, as texts.
fn configuration(launch: &Launch, settings: &Json) -> ConfigureRequest {
    let whole = Encoding {
        secrets: true,
        references: true,
        contents: true,
    };
    let plain = decoded(
        &Encoding {
            secrets: false,
            ..whole
        }
        .properties(settings),
    );
    let texts = plain
        .members()
        .iter()
        .filter(|member| member.key != "version");
    ConfigureRequest {
        variables: texts
            .map(|member| {
                (
                    format!("{}:config:{}", launch.package, member.key),
                    member.value.to_text(),
                )
            })
            .collect(),
        args: Some(whole.properties(settings)),
        accept_secrets: true,
        accept_resources: true,
        sends_old_inputs: true,
        sends_old_inputs_to_delete: true,
        id: Some(launch.id.clone()),
        urn: Some(launch.urn.to_string()),
        name: Some(launch.urn.name().to_owned()),
        token: Some(launch.token.clone()),
    }
}

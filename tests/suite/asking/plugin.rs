//! A scripted provider for the package `a`. Its plugin is a shell script that prints the port of a server in this process.
//!
//! The cloud is `cloud.json`, from ids to outputs. `size` must be a number, and a new `name` forces a
//! replacement. An output `quirk` makes a diff crash or hang. Each call is added to `calls.log`.
//! An object's `$import` has what only an import gives, or is the error of a type that has no importer; its `$id` is the id that a read returns.
//! `lookups.json` has each function's answer, or its error; `list.json` the ids that `List` gives, and `description` the schema's words.

#[path = "../../../src/provider/messages.rs"]
#[allow(dead_code, reason = "the server's side needs only a part")]
mod messages;

use std::convert::Infallible;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::task::{Context, Poll};

use messages::*;

use prost_types::value::Kind;
use prost_types::{ListValue, Struct};
use serde_json::{Value, json};
use tonic::body::Body;
use tonic::codegen::{BoxFuture, Service, http};
use tonic::server::{Grpc, UnaryService};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Endpoint, Server};
use tonic::{Request, Response, Status};
use tonic_prost::ProstCodec;

use crate::asking::next_version;
use crate::common::{Place, parse};

static RUNTIME: LazyLock<tokio::runtime::Runtime> =
    LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());

/// Installs the plugin of `package`, at version 1.0.0. Like the bridge, it starts a second process.
pub fn with_plugin(place: Place, package: &str, cloud: &Value) -> Place {
    place.write("cloud.json", cloud.to_string());
    let script = served(&place, Edition::First);
    with_program(place, package, &script)
}

/// Installs version 2.0.0 too.
pub fn with_next_version(place: Place, package: &str) -> Place {
    let script = served(&place, Edition::Next);
    installed(place, package, "2.0.0", &script)
}

#[derive(Clone, Copy, PartialEq)]
enum Edition {
    First,
    Next,
}

/// Starts a server, and returns the script that leads to it.
fn served(place: &Place, edition: Edition) -> String {
    let _inside = RUNTIME.enter();
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())
        .unwrap()
        .with_nodelay(Some(true));
    let port = incoming.local_addr().unwrap().port();
    RUNTIME.spawn(Server::builder().serve_with_incoming(Script(place.path(""), edition), incoming));
    let here = place.path("").display().to_string();
    format!("echo $1 >{here}engine\nsleep 600 &\necho $! $$ >>{here}pids\necho {port}\nwait")
}

/// Installs a shell script as a plugin.
pub fn with_program(place: Place, package: &str, script: &str) -> Place {
    installed(place, package, "1.0.0", script)
}

fn installed(place: Place, package: &str, version: &str, script: &str) -> Place {
    let file = format!("home/plugins/resource-{package}-v{version}/pulumi-resource-{package}");
    place.write(&file, format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n"));
    std::fs::set_permissions(place.path(&file), std::fs::Permissions::from_mode(0o755)).unwrap();
    let home = place.path("home");
    place.env("PULUMI_HOME", home)
}

fn plain(object: Option<Struct>) -> Value {
    object
        .unwrap_or_default()
        .fields
        .into_iter()
        .map(|(key, value)| (key, plain_value(value)))
        .collect()
}

fn plain_value(value: prost_types::Value) -> Value {
    match value.kind.unwrap() {
        Kind::NullValue(_) => Value::Null,
        Kind::BoolValue(flag) => flag.into(),
        Kind::NumberValue(number) => parse(&number.to_string()),
        Kind::StringValue(text) => text.into(),
        Kind::ListValue(list) => list.values.into_iter().map(plain_value).collect(),
        Kind::StructValue(object) => plain(Some(object)),
    }
}

fn wired(object: &Value) -> Struct {
    Struct {
        fields: object
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| (key.clone(), wired_value(value)))
            .collect(),
    }
}

fn wired_value(value: &Value) -> prost_types::Value {
    let kind = match value {
        Value::Null => Kind::NullValue(0),
        Value::Bool(flag) => Kind::BoolValue(*flag),
        Value::Number(number) => Kind::NumberValue(number.as_f64().unwrap()),
        Value::String(text) => Kind::StringValue(text.clone()),
        Value::Array(items) => Kind::ListValue(ListValue {
            values: items.iter().map(wired_value).collect(),
        }),
        Value::Object(_) => Kind::StructValue(wired(value)),
    };
    prost_types::Value { kind: Some(kind) }
}

/// The product's own type for this keeps its fields to itself.
#[derive(Clone, PartialEq, prost::Message)]
struct SentInvoke {
    #[prost(string, tag = "1")]
    function: String,
    #[prost(message, optional, tag = "2")]
    arguments: Option<Struct>,
}

/// The folder of the test.
#[derive(Clone)]
struct Script(PathBuf, Edition);

impl Script {
    fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.join(name)).unwrap_or_default()
    }

    fn note(&self, line: &str) {
        let mut log = std::fs::File::options()
            .create(true)
            .append(true)
            .open(self.0.join("calls.log"))
            .unwrap();
        log.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    async fn configure(self, request: ConfigureRequest) -> Result<ConfigureResponse, Status> {
        self.note(&format!("{:?} {}", request.variables, plain(request.args)));
        Ok(ConfigureResponse::default())
    }

    async fn parameterize(self, request: ParameterizeRequest) -> Result<(), Status> {
        let value = request.value.unwrap();
        self.note(&format!(
            "{} {} {}",
            value.name,
            value.version,
            String::from_utf8(value.value).unwrap()
        ));
        Ok(())
    }

    async fn check(self, request: CheckRequest) -> Result<CheckResponse, Status> {
        let (mut inputs, mut objections) = (plain(request.news), Vec::new());
        if self.1 == Edition::Next {
            (inputs, objections) =
                next_version::check(&request.token, inputs).map_err(Status::unknown)?;
        }
        let failure = |reason| CheckFailure {
            property: String::new(),
            reason,
        };
        Ok(CheckResponse {
            inputs: Some(wired(&inputs)),
            failures: objections.into_iter().map(failure).collect(),
        })
    }

    async fn diff_config(self, request: DiffRequest) -> Result<DiffResponse, Status> {
        match plain(request.news).get("zone") {
            Some(_) if self.1 == Edition::Next => Ok(DiffResponse {
                changes: 2,
                replaces: vec!["zone".to_owned()],
                ..DiffResponse::default()
            }),
            _ => Err(Status::unimplemented("")),
        }
    }

    fn readable(&self, token: &str, outputs: &Value) -> Result<(), Status> {
        match (self.1, &outputs["size"]) {
            (Edition::Next, _) => next_version::kind(token)
                .and_then(|_| next_version::readable(outputs))
                .map_err(Status::unknown),
            (_, Value::Null | Value::Number(_)) => Ok(()),
            (_, other) => Err(Status::unknown(format!("cannot use {other} as a number"))),
        }
    }

    async fn diff(self, request: DiffRequest) -> Result<DiffResponse, Status> {
        let (olds, news) = (plain(request.olds), plain(request.news));
        match olds["quirk"].as_str() {
            // The stream breaks off, as it does when a plugin dies.
            Some("crash") => std::panic::resume_unwind(Box::new(())),
            Some("hang") => std::future::pending().await,
            _ => self.readable(&request.token, &olds)?,
        }
        let mut diffs: Vec<String> = news
            .as_object()
            .unwrap()
            .keys()
            .filter(|key| olds[key] != news[key])
            .cloned()
            .collect();
        // As a role's memberships are, these are removed unless the program has them.
        if news.get("members").is_none() && olds["members"].get(0).is_some() {
            diffs.push("members".to_owned());
        }
        Ok(DiffResponse {
            changes: if diffs.is_empty() { CHANGES_NONE } else { 2 },
            replaces: diffs.iter().filter(|key| *key == "name").cloned().collect(),
            diffs,
            ..DiffResponse::default()
        })
    }

    async fn read(self, request: ReadRequest) -> Result<ReadResponse, Status> {
        let is_import = request.properties.is_none();
        let mut outputs = plain(request.properties);
        self.readable(&request.token, &outputs)?;
        match parse(&self.file("cloud.json"))[&request.id].take() {
            Value::Object(mut object) => {
                match object.shift_remove("$import").filter(|_| is_import) {
                    Some(Value::Object(made_up)) => object.extend(made_up),
                    Some(error) => return Err(Status::unknown(error.to_string())),
                    None => {}
                }
                outputs.as_object_mut().unwrap().extend(object);
            }
            Value::String(denial) => return Err(Status::unknown(denial)),
            Value::Array(warning) => {
                self.warn(request.urn, warning[0].as_str().unwrap().to_owned())
                    .await;
                return Ok(ReadResponse::default());
            }
            _ => return Ok(ReadResponse::default()),
        }
        if self.1 == Edition::Next {
            next_version::as_read(&mut outputs);
        }
        let own_id = outputs.as_object_mut().unwrap().shift_remove("$id");
        Ok(ReadResponse {
            id: own_id.map_or(request.id, |it| it.as_str().unwrap().to_owned()),
            properties: Some(wired(&outputs)),
        })
    }

    async fn invoke(self, request: SentInvoke) -> Result<InvokeResponse, Status> {
        self.note(&format!(
            "{} {}",
            request.function,
            plain(request.arguments)
        ));
        match &parse(&self.file("lookups.json"))[&request.function] {
            Value::String(error) => Err(Status::unknown(error)),
            answer => Ok(InvokeResponse {
                answer: Some(wired(answer)),
                failures: Vec::new(),
            }),
        }
    }

    /// A stream of one item is sent as a single answer is.
    async fn list(self, request: ListRequest) -> Result<ListResponse, Status> {
        let listed: Vec<String> =
            serde_json::from_str(&self.file("list.json")).map_err(|_| Status::unimplemented(""))?;
        assert!(request.continuation.is_empty());
        let result = listed.first().map(|id| ListResult {
            id: id.clone(),
            name: id.clone(),
        });
        Ok(ListResponse {
            result,
            continuation: None,
        })
    }

    async fn schema(self, _: GetSchemaRequest) -> Result<GetSchemaResponse, Status> {
        let settable = json!({"size": {"type": "integer"}, "name": {"type": "string"}, "strict": {"type": "boolean"}});
        let mut outputs = settable.clone();
        outputs["result"] = json!({"type": "string"});
        let resource = json!({"properties": outputs, "inputProperties": settable, "description": self.file("description")});
        let mut resources = json!({"a:b:C": resource, "random:b:C": resource});
        if self.1 == Edition::Next {
            next_version::add_to_schema(&mut resources);
        }
        Ok(GetSchemaResponse {
            schema: json!({"resources": resources}).to_string(),
        })
    }

    async fn warn(&self, urn: String, message: String) {
        let channel = Endpoint::from_shared(format!("http://{}", self.file("engine").trim()))
            .unwrap()
            .connect()
            .await
            .unwrap();
        let mut client = tonic::client::Grpc::new(channel);
        client.ready().await.unwrap();
        let log = Request::new(LogMessage {
            severity: WARNING,
            message,
            urn,
        });
        client
            .unary::<_, (), _>(log, LOG_PATH.parse().unwrap(), ProstCodec::default())
            .await
            .unwrap();
    }
}

struct Handler<F>(Script, F);

impl<Req, Res, F, Answer> UnaryService<Req> for Handler<F>
where
    F: Fn(Script, Req) -> Answer,
    Answer: Future<Output = Result<Res, Status>> + Send + 'static,
{
    type Response = Res;
    type Future = BoxFuture<Response<Res>, Status>;

    fn call(&mut self, request: Request<Req>) -> Self::Future {
        let answer = self.1(self.0.clone(), request.into_inner());
        Box::pin(async { answer.await.map(Response::new) })
    }
}

impl Service<http::Request<Body>> for Script {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<Self::Response, Infallible>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let script = self.clone();
        let method = request.uri().path().rsplit('/').next().unwrap().to_owned();
        script.note(&method);
        Box::pin(async move {
            Ok(match method.as_str() {
                "Configure" => {
                    Grpc::new(ProstCodec::default())
                        .unary(Handler(script, Self::configure), request)
                        .await
                }
                "Parameterize" => {
                    Grpc::new(ProstCodec::default())
                        .unary(Handler(script, Self::parameterize), request)
                        .await
                }
                "DiffConfig" => {
                    Grpc::new(ProstCodec::default())
                        .unary(Handler(script, Self::diff_config), request)
                        .await
                }
                "Check" | "CheckConfig" => {
                    Grpc::new(ProstCodec::default())
                        .unary(Handler(script, Self::check), request)
                        .await
                }
                "Diff" => {
                    Grpc::new(ProstCodec::default())
                        .unary(Handler(script, Self::diff), request)
                        .await
                }
                "Read" => {
                    Grpc::new(ProstCodec::default())
                        .unary(Handler(script, Self::read), request)
                        .await
                }
                "Invoke" => {
                    Grpc::new(ProstCodec::default())
                        .unary(Handler(script, Self::invoke), request)
                        .await
                }
                "List" => {
                    Grpc::new(ProstCodec::default())
                        .unary(Handler(script, Self::list), request)
                        .await
                }
                "GetSchema" => {
                    Grpc::new(ProstCodec::default())
                        .unary(Handler(script, Self::schema), request)
                        .await
                }
                _ => Status::unimplemented("").into_http(),
            })
        })
    }
}

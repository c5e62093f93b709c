//! The engine, as a plugin sees it: a server on loopback that takes its log, and refuses all else.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::task::{Context, Poll};

use tokio::runtime::Runtime;
use tokio::task::JoinHandle;
use tonic::body::Body;
use tonic::codegen::{BoxFuture, Service, http};
use tonic::server::{Grpc, UnaryService};
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};
use tonic_prost::ProstCodec;

use super::messages::{LOG_PATH, LogMessage, WARNING};
use super::process::Utterances;

pub struct EngineServer {
    pub address: String,
    task: JoinHandle<()>,
}

impl EngineServer {
    pub fn start(runtime: &Runtime, said: &Arc<Utterances>) -> io::Result<Self> {
        let _inside = runtime.enter();
        let incoming =
            TcpIncoming::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)))?.with_nodelay(Some(true));
        let address = incoming.local_addr()?.to_string();
        let service = LogService(Arc::clone(said));
        let task = runtime.spawn(async move {
            // Without the server, a plugin's own calls fail, and it says so in its answers.
            let _ = Server::builder()
                .serve_with_incoming(service, incoming)
                .await;
        });
        Ok(Self { address, task })
    }
}

impl Drop for EngineServer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

#[derive(Clone)]
struct LogService(Arc<Utterances>);

impl UnaryService<LogMessage> for LogService {
    type Response = ();
    type Future = Ready<Result<Response<()>, Status>>;

    fn call(&mut self, request: Request<LogMessage>) -> Self::Future {
        let log = request.into_inner();
        self.0.count(log.message.len() + log.urn.len());
        if log.severity >= WARNING && !self.0.is_flood() {
            self.0.add_warning(log.urn, log.message);
        }
        ready(Ok(Response::new(())))
    }
}

impl Service<http::Request<Body>> for LogService {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<Self::Response, Infallible>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let service = self.clone();
        Box::pin(async move {
            if request.uri().path() != LOG_PATH {
                return Ok(Status::unimplemented("stackmend only takes a log").into_http());
            }
            Ok(Grpc::new(ProstCodec::default())
                .unary(service, request)
                .await)
        })
    }
}

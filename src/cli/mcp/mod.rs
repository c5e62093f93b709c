//! `stackmend mcp`: the commands as tools of the Model Context Protocol, over standard input and output.
//!
//! `tools` turns a call into a command line, and `confine` refuses what no tool may do. Each call then
//! runs as a `child` of this same program, so that it has its own mask and can be cancelled as by Ctrl-C.
//! `server` speaks the protocol, and remembers the plans that were tried; `consent` asks a person.

mod child;
mod confine;
mod consent;
mod server;
mod tools;

use std::path::PathBuf;

use self::confine::Confinement;
use self::server::Server;
use super::output::view::Exit;
use crate::error::{Error, Result};

/// Serve a coding agent, by the Model Context Protocol
#[derive(clap::Args)]
#[command(
    after_help = "It speaks on standard input and output, so an agent starts it, and you do not.

Examples:
  claude mcp add stackmend -- stackmend mcp
  stackmend mcp --cwd infra"
)]
pub struct Args {
    /// The project's folder; no tool reads a file outside it
    #[arg(short = 'C', long, value_name = "FOLDER", default_value = ".")]
    cwd: PathBuf,
    /// Write each plan that was tried without asking you, for an agent that cannot pass the question on
    #[arg(long)]
    allow_writes: bool,
}

impl Args {
    /// `grammar` is the whole command line's.
    pub fn run(&self, grammar: clap::Command) -> Result<Exit> {
        let server = Server::new(Confinement::new(&self.cwd, grammar)?, self.allow_writes);
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build();
        let runtime = runtime.map_err(failure)?;
        let served = runtime.block_on(async {
            let running = rmcp::serve_server(server, rmcp::transport::stdio()).await;
            running.map_err(failure)?.waiting().await.map_err(failure)
        });
        // A read of standard input cannot be ended.
        runtime.shutdown_background();
        served.map(|_| Exit::Done)
    }
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("the server ended: {cause}"))
        .hint("An agent starts this command, and speaks the Model Context Protocol to it. `stackmend mcp --help` shows how.")
}

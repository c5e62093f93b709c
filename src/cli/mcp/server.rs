//! The protocol's side: listing the tools, running a call, and holding each write to a plan that was tried.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    InputResponses, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

use super::child::{self, Ran};
use super::confine::Confinement;
use super::consent::{Consent, Question};
use super::tools::{self, Call, INSTRUCTIONS, Request};
use crate::cli::output::json;
use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::workflow::report::{Report, Subject};

type Context = RequestContext<RoleServer>;

pub struct Server {
    confinement: Confinement,
    /// The person gave their consent when they started it.
    allows_writes: bool,
    /// By their hashes.
    tried: Mutex<HashMap<String, TriedPlan>>,
}

#[derive(Clone)]
struct TriedPlan {
    call: Call,
    /// As the command prints it.
    text: String,
    /// An answer counts only after the question.
    was_put: bool,
}

impl Server {
    pub fn new(confinement: Confinement, allows_writes: bool) -> Self {
        Self {
            confinement,
            allows_writes,
            tried: Mutex::default(),
        }
    }

    fn tried(&self) -> MutexGuard<'_, HashMap<String, TriedPlan>> {
        self.tried.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn serve(
        &self,
        request: Request,
        answers: Option<&InputResponses>,
        context: &Context,
    ) -> Result<CallToolResponse> {
        match request {
            Request::Look(call) => {
                self.confinement.admit(&call)?;
                Ok(response(&self.run(&call, context).await?))
            }
            Request::Try { edit, proofs } => {
                self.confinement.admit_edit(&edit)?;
                self.try_plan(edit, &proofs, context).await
            }
            Request::Undo { undo, plan: None } => {
                self.confinement.admit(&undo)?;
                self.try_plan(undo, &[], context).await
            }
            Request::Write { plan } => self.write(&plan, false, answers, context).await,
            Request::Undo {
                plan: Some(plan), ..
            } => self.write(&plan, true, answers, context).await,
        }
    }

    async fn run(&self, call: &Call, context: &Context) -> Result<Ran> {
        child::run(&self.confinement.root, call, context).await
    }

    async fn try_plan(
        &self,
        call: Call,
        proofs: &[&str],
        context: &Context,
    ) -> Result<CallToolResponse> {
        let ran = self
            .run(&call.with(proofs).with(&["--dry-run"]), context)
            .await?;
        let report = ran.json().unwrap_or_default();
        if let Some(hash) = report["plan"].as_str() {
            let plan = TriedPlan {
                call,
                text: ran.text.clone(),
                was_put: false,
            };
            if report["error"].is_null() {
                self.tried().insert(hash.to_owned(), plan);
            } else {
                self.tried().remove(hash);
            }
        }
        Ok(response(&ran))
    }

    async fn write(
        &self,
        hash: &str,
        is_undo: bool,
        answers: Option<&InputResponses>,
        context: &Context,
    ) -> Result<CallToolResponse> {
        let plan = self.tried().get(hash).cloned();
        let Some(plan) = plan.filter(|it| (it.call.command == "undo") == is_undo) else {
            return Err(Error::refused("no plan with that hash has passed its trial here")
                .hint("Call `try_edit`, or `undo` without a plan, and give the `plan` that it returns."));
        };
        // A path may have become a link since.
        self.confinement.admit(&plan.call)?;
        let call = plan.call.with(&["--expect-plan", hash]);
        if !self.allows_writes {
            let question = Question {
                plan: &plan.text,
                command: &ShellCommand::stackmend(&call.command).args(&call.args),
            };
            let consent = question
                .ask(answers.filter(|_| plan.was_put), context)
                .await;
            if let Some(kept) = self.tried().get_mut(hash) {
                kept.was_put = matches!(consent, Ok(Consent::Pending(_)));
            }
            if let Consent::Pending(question) = consent? {
                return Ok(question.into());
            }
        }
        self.tried().remove(hash);
        Ok(response(&self.run(&call.with(&["--yes"]), context).await?))
    }
}

/// A report with an error keeps what was known by then, and need not fit the schema.
fn response(ran: &Ran) -> CallToolResponse {
    let text = |text: &str| vec![ContentBlock::text(text.trim())];
    let result = match ran.json() {
        Some(report) if report["error"].is_null() => {
            let mut result = CallToolResult::success(text(&ran.report));
            result.structured_content = Some(report);
            result
        }
        _ if ran.report.is_empty() => CallToolResult::error(text(&ran.text)),
        _ => CallToolResult::error(text(&ran.report)),
    };
    result.into()
}

fn refusal(error: Error) -> CallToolResponse {
    let report = Report {
        error: Some(error),
        ..Report::new(Subject::default(), ())
    };
    CallToolResult::error(vec![ContentBlock::text(json::line(&report))]).into()
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("stackmend", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: Context,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(call.arguments.unwrap_or_default());
        let Some(request) = Request::of(&call.name, arguments) else {
            return Err(ErrorData::invalid_params(
                "there is no tool of that name",
                None,
            ));
        };
        let served = match request {
            Ok(request) => {
                self.serve(request, call.input_responses.as_ref(), &context)
                    .await
            }
            Err(cause) => Err(Error::input(format!("the arguments do not fit: {cause}"))),
        };
        Ok(served.unwrap_or_else(refusal))
    }
}

//! Asking a person, through their agent's own interface. The model sees neither the question nor the answer.

use rmcp::RoleServer;
use rmcp::model::{
    ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequests, InputRequiredResult, InputResponses,
    ServerRequest,
};
use rmcp::service::RequestContext;

use crate::command::ShellCommand;
use crate::error::{Error, Result};
use crate::prose::prose;

const KEY: &str = "write";
/// Nobody reads more in a dialogue.
const LONGEST_PLAN: usize = 20_000;

pub struct Question<'a> {
    /// The plan as the command prints it.
    pub plan: &'a str,
    /// With which the person can do it by themselves.
    pub command: &'a ShellCommand,
}

pub enum Consent {
    Given,
    /// The client is to ask, and call again with the answer.
    Pending(InputRequiredResult),
}

impl Question<'_> {
    /// `answers` are those of a call that follows a [`Consent::Pending`].
    pub async fn ask(
        &self,
        answers: Option<&InputResponses>,
        context: &RequestContext<RoleServer>,
    ) -> Result<Consent> {
        let offered = context.client_capabilities().and_then(|it| it.elicitation);
        if !offered.is_some_and(|it| it.supports_form()) {
            return Err(self.unasked("this agent cannot pass a question on to a person"));
        }
        if self.plan.len() > LONGEST_PLAN {
            return Err(self.unasked("the plan is too long for a question"));
        }
        let answer = if context
            .protocol_version()
            .is_none_or(|it| it.has_initialize())
        {
            let asked = context
                .peer
                .send_request(ServerRequest::ElicitRequest(self.request()));
            match context.ct.run_until_cancelled(asked).await {
                Some(Ok(ClientResult::ElicitResult(answer))) => Some(answer),
                _ => None,
            }
        } else if let Some(answer) = answers.and_then(|it| it.get(KEY)) {
            serde_json::from_value(answer.clone()).ok()
        } else {
            let question = (KEY.to_owned(), InputRequest::Elicitation(self.request()));
            let requests = Some(InputRequests::from([question]));
            return Ok(Consent::Pending(InputRequiredResult::new(requests, None)));
        };
        if answer.is_some_and(|it| is_yes(&it)) {
            Ok(Consent::Given)
        } else {
            Err(
                Error::refused("the person did not agree, so nothing was written")
                    .hint("Ask them what they want. Do not write it in another way."),
            )
        }
    }

    fn request(&self) -> ElicitRequest {
        let form = ElicitationSchema::builder()
            .required_bool_with(KEY, |it| it.title("Write this plan").with_default(false));
        ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: format!(
                "stackmend is to write this, with a backup:\n\n{}",
                self.plan.trim()
            ),
            requested_schema: form.build_unchecked(),
        })
    }

    fn unasked(&self, why: &str) -> Error {
        Error::refused(format!("{why}, so nothing was written")).hint(prose!(
            "Give the person this to run: {}. Or they can start the server with --allow-writes.",
            self.command.clone()
        ))
    }
}

fn is_yes(answer: &ElicitResult) -> bool {
    let is_ticked = answer.content.as_ref().is_some_and(|it| it[KEY] == true);
    answer.action == ElicitationAction::Accept && is_ticked
}

//! The subagents that a session started.

use std::path::Path;

use super::labels::opening_words;
use super::meter::Meter;
use crate::agents::family::is_of_agent;
use crate::model::Tokens;
use crate::model::text::{Name, Words};
use crate::read::event::{Body, Event, TaskReport, ToolAction, ToolOutcome, ToolResult, Voice};

#[derive(Debug)]
pub(crate) struct Launch {
    pub(crate) line: usize,
    pub(crate) label: Words,
    tool_id: String,
    /// The type of agent, where the model chose one.
    pub(crate) agent_type: Option<Name>,
    pub(crate) agent_id: Option<String>,
    /// Its last context, as the client reported it.
    pub(crate) reported_tokens: Option<Tokens>,
    /// What its brief and its report added to the main window.
    pub(crate) returned_tokens: Tokens,
}

pub(super) fn observe(launches: &mut Vec<Launch>, event: &Event, meter: &mut Meter) {
    if let Body::Result(result) = &event.body {
        launches.extend(Launch::of(result, meter));
    }
    // A background agent reports in a later message.
    if let Some(Voice::Task(report)) = event.voice()
        && let Some(launch) = launches.iter_mut().rfind(|launch| launch.gave(report))
    {
        launch.reported_tokens = report.tokens.or(launch.reported_tokens);
        launch.returned_tokens += event.texts().into_iter().map(|text| meter.text(text)).sum::<Tokens>();
    }
}

impl Launch {
    fn of(result: &ToolResult, meter: &mut Meter) -> Option<Self> {
        let call = result.successful_call()?;
        let (ToolAction::Delegate { task, agent, .. }, ToolOutcome::Delegated { agent_id, tokens }) =
            (&call.action, &result.outcome)
        else {
            return None;
        };
        Some(Self {
            line: call.line,
            label: opening_words(task),
            tool_id: call.id.clone(),
            agent_type: agent.as_ref().map(Name::new),
            agent_id: agent_id.clone(),
            reported_tokens: *tokens,
            returned_tokens: meter.tool_input(call) + meter.text(&result.text),
        })
    }

    /// Whether it started the agent with this transcript.
    pub(crate) fn started(&self, transcript: &Path) -> bool {
        self.agent_id.as_deref().is_some_and(|id| is_of_agent(transcript, id))
    }

    fn gave(&self, report: &TaskReport) -> bool {
        let has_its_id = self.agent_id.is_some() && self.agent_id == report.task_id;
        has_its_id || report.tool_id.as_ref() == Some(&self.tool_id)
    }
}

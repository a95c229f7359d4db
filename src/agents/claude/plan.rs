//! Plan mode's "clear context": the message that opens the new session, and how the old one ends.

use std::path::Path;

use crate::model::{Notices, paths};
use crate::read::event::{Body, Event, Observer, Reach, Wants};

pub(crate) const OPENING: &str = "Implement the following plan:";
const POINTER: &str = "read the full transcript at: ";
const CLIENTS_ADVICE: &str = "If this plan can be";

/// The plan is the model's text, although it comes in the user's role.
pub(crate) struct AcceptedPlan<'a> {
    pub(crate) title: &'a str,
    /// The file name of the transcript in which it was made.
    pub(in crate::agents) origin: Option<&'a str>,
    /// Whatever follows the client's own sentences.
    pub(crate) remark: String,
}

impl<'a> AcceptedPlan<'a> {
    pub(crate) fn of(message: &'a str) -> Option<Self> {
        let plan = message.strip_prefix(OPENING)?;
        let title = plan.trim_start().lines().next().unwrap_or_default().trim_matches(['#', ' ']);
        let mut ending = plan.rsplit_once(POINTER).into_iter().flat_map(|(_, ending)| ending.lines());
        let origin = ending.next().map(|path| paths::file_name(path.trim()));
        let remark: Vec<&str> = ending.filter(|line| !line.starts_with(CLIENTS_ADVICE)).collect();
        Some(Self { title, origin, remark: remark.join("\n").trim().to_owned() })
    }
}

/// Whether the transcript ends at the offer of a plan. The client records no answer when it clears the context for one.
pub(crate) fn awaits_approval(transcript: &Path) -> bool {
    let mut ending = Ending::default();
    crate::agents::transcript::read(transcript, None, &mut ending, &mut Notices::default()).is_ok() && ending.is_offer
}

#[derive(Default)]
struct Ending {
    is_offer: bool,
}

impl Observer for Ending {
    fn observe(&mut self, event: &Event) {
        match &event.body {
            Body::Reply(reply) => self.is_offer = reply.tool_calls().any(|call| call.name == "ExitPlanMode"),
            Body::Result(result) => {
                self.is_offer &= result.call.as_ref().is_some_and(|call| call.name != "ExitPlanMode")
            }
            Body::Message(_) => self.is_offer = false,
            _ => {}
        }
    }

    fn wants(&self) -> Wants {
        Wants { reach: Reach::Events, ..Wants::CALLS }
    }
}

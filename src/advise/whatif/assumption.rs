//! What a replay has to take on trust. Each figure is low, middle and high in what the change costs.

use crate::facts::Facts;
use crate::facts::cache::IDLE_COMPACTION_SECONDS;
use crate::facts::prices::{Priors, Spread};
use crate::facts::sizes::HAND_OFF;
use crate::model::figure::{duration, fraction};
use crate::model::size::short;
use crate::model::{Message, Tokens};
use crate::simulate::AftermathOrigin;

/// The share of cut output that the model fetches after all. In public sessions it went back to 9 of 38 cut outputs.
pub(super) const FETCHED: Spread<f64> = Spread { low: 0.1, middle: 0.25, high: 0.6 };
/// The share of a habit that an instruction ends. This is judgement, like all that follows.
pub(super) const OBEYED: Spread<f64> = Spread { low: 0.8, middle: 0.5, high: 0.2 };
/// The share of the thinking that is left one level of effort further down.
pub(super) const THINKING_LEFT: Spread<f64> = Spread { low: 0.5, middle: 0.75, high: 0.9 };
pub(super) const BRIEF: Tokens = Tokens(600);
pub(super) const REPORT: Spread = Spread { low: Tokens(800), middle: Tokens(2000), high: Tokens(5000) };
/// The calls that a session which starts from the opener makes to find its way back.
pub(super) const FINDING_CALLS: Spread<u64> = Spread { low: 2, middle: 5, high: 12 };
/// How the text of an older client compares with that of the newest.
pub(super) const OLDER_TEXT: Spread<f64> = Spread { low: 1.25, middle: 1.0, high: 0.75 };

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Assumption {
    OwnCompactions,
    UsualCompactions,
    TypicalCompactions,
    Fetching,
    Obedience,
    Thinking,
    Delegation,
    Clearing,
    FreshStart,
    Foresight,
    Rule,
    HourCache,
    IdleCompaction,
    UsedAnyway,
    FullListing,
    TodaysFiles,
    OlderClient,
    UnseenSchemas,
    SubagentModel,
}

impl Assumption {
    pub(super) fn of_compactions(origin: AftermathOrigin) -> Self {
        match origin {
            AftermathOrigin::Own => Self::OwnCompactions,
            AftermathOrigin::Many(_) => Self::UsualCompactions,
            AftermathOrigin::Typical => Self::TypicalCompactions,
        }
    }

    /// `priors` are those of a session that it was made for.
    pub(super) fn describe(self, priors: &Priors, facts: &Facts) -> Message {
        let compaction = || {
            let (restored, reread) = (sizes(priors.restored), sizes(priors.reread));
            message!("leaves {} above the startup load and causes {} of reading again", restored, reread)
        };
        match self {
            Self::OwnCompactions => {
                message!("A new compaction is like the session's own, and so, in the latest session, {}.", compaction())
            }
            Self::UsualCompactions => {
                message!(
                    "Where a session has none of its own to go by, a compaction is like your others: it {}.",
                    compaction()
                )
            }
            Self::TypicalCompactions => {
                message!(
                    "Where a session has none of its own to go by, a compaction is a typical one: it {}.",
                    compaction()
                )
            }
            Self::Fetching => message!(
                "The model fetches {} of the cut output after all, each time with a further call. The cost includes that; \
                 the tokens and compactions do not.",
                shares(FETCHED)
            ),
            Self::Obedience => message!("An instruction ends {} of the habit.", shares(OBEYED)),
            Self::Thinking => {
                message!(
                    "One level of effort lower, {} of the thinking is left, and the work is as good.",
                    shares(THINKING_LEFT)
                )
            }
            Self::Delegation => message!(
                "The subagent pays the startup load, reads {} that the session knew already, and reports {}. \
                 The session reads again the files that it goes on to edit.",
                sizes(priors.reread),
                sizes(REPORT)
            ),
            Self::Clearing => message!(
                "A note of {} hands the work over. The fresh session reads again the files that it goes on to edit, \
                 and at least {}.",
                short(HAND_OFF),
                sizes(priors.reread)
            ),
            Self::FreshStart => message!(
                "A session that starts from the opener takes {} ({} to {}) further calls, and reads all that a compaction \
                 would have restored and made it read, or the files that it goes on to edit if they are more.",
                FINDING_CALLS.middle,
                FINDING_CALLS.low,
                FINDING_CALLS.high
            ),
            Self::Rule => {
                "You follow the rule each time, in the sessions that you type in, also where it turns out not to pay."
                    .into()
            }
            Self::Foresight => "You know of each break in time, and do not wait for its compaction.".into(),
            Self::HourCache => "A call finds the cache if the pause before it was shorter than the cache's lifetime, \
                unless the record shows another cause for a miss."
                .into(),
            Self::IdleCompaction => message!(
                "The session stays open in a terminal, so that Claude Code compacts it after {} without use, also after \
                 its last turn. At the dear end that never happens.",
                duration(IDLE_COMPACTION_SECONDS)
            ),
            Self::UsedAnyway => "Something that is dropped here was used. The replay keeps that work as it was.".into(),
            Self::FullListing => {
                "Some skills were listed without their descriptions, which may take the room that is freed.".into()
            }
            Self::TodaysFiles => "The transcript does not record its instruction files, so today's stand in.".into(),
            Self::OlderClient => {
                message!(
                    "An older client's own text is within a quarter of its size in {} {}.",
                    facts.agent.name(),
                    facts.newest_client
                )
            }
            Self::SubagentModel => "The subagents whose model nothing named do the same work, in as many tokens and \
                as well, on the other model. Explore and Plan keep theirs."
                .into(),
            Self::UnseenSchemas => {
                "No transcript holds the definitions of a server's tools, so only their names are counted.".into()
            }
        }
    }
}

fn sizes(Spread { low, middle, high }: Spread) -> Message {
    if short(low) == short(high) {
        Message::of(short(middle))
    } else {
        message!("{} ({} to {})", short(middle), short(low), short(high))
    }
}

fn shares(Spread { low, middle, high }: Spread<f64>) -> Message {
    message!("{} ({} to {})", fraction(middle), fraction(low.min(high)), fraction(low.max(high)))
}

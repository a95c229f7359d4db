//! What dominates a window at its fullest.

use super::tasks;
use crate::model::size::{percent, short};
use crate::model::{Category, Message, Split, Tokens};
use crate::report::profile::{Diagnosis, WindowShape};
use crate::timeline::Whole;

const READS: [Category; 6] =
    [Category::FileReads, Category::Shell, Category::Mcp, Category::Web, Category::OtherTools, Category::Subagents];
const OUTPUT: [Category; 3] = [Category::Thinking, Category::ToolInputs, Category::Replies];
const TALK: [Category; 3] = [Category::Prompts, Category::Replies, Category::Summary];

/// The client alone takes up to 31k, so a startup load is heavy only well above that.
const HEAVY_STARTUP: Tokens = Tokens(40_000);
/// A window that has grown less than this needs no attention.
const MODEST_GROWTH: Tokens = Tokens(40_000);
const MANY_TURNS: usize = 15;

/// The window at its fullest call.
struct Fullest {
    split: Split,
    context: Tokens,
    /// The user's messages in it.
    turns: usize,
    /// The most that it holds from before a change of task.
    stale: Option<Tokens>,
}

/// `room` is the trigger, or else the model's limit. The advice is left to be tried.
pub(crate) fn diagnose(timeline: &Whole, room: Tokens) -> Diagnosis {
    let (calls, contents) = (&timeline.calls, &timeline.contents);
    let Some(call) = (0..calls.len()).max_by_key(|&index| calls[index].context()) else {
        return Diagnosis {
            profile: WindowShape::Healthy,
            verdict: "No call has been made yet.".into(),
            advice: Vec::new(),
        };
    };
    let changes = tasks::changes(timeline).into_iter();
    let fullest = Fullest {
        split: contents.splits[call],
        context: calls[call].context(),
        turns: contents.turns.iter().filter(|turn| contents.items[turn.item].span(calls.len()).contains(&call)).count(),
        stale: changes.filter(|change| change.calls.contains(&call)).map(|change| change.stale).max(),
    };
    let shape = fullest.shape(room);
    Diagnosis { profile: shape, verdict: fullest.verdict(shape), advice: Vec::new() }
}

impl Fullest {
    fn startup(&self) -> Tokens {
        self.split.sum_of(&[Category::Startup])
    }

    fn growth(&self) -> Tokens {
        self.context - self.startup()
    }

    fn shape(&self, room: Tokens) -> WindowShape {
        let [reads, output, talk] = [&READS[..], &OUTPUT, &TALK].map(|group| self.split.sum_of(group));
        let instructions = self.startup() + self.split.sum_of(&[Category::Skills, Category::Rules]);
        let own_words = self.split.sum_of(&[Category::Prompts, Category::Summary]);
        let is_mostly_talk = own_words > reads.max(output) || (self.turns >= MANY_TURNS && talk * 2 > self.growth());
        // Stale history outranks its own make-up, unless that points to a habit which /clear would not cure.
        let is_one_kind = (output > reads && self.split.sum_of(&OUTPUT[..2]) * 5 > self.context * 2)
            || (reads * 4 > self.growth() * 3 && self.turns < MANY_TURNS);
        let is_mostly_stale = self.stale.is_some_and(|stale| stale * 2 > self.growth()) && !is_one_kind;
        if instructions >= HEAVY_STARTUP
            && instructions * 5 >= self.context * 2
            && instructions > reads.max(output).max(talk)
        {
            WindowShape::Startup
        } else if self.growth() < MODEST_GROWTH && self.context * 2 < room {
            WindowShape::Healthy
        } else if is_mostly_talk || is_mostly_stale {
            WindowShape::History
        } else if output > reads {
            WindowShape::Output
        } else {
            WindowShape::Reads
        }
    }

    fn verdict(&self, shape: WindowShape) -> Message {
        let share = |tokens: Tokens| {
            message!("{}, {} of the {} peak", short(tokens), percent(tokens, self.context), short(self.context))
        };
        match (shape, self.stale) {
            (WindowShape::Startup, _) => message!("The startup load is heavy: {}.", share(self.startup())),
            (WindowShape::Reads, _) => {
                message!("Reads dominate: files and tool output are {}.", share(self.split.sum_of(&READS)))
            }
            (WindowShape::Output, _) => {
                message!("The model's own output dominates: {}.", share(self.split.sum_of(&OUTPUT)))
            }
            (WindowShape::History, Some(stale)) => message!("History dominates: finished work is {}.", share(stale)),
            (WindowShape::History, None) => {
                message!("History dominates: the conversation itself is {}.", share(self.split.sum_of(&TALK)))
            }
            (WindowShape::Healthy, _) => message!(
                "Healthy: the session added only {} to a startup load of {}.",
                short(self.growth()),
                short(self.startup())
            ),
        }
    }
}

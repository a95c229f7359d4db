//! What dominates a window at its fullest, and what to do about it.

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::rollup::{self, Sum};
use crate::model::figure::{duration, plural};
use crate::model::message::{joined, named_path, quoted};
use crate::model::size::{percent, short};
use crate::model::{Basis, Category, Message, Split, Tokens, paths};
use crate::report::profile::{Advice, Diagnosis, Shape};
use crate::timeline::Timeline;
use crate::timeline::contents::{Item, Turn};

const READS: [Category; 6] =
    [Category::FileReads, Category::Shell, Category::Mcp, Category::Web, Category::OtherTools, Category::Subagents];
const OUTPUT: [Category; 3] = [Category::Thinking, Category::ToolInputs, Category::Replies];
const TALK: [Category; 3] = [Category::Prompts, Category::Replies, Category::Summary];

/// The client alone takes up to 31k, so a startup load is heavy only well above that.
const HEAVY_STARTUP: Tokens = Tokens(40_000);
/// A window that has grown less than this needs no attention.
const MODEST_GROWTH: Tokens = Tokens(40_000);
/// A pause this long separates two sittings.
const BREAK_SECONDS: i64 = 3600;
/// Fewer calls than this after a break are a follow-up, not new work.
const CALLS_OF_NEW_WORK: usize = 5;
const MANY_TURNS: usize = 15;
/// Anything smaller is not worth a line of advice.
const WORTH_MENTIONING: Tokens = Tokens(2000);

/// The window at its fullest call.
struct Fullest<'a> {
    timeline: &'a Timeline,
    call: usize,
    split: Split,
    context: Tokens,
    items: Vec<&'a Item>,
    turns: Vec<&'a Turn>,
}

/// A point at which `/clear` would have cost nothing.
struct Break<'a> {
    turn: &'a Turn,
    /// The tokens from before it that the window still carried.
    stale: Tokens,
    after_commit: bool,
    idle_seconds: i64,
}

/// `room` is the trigger, or else the model's limit.
pub(crate) fn diagnose(timeline: &Timeline, room: Tokens) -> Diagnosis {
    let calls = &timeline.calls;
    let Some(call) = (0..calls.len()).max_by_key(|&index| calls[index].context()) else {
        return Diagnosis { profile: Shape::Healthy, verdict: "No call has been made yet.".into(), advice: Vec::new() };
    };
    let is_held = |item: &Item| item.span(calls.len()).contains(&call);
    let fullest = Fullest {
        timeline,
        call,
        split: timeline.contents.splits[call],
        context: calls[call].context(),
        items: timeline.contents.items.iter().filter(|item| is_held(item)).collect(),
        turns: timeline.contents.turns.iter().filter(|turn| is_held(&timeline.contents.items[turn.item])).collect(),
    };
    let best_break = fullest.best_break();
    let shape = fullest.shape(room, best_break.as_ref());
    let mut advice = match shape {
        Shape::Startup => fullest.startup_advice(),
        Shape::Reads => fullest.reads_advice(),
        Shape::Output => fullest.output_advice(),
        Shape::History if best_break.is_none() => vec![advise(
            "Start a fresh session for each task: the opener carries over what matters.",
            Some("ctxplan plan --print opener"),
            fullest.split.sum_of(&TALK),
        )],
        Shape::History | Shape::Healthy => Vec::new(),
    };
    advice.retain(|advice| advice.tokens >= Some(WORTH_MENTIONING));
    advice.extend(best_break.iter().filter(|_| shape != Shape::Healthy).map(|found| fullest.break_advice(found)));
    Diagnosis { profile: shape, verdict: fullest.verdict(shape, best_break.as_ref()), advice }
}

fn advise(message: impl Into<Message>, command: Option<&'static str>, tokens: Tokens) -> Advice {
    Advice { message: message.into(), command: command.map(Message::from), tokens: Some(tokens) }
}

fn total<K>(sums: &[(K, Sum)]) -> Tokens {
    sums.iter().map(|(_, sum)| sum.totals.tokens).sum()
}

impl<'a> Fullest<'a> {
    fn startup(&self) -> Tokens {
        self.split.sum_of(&[Category::Startup])
    }

    fn growth(&self) -> Tokens {
        self.context - self.startup()
    }

    fn shape(&self, room: Tokens, best_break: Option<&Break>) -> Shape {
        let [reads, output, talk] = [&READS[..], &OUTPUT, &TALK].map(|group| self.split.sum_of(group));
        let instructions = self.startup() + self.split.sum_of(&[Category::Skills, Category::Rules]);
        let own_words = self.split.sum_of(&[Category::Prompts, Category::Summary]);
        let is_mostly_talk =
            own_words > reads.max(output) || (self.turns.len() >= MANY_TURNS && talk * 2 > self.growth());
        // Stale history outranks its own make-up, unless that points to a habit which /clear would not cure.
        let is_one_kind = (output > reads && self.split.sum_of(&OUTPUT[..2]) * 5 > self.context * 2)
            || (reads * 4 > self.growth() * 3 && self.turns.len() < MANY_TURNS);
        let is_mostly_stale = best_break.is_some_and(|found| found.stale * 2 > self.growth()) && !is_one_kind;
        if instructions >= HEAVY_STARTUP
            && instructions * 5 >= self.context * 2
            && instructions > reads.max(output).max(talk)
        {
            Shape::Startup
        } else if self.growth() < MODEST_GROWTH && self.context * 2 < room {
            Shape::Healthy
        } else if is_mostly_talk || is_mostly_stale {
            Shape::History
        } else if output > reads {
            Shape::Output
        } else {
            Shape::Reads
        }
    }

    fn verdict(&self, shape: Shape, best_break: Option<&Break>) -> Message {
        let share = |tokens: Tokens| {
            message!("{}, {} of the {} peak", short(tokens), percent(tokens, self.context), short(self.context))
        };
        match (shape, best_break) {
            (Shape::Startup, _) => message!("The startup load is heavy: {}.", share(self.startup())),
            (Shape::Reads, _) => {
                message!("Reads dominate: files and tool output are {}.", share(self.split.sum_of(&READS)))
            }
            (Shape::Output, _) => message!("The model's own output dominates: {}.", share(self.split.sum_of(&OUTPUT))),
            (Shape::History, Some(found)) => message!("History dominates: finished work is {}.", share(found.stale)),
            (Shape::History, None) => {
                message!("History dominates: the conversation itself is {}.", share(self.split.sum_of(&TALK)))
            }
            (Shape::Healthy, _) => message!(
                "Healthy: the session added only {} to a startup load of {}.",
                short(self.growth()),
                short(self.startup())
            ),
        }
    }

    /// The commit or pause before which most was carried for nothing: the work after it is on other files.
    fn best_break(&self) -> Option<Break<'a>> {
        let window = &self.timeline.contents;
        let mut last_use: HashMap<&str, usize> = HashMap::default();
        last_use.extend(self.items.iter().filter_map(|item| Some((item.file()?, item.line))));
        let mut earlier = self.items.iter().filter(|item| item.category != Category::Startup).peekable();
        let (mut stale, mut files) = (Tokens::ZERO, HashSet::default());
        let mut best: Option<((bool, Tokens), Break)> = None;
        for pair in self.turns.windows(2) {
            let (previous, turn) = (pair[0], pair[1]);
            while let Some(item) = earlier.next_if(|item| item.line < turn.line) {
                stale += item.tokens;
                files.extend(item.file());
            }
            let first_call = window.items[turn.item].first_call;
            let last_active = first_call.checked_sub(1).and_then(|call| self.timeline.calls[call].time);
            let idle_seconds = turn.time.zip(last_active).map_or(0, |(now, then)| now.duration_since(then).as_secs());
            let calls_after = self.call + 1 - first_call;
            if (!previous.has_commit && idle_seconds < BREAK_SECONDS)
                || calls_after < CALLS_OF_NEW_WORK
                || stale < MODEST_GROWTH / 2
            {
                continue;
            }
            let used_again = files.iter().filter(|path| last_use[*path] > turn.line).count();
            let used_later = last_use.values().filter(|&&line| line > turn.line).count();
            // A break that sheds most of the window outranks one that merely came early.
            let waste = (stale * 2 > self.growth(), stale * calls_after as u64);
            if used_again * 3 <= used_later && best.as_ref().is_none_or(|(most, _)| waste > *most) {
                best = Some((waste, Break { turn, stale, after_commit: previous.has_commit, idle_seconds }));
            }
        }
        best.map(|(_, found)| found)
    }

    fn break_advice(&self, found: &Break) -> Advice {
        let message = &self.timeline.contents.items[found.turn.item];
        let moment = if found.after_commit {
            "after a commit".into()
        } else {
            message!("after a break of {}", duration(found.idle_seconds as u64))
        };
        let carried = plural(message.span(self.timeline.calls.len()).len(), "call");
        let text = message!(
            "A /clear belonged {}, before {} (line {}): {} carried {} of earlier work.",
            moment,
            quoted(&message.label, 50),
            found.turn.line,
            carried,
            short(found.stale)
        );
        advise(text, Some("/clear"), found.stale)
    }

    fn sums<K: Copy + Hash + Ord>(
        &self,
        categories: &[Category],
        key: impl Fn(&'a Item) -> Option<K>,
    ) -> Vec<(K, Sum)> {
        let items = self.items.iter().copied().filter(|item| categories.contains(&item.category));
        rollup::by_key(items, self.timeline.calls.len(), key)
    }

    fn file_name(&self, path: &str) -> Message {
        named_path(paths::short(path, &self.timeline.project, ""))
    }

    fn startup_advice(&self) -> Vec<Advice> {
        let known = self.sums(&[Category::Startup, Category::Skills, Category::Rules], |item| {
            Some(&item.label).filter(|_| item.basis != Basis::Measured)
        });
        let parts: Vec<Message> =
            known.iter().take(3).map(|(label, sum)| message!("`{}` ({})", label, short(sum.totals.tokens))).collect();
        let mut advice = vec![advise(
            "Every call carries the startup load; budget lists it and the cuts that save most.",
            Some("ctxplan budget"),
            self.startup(),
        )];
        if !parts.is_empty() {
            advice.insert(
                0,
                advise(
                    message!("Trim the largest recorded parts first: {}.", joined(&parts, ", ")),
                    None,
                    known.iter().take(3).map(|(_, sum)| sum.totals.tokens).sum(),
                ),
            );
        }
        advice
    }

    fn reads_advice(&self) -> Vec<Advice> {
        let mut advice = Vec::new();
        let ends = self.turns.iter().skip(1).map(|turn| turn.line).chain([usize::MAX]);
        let reads_of = |(turn, end): (&&'a Turn, usize)| {
            let own = self.timeline.contents.items[turn.item..]
                .iter()
                .take_while(|item| item.line < end && item.first_call <= self.call);
            (
                own.filter(|item| READS.contains(&item.category) && item.category != Category::Subagents)
                    .map(|item| item.tokens)
                    .sum::<Tokens>(),
                *turn,
            )
        };
        if let Some((tokens, turn)) = self.turns.iter().zip(ends).map(reads_of).max_by_key(|(tokens, _)| *tokens) {
            let request = quoted(&self.timeline.contents.items[turn.item].label, 50);
            advice.push(advise(
                message!(
                    "Delegate explorations to a subagent: {} (line {}) read {} into the main window.",
                    request,
                    turn.line,
                    short(tokens)
                ),
                Some("ctxplan plan --print delegate"),
                tokens,
            ));
        }
        if let Some((path, sum)) = self.sums(&[Category::FileReads], Item::file).first() {
            let times = (sum.reads > 1).then(|| message!(" in {} reads", sum.reads));
            advice.push(advise(
                message!(
                    "Ask for line ranges, not whole files: {} took {}{}.",
                    self.file_name(path),
                    short(sum.totals.tokens),
                    times
                ),
                None,
                sum.totals.tokens,
            ));
        }
        if let Some((name, sum)) = self.sums(&READS, rollup::command_of).first() {
            let (tokens, uses) = (sum.totals.tokens, plural(sum.totals.uses, "use"));
            advice.push(advise(
                message!("Ask for less output: `{}` returned {} in {}.", name, short(tokens), uses),
                None,
                tokens,
            ));
        }
        advice.sort_by_key(|advice| Reverse(advice.tokens));
        advice
    }

    fn output_advice(&self) -> Vec<Advice> {
        let (thinking, replies) = (self.split.sum_of(&[Category::Thinking]), self.split.sum_of(&[Category::Replies]));
        let mut advice = vec![
            advise(
                message!(
                    "Thinking is {}, and it stays in the window: lower the effort for routine steps.",
                    short(thinking)
                ),
                Some("/effort medium"),
                thinking,
            ),
            advise(
                message!("Replies are {}: ask for short answers, and for long results in a file.", short(replies)),
                None,
                replies,
            ),
        ];
        let scripts = self
            .sums(&[Category::ToolInputs], |item| rollup::command_of(item).filter(|_| item.label.starts_with("Bash ")));
        if let Some((name, _)) = scripts.first() {
            let text = message!(
                "Shell commands and inline scripts are {}, most of all `{}`: have a script saved once and run again.",
                short(total(&scripts)),
                name
            );
            advice.push(advise(text, None, total(&scripts)));
        }
        let edits = self.sums(&[Category::ToolInputs], Item::file);
        if let Some((path, _)) = edits.first() {
            let text = message!(
                "Edits are {}, most of all to {}: ask for small edits over rewrites, and give bulk writing to a subagent.",
                short(total(&edits)),
                self.file_name(path)
            );
            advice.push(advise(text, None, total(&edits)));
        }
        advice.sort_by_key(|advice| Reverse(advice.tokens));
        advice.truncate(3);
        advice
    }
}

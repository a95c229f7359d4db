//! `recall --timeline`: where some words stood in a session, and whether the model still had them.

use std::path::Path;

use super::query::Query;
use super::texts::{around, excerpt, for_each_text};
use super::{RecallRequest, earlier_id, report};
use crate::agents::locate;
use crate::agents::transcript;
use crate::model::Agent;
use crate::model::figure::address;
use crate::model::text::{FilePath, Name};
use crate::model::{Message, Notices, Result, paths};
use crate::read::event::{Added, Body, Event, Observer, Reach, ToolAction, ToolCall, Voice, Wants};
use crate::report::recall::{Course, Excerpt, Recall, Speaker};
use crate::tokens::Counter;

/// Beyond this many, the earlier half of what tools and the model wrote is dropped.
const MOST_MATCHES: usize = 4000;
/// A row is short, so it starts near its match.
const BYTES_BEFORE: usize = 48;

#[derive(Clone, Copy)]
enum MatchDeparture {
    Compaction(usize),
    Rewind(usize),
    /// The client cleared a tool's result.
    Clearing(usize),
    /// It was said in a session that this one goes on from.
    EarlierSession,
}

struct Match {
    excerpt: Excerpt,
    /// The client sends the instruction files of the startup load again after each compaction.
    is_resent: bool,
    result_of: Option<String>,
    departure: Option<MatchDeparture>,
}

struct Tracing<'a> {
    query: &'a Query,
    session: Name,
    matches: Vec<Match>,
    dropped: usize,
    compactions: Vec<usize>,
    last_line: usize,
}

pub(crate) fn recall(
    path: &Path,
    request: &RecallRequest,
    mut counter: Counter,
    notices: &mut Notices,
) -> Result<Recall> {
    let query = Query::parse(request.query)?;
    let (session, matches, compactions) = Default::default();
    let mut tracing = Tracing { query: &query, session, matches, dropped: 0, compactions, last_line: 0 };
    for forebear in Agent::of(path).forebears(path) {
        tracing.session = earlier_id(&forebear.path);
        transcript::read(&forebear.path, Some(forebear.last_line), &mut tracing, &mut Notices::default())?;
        tracing
            .matches
            .iter_mut()
            .filter(|own| !own.is_resent)
            .for_each(|own| own.departure = Some(MatchDeparture::EarlierSession));
        tracing.compactions.clear();
    }
    tracing.session = Name::new(locate::id_of(path));
    transcript::read(path, None, &mut tracing, notices)?;
    let moment = tracing.moment();
    let (in_window, verdict) = tracing.verdict(moment);
    let placed = |own: Match| Excerpt { in_window: Some(own.is_in_window(moment)), ..own.excerpt };
    let excerpts: Vec<Excerpt> = tracing.matches.into_iter().map(placed).collect();
    let tokens = excerpts.iter().map(|excerpt| counter.count(&excerpt.text)).sum();
    Ok(Recall {
        searched_lines: tracing.last_line,
        matches: excerpts.len() + tracing.dropped,
        timeline: Some(Course { compactions: tracing.compactions, in_window, verdict }),
        ..report(Some(path), request, (excerpts, tokens))
    })
}

impl Match {
    /// Whether it told the model something, and is not the model's own doing.
    fn is_told(&self) -> bool {
        matches!(self.excerpt.source, Speaker::User | Speaker::Summary | Speaker::Instructions | Speaker::SkillListing)
    }

    fn is_in_window(&self, line: usize) -> bool {
        match self.departure {
            Some(MatchDeparture::Compaction(left) | MatchDeparture::Rewind(left) | MatchDeparture::Clearing(left)) => {
                left > line
            }
            Some(MatchDeparture::EarlierSession) => false,
            None => true,
        }
    }
}

impl Tracing<'_> {
    fn look(&mut self, event: &Event, source: Speaker, call: Option<&ToolCall>, text: &str) -> Option<&mut Match> {
        let passage = self.query.best_passage(text).filter(|passage| self.query.is_whole_in(passage))?;
        if self.matches.len() >= MOST_MATCHES {
            let earlier = self.matches.len() / 2;
            self.dropped += self.matches.extract_if(..earlier, |own| !own.is_told()).count();
        }
        let excerpt = excerpt(&self.session, event, source, call, around(text, &passage.range, BYTES_BEFORE, source));
        let result_of = call.filter(|_| source == Speaker::ToolResult).map(|call| call.id.clone());
        self.matches.push(Match { excerpt, is_resent: false, result_of, departure: None });
        self.matches.last_mut()
    }

    fn look_at_named(&mut self, event: &Event, source: Speaker, label: Message, text: &str) -> Option<&mut Match> {
        let found = self.look(event, source, None, text)?;
        found.excerpt.label = Some(label);
        Some(found)
    }

    fn look_at_addition(&mut self, event: &Event, content: &Added) {
        let file = |path: &str| Message::from(FilePath::new(paths::short(path, event.cwd, "")));
        let skill = |name: &str| message!("the skill {}", Name::new(name));
        let (source, texts): (Speaker, Vec<(Message, &str)>) = match content {
            Added::Instructions(files) => {
                (Speaker::Instructions, files.iter().map(|(path, text)| (file(path), *text)).collect())
            }
            Added::Rule(rule) => (Speaker::Instructions, vec![(file(&rule.path), &rule.text)]),
            Added::Skills(skills) => {
                (Speaker::Instructions, skills.iter().map(|(name, text)| (skill(name), *text)).collect())
            }
            Added::Hook(hook) => {
                (Speaker::Instructions, hook.texts.iter().map(|text| ("a hook".into(), *text)).collect())
            }
            Added::SkillListing(lines) => {
                (Speaker::SkillListing, lines.iter().map(|(name, line)| (skill(name), *line)).collect())
            }
            _ => return,
        };
        for (label, text) in texts {
            if let Some(found) = self.look_at_named(event, source, label, text) {
                found.is_resent = matches!(content, Added::Instructions(_));
            }
        }
    }

    fn depart(&mut self, departure: MatchDeparture, leaves: impl Fn(&Match) -> bool) {
        let present = self.matches.iter_mut().filter(|own| own.departure.is_none());
        present.filter(|own| leaves(own)).for_each(|own| own.departure = Some(departure));
    }

    /// The line of the last match. Where nothing was told before that, the question is how things stand at the end.
    fn moment(&self) -> usize {
        let Some((last, earlier)) = self.matches.split_last() else { return self.last_line };
        let is_answer =
            last.excerpt.session == self.session && (!last.is_told() || last.excerpt.source == Speaker::User);
        if is_answer && (!last.is_told() || earlier.iter().any(Match::is_told)) {
            last.excerpt.line
        } else {
            self.last_line + 1
        }
    }

    fn verdict(&self, moment: usize) -> (Option<bool>, Message) {
        if self.matches.is_empty() {
            return (None, "Not found: no passage has all of these words. It may have been put in others.".into());
        }
        let is_earlier = |own: &&Match| own.excerpt.session != self.session || own.excerpt.line < moment;
        let told = || self.matches.iter().filter(|own| own.is_told()).filter(is_earlier).rev();
        let is_typed = |own: &&Match| own.excerpt.source == Speaker::User;
        let (held, when) = (|| told().filter(|own| own.is_in_window(moment)), self.when(moment));
        if let Some(typed) = held().find(is_typed) {
            return (
                Some(true),
                message!(
                    "Your words on line {} were in the window {}. No compaction took them.",
                    self.line(typed),
                    when
                ),
            );
        }
        let loss = told()
            .find(is_typed)
            .or_else(|| told().next())
            .filter(|own| !own.is_in_window(moment))
            .map(|own| self.loss(own));
        match (held().next(), loss) {
            (Some(holder), loss) => {
                let loss = loss.map(|loss| message!("{}. ", loss));
                (Some(true), message!("{}The words were in the window {}, in {}.", loss, when, self.describe(holder)))
            }
            (None, Some(loss)) => (
                Some(false),
                message!(
                    "{}. The words were not found in the window {}; a summary may have put them in others.",
                    loss,
                    when
                ),
            ),
            (None, None) => {
                (None, "The words were not found in what you typed, in a summary or in a recorded instruction.".into())
            }
        }
    }

    fn when(&self, moment: usize) -> Message {
        if moment > self.last_line { "at the end of the session".into() } else { message!("on line {}", moment) }
    }

    fn line(&self, own: &Match) -> Name {
        Name::new(address(Some(&*own.excerpt.session).filter(|session| **session != *self.session), own.excerpt.line))
    }

    fn describe(&self, own: &Match) -> Message {
        let what = match (own.excerpt.source, &own.excerpt.label) {
            (Speaker::SkillListing, _) => "the skill listing".into(),
            (Speaker::Summary, _) => "the summary".into(),
            (_, Some(label)) => label.clone(),
            (_, None) => "your words".into(),
        };
        message!("{} on line {}", what, self.line(own))
    }

    fn loss(&self, own: &Match) -> Message {
        let taker = match own.departure {
            Some(MatchDeparture::Compaction(line) | MatchDeparture::Clearing(line)) => {
                message!("The compaction on line {}", line)
            }
            Some(MatchDeparture::Rewind(line)) => message!("The rewind on line {}", line),
            Some(MatchDeparture::EarlierSession) | None => "The start of this session".into(),
        };
        message!("{} took {}", taker, self.describe(own))
    }
}

impl Observer for Tracing<'_> {
    fn observe(&mut self, event: &Event) {
        self.last_line = event.line;
        match (&event.body, event.voice()) {
            (Body::Queued(_), _) => {}
            (_, Some(Voice::Skill { name, text: Some(text), .. })) => {
                self.look_at_named(event, Speaker::Instructions, message!("the skill {}", Name::new(name)), text);
            }
            (Body::Addition(addition), None) if addition.sent.is_some() => {
                self.look_at_addition(event, &addition.content)
            }
            (Body::Boundary(boundary), _) => {
                self.compactions.push(event.line);
                self.depart(MatchDeparture::Compaction(event.line), |own| {
                    !own.is_resent && !boundary.kept.contains(&own.excerpt.line)
                });
            }
            (Body::Rewind(line), _) => {
                self.depart(MatchDeparture::Rewind(event.line), |own| !own.is_resent && own.excerpt.line > *line)
            }
            (Body::Cleared(calls), _) => {
                self.depart(MatchDeparture::Clearing(event.line), |own| {
                    own.result_of.as_ref().is_some_and(|id| calls.contains(id))
                });
            }
            _ => for_each_text(event, |source, call, text| {
                let delegates = call.is_some_and(|call| matches!(call.action, ToolAction::Delegate { .. }));
                self.look(
                    event,
                    if delegates && source == Speaker::ToolInput { Speaker::SubagentBrief } else { source },
                    call,
                    text,
                );
            }),
        }
    }

    fn wants(&self) -> Wants {
        Wants { reach: Reach::Everything, rebuilt_texts: true, ..Wants::CALLS }
    }
}

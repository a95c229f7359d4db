//! What the user or the model does again and again.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Candidate;
use crate::advise::whatif::{self, Bench, Change, Thread};
use crate::model::figure::{dollars, fraction, plural};
use crate::model::size::short;
use crate::model::text::is_among;
use crate::model::{Category, Message, Tokens};
use crate::report::profile::RebuildCause;
use crate::timeline::contents::{Contents, Item};

const CAP: Tokens = Tokens(2000);
const NOISY_COMMANDS: usize = 3;
/// Once or twice is no habit.
const OFTEN: usize = 3;
/// Their output is what the model asked to see, so a cap would only make it ask again.
const VIEWERS: &str = "cat sed head tail awk nl less diff show view grep rg jq Read shell";
const MAY_BE_IGNORED: &str = "The model follows such a request only part of the time.";

#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    uses: usize,
    tokens: Tokens,
    carried: Tokens,
}

/// By label, those that the calls carried most of first.
pub(super) fn sums<'a>(bench: &'a Bench, chosen: impl Fn(&'a Contents) -> Vec<&'a Item>) -> Vec<(&'a Message, Sum)> {
    let mut sums: BTreeMap<&Message, Sum> = BTreeMap::new();
    for thread in bench.threads() {
        let contents = &thread.timeline.contents;
        for item in chosen(contents).into_iter().filter(|item| thread.counts(item.first_call)) {
            let sum = sums.entry(item.group()).or_default();
            sum.uses += 1;
            sum.tokens += item.tokens;
            sum.carried += item.tokens * contents.span(item).len() as u64;
        }
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by_key(|(_, sum)| Reverse(sum.carried));
    sums
}

pub(super) fn total(sums: &[(&Message, Sum)]) -> Tokens {
    sums.iter().map(|(_, sum)| sum.tokens).sum()
}

pub(super) fn breaks(bench: &Bench) -> Option<Candidate> {
    let after_pauses =
        || bench.sessions().flat_map(Thread::rebuilds).filter(|rebuild| rebuild.cause == RebuildCause::Idle);
    let (restarts, amount) = (after_pauses().count(), after_pauses().map(|rebuild| rebuild.amount).sum());
    let cost = bench.bill.dollars(amount).map_or_else(|| fraction(bench.bill.share(amount)), dollars);
    (restarts > 0).then(|| Candidate {
        id: "breaks".into(),
        message: message!(
            "Compact before a break: {} cost {}, and later calls would carry less.",
            plural(restarts, "cold restart"),
            cost
        ),
        drawback: "You have to think of it; the status line shows when it pays.".into(),
        command: Some("/compact".into()),
        changes: vec![Change::CompactBeforeBreaks],
        tokens: None,
    })
}

pub(super) fn noisy_commands(bench: &Bench) -> Vec<Candidate> {
    let is_long = |item: &&Item| item.category == Category::Shell && item.command().is_some() && item.tokens > CAP;
    let mut commands = sums(bench, |contents| contents.items.iter().filter(is_long).collect());
    commands.retain(|(command, sum)| sum.uses >= OFTEN && !command.split(' ').any(|word| is_among(word, VIEWERS)));
    let candidate = |(command, sum): (&Message, Sum)| Candidate {
        id: message!("cap:{}", command),
        message: message!(
            "Quieten `{}`: it returned {} in {}.",
            command,
            short(sum.tokens),
            plural(sum.uses, "long run")
        ),
        drawback: "The model sometimes has to fetch the rest, which is counted.".into(),
        command: Some(message!(
            "Add to CLAUDE.md: keep the output of `{}` under 100 lines, with a quiet flag or a filter.",
            command
        )),
        changes: vec![Change::Cap(command.clone(), CAP)],
        tokens: Some(sum.tokens),
    };
    commands.into_iter().take(NOISY_COMMANDS).map(candidate).collect()
}

pub(super) fn rereads(bench: &Bench) -> Option<Candidate> {
    let files = sums(bench, whatif::rereads);
    let (file, _) = files.first()?;
    let reads: usize = files.iter().map(|(_, sum)| sum.uses).sum();
    (reads >= OFTEN).then(|| Candidate {
        id: "rereads".into(),
        message: message!(
            "Have files read once: {} were of files that the window held already, most of all `{}`.",
            plural(reads, "read"),
            file
        ),
        drawback: MAY_BE_IGNORED.into(),
        command: Some("Add to CLAUDE.md: do not read a file again unless something else has changed it.".into()),
        changes: vec![Change::SkipRereads],
        tokens: Some(total(&files)),
    })
}

pub(super) fn scripts(bench: &Bench) -> Option<Candidate> {
    let programs = sums(bench, |contents| contents.items.iter().filter(|item| item.traits.is_retyped).collect());
    let (program, sum) = programs.iter().find(|(_, sum)| sum.uses >= OFTEN)?;
    Some(Candidate {
        id: "scripts".into(),
        message: message!(
            "Have scripts saved: much the same `{}` command was written out {} more.",
            program,
            plural(sum.uses, "time")
        ),
        drawback: MAY_BE_IGNORED.into(),
        command: Some("Add to CLAUDE.md: save a script that you need twice to a file, and run that.".into()),
        changes: vec![Change::SaveScripts],
        tokens: Some(total(&programs)),
    })
}

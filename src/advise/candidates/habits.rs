//! What the user or the model does again and again.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Candidate, Remedy};
use crate::advise::whatif::{self, Bench, Change};
use crate::model::figure::plural;
use crate::model::size::short;
use crate::model::text::is_among;
use crate::model::{Category, Message, Tokens};
use crate::report::review::Way;
use crate::timeline::contents::{Contents, Item};

const CAP: Tokens = Tokens(2000);
const NOISY_COMMANDS: usize = 3;
/// Once or twice is no habit.
const OFTEN: usize = 3;
/// Their output is what the model asked to see, so a cap would only make it ask again.
const VIEWERS: &str = "cat sed head tail awk nl less diff show view grep rg jq Read shell";
const MAY_BE_IGNORED: &str = "The model follows such a request only part of the time.";

#[derive(Clone, Copy, Default)]
pub(super) struct HabitSum {
    uses: usize,
    tokens: Tokens,
    carried: Tokens,
}

/// Sums the chosen items by label, and puts first what the calls carried most of.
pub(super) fn sums<'a>(
    bench: &'a Bench,
    chosen: impl Fn(&'a Contents) -> Vec<&'a Item>,
) -> Vec<(&'a Message, HabitSum)> {
    let mut sums: BTreeMap<&Message, HabitSum> = BTreeMap::new();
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

pub(super) fn total(sums: &[(&Message, HabitSum)]) -> Tokens {
    sums.iter().map(|(_, sum)| sum.tokens).sum()
}

pub(super) fn noisy_commands(bench: &Bench) -> Vec<Candidate> {
    let is_long = |item: &&Item| item.category == Category::Shell && item.command().is_some() && item.tokens > CAP;
    let mut commands = sums(bench, |contents| contents.items.iter().filter(is_long).collect());
    commands.retain(|(command, sum)| sum.uses >= OFTEN && !command.split(' ').any(|word| is_among(word, VIEWERS)));
    let candidate = |(command, sum): (&Message, HabitSum)| Candidate {
        id: message!("cap:{}", command),
        title: message!("Quieten `{}`", command),
        evidence: Some(message!("it returned {} in {}", short(sum.tokens), plural(sum.uses, "long run"))),
        drawback: "The model sometimes has to fetch the rest, which is counted.".into(),
        way: Way::Instruction,
        command: Some(message!("Keep the output of `{}` under 100 lines, with a quiet flag or a filter.", command)),
        obstacle: None,
        remedy: Remedy::of_change(Change::Cap(command.clone(), CAP)),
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
        title: "Have files read once".into(),
        evidence: Some(message!("{} repeated what the window held, most of all `{}`", plural(reads, "read"), file)),
        drawback: MAY_BE_IGNORED.into(),
        way: Way::Instruction,
        command: Some("Do not read a file again unless something else has changed it.".into()),
        obstacle: None,
        remedy: Remedy::of_change(Change::SkipRereads),
        tokens: Some(total(&files)),
    })
}

pub(super) fn scripts(bench: &Bench) -> Option<Candidate> {
    let programs = sums(bench, |contents| contents.items.iter().filter(|item| item.traits.is_retyped).collect());
    let (program, sum) = programs.iter().find(|(_, sum)| sum.uses >= OFTEN)?;
    Some(Candidate {
        id: "scripts".into(),
        title: "Have scripts saved".into(),
        evidence: Some(message!(
            "much the same `{}` command was written out {} more",
            program,
            plural(sum.uses, "time")
        )),
        drawback: MAY_BE_IGNORED.into(),
        way: Way::Instruction,
        command: Some("Save a script that you need twice to a file, and run that.".into()),
        obstacle: None,
        remedy: Remedy::of_change(Change::SaveScripts),
        tokens: Some(total(&programs)),
    })
}

//! The page of `review`.

use askama::Template;

use super::changes::Changes;
use super::days::Days;
use super::flame::Flame;
use super::widgets::Prose;
use super::{SCRIPT, STYLE, colour_rules, nonce, notices};
use crate::model::Result;
use crate::render::table::{PathContext, Table};
use crate::render::tables::review as tables;
use crate::render::wording::review as say;
use crate::report::SealedReport;
use crate::report::breakdown::Key;
use crate::report::page::ReviewPage;

const LEVELS: &str = "Below the whole come the kinds of source, and then each file, command and server.";

#[derive(Template)]
#[template(path = "review.html")]
struct ReviewHtml {
    title: &'static str,
    subject: String,
    split: Option<SplitView>,
    finding: String,
    remarks: Vec<String>,
    changes: Changes,
    backtest: Table,
    dearest: String,
    rebuilds: Option<String>,
    days: Days,
    groups: [Table; 3],
    flame: Flame,
    sources: [Table; 2],
    news: Vec<Prose>,
    notices: Table,
    is_redacted: bool,
    nonce: u64,
}

struct SplitView {
    verdict: String,
    sides: Table,
    figures: Vec<Prose>,
}

pub(crate) fn review_page(document: &SealedReport<ReviewPage>, home: &str) -> Result<String> {
    let ReviewPage { review, projects, days, sessions, spending, changes, is_redacted } = &document.report;
    let place = PathContext { project: "", home };
    let applied = review.applied.iter().flat_map(|own| [&own.message].into_iter().chain(&own.asked_for));
    let news = applied.map(ToString::to_string).chain(say::startup_news(review, usize::MAX, usize::MAX));
    let of_savings = review.synergy.iter().chain(&review.premise).map(ToString::to_string);
    let remarks =
        say::proof(review).into_iter().chain(of_savings).chain(review.client_total.iter().map(say::client_total));
    let grouped = |key, groups| tables::groups(key, groups, &[], place);
    let labels = review.sources.iter().map(|source| &source.label).chain(sessions.iter().map(|session| &session.label));
    let html = ReviewHtml {
        title: "Your usage",
        subject: say::subject(review),
        split: review.split.as_ref().map(|split| SplitView {
            verdict: say::verdict(split, review.period.this_year),
            sides: tables::split(split),
            figures: say::split_figures(split, usize::MAX).iter().map(|line| Prose::sentence(line)).collect(),
        }),
        finding: say::finding(review),
        remarks: remarks.collect(),
        changes: Changes::new(changes),
        backtest: tables::backtest(review),
        dearest: say::dearest(review),
        rebuilds: say::rebuilds(review),
        days: Days::new(days),
        groups: [grouped(Key::Project, projects), grouped(Key::Session, sessions), grouped(Key::Day, days).closed()],
        flame: Flame::new(spending, LEVELS, place),
        sources: [tables::sources(review, place), tables::subagents(review)],
        news: news.map(|sentence| Prose::sentence(&sentence)).collect(),
        notices: notices(&document.notices, place),
        is_redacted: *is_redacted,
        nonce: nonce(labels.collect::<Vec<_>>()),
    };
    Ok(html.render()?)
}

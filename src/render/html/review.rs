//! The page of `review`.

use askama::Template;

use super::changes::Changes;
use super::flame::Flame;
use super::table::{Cell, Column, Table};
use super::widgets::Prose;
use super::{Place, SCRIPT, STYLE, colour_rules, nonce, notices};
use crate::model::Result;
use crate::model::figure::fraction;
use crate::model::size::grouped;
use crate::render::wording::review::{client_total, finding, promise, proof, shift, subject, verdict};
use crate::report::Document;
use crate::report::page::ReviewPage;
use crate::report::review::Review;

const LEVELS: &str = "Below the whole come the kinds of text, and then the files, commands and servers.";

#[derive(Template)]
#[template(path = "review.html")]
struct Html {
    title: &'static str,
    subject: String,
    finding: String,
    remarks: Vec<String>,
    changes: Changes,
    flame: Flame,
    sources: Table,
    news: Vec<Prose>,
    notices: Table,
    is_redacted: bool,
    nonce: u64,
}

pub(crate) fn review_page(document: &Document<ReviewPage>, home: &str) -> Result<String> {
    let ReviewPage { review, spending, changes, is_redacted } = &document.report;
    let place = Place { project: "", home };
    let shifts = review.shifts.iter().map(|own| shift(own, usize::MAX));
    let applied = review.applied.iter().flat_map(|own| [&own.message].into_iter().chain(&own.asked_for));
    let news = review.split.iter().map(verdict).chain(applied.map(ToString::to_string));
    let news = news.chain(shifts).chain(review.promises.iter().map(promise));
    let of_savings = review.synergy.iter().chain(&review.premise).map(ToString::to_string);
    let remarks = proof(review).into_iter().chain(of_savings).chain(review.client_total.iter().map(client_total));
    let html = Html {
        title: "Your usage",
        subject: subject(review),
        finding: finding(review),
        remarks: remarks.collect(),
        changes: Changes::new(changes),
        flame: Flame::new(spending, LEVELS, place),
        sources: sources(review, place),
        news: news.map(|sentence| Prose::sentence(&sentence)).collect(),
        notices: notices(&document.notices, place),
        is_redacted: *is_redacted,
        nonce: nonce(review.sources.iter().map(|source| source.label.as_str()).collect::<Vec<_>>()),
    };
    Ok(html.render()?)
}

fn sources(review: &Review, place: Place) -> Table {
    let columns = [
        Column::text("Source"),
        Column::text("Category").minor(),
        Column::number("Share"),
        Column::number("Cost"),
        Column::number("Tokens sent").minor(),
    ];
    Table::new("Every source", columns).rows(&review.sources, |source| {
        let sign = if source.tokens < 0 { "-" } else { "" };
        [
            Cell::text(&place.path(&source.label).replace('`', "")),
            Cell::category(source.category),
            Cell::figure(&fraction(source.share), source.share),
            Cell::cost(source.cost),
            Cell::figure(&format!("{sign}{}", grouped(source.tokens.unsigned_abs())), source.tokens as f64),
        ]
    })
}

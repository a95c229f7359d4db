//! A session's report as one page that loads nothing, and the parts that the page of `review` shares.
//!
//! Templates escape all that they print, and only templates are marked safe. The page is complete as HTML;
//! its script adds the inspector, sorting, filtering and copying.

mod audit;
mod changes;
mod compactions;
mod data;
mod days;
mod flame;
mod plan;
mod receipt;
mod review;
mod startup;
mod summary;
mod table;
mod tuning;
mod widgets;

use std::hash::{DefaultHasher, Hash, Hasher};

use askama::Template;

use super::chart::plot::Plot;
use super::chart::profile as timeline;
use super::table::{Cell, Column, PathContext, Table};
use super::tables;
use crate::model::figure::plural;
use crate::model::size::grouped;
use crate::model::text::excerpt;
use crate::model::{Category, Notice, Result};
use crate::report::SealedReport;
use crate::report::page::{Page, PagePart};
use crate::report::profile::CallProfile;
pub(crate) use review::review_page;
use widgets::{PageFigure, Prose, Share, class_of};

const STYLE: &str = include_str!("page.css");
/// One module, in the order in which its parts need each other.
const SCRIPT: &str = concat!(
    include_str!("script/elements.js"),
    include_str!("script/timeline.js"),
    include_str!("script/cost.js"),
    include_str!("script/tables.js"),
    include_str!("script/page.js"),
);
const LEVELS: &str = "Below the whole come your requests, then the tools, and then the files and commands.";

/// A section, or why it is missing.
type PageSection<T> = Result<T, Prose>;

#[derive(Template)]
#[template(path = "page.html")]
struct SessionHtml<'a> {
    title: String,
    summary: summary::SummaryView,
    timeline: TimelineView,
    changes: changes::Changes,
    flame: flame::Flame,
    contents: Vec<Table>,
    compactions: compactions::Compactions,
    startup: PageSection<startup::StartupView>,
    recorded_startup: Table,
    plan: plan::NextCompactionView<'a>,
    tuning: PageSection<tuning::WindowAdviceView>,
    audit: PageSection<audit::Findings>,
    notices: Table,
    is_redacted: bool,
    /// JSON without `<`, `>` or `&`.
    data: String,
    nonce: u64,
}

struct TimelineView {
    finding: String,
    figure: PageFigure,
    caption: String,
    /// The fullest call, which shows until another is chosen.
    chosen: String,
    held: Vec<Share>,
}

pub(crate) fn page(document: &SealedReport<Page>, home: &str) -> Result<String> {
    let page = &document.report;
    let profile = &page.profile;
    let place = PathContext { project: &profile.about.project, home };
    let missing = |part| Prose::sentence(page.why_missing(part));
    let data = data::json(profile)?;
    let html = SessionHtml {
        title: title(page),
        summary: summary::SummaryView::new(page),
        timeline: TimelineView::new(page),
        changes: changes::Changes::new(&page.changes),
        flame: flame::Flame::new(&page.spending, LEVELS, place),
        contents: tables::profile::all(profile, place),
        compactions: compactions::Compactions::new(profile, place),
        startup: page
            .budget
            .as_ref()
            .map(|it| startup::StartupView::new(it, home, page.is_redacted))
            .ok_or_else(|| missing(PagePart::Budget)),
        recorded_startup: startup::recorded(profile, page.budget.is_none()),
        plan: plan::NextCompactionView::new(&page.plan, place),
        tuning: page
            .tune
            .as_ref()
            .map(|it| tuning::WindowAdviceView::new(it, &profile.about, place))
            .ok_or_else(|| missing(PagePart::Tune)),
        audit: page.audit.as_ref().map(|it| audit::Findings::new(it, home)).ok_or_else(|| missing(PagePart::Audit)),
        notices: notices(&document.notices, place),
        is_redacted: page.is_redacted,
        nonce: nonce((&data, &profile.about.title)),
        data,
    };
    Ok(html.render()?)
}

/// It depends on the users' text, so that none of that text can hold it, and the same input gives the same page.
fn nonce(text: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}

fn title(page: &Page) -> String {
    let title = excerpt(&page.profile.about.title, 90);
    if title.is_empty() || page.is_redacted { format!("A {} session", page.profile.about.agent.name()) } else { title }
}

impl TimelineView {
    fn new(page: &Page) -> Self {
        let profile = &page.profile;
        let plot: Plot = timeline::timeline(profile);
        let peak = data::fullest_call(profile);
        let call: Option<&CallProfile> = profile.calls.get(peak);
        Self {
            finding: timeline::finding(profile),
            caption: timeline::caption(profile, &plot),
            figure: PageFigure::new(plot, "Context at each call, stacked by category"),
            chosen: format!("Call {} of {}", grouped(peak as u64 + 1), grouped(profile.calls.len() as u64)),
            held: call.map(|call| Share::largest_first(&call.categories)).unwrap_or_default(),
        }
    }
}

fn notices(notices: &[Notice], place: PathContext) -> Table {
    let columns = [Column::text("Notice"), Column::text("Code").minor()];
    Table::new("Skipped, assumed or unknown", columns).closed().rows(notices, |notice| {
        let line = notice.line.map(|line| format!("line {line}"));
        let origin: Vec<String> = notice.path.iter().map(|path| place.path(path)).chain(line).collect();
        [Cell::sentence(&notice.message).plain_note(&origin.join(", ")), Cell::text(&notice.code)]
    })
}

/// `3 rules and 1 constraint`, without what there is none of.
fn counted(counts: &[(usize, &'static str)]) -> Option<String> {
    let present = counts.iter().filter(|(count, _)| *count > 0);
    let mut phrases: Vec<String> = present.map(|&(count, noun)| plural(count, noun).into()).collect();
    let last = phrases.pop()?;
    Some(if phrases.is_empty() { last } else { format!("{} and {last}", phrases.join(", ")) })
}

fn colour_rules() -> String {
    let rule = |category: Category| {
        let (red, green, blue) = category.rgb();
        format!(".{}{{--hue:#{red:02x}{green:02x}{blue:02x}}}", class_of(category))
    };
    Category::ALL.map(rule).concat()
}

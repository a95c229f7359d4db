//! `profile` on a terminal.

use std::cmp::Reverse;

use super::Draw;
use super::screen::{BAD, BOLD, DIM, GOOD, PLAIN, Screen, ScreenCell, WARNING, bar, colour_of, sparkline};
use super::session::{self, listed, name_of, size_of, style_of, tagged};
use crate::model::figure::dollars;
use crate::model::figure::{duration, plural};
use crate::model::message::quoted;
use crate::model::size::{percent, short, short_signed};
use crate::model::{Basis, Category, Fate, Split, Tokens};
use crate::render::tables;
use crate::render::wording::session::{blind_edit, kind_of, rebuild_cause, remark_on};
use crate::report::profile::{AllProfiles, CompactionProfile, Profile, SubagentProfile, Survival, SurvivalKind};

const CATEGORY_ROWS: usize = 6;
const GROUP_ROWS: usize = 3;
const COMPACTION_ROWS: usize = 3;
/// Reminders are listed when they come to more than one in so many tokens of the peak.
const NOTABLE_PART: u64 = 10;
const BAR_COLUMNS: usize = 28;

impl Draw for Profile {
    fn draw(&self, screen: &mut Screen) {
        session::header(screen, &self.about);
        screen.heading(&self.diagnosis.verdict);
        session::advice(screen, self.about.agent, &self.diagnosis.advice);
        if let Some(peak) = self.calls.iter().max_by_key(|call| call.context_tokens) {
            screen.blank();
            categories(screen, &peak.categories, CATEGORY_ROWS);
            self.draw_history(screen);
            self.draw_groups(screen);
        }
        let hidden = self.compactions.len().saturating_sub(screen.rows(COMPACTION_ROWS));
        if hidden > 0 {
            screen.heading(&format!("{}; --verbose lists them", plural(hidden, "earlier compaction")));
        }
        self.compactions[hidden..].iter().for_each(|compaction| self.draw_compaction(screen, compaction));
        self.draw_asides(screen);
        screen.blank();
        session::window(screen, &self.about);
        let is_measured = self.calls.iter().all(|call| call.basis == Basis::Measured);
        let totals = if is_measured { "measured" } else { "estimated" };
        screen.paragraph(0, DIM, &format!("Totals are {totals}; their parts are counted."));
        screen.verbatim(0, DIM, &format!("Next: {}", screen.on_this_session("ctxplan plan")));
    }
}

/// Largest first. What is unattributed always shows, so that it is never mistaken for something else.
fn categories(screen: &mut Screen, split: &Split, usual: usize) {
    let mut parts: Vec<(Category, i64)> =
        split.iter().filter(|&(category, tokens)| tokens > 0 && category != Category::Unattributed).collect();
    parts.sort_by_key(|&(_, tokens)| Reverse(tokens));
    let (total, largest) =
        (split.total().unsigned_abs(), parts.first().map_or(Tokens::ZERO, |part| Tokens::from_signed(part.1)));
    let others =
        parts.split_off(if parts.len() > usual + 1 { screen.rows(usual).min(parts.len()) } else { parts.len() });
    let row = |label: &str, tokens: i64, style| {
        let share = percent(tokens.unsigned_abs(), total);
        let share = if tokens < 0 && !share.starts_with('<') { format!("-{share}") } else { share.into() };
        vec![
            ScreenCell::left(label),
            ScreenCell::right(short_signed(tokens)),
            ScreenCell::right(share).styled(DIM),
            ScreenCell::text(bar(Tokens::from_signed(tokens), largest, BAR_COLUMNS)).styled(style),
        ]
    };
    let mut rows: Vec<_> =
        parts.iter().map(|&(category, tokens)| row(category.label(), tokens, colour_of(category))).collect();
    if !others.is_empty() {
        rows.push(row(&plural(others.len(), "other"), others.iter().map(|part| part.1).sum(), DIM));
    }
    rows.push(row(Category::Unattributed.label(), split[Category::Unattributed], DIM));
    screen.table(2, &rows);
}

impl Profile {
    fn draw_history(&self, screen: &mut Screen) {
        let contexts: Vec<Tokens> = self.calls.iter().map(|call| call.context_tokens).collect();
        let caption = format!("{}, peak {}", plural(contexts.len(), "call"), short(self.peak_tokens));
        let line = sparkline(&contexts, self.peak_tokens, screen.width.saturating_sub(caption.len() + 4).min(56));
        screen.table(2, &[vec![ScreenCell::left(line), ScreenCell::text(caption).styled(DIM)]]);
    }

    fn draw_groups(&self, screen: &mut Screen) {
        let mut groups =
            Vec::from(tables::profile::groups(self, screen.place(&self.about.project), screen.rows(GROUP_ROWS)));
        let reminded: Tokens = self.reminders.iter().map(|kind| kind.totals.tokens).sum();
        if !screen.is_verbose && reminded * NOTABLE_PART <= self.peak_tokens {
            groups.pop();
        }
        screen.blank();
        screen.shared_tables(&groups);
    }

    fn draw_compaction(&self, screen: &mut Screen, past: &CompactionProfile) {
        let trigger = kind_of(past.cause);
        let after = past.context_after.map_or_else(|| "no call since".to_owned(), |tokens| short(tokens).into());
        let wait =
            past.wait_seconds.map_or_else(String::new, |seconds| format!(", after a wait of {}", duration(seconds)));
        screen.heading(&format!("{trigger} on line {}: {} → {after}{wait}", past.line, short(past.context_before)));
        let (project, most) = (&self.about.project, screen.rows(4));
        let path = |path: &str| screen.short_path(path, project);
        let simulated = if past.is_recorded { "" } else { " (simulated)" };
        let mut rows = Vec::from_iter(remark_on(past.cause).map(|remark| tagged("WHY", WARNING, remark)));
        for fate in [Fate::Lost, Fate::Truncated, Fate::Dropped] {
            let names: Vec<String> = past
                .survival
                .iter()
                .filter(|row| row.is_loss() && row.fate == fate)
                .map(|row| format!("{} ({})", name_of(screen, row, project), size_of(row)))
                .collect();
            rows.extend(
                (!names.is_empty())
                    .then(|| tagged(&fate.label().to_uppercase(), style_of(fate), listed(names, most) + simulated)),
            );
        }
        let skills = past.survival.iter().filter(|row| row.kind == SurvivalKind::Skill && row.is_loss());
        let commands: Vec<String> = skills.filter_map(|row| Some(format!("/{}", row.name.as_ref()?))).collect();
        rows.extend(
            (!commands.is_empty())
                .then(|| tagged("", PLAIN, format!("to have it whole, type {}", listed(commands, most)))),
        );
        let is_back = |row: &&_| {
            matches!(
                row,
                Survival {
                    kind: SurvivalKind::Rule | SurvivalKind::Skill | SurvivalKind::File,
                    fate: Fate::Reloaded | Fate::Kept | Fate::Restored,
                    ..
                }
            )
        };
        let back: Vec<String> = past.survival.iter().filter(is_back).map(|row| name_of(screen, row, project)).collect();
        rows.extend((!back.is_empty()).then(|| tagged("CAME BACK", GOOD, listed(back, most) + simulated)));
        let blind = past.edits_without_rule.iter().take(most);
        rows.extend(blind.map(|edit| tagged("BLIND EDIT", BAD, blind_edit(edit, screen.place(project)))));
        rows.extend(
            (past.edits_without_rule.len() > most)
                .then(|| tagged("", PLAIN, format!("and {} more", past.edits_without_rule.len() - most))),
        );
        if !past.lost_constraints.is_empty() {
            let said =
                past.lost_constraints.iter().map(|said| format!("{} (line {})", quoted(&said.text, 70), said.line));
            rows.push(tagged(
                "LEFT OUT",
                WARNING,
                format!("the summary does not mention {}", listed(said, screen.rows(2))),
            ));
        }
        if !past.rereads.is_empty() {
            let cost = past.reread_cost.map_or_else(String::new, |cost| format!(", {}", dollars(cost)));
            rows.push(tagged(
                "READ AGAIN",
                PLAIN,
                format!(
                    "{}{cost}: {}",
                    short(past.reread_tokens),
                    listed(past.rereads.iter().map(|read| path(&read.path)), screen.rows(3))
                ),
            ));
        }
        if past.is_thrashing {
            rows.push(tagged(
                "REFILLED",
                BAD,
                listed(past.refilled_by.iter().map(|item| format!("{} ({})", item.label, short(item.tokens))), most),
            ));
        }
        screen.table(2, &rows);
    }

    /// Gives `None` when no total is known.
    fn bill(&self) -> Option<String> {
        let own = self.cost.zip(self.subagent_cost).filter(|_| !self.calls.is_empty()).map(|(main, agents)| {
            let share = if agents > 0.0 { format!(", {} of it for subagents", dollars(agents)) } else { String::new() };
            format!("{} at list prices{share}", dollars(main + agents))
        });
        let clients = self.client_total.map(|client| format!("Claude Code's own total is {}", dollars(client.total)));
        own.into_iter().chain(clients).reduce(|own, clients| format!("{own}; {clients}"))
    }

    fn draw_asides(&self, screen: &mut Screen) {
        let mut rows = Vec::from_iter(self.bill().map(|bill| tagged("Bill", BOLD, bill)));
        if !self.cache_rebuilds.is_empty() {
            let tokens = self.cache_rebuilds.iter().map(|rebuild| rebuild.tokens).sum();
            let cost = self
                .cache_rebuilds
                .iter()
                .map(|rebuild| rebuild.cost)
                .sum::<Option<f64>>()
                .map_or_else(String::new, |cost| format!(", {} at list prices", dollars(cost)));
            rows.push(tagged(
                "Cache",
                BOLD,
                format!("{} wrote {} again{cost}", plural(self.cache_rebuilds.len(), "rebuild"), short(tokens)),
            ));
            let mut rebuilds: Vec<_> = self.cache_rebuilds.iter().collect();
            rebuilds.sort_by_key(|rebuild| Reverse(rebuild.tokens));
            rows.extend(rebuilds.iter().take(screen.rows(GROUP_ROWS)).map(|rebuild| {
                let cost = rebuild.cost.map_or_else(String::new, |cost| format!(", {}", dollars(cost)));
                tagged(
                    "",
                    PLAIN,
                    format!(
                        "line {}: {}{cost}, {}",
                        rebuild.line,
                        short(rebuild.tokens),
                        rebuild_cause(rebuild.cause, rebuild.idle_seconds)
                    ),
                )
            }));
        }
        if !self.subagents.is_empty() {
            let (count, returned) =
                (self.subagents.len(), self.subagents.iter().map(|agent| agent.returned_tokens).sum());
            let known: Vec<Tokens> = self.subagents.iter().filter_map(|agent| agent.kept_out_tokens).collect();
            let kept_out = match known.len() {
                0 => "an unknown amount".to_owned(),
                some if some < count => format!("at least {}", short(known.iter().copied().sum())),
                _ => short(known.iter().copied().sum()).into(),
            };
            rows.push(tagged(
                "Subagents",
                BOLD,
                format!("{count} kept {kept_out} out of this window, and added {} to it", short(returned)),
            ));
            let mut agents: Vec<&SubagentProfile> =
                self.subagents.iter().filter(|agent| screen.is_verbose || agent.calls.is_some()).collect();
            agents.sort_by(|one, other| other.cost.unwrap_or(0.0).total_cmp(&one.cost.unwrap_or(0.0)));
            let shown = agents.into_iter().take(screen.rows(GROUP_ROWS));
            rows.extend(shown.map(|agent| tagged("", PLAIN, subagent(agent, screen))));
        }
        let (missed, idle): (Vec<_>, Vec<_>) = self.rules_never_loaded.iter().partition(|rule| rule.edited_files > 0);
        let path = |path: &str| screen.short_path(path, &self.about.project);
        rows.extend(
            missed
                .iter()
                .take(screen.rows(GROUP_ROWS))
                .map(|rule| tagged("Never loaded", WARNING, format!("{}: {}", path(&rule.path), rule.reason))),
        );
        if !idle.is_empty() {
            rows.push(tagged(
                "Never loaded",
                BOLD,
                listed(idle.iter().map(|rule| path(&rule.path)), screen.rows(GROUP_ROWS)) + " (not called for)",
            ));
        }
        screen.blank();
        screen.table(0, &rows);
    }
}

fn subagent(agent: &SubagentProfile, screen: &Screen) -> String {
    let kind = agent.agent_type.as_ref().map(|kind| format!("{kind} ")).unwrap_or_default();
    let figures = [
        agent.cost.map(|cost| dollars(cost).into()),
        agent.calls.map(|calls| plural(calls, "call").into()),
        agent.peak_tokens.map(|peak| format!("peak {}", short(peak))),
        agent.path.as_ref().filter(|_| screen.is_verbose).map(|path| format!("in {}", screen.short_path(path, ""))),
    ];
    let figures: String = figures.iter().flatten().map(|figure: &String| format!(", {figure}")).collect();
    format!("line {}: {kind}{}{figures}", agent.line, quoted(&agent.label, 40))
}

impl Draw for AllProfiles {
    fn draw(&self, screen: &mut Screen) {
        let added = short_signed(self.categories.total());
        screen.paragraph(
            0,
            BOLD,
            &format!(
                "{} and {} added {added} tokens to their windows",
                plural(self.sessions, "session"),
                plural(self.calls, "call")
            ),
        );
        screen.blank();
        categories(screen, &self.categories, 9);
        let mut rows = vec![
            ["Largest items", ""]
                .map(|name| ScreenCell::left(name).styled(BOLD))
                .into_iter()
                .chain(["added", "times", "sessions", "cost"].map(|name| ScreenCell::right(name).styled(DIM)))
                .collect(),
        ];
        rows.extend(self.items.iter().take(screen.rows(10)).map(|item| {
            let figures = [
                short(item.tokens).into(),
                item.uses.to_string(),
                item.sessions.to_string(),
                item.cost.map(dollars).unwrap_or_default().into(),
            ];
            [ScreenCell::text(format!("  {}", item.label)), ScreenCell::left(item.category.label()).styled(DIM)]
                .into_iter()
                .chain(figures.map(ScreenCell::right))
                .collect::<Vec<_>>()
        }));
        screen.blank();
        screen.table(0, &rows);
        screen.blank();
        screen.paragraph(0, DIM, "Counted against recorded usage; a call that several files hold counts once.");
    }
}

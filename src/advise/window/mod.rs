//! The one search for a model's auto-compact window. Every command that names a window takes it from here.

mod curve;
mod today;

use std::collections::{BTreeMap, BTreeSet};

use super::AdviceInputs;
use super::candidates::{LEAST_SAVING, is_worthwhile};
use super::halves::{Halves, LEAST_DELIVERED};
use super::precedence;
use super::whatif::{Bench, Change, ModelUse, Setting, share_saved};
use crate::model::figure::{fraction, plural};
use crate::model::size::short;
use crate::model::text::Name;
use crate::model::{Message, Tokens};
use crate::read::settings::Scope;
use crate::report::whatif::Saving;
use crate::simulate::Case;
use crate::timeline::Call;
pub(super) use curve::{Curve, within_margin};
use curve::{MARGIN, WindowPick, steps_to};
use today::Today;

/// A smaller saving on a model's own cost is within the replay's error.
const WORTHWHILE: f64 = 0.10;

pub(crate) struct WindowSearch<'a> {
    pub(crate) used: ModelUse<'a>,
    pub(super) today: Today,
    /// The window that most of the model's work ran under.
    pub(super) usual_window: Tokens,
    pub(super) curve: Curve,
    pub(super) choice: Option<WindowPick>,
    /// What the pick saves on the whole baseline.
    pub(super) saving: Saving,
    pub(super) is_advised: bool,
    pub(super) reason: Message,
    /// What the earlier half of the sessions would have been advised.
    pub(super) earlier: Option<AdvisedWindow>,
}

/// A window that is worth changing to.
#[derive(Clone)]
pub(crate) struct AdvisedWindow {
    pub(super) model: Name,
    /// A sentence without its full stop.
    pub(super) message: Message,
    /// What would keep the command, which writes to the user's settings, from taking effect.
    pub(super) obstacle: Option<Message>,
    pub(super) drawback: Message,
    pub(super) command: Message,
    pub(super) setting: Setting,
    pub(super) today: Setting,
    pub(super) saving: Saving,
    /// How many sessions it was chosen on.
    pub(super) sessions: usize,
}

/// Searches for each model of the recent work. The advised come first, by their savings, and the others by their use.
pub(crate) fn searches<'a>(inputs: &AdviceInputs<'a>) -> Vec<WindowSearch<'a>> {
    let recent = inputs.bench.models().into_iter().filter(ModelUse::is_recent);
    let recent = recent.take(if inputs.bench.facts.agent.has_window_for_each_model() { usize::MAX } else { 1 });
    let mut all: Vec<WindowSearch> = recent.map(|used| WindowSearch::new(used, inputs)).collect();
    let rank = |search: &WindowSearch| if search.is_advised { search.saving.saving } else { f64::NEG_INFINITY };
    all.sort_by(|one, other| rank(other).total_cmp(&rank(one)));
    all
}

pub(crate) fn advised(searches: &[WindowSearch], inputs: &AdviceInputs) -> Vec<AdvisedWindow> {
    searches.iter().filter_map(|search| search.advice(&inputs.bench)).collect()
}

/// Whether any window would have saved enough on this bench to be shown. If none would, no search is needed for it.
pub(crate) fn could_pay(bench: &Bench) -> bool {
    bench.models().iter().any(|ModelUse { model, .. }| {
        let saving = |window| bench.saving_in(&[Change::Set(Setting::window(model, window))], Case::Middle);
        steps_to(model.limit).any(|window| saving(window) >= Some(LEAST_SAVING))
    })
}

impl<'a> WindowSearch<'a> {
    pub(super) fn new(used: ModelUse<'a>, inputs: &AdviceInputs<'a>) -> Self {
        let (bench, today) = (&inputs.bench, Today::of(&used, inputs));
        let curve = Curve::new(bench, &used.model, today.widest, today.window);
        let mut search = Self::along(curve, used, today, bench);
        Halves::of(bench).iter().for_each(|halves| search.try_on_later_half(halves));
        search
    }

    fn along(curve: Curve, used: ModelUse<'a>, today: Today, bench: &Bench) -> Self {
        let mut search = Self {
            usual_window: usual_window(bench, &used).unwrap_or(today.window),
            choice: curve.choose(),
            saving: Saving::default(),
            is_advised: false,
            reason: "These sessions would compact over and over at every window; cut the startup load first.".into(),
            earlier: None,
            used,
            today,
            curve,
        };
        if let Some(WindowPick { pick, .. }) = search.choice {
            search.saving = bench.saving(&[search.change_to(search.curve.windows[pick])]);
            (search.is_advised, search.reason) = search.verdict(pick);
        }
        search
    }

    /// Takes the advice back if the earlier half's window did no better on the later half than today's.
    fn try_on_later_half(&mut self, halves: &Halves) {
        let [earlier, later] = self.curve.halves(halves);
        let earlier = Self::along(earlier, self.used.clone(), self.today.clone(), &halves.earlier);
        self.earlier = earlier.advice(&halves.earlier);
        let Some(window) = earlier.window().filter(|_| halves.is_decisive && self.is_advised) else { return };
        let gain = share_saved(later.at(window).cost.middle(), later.at(self.today.window).cost.middle());
        if gain < LEAST_DELIVERED && !self.curve.at(self.today.window).thrashes {
            let [first, last] = [&halves.earlier, &halves.later].map(|half| half.sessions().count());
            let outcome =
                if gain < 0.0 { message!("cost {} more", fraction(-gain)) } else { "saved next to nothing".into() };
            self.is_advised = false;
            self.reason = message!(
                "The first {} call for {}, but on the {} after them that {}.",
                plural(first, "session"),
                short(window),
                last,
                outcome
            );
        }
    }

    /// What would keep `/autocompact` from giving the advised window.
    pub(super) fn obstacle(&self, bench: &Bench) -> Option<Message> {
        let setting = Setting::window(&self.used.model, self.window()?);
        precedence::obstacle(&[Change::Set(setting.clone())], &setting.values(), Scope::User, bench)
    }

    /// The pick, whether it is advised or not.
    pub(super) fn candidate(&self) -> Option<Tokens> {
        self.choice.map(|choice| self.curve.windows[choice.pick])
    }

    pub(crate) fn window(&self) -> Option<Tokens> {
        self.candidate().filter(|_| self.is_advised)
    }

    pub(super) fn change_to(&self, window: Tokens) -> Change {
        Change::Set(Setting::window(&self.used.model, window))
    }

    /// Whether to change to the pick, and why.
    fn verdict(&self, pick: usize) -> (bool, Message) {
        let (all, place) = (&self.curve.all, self.curve.place_of(self.today.window));
        let (today, picked) = (&all.totals[place], &all.totals[pick]);
        let gain = share_saved(all.own_cost(picked), all.own_cost(today));
        let has_grown_dearer = share_saved(all.own_cost(&all.baseline), all.own_cost(today)) >= WORTHWHILE;
        let (now, window, model) =
            (short(self.today.window), short(self.curve.windows[pick]), self.used.model.window_owner());
        let margin = (MARGIN * 100.0).round();
        let rule = message!("{} is within {}% of the cheapest window for {}", window, margin, model);
        let less =
            message!("At {}, {} would cost about {}% less than at {}", window, model, (gain * 100.0).floor(), now);
        let is_reached = today.toll.of_windows() > 0;
        if today.thrashes {
            (
                true,
                message!(
                    "At {}, sessions can compact over and over until the client gives up. Among the safe ones, {}.",
                    now,
                    rule
                ),
            )
        } else if pick >= place && !is_reached && gain <= 0.0 {
            let reason = "and a smaller window would save too little to be worth its compactions";
            (false, message!("No session reaches {}, {}.", now, reason))
        } else if gain < WORTHWHILE && (pick >= place || gain < LEAST_SAVING) {
            (false, message!("{} is close to the cheapest window already.", now))
        } else if gain < WORTHWHILE {
            (false, message!("{}, too little to be worth its extra compactions.", less))
        } else if is_worthwhile(&self.saving) {
            (true, message!("{}; that margin buys less waiting and fewer lost instructions.", rule))
        } else if has_grown_dearer {
            (true, message!("{}, which is dearer than the window that these sessions ran under.", less))
        } else {
            (false, message!("{}, but that is not sure to save 1% of the bill.", less))
        }
    }

    fn advice(&self, bench: &Bench) -> Option<AdvisedWindow> {
        let window = self.window()?;
        let is_smaller = window < self.today.window;
        let drawback =
            if is_smaller { "Each compaction loses detail." } else { "A model attends less well to a long context." };
        let model = self.used.model.window_owner();
        Some(AdvisedWindow {
            model: Name::new(&self.used.model.id),
            message: message!("Set the window of {} to {}, {}", model, short(window), self.instead_of(window, bench)),
            drawback: message!("{} To set it by hand, {}:", drawback, self.used.model.agent.window_advice(&model)),
            obstacle: self.obstacle(bench),
            today: Setting::window(&self.used.model, self.today.window),
            command: self.used.model.agent.window_line(window),
            setting: Setting::window(&self.used.model, window),
            saving: self.saving,
            sessions: bench.sessions().count(),
        })
    }

    /// Names the windows that the saving is counted against, and today's where that is another.
    fn instead_of(&self, window: Tokens, bench: &Bench) -> Message {
        let today = self.today.window;
        let is_long = |call: &Call| call.context() * 2 > window.min(self.usual_window);
        let long =
            bench.windows_of(&self.used.model).filter(|(_, session)| session.timeline.peak().is_some_and(is_long));
        let ran_under: BTreeSet<Tokens> = long.map(|(own, _)| bench.premise.window.unwrap_or(own)).collect();
        match (*ran_under.first().unwrap_or(&today), *ran_under.last().unwrap_or(&today)) {
            (least, most) if least == today && most == today => message!("not {}", short(today)),
            (least, most) => {
                let up_to = (least < most).then(|| message!(" to {}", short(most)));
                message!("where it was {}{} and is {} today", short(least), up_to, short(today))
            }
        }
    }
}

/// The window that the middle one of all context tokens was sent under. `None` for a model of subagents alone.
fn usual_window(bench: &Bench, used: &ModelUse) -> Option<Tokens> {
    let mut sent: BTreeMap<Tokens, Tokens> = BTreeMap::new();
    for (window, session) in bench.windows_of(&used.model) {
        *sent.entry(window).or_default() += session.counted_calls().map(Call::context).sum();
    }
    let (half, mut so_far) = (sent.values().copied().sum::<Tokens>() / 2, Tokens::ZERO);
    let middle = sent.into_iter().find(|(_, tokens)| {
        so_far += *tokens;
        so_far > half
    });
    middle.map(|(window, _)| window)
}

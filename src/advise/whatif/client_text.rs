//! What some settings change in the client's own text. Thousands of threads share a few answers, so each is kept.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use crate::facts::models::ModelSpec;
use crate::facts::startup::StartupFacts;
use crate::model::Tokens;
use crate::read::settings::{Object, Settings};
use crate::report::budget::{ClientPart, ListingState};
use crate::startup::client_load::{StartConditions, bundled_skills, client_load};

pub(super) struct ChangedText {
    pub(super) settings: Settings,
    /// Each part before the change with its tokens negated, and each part after it.
    pub(super) parts: Vec<(ClientPart, String, i64)>,
    /// How each of the client's own skills was listed, and how it is now.
    pub(super) skills: Vec<(ListingState, ListingState)>,
}

#[derive(PartialEq, Eq, Hash)]
struct TextQuestion {
    /// Threads with equal settings borrow the same ones, so their address stands for them.
    settings: usize,
    values: Object,
    model: (String, Tokens),
    situation: StartConditions,
}

#[derive(Clone, Default)]
pub(super) struct ChangedTexts(Arc<Mutex<HashMap<TextQuestion, Arc<ChangedText>>>>);

impl ChangedTexts {
    /// The text with these values over the settings.
    pub(super) fn under(
        &self,
        values: Object,
        before: &Settings,
        model: &ModelSpec,
        situation: StartConditions,
        facts: &StartupFacts,
    ) -> Arc<ChangedText> {
        let settings = std::ptr::from_ref(before).addr();
        let question = TextQuestion { settings, values, model: (model.id.clone(), model.limit), situation };
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = known.entry(question).or_insert_with_key(|question| {
            let after = before.under(question.values.clone());
            let sizes = |settings, sign: i64| {
                let parts = client_load(facts, model, settings, situation).into_iter();
                parts.map(move |part| (part.kind, part.name.to_owned(), sign * part.tokens.signed()))
            };
            let parts = sizes(before, -1).chain(sizes(&after, 1)).collect();
            let skills = bundled_skills(facts, before).into_iter().zip(bundled_skills(facts, &after)).collect();
            Arc::new(ChangedText { settings: after, parts, skills })
        });
        Arc::clone(answer)
    }
}

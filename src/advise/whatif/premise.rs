//! What `--model` and `--window` ask for: sessions other than the recorded ones to compare with.

use crate::facts::models::ModelSpec;
use crate::model::size::short;
use crate::model::text::Name;
use crate::model::{Message, Tokens};

#[derive(Clone, Default)]
pub(crate) struct Premise {
    pub(crate) model: Option<ModelSpec>,
    pub(crate) window: Option<Tokens>,
}

impl Premise {
    /// Gives `None` where the baseline is the record.
    pub(crate) fn describe(&self) -> Option<Message> {
        let model = self.model.as_ref().map(|model| message!(" on {}", model.name()));
        let window = self.window.map(|window| message!(" under a window of {}", short(window)));
        let is_given = model.is_some() || window.is_some();
        is_given.then(|| message!("The baseline is a replay{}{}, and not the record.", model, window))
    }

    /// Spells the premise as `ctxplan whatif` takes it.
    pub(crate) fn arguments(&self) -> Vec<Message> {
        let spelled =
            |model: &ModelSpec| message!("{}{}", Name::new(&model.id), if model.is_wide { "[1m]" } else { "" });
        let model = self.model.iter().flat_map(|model| ["--model".into(), spelled(model)]);
        let window = self.window.into_iter().flat_map(|window| ["--window".into(), Message::of(window)]);
        model.chain(window).collect()
    }
}

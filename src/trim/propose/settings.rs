//! Turning off, in this project's settings, what every call pays for and no session called.

use super::{Candidate, Stage};
use crate::audit::Subject;
use crate::model::Tokens;
use crate::patch::Action;
use crate::trim::unused::{self, Switch};

pub(super) fn all(subject: &Subject) -> Vec<Candidate> {
    let candidate = |Switch { place, kind, message, edit }| Candidate {
        message,
        snippet: if let Action::Merge(values) = &edit.action { Some(values.to_string()) } else { None },
        size: Tokens(u64::MAX),
        edits: vec![edit.clone()],
        ..Candidate::new(Stage::Unused, kind, place, &edit.path)
    };
    unused::find(subject).0.into_iter().map(candidate).collect()
}

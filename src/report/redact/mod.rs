//! Reports that are safe to share.
//!
//! Only a type that implements [`Redact`] can be printed, and `String` does not. So each text in a report says by its
//! type whose it is, and a field that does not say so fails to compile.

mod pseudonyms;
mod public;

use jiff::Timestamp;
use jiff::civil::Date;

use super::SealedReport;
use crate::model::text::{HasRole, UserText};
use crate::model::{self, Figure, Message, Notice};
pub(crate) use pseudonyms::Pseudonyms;

pub(crate) trait Redact {
    /// Replaces all that is the user's.
    fn redact(&mut self, pseudonyms: &mut Pseudonyms);
}

pub(crate) fn redacted<R: Redact>(mut report: R) -> R {
    report.redact(&mut Pseudonyms::default());
    report
}

/// `#[derive(Redact!)]`: a struct is redacted field by field, and an enum without fields holds no text.
macro_rules! Redact {
    ($(#[$_meta:meta])* $_vis:vis struct $name:ident {
        $($(#[$_field_meta:meta])* $_field_vis:vis $field:ident: $_kind:ty,)*
    }) => {
        impl $crate::report::redact::Redact for $name {
            fn redact(&mut self, pseudonyms: &mut $crate::report::redact::Pseudonyms) {
                $($crate::report::redact::Redact::redact(&mut self.$field, pseudonyms);)*
            }
        }
    };
    ($(#[$_meta:meta])* $_vis:vis enum $name:ident { $($(#[$_variant_meta:meta])* $_variant:ident,)* }) => {
        holds_no_users_text!($name);
    };
}

macro_rules! holds_no_users_text {
    ($($kind:ty),*) => {$(
        impl $crate::report::redact::Redact for $kind {
            fn redact(&mut self, _: &mut $crate::report::redact::Pseudonyms) {}
        }
    )*};
}

holds_no_users_text!(bool, i16, u32, u64, usize, i64, f64, &'static str, Figure, Timestamp, Date);
holds_no_users_text!(
    model::Agent,
    model::Basis,
    model::Category,
    model::Fate,
    model::Language,
    model::Split,
    model::StartupSums,
    model::Tokenizer,
    model::Tokens
);
holds_no_users_text!(
    crate::read::event::SessionKind,
    crate::read::event::CompactionCause,
    crate::read::event::Trigger,
    crate::simulate::LossKind,
    crate::simulate::survival::Exposure,
    crate::timeline::limits::WindowSource
);

impl<R: HasRole> Redact for UserText<R> {
    fn redact(&mut self, pseudonyms: &mut Pseudonyms) {
        *self = Self::new(pseudonyms.stand_in(R::ROLE, self));
    }
}

impl Redact for Message {
    fn redact(&mut self, pseudonyms: &mut Pseudonyms) {
        *self = self.replacing(|role, text| pseudonyms.stand_in(role, text));
    }
}

impl Redact for Notice {
    fn redact(&mut self, pseudonyms: &mut Pseudonyms) {
        let Self { code: _, message, path, line: _, flaw: _ } = self;
        message.redact(pseudonyms);
        path.redact(pseudonyms);
    }
}

impl<R: Redact> Redact for SealedReport<R> {
    fn redact(&mut self, pseudonyms: &mut Pseudonyms) {
        let Self { schema: _, report, notices } = self;
        report.redact(pseudonyms);
        notices.redact(pseudonyms);
    }
}

impl<R: Redact> Redact for Option<R> {
    fn redact(&mut self, pseudonyms: &mut Pseudonyms) {
        self.iter_mut().for_each(|inner| inner.redact(pseudonyms));
    }
}

impl<R: Redact> Redact for Vec<R> {
    fn redact(&mut self, pseudonyms: &mut Pseudonyms) {
        self.iter_mut().for_each(|element| element.redact(pseudonyms));
    }
}

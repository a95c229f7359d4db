//! The word on returning to a large session whose cache has lapsed. It is shown to the user, and costs no context.

use std::path::Path;

use serde::Deserialize;

use super::live;
use crate::advise::plan::moment::{moment, situation};
use crate::agents::locate;
use crate::cli::context::Context;
use crate::model::figure::{dollars, plural};
use crate::model::size::short;
use crate::model::text::Name;
use crate::model::{Message, Tokens};

/// What newer clients say of the session that they resume.
#[derive(Debug, Deserialize)]
pub(super) struct Resumed {
    context_tokens: Option<Tokens>,
    prompt_cache_likely_expired: Option<bool>,
}

pub(super) fn warning(resumed: &Resumed, context: &Context, transcript: &Path) -> Option<Message> {
    let evidence = live::evidence(context, transcript);
    let size = resumed.context_tokens.or(evidence.last_call.map(|call| call.context))?;
    if !resumed.prompt_cache_likely_expired.unwrap_or(evidence.is_cold(context.env.now)) {
        return None;
    }
    let model = live::limits(context, &evidence).model;
    let moment = moment(&situation(&context.facts, &model, &evidence, size, true), &evidence)?;
    let price = |cost: Option<f64>| cost.map(|cost| message!(" (about {})", dollars(cost)));
    Some(message!(
        "The cache has lapsed, so your next request pays for all {} again{}. With more than {} ahead, a /compact first{} \
         is repaid. Cheapest is a new session{} that you start with `ctxplan plan {} --print opener`.",
        short(size),
        price(moment.going_on),
        plural(moment.break_even_calls as usize, "call"),
        price(moment.compaction),
        price(moment.fresh_start),
        Name::new(locate::id_of(transcript))
    ))
}

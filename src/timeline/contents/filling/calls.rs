//! What a call's recorded context says of the items before it.

use super::Filling;
use crate::facts::prices::is_earlier;
use crate::facts::sizes::{CLIENT_LOAD, EARLIER_CLIENT_LOAD};
use crate::model::{Basis, Category, Tokens};
use crate::read::event::Reply;

impl Filling<'_> {
    pub(super) fn start_call(&mut self, line: usize, reply: &Reply) {
        self.close_response();
        self.described.clear();
        self.contents.turns.extend(self.command.take().filter(|_| self.is_command_a_task));
        let has_switched = self.follow_model(&reply.model);
        let is_rebuilt = self.contents.awaited_startup.take().is_some();
        let opaque = self.opaque.take().filter(|(item, _)| self.contents.items[*item].is_live());
        let (context, fitted) = match (reply.usage.context(), self.contents.base) {
            (Tokens::ZERO, _) => (self.estimate_call(line, is_rebuilt), 0),
            (context, None) => {
                let expected = |known| self.contents.expected_base(known, context, self.post_tokens);
                self.contents.add_base(line, context, self.counting.inheritance.as_ref().map(expected));
                (context, 0)
            }
            (context, Some(_)) if is_rebuilt && !has_switched => {
                self.contents.correct_startup(context);
                let summary = opaque.filter(|(item, _)| self.contents.items[*item].category == Category::Summary);
                let size = summary.map(|(item, most)| (item, self.contents.gap(context).clamp(0, most.signed())));
                size.into_iter().for_each(|(item, tokens)| self.contents.grow(item, tokens));
                (context, size.map_or(0, |(_, tokens)| tokens))
            }
            (context, Some(base)) => (context, self.explain(line, context, has_switched.then_some(base), opaque)),
        };
        self.contents.call(context, fitted);
        (self.response.line, self.response.is_unmeasured) = (line, reply.usage.context().is_zero());
    }

    /// Counts for this model from now on. Gives whether it has the other vocabulary.
    fn follow_model(&mut self, model: &str) -> bool {
        if model == self.model_id {
            return false;
        }
        let earlier = std::mem::replace(&mut self.meter, self.counting.meter(self.loader, model));
        self.model_id = model.to_owned();
        let has_switched = self.counting.counts_both && is_earlier(&earlier.model) != is_earlier(&self.meter.model);
        if has_switched {
            self.contents.recount();
        }
        has_switched
    }

    /// Charges what no text shows to the causes that the step has, and gives how much that was.
    fn explain(
        &mut self,
        line: usize,
        context: Tokens,
        recounted_base: Option<usize>,
        opaque: Option<(usize, Tokens)>,
    ) -> i64 {
        let contents = &mut self.contents;
        // A change of vocabulary moves the context too far to show whether thinking left.
        let step = if recounted_base.is_some() { 0 } else { contents.unexplained_step(context) };
        let mut fitted = self.earlier_thinking.call(contents, line, self.meter.model.keeps_thinking, step);
        if let Some(base) = recounted_base {
            let size = contents.items[base].tokens.signed();
            let bounds = if is_earlier(&self.meter.model) { (-size * 2 / 5, 0) } else { (0, size * 2 / 3) };
            fitted += contents.fit(base, context, bounds);
        }
        fitted + opaque.map_or(0, |(item, most)| contents.fit(item, context, (0, most.signed())))
    }

    /// The context of a call that came back without usage.
    fn estimate_call(&mut self, line: usize, is_rebuilt: bool) -> Tokens {
        let contents = &mut self.contents;
        if contents.base.is_none() {
            let own_load = if is_earlier(&self.meter.model) { EARLIER_CLIENT_LOAD } else { CLIENT_LOAD };
            contents.add_base(line, contents.split.size() + own_load, None);
            contents.items.last_mut().into_iter().for_each(|base| base.basis = Basis::Estimated);
        }
        let carried_over = if is_rebuilt { 0 } else { contents.unattributed() };
        Tokens::from_signed(contents.split.total() + carried_over)
    }

    /// A further part has the call's final usage, which some gateways give only there.
    pub(super) fn measure_call(&mut self, context: Tokens) {
        let contents = &mut self.contents;
        let was_estimated = std::mem::take(&mut self.response.is_unmeasured);
        if let (true, Some(base), [first]) = (was_estimated, contents.base, &mut contents.splits[..]) {
            let change = (context.signed() - first.total()).max(-contents.items[base].tokens.signed());
            first[Category::Startup] += change;
            contents.grow(base, change);
            contents.items[base].basis = Basis::Measured;
        }
        contents.settle_call(context);
    }
}

//! `ctxplan hook --preview`.

use std::path::Path;
use std::process::ExitCode;

use macro_rules_attribute::derive;
use serde::Serialize;

use super::{Choices, HookSession};
use crate::agents::locate;
use crate::cli::context::Context;
use crate::cli::options::Options;
use crate::model::size::grouped;
use crate::model::text::{Carried, FilePath, Name, utf16_len};
use crate::model::{Notices, Result, Tokens};
use crate::render::terminal::Draw;
use crate::render::terminal::screen::{DIM, PLAIN, Screen};

#[derive(Serialize, Redact!)]
struct Preview {
    path: FilePath,
    /// What the request for a checkpoint goes by.
    model: Name,
    window: Tokens,
    trigger_tokens: Option<Tokens>,
    /// Each is null when `[hook]` switches it off.
    pre_compact: Option<Carried>,
    session_start: Option<Carried>,
    max_characters: usize,
}

pub(super) fn run(name: Option<&Path>, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let context = Context::open(options, &mut notices)?;
    let choices: Choices = context.config.section("hook")?;
    let path = locate::live_session(&context.env, name, &mut notices)?;
    let session = HookSession::read(&context, &choices, &path, &mut notices)?;
    let limits = context.limits(&session.timeline, &mut notices);
    let preview = Preview {
        path: FilePath::of(&path),
        model: Name::new(&limits.model.id),
        window: limits.window,
        trigger_tokens: limits.trigger,
        pre_compact: choices.steer.then(|| Carried::new(session.steering())),
        session_start: choices.restore.then(|| Carried::new(session.restore())),
        max_characters: session.cap,
    };
    context.show(&context.seal(preview, notices))?;
    Ok(ExitCode::SUCCESS)
}

impl Draw for Preview {
    fn draw(&self, screen: &mut Screen) {
        let parts =
            [("Put back after a compaction", &self.session_start), ("Added to the summary request", &self.pre_compact)];
        for (title, text) in parts {
            let Some(text) = text else {
                screen.heading(&format!("{title}: nothing, as ctxplan.toml switches it off"));
                continue;
            };
            let (length, most) = (grouped(utf16_len(text) as u64), grouped(self.max_characters as u64));
            screen.heading(&format!("{title} ({length} of {most} characters)"));
            screen.verbatim(2, PLAIN, text);
        }
        screen.blank();
        screen.paragraph(
            0,
            DIM,
            "`ctxplan pin TEXT` adds a standing constraint, and `ctxplan unpin` leaves a sentence out.",
        );
    }
}

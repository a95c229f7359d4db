//! The numbered list of a session's sentences, which `pin` and `unpin` share.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use macro_rules_attribute::derive;
use serde::Serialize;

use crate::agents::claude::lineage;
use crate::agents::locate;
use crate::carry::{self, Knowledge, Quote};
use crate::cli::context::Context;
use crate::cli::{own_folder, setup};
use crate::model::figure::address;
use crate::model::text::{Carried, FilePath, Name, Words};
use crate::model::{Explain, Message, Notices, Result};
use crate::read::pins::{self, Pins};
use crate::render::terminal::Draw;
use crate::render::terminal::screen::{BOLD, DIM, GOOD, PLAIN, Screen, ScreenCell, WARNING};

/// One session's constraints, open for change.
pub(in crate::cli) struct Board {
    context: Context,
    transcript: PathBuf,
    found: Knowledge,
    pub(in crate::cli) last_line: usize,
    notices: Notices,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Redact!)]
#[serde(rename_all = "snake_case")]
enum BoardKind {
    Pin,
    Constraint,
    Answer,
    Remark,
}

#[derive(Debug, Serialize, Redact!)]
pub(in crate::cli) struct Row {
    number: usize,
    kind: BoardKind,
    pub(in crate::cli) text: Carried,
    question: Option<Words>,
    line: usize,
    /// The earlier session that the line is in, if not in this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<Name>,
}

#[derive(Serialize, Redact!)]
struct PinListing {
    session: Name,
    path: FilePath,
    /// Whether a hook is installed to carry any of this through a compaction.
    has_hook: bool,
    /// What was changed.
    message: Option<Message>,
    constraints: Vec<Row>,
    /// The user's choices and other sentences.
    others: Vec<Row>,
}

impl Board {
    pub(in crate::cli) fn open(context: Context, name: Option<&Path>, mut notices: Notices) -> Result<Self> {
        let transcript = locate::live_session(&context.env, name, &mut notices)?;
        let timeline = context.loader().conversation(&transcript, &mut notices)?;
        let found = carry::knowledge(&context.loader().forebears(&transcript), &timeline.talk);
        Ok(Self { context, transcript, found, last_line: timeline.last_line, notices })
    }

    /// Edits the pins, given the rows as they are numbered now, then saves and lists them.
    pub(in crate::cli) fn change(
        mut self,
        edit: impl FnOnce(&mut Pins, Vec<Row>) -> Result<Message>,
    ) -> Result<ExitCode> {
        let folder = pins::folder(&self.context.env.claude_dir);
        fs::create_dir_all(&folder).with_context(|| message!("cannot create {}", folder))?;
        // The model may run several of these at once. Where a folder cannot be locked, the last one wins.
        let _lock = fs::File::open(&folder).and_then(|folder| folder.lock().map(|()| folder));
        let mut pins = self.pins()?;
        let rows = self.rows(&pins);
        let message = edit(&mut pins, rows)?;
        self.settle_branches()?;
        self.save(&self.transcript, &pins)?;
        self.show(Some(message))
    }

    /// A session that has branched off keeps the pins that it has now, whatever becomes of this one's.
    fn settle_branches(&self) -> Result<()> {
        let claude_dir = &self.context.env.claude_dir;
        let mut unsettled = lineage::branches(&self.transcript);
        unsettled.retain(|branch| !Pins::path(claude_dir, branch).exists());
        unsettled
            .iter()
            .try_for_each(|branch| self.save(branch, &Pins::load(claude_dir, branch, &mut Notices::default())))
    }

    fn save(&self, transcript: &Path, pins: &Pins) -> Result<()> {
        let text = serde_json::to_string_pretty(pins)? + "\n";
        let env = &self.context.env;
        own_folder::write(env, &Pins::path(&env.claude_dir, transcript), text.as_bytes())
    }

    pub(in crate::cli) fn show(mut self, message: Option<Message>) -> Result<ExitCode> {
        let pins = self.pins()?;
        let rows = self.rows(&pins);
        let (constraints, others) =
            rows.into_iter().partition(|row| matches!(row.kind, BoardKind::Pin | BoardKind::Constraint));
        let (session, path) = (Name::new(locate::id_of(&self.transcript)), FilePath::of(&self.transcript));
        let has_hook =
            setup::is_installed(&self.context.settings(Some(&self.context.env.cwd), &mut Notices::default()));
        let listing = PinListing { session, path, has_hook, message, constraints, others };
        self.context.show(&self.context.seal(listing, self.notices))?;
        Ok(ExitCode::SUCCESS)
    }

    /// The sentence with this number, and a pin as it was typed.
    pub(super) fn sentence(&mut self, number: usize) -> Result<String> {
        let pins = self.pins()?;
        let text = numbered(&self.rows(&pins), number)?.text.to_string();
        Ok(pins.pins.get(number - 1).map_or(text, |pin| pin.text.clone()))
    }

    pub(super) fn close(self) -> (Context, Notices) {
        (self.context, self.notices)
    }

    fn pins(&mut self) -> Result<Pins> {
        Pins::open(&self.context.env.claude_dir, &self.transcript, &mut self.notices)
    }

    fn rows(&self, pins: &Pins) -> Vec<Row> {
        let mut known = self.found.clone();
        known.apply(pins);
        let kind = |quote: &Quote| if quote.is_pinned { BoardKind::Pin } else { BoardKind::Constraint };
        let constraints = known.constraints.into_iter().map(|quote| (kind(&quote), quote));
        let answers = known.answers.into_iter().map(|quote| (BoardKind::Answer, quote));
        let remarks = known.remarks.into_iter().map(|remark| (BoardKind::Remark, remark.quote));
        let row = |(number, (kind, Quote { text, question, line, session, .. }))| Row {
            number,
            kind,
            text: Carried::new(text),
            question: question.map(Words::new),
            line,
            session: session.map(Name::new),
        };
        (1..).zip(constraints.chain(answers).chain(remarks)).map(row).collect()
    }
}

pub(in crate::cli) fn numbered(rows: &[Row], number: usize) -> Result<&Row> {
    let row = number.checked_sub(1).and_then(|index| rows.get(index));
    row.with_context(|| message!("nothing has the number {}; `ctxplan pin` lists the numbers", number))
}

impl Draw for PinListing {
    fn draw(&self, screen: &mut Screen) {
        if let Some(message) = &self.message {
            screen.paragraph(0, GOOD, message);
        }
        let session = locate::short_id(&self.session);
        screen.blank();
        if self.has_hook {
            screen.paragraph(0, BOLD, &format!("The hook carries these through the compactions of session {session}"));
        } else {
            screen.paragraph(
                0,
                WARNING.bold(),
                &format!("No hook is installed, so a compaction of session {session} can lose these"),
            );
            screen.paragraph(
                0,
                PLAIN,
                "`ctxplan setup --write` installs it. Until then, use the line from `ctxplan plan`.",
            );
        }
        let rows = || self.constraints.iter().chain(&self.others);
        let is_verbose = screen.is_verbose;
        let groups = [
            (BoardKind::Pin, "Pinned: these stand, and outrank the rest"),
            (BoardKind::Constraint, "Likely constraints: the last to go when room is short"),
            (BoardKind::Answer, "Your choices"),
            (BoardKind::Remark, "Your other sentences"),
        ];
        for (kind, heading) in groups.into_iter().filter(|(kind, _)| is_verbose || *kind != BoardKind::Remark) {
            let cells: Vec<_> = rows().filter(|row| row.kind == kind).map(Row::cells).collect();
            if !cells.is_empty() {
                screen.heading(heading);
                screen.table(2, &cells);
            }
        }
        screen.blank();
        screen.paragraph(
            0,
            DIM,
            "`ctxplan pin TEXT` adds a standing constraint, and `ctxplan unpin N` leaves one out. \
             `ctxplan pin --always N` keeps one for later sessions.",
        );
        if !is_verbose && rows().any(|row| row.kind == BoardKind::Remark) {
            screen.paragraph(0, DIM, "--verbose also lists your other sentences.");
        }
    }
}

impl Row {
    fn cells(&self) -> Vec<ScreenCell> {
        let origin = if self.kind == BoardKind::Pin {
            "pinned".to_owned()
        } else {
            format!("line {}", address(self.session.as_deref(), self.line))
        };
        let question = self.question.as_ref().map(|question| format!("{question} → ")).unwrap_or_default();
        vec![
            ScreenCell::right(self.number.to_string()),
            ScreenCell::left(origin).styled(DIM),
            ScreenCell::wrapped(question + &self.text),
        ]
    }
}

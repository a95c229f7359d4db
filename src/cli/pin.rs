//! `ctxplan pin`, and the numbered list that it shares with `unpin`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use macro_rules_attribute::derive;
use serde::Serialize;

use super::context::Context;
use super::options::Options;
use super::write;
use crate::carry::{self, Knowledge, Quote};
use crate::model::message::quoted;
use crate::model::text::{FilePath, MASK, Name, Words, one_line};
use crate::model::{Explain, Message, Notice, Notices, Result};
use crate::read::claude::locate;
use crate::read::pins::{Entry, Pins};
use crate::render::terminal::Draw;
use crate::render::terminal::screen::{BOLD, Cell, DIM, GOOD, Screen};
use crate::timeline::Depth;

/// A pin must fit into the `/compact` line beside the rest.
const LONGEST_PIN: usize = 1000;
const ID_LENGTH: usize = 36;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan pin \"Keep the v1 endpoint as it is\"
  ctxplan pin                  List what is carried, with the numbers for unpin
  ctxplan pin --session 3f2a \"Never push to main\"")]
pub(super) struct Args {
    /// The constraint; without one, only list
    text: Vec<String>,

    /// A transcript, an id or a prefix [default: the project's newest session]
    #[arg(long)]
    session: Option<PathBuf>,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let typed = one_line(&args.text.join(" "));
    ensure!(args.text.is_empty() || !typed.is_empty(), "the text is empty; write the constraint in quotes");
    ensure!(
        typed.chars().count() <= LONGEST_PIN,
        "a pin has at most {} characters; longer text belongs in CLAUDE.md",
        LONGEST_PIN
    );
    let mut board = Board::open(options, args.session.as_deref())?;
    if typed.is_empty() {
        return board.show(None);
    }
    let text = Words::new(&typed).to_string();
    if text.contains(MASK) && !typed.contains(MASK) {
        board.notices.push(Notice::new("secret-masked", "the pin seemed to hold a secret, which was masked"));
    }
    let message = message!("Pinned {}", quoted(&text, 200));
    let line = board.last_line;
    board.change(|pins, _| {
        if pins.pins.iter().all(|pin| pin.text != text) {
            pins.pins.push(Entry { text, line });
        }
        Ok(message)
    })
}

/// One session's constraints, open for change.
pub(super) struct Board {
    context: Context,
    transcript: PathBuf,
    found: Knowledge,
    pub(super) last_line: usize,
    notices: Notices,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Redact!)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Pin,
    Constraint,
    Answer,
    Remark,
}

#[derive(Debug, Serialize, Redact!)]
pub(super) struct Row {
    number: usize,
    kind: Kind,
    pub(super) text: Words,
    question: Option<Words>,
    line: usize,
}

#[derive(Serialize, Redact!)]
struct Listing {
    session: Name,
    path: FilePath,
    /// What was changed.
    message: Option<Message>,
    constraints: Vec<Row>,
    /// The user's choices and other sentences, which the texts carry where there is room.
    others: Vec<Row>,
}

impl Board {
    pub(super) fn open(options: Options, name: Option<&Path>) -> Result<Self> {
        let mut notices = Notices::default();
        let context = Context::open(options, &mut notices)?;
        let transcript = locate::session(&context.env, name, &mut notices)?;
        let timeline = context.loader().load(&transcript, Depth::Words, &mut notices)?;
        Ok(Self { context, transcript, found: carry::knowledge(&timeline), last_line: timeline.last_line, notices })
    }

    /// Edits the pins, given the rows as they are numbered now, then saves and lists them.
    pub(super) fn change(self, edit: impl FnOnce(&mut Pins, Vec<Row>) -> Result<Message>) -> Result<ExitCode> {
        let path = self.pins_path();
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder).with_context(|| message!("cannot create {}", folder))?;
        // The model may run several of these at once. Where a folder cannot be locked, the last one wins.
        let _lock = fs::File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
        let mut pins = Pins::open(&path)?;
        let rows = self.rows(&pins);
        let message = edit(&mut pins, rows)?;
        write::private(&path, (serde_json::to_string_pretty(&pins)? + "\n").as_bytes())?;
        self.show(Some(message))
    }

    pub(super) fn show(self, message: Option<Message>) -> Result<ExitCode> {
        let rows = self.rows(&Pins::open(&self.pins_path())?);
        let (constraints, others) = rows.into_iter().partition(|row| matches!(row.kind, Kind::Pin | Kind::Constraint));
        let (session, path) = (Name::new(locate::id_of(&self.transcript)), FilePath::of(&self.transcript));
        let listing = Listing { session, path, message, constraints, others };
        self.context.show(&self.context.seal(listing, self.notices))?;
        Ok(ExitCode::SUCCESS)
    }

    fn pins_path(&self) -> PathBuf {
        Pins::path(&self.context.env.claude_dir, &self.transcript)
    }

    fn rows(&self, pins: &Pins) -> Vec<Row> {
        let mut known = self.found.clone();
        known.apply(pins);
        let kind = |quote: &Quote| if quote.is_pinned() { Kind::Pin } else { Kind::Constraint };
        let constraints = known.constraints.into_iter().map(|quote| (kind(&quote), quote));
        let answers = known.answers.into_iter().map(|quote| (Kind::Answer, quote));
        let remarks = known.remarks.into_iter().map(|remark| (Kind::Remark, remark.quote));
        let row = |(number, (kind, Quote { text, question, line, .. }))| Row {
            number,
            kind,
            text: Words::new(text),
            question: question.map(Words::new),
            line,
        };
        (1..).zip(constraints.chain(answers).chain(remarks)).map(row).collect()
    }
}

impl Draw for Listing {
    fn draw(&self, screen: &mut Screen) {
        if let Some(message) = &self.message {
            screen.paragraph(0, GOOD, message);
        }
        // The start of a generated id is enough to name it.
        let session = self.session.get(..8).filter(|_| self.session.len() == ID_LENGTH).unwrap_or(&self.session);
        screen.blank();
        if self.constraints.is_empty() {
            screen.paragraph(0, BOLD, &format!("Session {session} has no constraints to carry"));
        } else {
            screen.paragraph(0, BOLD, &format!("Carried through every compaction of session {session}"));
            screen.table(2, &self.constraints.iter().map(Row::cells).collect::<Vec<_>>());
        }
        let shown: Vec<_> =
            self.others.iter().filter(|row| screen.is_verbose || row.kind == Kind::Answer).map(Row::cells).collect();
        if !shown.is_empty() {
            screen.heading("Carried where there is room");
            screen.table(2, &shown);
        }
        screen.blank();
        screen.paragraph(0, DIM, "`ctxplan pin TEXT` adds one, and `ctxplan unpin N` drops one.");
        if shown.len() < self.others.len() {
            screen.paragraph(0, DIM, "--verbose also lists your other sentences, which fill spare room.");
        }
    }
}

impl Row {
    fn cells(&self) -> Vec<Cell> {
        let origin = if self.kind == Kind::Pin { "pinned".to_owned() } else { format!("line {}", self.line) };
        let question = self.question.as_ref().map(|question| format!("{question} → ")).unwrap_or_default();
        vec![Cell::right(self.number.to_string()), Cell::left(origin).styled(DIM), Cell::wrapped(question + &self.text)]
    }
}

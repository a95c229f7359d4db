//! Who gets a file: everyone with the repository, or only this user.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use super::git;
use super::workspace::repository::Repository;
use crate::model::paths;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Audience {
    /// It goes to everyone who has the project with this root.
    Shared(PathBuf),
    Private,
    /// Git did not answer, or does not commit the file as it is here.
    Unknown,
}

impl Audience {
    /// Whether text can pass between the two and reach the same people.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self == other && *self != Self::Unknown
    }
}

/// Git is asked, since a file can also be ignored by `info/exclude` or by the user's own list.
#[derive(Default)]
pub(crate) struct Audiences(RefCell<HashMap<PathBuf, Option<Checkout>>>);

impl Audiences {
    /// The audience of a real path, which need not exist. It is `None` outside any repository.
    pub(crate) fn of(&self, real: &Path) -> Option<Audience> {
        let (root, relative) = locate(real)?;
        let audience = |checkout: &mut Checkout| match checkout.tracked.get(&relative) {
            Some(Tracking::Plain) => Some(Audience::Shared(root.clone())),
            Some(Tracking::Veiled) => None,
            None if checkout.ignores.is_ignored(&relative)? => Some(Audience::Private),
            None => Some(Audience::Shared(root.clone())),
        };
        Some(self.ask(&root, audience).unwrap_or(Audience::Unknown))
    }

    /// Whether git has the file at this real path in its index. It is `None` where git cannot tell.
    pub(crate) fn is_tracked(&self, real: &Path) -> Option<bool> {
        let (root, relative) = locate(real)?;
        self.ask(&root, |checkout| Some(checkout.tracked.contains_key(&relative)))
    }

    fn ask<T>(&self, root: &Path, question: impl FnOnce(&mut Checkout) -> Option<T>) -> Option<T> {
        let mut checkouts = self.0.borrow_mut();
        question(checkouts.entry(root.to_owned()).or_insert_with(|| Checkout::open(root)).as_mut()?)
    }
}

enum Tracking {
    Plain,
    /// A filter such as git-crypt changes it on its way to a commit, or git is told to overlook its changes.
    Veiled,
}

struct Checkout {
    tracked: HashMap<String, Tracking>,
    ignores: IgnoreCheck,
}

impl Checkout {
    fn open(root: &Path) -> Option<Self> {
        let flagged = git::output(root, &["ls-files", "-z", "-v"])?;
        let entries = flagged.split_terminator('\0').filter_map(|entry| entry.split_once(' '));
        let tracking = |flag| if matches!(flag, "H" | "M") { Tracking::Plain } else { Tracking::Veiled };
        let mut tracked: HashMap<_, _> = entries.map(|(flag, path)| (path.to_owned(), tracking(flag))).collect();
        let filtered = git::output(root, &["ls-files", "-z", "--", ":(exclude,attr:!filter)"])?;
        tracked.extend(filtered.split_terminator('\0').map(|path| (path.to_owned(), Tracking::Veiled)));
        Some(Self { tracked, ignores: IgnoreCheck::start(root)? })
    }
}

/// The root of the repository around a path, and the way from there.
fn locate(real: &Path) -> Option<(PathBuf, String)> {
    let root = Repository::find(real.parent()?)?.root;
    let store = root.join(".git");
    let is_usable = store.is_file() || store.join("objects").exists();
    let relative = paths::below(&paths::text(real), &paths::text(&root))?;
    is_usable.then_some((root, relative))
}

/// One `git check-ignore` answers for every path of a repository.
struct IgnoreCheck {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl IgnoreCheck {
    fn start(root: &Path) -> Option<Self> {
        let mut command = git::command(root, &["check-ignore", "--stdin", "-z", "--verbose", "--non-matching"]);
        command.env("GIT_FLUSH", "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().ok()?;
        let answers = BufReader::new(process.stdout.take()?);
        Some(Self { process, answers })
    }

    fn is_ignored(&mut self, relative: &str) -> Option<bool> {
        self.process.stdin.as_mut()?.write_all(format!("./{relative}\0").as_bytes()).ok()?;
        let [_file, _line, pattern, _path] = [self.field()?, self.field()?, self.field()?, self.field()?];
        Some(!pattern.is_empty() && !pattern.starts_with(b"!"))
    }

    fn field(&mut self) -> Option<Vec<u8>> {
        let mut field = Vec::new();
        self.answers.read_until(0, &mut field).ok()?;
        field.pop_if(|last| *last == 0)?;
        Some(field)
    }
}

impl Drop for IgnoreCheck {
    fn drop(&mut self) {
        // Waiting closes git's input, which ends it.
        let _ = self.process.wait();
    }
}

//! What was skipped, assumed or unknown on the way to a result.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::Message;
use super::text::FilePath;

/// Something that was skipped, assumed or unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub(crate) struct Notice {
    /// A stable name in kebab case, such as `damaged-line`.
    pub(crate) code: Cow<'static, str>,
    pub(crate) message: Message,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<FilePath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) line: Option<usize>,
    /// A few words for a flaw in a transcript, which no user can mend. A terminal gathers these in one line.
    #[serde(skip)]
    pub(crate) flaw: Option<Cow<'static, str>>,
}

impl Notice {
    pub(crate) fn new(code: &'static str, message: impl Into<Message>) -> Self {
        Self { code: code.into(), message: message.into(), path: None, line: None, flaw: None }
    }

    pub(crate) fn of_flaw(self, flaw: &'static str) -> Self {
        Self { flaw: Some(flaw.into()), ..self }
    }

    pub(crate) fn in_file(mut self, path: impl AsRef<Path>) -> Self {
        self.path = Some(FilePath::of(path.as_ref()));
        self
    }

    pub(crate) fn on_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }
}

/// Notices in the order they arose, each once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notices {
    list: Vec<Notice>,
    seen: HashSet<Notice>,
}

impl Notices {
    pub(crate) fn push(&mut self, notice: Notice) {
        if self.seen.insert(notice.clone()) {
            self.list.push(notice);
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Notice> {
        self.list.iter()
    }

    pub(crate) fn into_vec(self) -> Vec<Notice> {
        self.list
    }
}

impl Extend<Notice> for Notices {
    fn extend<I: IntoIterator<Item = Notice>>(&mut self, notices: I) {
        notices.into_iter().for_each(|notice| self.push(notice));
    }
}

impl IntoIterator for Notices {
    type Item = Notice;
    type IntoIter = std::vec::IntoIter<Notice>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}

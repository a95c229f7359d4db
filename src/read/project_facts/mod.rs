//! What an audit holds the instructions against: the project's files, tasks, history and former memory folders.

pub(crate) mod history;
pub(crate) mod listing;
pub(crate) mod stores;
pub(crate) mod tasks;

use std::path::Path;

use jiff::Timestamp;

pub(crate) fn modified(path: &Path) -> Option<Timestamp> {
    path.metadata().and_then(|file| file.modified()).ok()?.try_into().ok()
}

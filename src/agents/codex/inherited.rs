//! The window that a fork or a subagent starts with. Its calls were the parent's, so only its items count.
//!
//! An older client copies the parent's records into the new file. A newer one points into the parent's file.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::header::RolloutHeader;
use super::locate;
use super::records::{self, CompactionRecord, HistoryItem, RolloutRecord};
use crate::agents::family::MOST_FOREBEARS;
use crate::agents::lines::{self, Line};

#[derive(Default)]
pub(super) struct InheritedWindow(pub(super) Vec<HistoryItem>);

impl InheritedWindow {
    /// Reads it from the rollouts that this one points into. It stays empty where they are gone.
    pub(super) fn of_bases(rollout: &Path, header: &RolloutHeader) -> Self {
        let mut window = Self::default();
        for (path, lines) in bases(rollout, Some(header)).into_iter().rev() {
            let take = |number, line: Line| {
                if number > lines {
                    return ControlFlow::Break(());
                }
                if let Line::Whole(bytes) = line {
                    records::on_line(bytes.trim_ascii())
                        .filter_map(RolloutRecord::of)
                        .for_each(|record| window.take(&record));
                }
                ControlFlow::Continue(())
            };
            let _ = lines::open(&path).and_then(|file| lines::for_each(file, take));
        }
        window
    }

    pub(super) fn take(&mut self, record: &RolloutRecord) {
        match &*record.kind {
            "response_item" => self.0.extend(record.item()),
            "compacted" => {
                self.0 =
                    record.payload::<CompactionRecord>().and_then(|own| own.replacement_history).unwrap_or_default()
            }
            _ => {}
        }
    }
}

/// Gives each rollout that this one goes on from, the nearest first, with the number of its lines that count.
///
/// Records are numbered on from one file to the next. Those numbers still hold when a file's line ends are changed.
pub(super) fn bases(rollout: &Path, header: Option<&RolloutHeader>) -> Vec<(PathBuf, usize)> {
    let (mut found, mut base) = (Vec::new(), header.and_then(|header| header.history_base.clone()));
    while let Some(own) = base.filter(|_| found.len() < MOST_FOREBEARS) {
        let Some(path) = locate::with_id(locate::store_of(rollout), &own.thread_id) else { break };
        base = RolloutHeader::read(&path).and_then(|header| header.history_base);
        let first_ordinal = base.as_ref().map_or(0, |base| base.end_ordinal_exclusive);
        found.push((path, own.end_ordinal_exclusive.saturating_sub(first_ordinal)));
    }
    found
}

//! What is said about a session's compactions and its cache.

use crate::model::figure::duration;
use crate::render::table::PathContext;
use crate::report::profile::{CompactionCause, EditWithoutRule, RebuildCause};

pub(crate) fn kind_of(cause: CompactionCause) -> &'static str {
    match cause {
        CompactionCause::Threshold => "Automatic compaction",
        CompactionCause::Advisor => "Early compaction",
        CompactionCause::Idle => "Idle compaction",
        CompactionCause::Command => "Manual compaction",
        CompactionCause::SummarizeFrom => "Summary of the later part",
        CompactionCause::SummarizeUpTo => "Summary of the earlier part",
    }
}

/// Explains a compaction that the window's size does not.
pub(crate) fn remark_on(cause: CompactionCause) -> Option<&'static str> {
    match cause {
        CompactionCause::Advisor => {
            Some("an advisor made the model take several passes, and the client added up their contexts")
        }
        CompactionCause::Idle => Some("the session was idle and its cache about to lapse"),
        _ => None,
    }
}

pub(in crate::render) fn blind_edit(edit: &EditWithoutRule, place: PathContext) -> String {
    format!(
        "{} (line {}) changed while {} was out of the window",
        place.path(&edit.path),
        edit.line,
        place.path(&edit.rule_path)
    )
}

pub(crate) fn rebuild_cause(cause: RebuildCause, idle_seconds: Option<u64>) -> String {
    match cause {
        RebuildCause::Idle => return format!("after {} idle", duration(idle_seconds.unwrap_or(0))),
        RebuildCause::ModelSwitch => "after a change of model",
        RebuildCause::EffortChanged => "after a change of effort",
        RebuildCause::Compaction => "after a compaction",
        RebuildCause::ToolsChanged => "the tools changed",
        RebuildCause::SystemChanged => "the system prompt changed",
        RebuildCause::MessagesChanged => "earlier messages changed",
        RebuildCause::Restart => "after a restart",
        RebuildCause::Unknown => "cause unknown",
    }
    .to_owned()
}

use std::collections::HashSet;
use std::path::Path;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::memory::{self, Names};
use crate::audit::subject::AuditSubject;
use crate::model::message::named;
use crate::model::paths;
use crate::model::text::is_among;
use crate::prose::document::ProseDocument;
use crate::prose::outline::Link;
use crate::prose::wording::{Wording, slip_of};
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::DeadLink,
    severity: Severity::Warning,
    summary: "A link in memory that leads to nothing",
    what: "A Markdown or `[[wiki]]` link, in the index or a note, to a file that does not exist. A wiki link may use a \
        note's file name or its `name`. A link is left alone when its line or heading marks it as still to write: \
        \"TODO\", \"to write\", \"à écrire\", \"待写\" and the like. A wiki link in a note has the severity `note`, since Claude Code \
        lets the model link to a memory that it has yet to write.",
    why: "The model follows the link and finds nothing, or takes the entry's few words for the whole of what was known.",
    example: "See [[deploy-freeze]].",
    instead: "See [[deploy-freeze]] (to write).",
    find,
};

const STILL_TO_WRITE: &str = "todo|tbd|wip|to write|to be written|to create|to be created|to come|not written|not yet|unwritten|\
    planned|stub|placeholder|a ecrire|a rediger|a creer|a venir|a faire|pas encore|待写|待寫|待补|待補|待建|待创建|待编写|未写|尚未";

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let names = Names::of(subject);
    let files: Vec<String> =
        subject.notes().map(|note| paths::file_name(&paths::text(&note.path)).to_owned()).collect();
    let mut drafts = Vec::new();
    for document in subject.index().into_iter().chain(subject.notes()).filter(|note| !memory::is_retired(subject, note))
    {
        let mut reported = HashSet::new();
        for link in &document.outline.links {
            let Some(target) = link.file().filter(|target| is_dead(subject, &names, document, link, target)) else {
                continue;
            };
            if is_marked(document, link) || !reported.insert(target.clone()) {
                continue;
            }
            let meant = names.find(&target).map(|note| paths::file_name(&paths::text(&note.path)).to_owned());
            let file = format!("{}.md", paths::file_name(&target).trim_end_matches(".md"));
            let help = match meant.as_deref().or_else(|| slip_of(&file, files.iter().map(String::as_str))) {
                Some(other) => {
                    message!(
                        "did you mean {}?",
                        named(if link.is_wiki { other.trim_end_matches(".md") } else { other })
                    )
                }
                None => "write the note, mark the link with (to write), or delete it".into(),
            };
            let message = message!("the link to {} leads to nothing", named(&target));
            let draft = FindingPlace::at(document, link.range.clone()).report(message, RemedyKind::Update, help);
            let may_be_unwritten = link.is_wiki && document.is_note();
            drafts.push(if may_be_unwritten { draft.severity(Severity::Note) } else { draft });
        }
    }
    drafts
}

fn is_dead(subject: &AuditSubject, names: &Names, document: &ProseDocument, link: &Link, target: &str) -> bool {
    let folder = document.path.parent().unwrap_or(Path::new(""));
    let bases = [folder, &subject.workspace.memory.folder, &subject.root];
    let is_file = bases.iter().any(|base| subject.exists(&base.join(target)));
    if link.is_wiki {
        // `[[ -f x ]]` and `[[1, 2]]` are code.
        let is_name = !link.target.starts_with(' ')
            && target.contains(char::is_alphabetic)
            && !is_among(target, "none name link links wiki wikilink wikilinks")
            && !target.contains([',', '$', '=', '"', '<', '[']);
        return is_name
            && !is_file
            && names.find(target).is_none()
            && !subject.project.has_path_ending(&format!("{target}.md"));
    }
    // The project's files are often linked from wherever the note's writer stood.
    let in_project = || {
        subject.project.has_path_ending(target.trim_start_matches(['.', '/']))
            || subject.exists(&subject.root.join(target.trim_start_matches("../")))
    };
    // A link that leaves the memory folder for one that is not there was written on another machine.
    let leads_nowhere_known = || {
        let place = paths::resolve(target, &paths::text(folder));
        !Path::new(&place).starts_with(&subject.workspace.memory.folder)
            && !subject.exists(Path::new(paths::parent(&place)))
    };
    let is_elsewhere = target.starts_with('~') || leads_nowhere_known();
    let is_found = is_file || (target.contains('/') && in_project());
    target.contains(['.', '/']) && !is_found && !is_elsewhere
}

fn is_marked(document: &ProseDocument, link: &Link) -> bool {
    let line = document.line_range(document.line_of(link.range.start));
    let start = document.source.ceil_char_boundary(link.range.start.saturating_sub(300)).max(line.start);
    let end = document.source.floor_char_boundary(link.range.end + 300).min(line.end).max(link.range.end);
    let heading = document.outline.passage_at(link.range.start).map_or("", |passage| document.text(&passage.heading));
    let lead_in = document.lead_in(link.range.start).map_or("", |range| document.text(&range));
    let around = document.text(&(start..end)).replace(&link.target, "");
    Wording::of(&format!("{heading} {lead_in} {around}")).has(STILL_TO_WRITE) || around.contains(['🚧', '✍'])
}

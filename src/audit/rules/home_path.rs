use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::mentions::is_among_examples;
use crate::audit::subject::AuditSubject;
use crate::model::figure::plural;
use crate::model::message::named_path;
use crate::model::text::is_among;
use crate::prose::document::ProseDocument;
use crate::prose::wording::Wording;
use crate::read::workspace::Supplier;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::HomePath,
    severity: Severity::Warning,
    summary: "A path in one author's home folder",
    what: "`/Users/NAME/…`, `/home/NAME/…` or `C:\\Users\\NAME\\…` in a file that the project shares. Each file is \
        reported once. Placeholders, examples, service accounts and paths on a server are left alone.",
    why: "On anyone else's machine, in CI and in a worktree, the model goes to a folder that is missing or is the \
        wrong checkout.",
    example: "cd /Users/NAME/work/shop && make",
    instead: "make    (from the project's root)",
    find,
};

const HOMES: [&str; 5] = ["/Users/", "/home/", "\\Users\\", "\\\\Users\\\\", "\\users\\"];
const NO_ONES: &str = "user users username user-name name you your yourname your-name yourusername your-username \
    youruser me myuser someone somebody dev developer foo bar x xxx example test shared public default alice bob john \
    jane runner node ubuntu debian ec2-user admin app appuser deploy deployer vscode codespace jovyan linuxbrew www \
    git pi claude agent circleci opc forge site frappe coder";
const SERVERS: &str = "server|prod|production|staging|ssh|scp|vps|vm|remote|box|host|docker*|container*|systemd|cron*|deploy*|serveur|服务器";
const EXAMPLES: &str = "e g|example*|such as|hardcod*|hard cod*|absolute path*|wrong|bad|exemple*|例如";

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let is_ignored = |document: &ProseDocument| {
        let listing = subject.project.listing();
        listing.relative(&document.path).is_none_or(|path| listing.ignores(&path))
    };
    let check = |document: &ProseDocument| {
        let starts = HOMES.iter().flat_map(|home| document.source.match_indices(home));
        let mut found: Vec<_> = starts.filter_map(|(at, home)| home_at(document, at, home.len())).collect();
        found.sort_by_key(|range| range.start);
        let first = found.first().filter(|_| !is_ignored(document))?.clone();
        let others = (found.len() > 1).then(|| message!(", here and in {}", plural(found.len() - 1, "more place")));
        let message = message!("{} is one author's home folder{}", named_path(document.text(&first)), others);
        Some(FindingPlace::at(document, first).report(
            message,
            RemedyKind::Update,
            "write the path from the project's root, or from ~",
        ))
    };
    subject.about_project().filter(|document| document.origin == Supplier::Project).filter_map(check).collect()
}

fn home_at(document: &ProseDocument, at: usize, length: usize) -> Option<std::ops::Range<usize>> {
    let rest = &document.source[at + length..];
    let name = rest.split(|character: char| !character.is_alphanumeric() && !"._-".contains(character)).next()?;
    let before = document.source[..at].chars().next_back().unwrap_or(' ');
    let is_absolute = !before.is_alphanumeric() && !"./~})*".contains(before);
    let is_person = name.starts_with(char::is_alphanumeric) && !is_among(&name.to_lowercase(), NO_ONES);
    let range = at..at + length + name.len();
    if !is_absolute || !is_person || !rest[name.len()..].starts_with(['/', '\\']) || is_among_examples(document, &range)
    {
        return None;
    }
    let passage = document.outline.passage_at(at)?;
    let lead_in = document.lead_in(at).map_or("", |range| document.text(&range));
    let around = [document.text(&passage.heading), lead_in, document.text(&document.near(at))].join(" ");
    let around = Wording::of(&around);
    let is_on_server = document.text(&range).starts_with("/home") && around.has(SERVERS);
    (!is_on_server && !around.has(EXAMPLES)).then_some(range)
}

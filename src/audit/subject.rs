//! What is audited: the files of a workspace, on the disk or as a patch would leave them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::project::Project;
use super::suppress::AuditConfig;
use super::usage::ProjectUsage;
use crate::facts::Facts;
use crate::facts::models::ModelSpec;
use crate::model::text::is_among;
use crate::model::{Environment, Tokenizer, Tokens, paths};
use crate::prose::document::{DocumentKind, ProseDocument};
use crate::read::audience::Audience;
use crate::read::workspace::tree::Tree;
use crate::read::workspace::{Load, LoadTrigger, SkipCause, Supplier, Workspace, document, instructions, skills};
use crate::timeline::Loader;
use crate::tokens::Counter;

/// The instructions in such a folder are of a made-up project, or of one still to be made.
const SPECIMEN_FOLDERS: &str = "fixtures __fixtures__ testdata template templates examples samples";
const OTHER_TOOLS_FILES: [&str; 4] = ["AGENTS.md", "GEMINI.md", ".cursorrules", ".github/copilot-instructions.md"];
/// In bytes. Git checks out a link as a file that holds only the name, where links are not allowed.
const LONGEST_REFERRAL: u64 = 600;

/// What the command line settles for an audit.
#[derive(Clone, Copy)]
pub(crate) struct AuditRequest<'a> {
    pub(crate) env: &'a Environment,
    pub(crate) facts: &'a Facts,
    pub(crate) tree: &'a dyn Tree,
    /// As it is in that tree.
    pub(crate) workspace: &'a Workspace,
    pub(crate) project: &'a Project,
    pub(crate) config: &'a AuditConfig,
    pub(crate) model: &'a ModelSpec,
    /// The model's limit, which sets the budget of the skill listing.
    pub(crate) model_limit: Tokens,
    pub(crate) tokenizer: Tokenizer,
    pub(crate) is_project_only: bool,
}

pub(crate) struct AuditSubject<'a> {
    pub(crate) request: AuditRequest<'a>,
    /// The repository, or else the audited folder.
    pub(crate) root: PathBuf,
    /// The files that the user can edit: not a plugin's, nor an organisation's.
    pub(crate) documents: Vec<ProseDocument>,
    positions: HashMap<PathBuf, usize>,
    index: Option<usize>,
}

impl<'a> std::ops::Deref for AuditSubject<'a> {
    type Target = AuditRequest<'a>;

    fn deref(&self) -> &AuditRequest<'a> {
        &self.request
    }
}

impl<'a> AuditSubject<'a> {
    pub(crate) fn new(request: AuditRequest<'a>) -> Self {
        let root = request.project.root.clone();
        let documents = documents(request.workspace, request.tree, &root);
        let numbered = documents.iter().enumerate().rev();
        let positions = numbered.map(|(position, document)| (document.path.clone(), position)).collect();
        let index = documents.iter().position(|document| document.kind == DocumentKind::Index);
        Self { request, root, documents, positions, index }
    }

    pub(crate) fn usage(&self) -> &ProjectUsage {
        let read = || ProjectUsage::read(self.env, Loader::new(self.facts), &self.workspace.cwd);
        self.project.usage.get_or_init(|| {
            if self.is_project_only || !self.facts.agent.abilities().can_be_trimmed {
                ProjectUsage::default()
            } else {
                read()
            }
        })
    }

    pub(crate) fn tokens(&self, text: &str) -> Tokens {
        Counter::new(self.tokenizer).count(text)
    }

    pub(crate) fn short(&self, path: &Path) -> String {
        self.workspace.short(path)
    }

    pub(crate) fn document(&self, path: &Path) -> Option<&ProseDocument> {
        self.positions.get(path).map(|&position| &self.documents[position])
    }

    /// Reads a text file that is none of the documents, if its text passes a test.
    pub(crate) fn open(&self, path: PathBuf, is_wanted: impl Fn(&[u8]) -> bool) -> Option<ProseDocument> {
        let limit = self.facts.startup(None).instruction_file_max_bytes;
        let is_readable = self.tree.is_file_within(&path, limit);
        let bytes = is_readable.then(|| self.tree.read(&path).ok())?.filter(|bytes| is_wanted(bytes))?;
        let file = document::MarkdownFile::new(path, &bytes);
        let mut opened = ProseDocument::new(&file, DocumentKind::Note, &Load::OnDemand(LoadTrigger::Typed));
        opened.base.clone_from(&self.workspace.cwd);
        Some(opened)
    }

    /// The instruction files, imports and rules that load at some time.
    pub(crate) fn instructions(&self) -> impl Iterator<Item = &ProseDocument> {
        self.documents.iter().filter(|document| document.is_instructions() && document.load.cause().is_none())
    }

    /// The files that can reach the model and speak of this project. An AGENTS.md that gives way to a CLAUDE.md is
    /// still read by other tools, and by the model when it is told to.
    pub(crate) fn about_project(&self) -> impl Iterator<Item = &ProseDocument> {
        let is_read = |document: &ProseDocument| {
            matches!(
                document.load.cause(),
                None | Some(
                    SkipCause::HiddenBy(_) | SkipCause::BelowStart | SkipCause::PastCap(_) | SkipCause::Untrusted
                )
            )
        };
        let is_specimen = |document: &ProseDocument| {
            let folders = document.path.strip_prefix(&self.workspace.cwd).into_iter().flat_map(Path::iter);
            let mut outer = folders.filter_map(|name| name.to_str()).take_while(|name| *name != ".claude");
            !document.load.is_startup() && outer.any(|name| is_among(name, SPECIMEN_FOLDERS))
        };
        self.documents.iter().filter(move |document| document.is_project && is_read(document) && !is_specimen(document))
    }

    pub(crate) fn index(&self) -> Option<&ProseDocument> {
        self.index.map(|position| &self.documents[position])
    }

    pub(crate) fn notes(&self) -> impl Iterator<Item = &ProseDocument> {
        self.documents.iter().filter(|document| document.is_note())
    }

    pub(crate) fn exists(&self, path: &Path) -> bool {
        self.tree.node(path).is_some()
    }

    /// The first of `name.md`, `name-2.md` and so on that is neither there nor taken.
    pub(crate) fn free_path(&self, folder: &Path, name: &str, is_taken: impl Fn(&Path) -> bool) -> PathBuf {
        let names = [format!("{name}.md")].into_iter().chain((2..).map(|number| format!("{name}-{number}.md")));
        let is_free = |path: &PathBuf| !is_taken(path) && !self.exists(path) && !self.tree.is_broken_link(path);
        names.map(|name| folder.join(name)).find(is_free).unwrap_or_default()
    }

    /// A CLAUDE.local.md that git does not ignore yet is still private, unless it has been added.
    pub(crate) fn audience(&self, document: &ProseDocument) -> Audience {
        let is_local = document.origin == Supplier::Local && !document.is_memory();
        match self.audience_of(&document.real_path) {
            Audience::Shared(_) if is_local && !self.is_tracked(document) => Audience::Private,
            audience => audience,
        }
    }

    pub(crate) fn is_tracked(&self, document: &ProseDocument) -> bool {
        self.project.audiences.is_tracked(&document.real_path) == Some(true)
    }

    /// The audience of a real path, which need not exist. A project without git may get it later.
    pub(crate) fn audience_of(&self, real: &Path) -> Audience {
        self.project.audiences.of(real).unwrap_or_else(|| {
            let is_in_project = real.starts_with(&self.root) && !real.starts_with(&self.env.claude_dir);
            let relative = is_in_project.then(|| self.project.listing().relative(real)).flatten();
            let is_shared = relative.is_some_and(|relative| !self.project.listing().ignores_file(&relative));
            if is_shared { Audience::Shared(self.root.clone()) } else { Audience::Private }
        })
    }

    /// Whether other tools read a file: as AGENTS.md, or because a file of theirs is a link to it or only names it.
    pub(crate) fn is_read_by_other_tools(&self, document: &ProseDocument) -> bool {
        let name = paths::file_name(&paths::text(&document.path)).to_owned();
        let leads_to_it = |own_file: &&str| {
            let Some(real) = self.tree.real_path(&document.base.join(own_file)) else { return false };
            let is_short = self.tree.is_file_within(&real, LONGEST_REFERRAL);
            let names_it = || self.tree.read(&real).is_ok_and(|text| String::from_utf8_lossy(&text).contains(&name));
            real == document.real_path || (is_short && names_it())
        };
        name == "AGENTS.md" || document.real_path.ends_with("AGENTS.md") || OTHER_TOOLS_FILES.iter().any(leads_to_it)
    }

    /// The folder from the root as the start of a path: empty, or with a slash at its end.
    pub(crate) fn prefix_of(&self, folder: &Path) -> String {
        self.within_project(&self.root, &paths::text(folder)).map_or_else(String::new, |folder| format!("{folder}/"))
    }

    /// A path written from `base`, as one from the root; `None` when it leads outside.
    pub(crate) fn within_project(&self, base: &Path, written: &str) -> Option<String> {
        paths::below(&paths::resolve(written, &paths::text(base)), &paths::text(&self.root))
    }
}

fn documents(workspace: &Workspace, tree: &dyn Tree, root: &Path) -> Vec<ProseDocument> {
    let own = |file: &document::MarkdownFile, kind, load: &Load, origin: Supplier| {
        let is_editable = !matches!(origin, Supplier::Plugin | Supplier::Managed);
        is_editable.then(|| {
            let mut document = ProseDocument::new(file, kind, load);
            document.origin = origin;
            document.real_path = tree.real_path(&file.path).unwrap_or_else(|| file.path.clone());
            document.is_project = document.is_memory() || (origin != Supplier::User && file.path.starts_with(root));
            let owner = file.path.ancestors().find(|folder| folder.ends_with(".claude")).and_then(Path::parent);
            document.base = owner.filter(|folder| folder.starts_with(root)).unwrap_or(&workspace.cwd).to_owned();
            document
        })
    };
    let named = |mut document: ProseDocument, name: &String| {
        document.name.clone_from(name);
        document
    };
    let mut all = Vec::new();
    for file in &workspace.instructions {
        let kind = match file.kind {
            instructions::InstructionKind::ClaudeMd | instructions::InstructionKind::AgentsMd => {
                DocumentKind::Instructions
            }
            instructions::InstructionKind::Rule => DocumentKind::Rule,
            instructions::InstructionKind::Import => DocumentKind::Import,
        };
        all.extend(own(&file.document, kind, &file.load, file.origin).map(|mut document| {
            (document.sent, document.base) = (file.sent.clone(), file.base.clone());
            document
        }));
    }
    for skill in &workspace.skills {
        let kind = if skill.kind == skills::SkillKind::Skill { DocumentKind::Skill } else { DocumentKind::Command };
        all.extend(own(&skill.document, kind, &skill.load, skill.origin).map(|document| named(document, &skill.name)));
    }
    for agent in &workspace.agents {
        all.extend(
            own(&agent.document, DocumentKind::Agent, &agent.load, agent.origin)
                .map(|document| named(document, &agent.name)),
        );
    }
    let memory = &workspace.memory;
    all.extend(
        memory.index.iter().filter_map(|index| own(&index.document, DocumentKind::Index, &index.load, Supplier::Local)),
    );
    let when_read = Load::OnDemand(LoadTrigger::Folder(memory.folder.clone()));
    all.extend(memory.notes.iter().filter_map(|note| own(note, DocumentKind::Note, &when_read, Supplier::Local)));
    // A file that is both imported and a note, or a skill, is checked as the first of the two.
    let mut seen = HashSet::new();
    all.retain(|document| document.is_memory() || seen.insert(document.real_path.clone()));
    all
}

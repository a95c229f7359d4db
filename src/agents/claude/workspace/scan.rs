//! What every part of the search for a workspace shares.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::claude::settings;
use crate::agents::locate;
use crate::facts::startup::{BundledSkill, StartupFacts};
use crate::model::{Environment, Error, Notice, Notices, Result, paths, size};
use crate::read::settings::{Settings, read_object};
use crate::read::workspace::document::MarkdownFile;
use crate::read::workspace::repository::Repository;
use crate::read::workspace::tree::{MOST_WALKED, Node, Tree, Walk};
use crate::read::workspace::{SkipCause, Supplier, WorkspaceRequest};

/// A folder of rules, commands, agents or notes is searched this deep, and for this many entries.
const DEEPEST_FOLDER: usize = 32;
const MOST_IN_FOLDER: usize = 20_000;

/// Names that make the folder holding them a source of nested instructions or skills.
const NESTED_NAMES: [&str; 4] = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude"];

pub(super) struct Scan<'a> {
    pub(super) tree: &'a dyn Tree,
    pub(super) env: &'a Environment,
    pub(super) cwd: &'a Path,
    pub(super) facts: &'a StartupFacts,
    pub(super) request: &'a WorkspaceRequest,
    pub(super) repository: Option<Repository>,
    pub(super) settings: Settings,
    /// The client's `.claude.json`.
    pub(super) state: Value,
    pub(super) walk: Walk,
    /// The folders below `cwd` that hold instruction files or a `.claude`.
    pub(super) nested: BTreeSet<PathBuf>,
    pub(super) notices: RefCell<Vec<Notice>>,
}

impl<'a> Scan<'a> {
    pub(super) fn new(
        tree: &'a dyn Tree,
        env: &'a Environment,
        cwd: &'a Path,
        facts: &'a StartupFacts,
        request: &'a WorkspaceRequest,
        notices: &mut Notices,
    ) -> Self {
        let settings = settings::load(tree, env, cwd, &request.selection, notices);
        let state_file = (!request.selection.project_only).then(|| settings::state_file(env));
        let state = state_file.and_then(|path| read_object(tree, &path, notices)).unwrap_or_default().into();
        let mut walk = match &request.known_files {
            _ if request.startup_only => Walk::default(),
            Some(paths) => Walk { paths: paths.clone(), is_cut: false },
            None => tree.walk(cwd),
        };
        walk.paths.retain(|path| nested_folder(path, cwd).is_some());
        if walk.is_cut {
            let limit = size::grouped(MOST_WALKED as u64);
            let message =
                message!("the search for nested files stopped after {} entries; deeper ones are left out", limit);
            notices.push(Notice::new("walk-limit", message).in_file(cwd));
        }
        let nested = walk.paths.iter().filter_map(|path| nested_folder(path, cwd)).collect();
        let repository = Repository::find(cwd);
        Self { tree, env, cwd, facts, request, repository, settings, state, walk, nested, notices: RefCell::default() }
    }

    pub(super) fn notice(&self, notice: Notice) {
        self.notices.borrow_mut().push(notice);
    }

    pub(super) fn is_project_only(&self) -> bool {
        self.request.selection.project_only
    }

    /// The git root, else `cwd`.
    pub(super) fn root(&self) -> &Path {
        self.repository.as_ref().map_or(self.cwd, |repository| &repository.root)
    }

    /// The folder under which the client files this project: a worktree's main checkout, else [`Self::root`].
    pub(super) fn project(&self) -> &Path {
        self.repository.as_ref().map_or(self.cwd, |repository| &repository.main)
    }

    /// What `.claude.json` holds for this project.
    pub(super) fn project_state(&self) -> &Value {
        let (projects, key) = (&self.state["projects"], paths::text(self.project()));
        projects.get(&key).unwrap_or(&projects[key.replace('\\', "/")])
    }

    /// What stands at a path that the client would read. A broken link there gets a notice.
    pub(super) fn node(&self, path: &Path) -> Option<Node> {
        let node = self.tree.node(path);
        if node.is_none() && self.tree.is_broken_link(path) {
            self.notice(Notice::new("broken-link", "skipped: this link loops or leads to nothing").in_file(path));
        }
        node
    }

    /// Whether a real path counts: with `--project-only`, only what the repository holds.
    pub(super) fn covers(&self, real: &Path) -> bool {
        !self.is_project_only() || real.starts_with(self.root())
    }

    pub(super) fn bundled_skills(&self) -> impl Iterator<Item = &BundledSkill> {
        self.facts.bundled_skills.iter().filter(|skill| skill.stays || !self.settings.has_bundled_skills_off())
    }

    pub(super) fn managed_dir(&self) -> Option<PathBuf> {
        (!self.is_project_only()).then(|| settings::managed_dir(self.env))
    }

    pub(super) fn user_dir(&self) -> Option<&Path> {
        (!self.is_project_only()).then_some(&self.env.claude_dir)
    }

    /// Every folder called `name` that supplies skills, commands, agents or styles: managed, user, then nearest first.
    pub(super) fn supplying(&self, name: &str) -> Vec<(Supplier, PathBuf)> {
        let inside = |folder: &Path| folder.join(".claude").join(name);
        let home = self.tree.real_path(&self.env.home).unwrap_or_default();
        let is_in_reach = |folder: &&Path| self.repository.is_none() || folder.starts_with(self.root());
        let upwards = self.cwd.ancestors().take_while(|folder| *folder != home).take_while(is_in_reach);
        let main =
            (!self.tree.is_folder(&inside(self.root())) && self.project() != self.root()).then(|| self.project());
        let project = upwards.chain(main).chain(self.request.added.iter().map(PathBuf::as_path));
        let managed = self.managed_dir().map(|folder| (Supplier::Managed, inside(&folder)));
        let user = self.user_dir().map(|folder| (Supplier::User, folder.join(name)));
        let project = project.filter(|folder| self.covers(folder)).map(|folder| (Supplier::Project, inside(folder)));
        managed.into_iter().chain(user).chain(project).collect()
    }

    /// The files below a folder, following each link once.
    pub(super) fn files_below(&self, folder: &Path) -> Vec<PathBuf> {
        let (mut files, mut entered, mut visited) = (Vec::new(), HashSet::new(), 0);
        let mut waiting = vec![(folder.to_owned(), 0)];
        while let Some((path, depth)) = waiting.pop() {
            visited += 1;
            if depth > DEEPEST_FOLDER || visited > MOST_IN_FOLDER {
                let message = message!("only {} entries and {} levels of it are read", MOST_IN_FOLDER, DEEPEST_FOLDER);
                self.notice(Notice::new("folder-limit", message).in_file(folder));
                if visited > MOST_IN_FOLDER { break } else { continue }
            }
            match self.node(&path) {
                Some(Node::Folder) if entered.insert(self.tree.real_path(&path)) => {
                    waiting.extend(self.tree.children(&path).into_iter().rev().map(|child| (child, depth + 1)));
                }
                Some(Node::File { .. } | Node::Special) if depth > 0 => files.push(path),
                _ => {}
            }
        }
        files
    }

    /// The `*.md` files of a folder of commands, agents, styles or notes.
    pub(super) fn markdown_below(&self, folder: &Path) -> Vec<PathBuf> {
        let is_dependency =
            |path: &Path| path.strip_prefix(folder).is_ok_and(|rest| rest.iter().any(|part| part == "node_modules"));
        let mut files = self.files_below(folder);
        files.retain(|path| is_markdown(path) && !is_dependency(path));
        files
    }

    pub(super) fn read(&self, path: &Path) -> Result<MarkdownFile, SkipCause> {
        let limit = self.facts.instruction_file_max_bytes;
        let bytes = match self.tree.node(path).ok_or(SkipCause::Missing)? {
            Node::Folder => return Err(SkipCause::Folder),
            Node::File { bytes } if bytes > limit => return Err(SkipCause::TooLarge(limit)),
            _ => self.tree.read(path),
        };
        bytes.map(|bytes| MarkdownFile::new(path.to_owned(), &bytes)).map_err(|error| {
            let error = Error::from(error);
            self.notice(locate::unreadable(path, &error));
            SkipCause::Unreadable(error.cause().clone())
        })
    }

    /// The file, unless it cannot be read, is out of scope or was already met under another name.
    pub(super) fn read_once(&self, path: &Path, seen: &mut HashSet<PathBuf>) -> Option<MarkdownFile> {
        let real = self.tree.real_path(path).filter(|real| self.covers(real))?;
        let document = seen.insert(real).then(|| self.read(path))?;
        if let Err(SkipCause::TooLarge(limit)) = document {
            let message = message!("skipped: it is larger than {} bytes", size::grouped(limit));
            self.notice(Notice::new("oversize-file", message).in_file(path));
        }
        document.ok()
    }

    /// One of the client's JSON files; null when it is absent or unusable.
    pub(super) fn json(&self, path: &Path) -> Value {
        let mut notices = Notices::default();
        let object = read_object(self.tree, path, &mut notices);
        self.notices.borrow_mut().extend(notices);
        object.map_or(Value::Null, Value::Object)
    }
}

pub(super) fn is_markdown(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b".md")
}

/// The names on the way from a folder to a path, joined by colons.
pub(super) fn colon_name(path: &Path, folder: &Path) -> String {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join(":")
}

pub(super) fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.strip_suffix(".md").unwrap_or(&name).to_owned()
}

pub(in crate::agents::claude) fn nested_folder(path: &Path, cwd: &Path) -> Option<PathBuf> {
    let below = path.strip_prefix(cwd).ok()?;
    let depth = below.iter().position(|part| NESTED_NAMES.iter().any(|name| part == *name))?;
    (depth > 0).then(|| cwd.iter().chain(below.iter().take(depth)).collect())
}

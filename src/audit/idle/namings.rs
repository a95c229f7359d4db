//! The settings, hooks, instructions, skills and agents, searched for a name. What they name is needed, however seldom.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use crate::audit::subject::AuditSubject;
use crate::model::Message;
use crate::model::message::{named, named_path};
use crate::read::settings::Layer;
use crate::read::workspace::document::MarkdownFile;
use crate::read::workspace::services::in_tool_names;
use crate::read::workspace::{Load, Supplier, mentions};

/// These settings install, approve or turn off what they name, which shows no need of it.
/// Hooks and permission rules are read apart.
const NOT_SEARCHED: [&str; 9] = [
    "$schema",
    "hooks",
    "permissions",
    "skillOverrides",
    "extraKnownMarketplaces",
    "enabledMcpjsonServers",
    "disabledMcpjsonServers",
    "allowedMcpServers",
    "deniedMcpServers",
];
/// The rules whose brackets hold a name. Those of other tools hold paths and commands.
const NAMING_RULES: [&str; 3] = ["Skill(", "Agent(", "Task("];

/// A text can lead to further files, up to this many and this size in bytes.
const MOST_FOLLOWED: usize = 1000;
const LARGEST_FOLLOWED: u64 = 1 << 20;

/// Where a text comes from.
#[derive(Clone, Copy)]
pub(super) struct Author<'a> {
    file: &'a Path,
    /// The plugin that brings it.
    pub(super) plugin: Option<&'a str>,
    form: NamingForm,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NamingForm {
    /// Instructions, hooks and other settings, in which a name may also be an everyday word.
    Words,
    /// Permission rules and lists of tools, which hold nothing but names.
    Rules,
}

impl Author<'_> {
    pub(super) fn is_rule(self) -> bool {
        self.form == NamingForm::Rules
    }

    pub(super) fn is_users(self) -> bool {
        self.plugin.is_none()
    }

    /// A plugin cannot know the user's own skills and agents, so its words are never about them.
    pub(super) fn is_users_apart_from(self, file: &Path) -> bool {
        self.is_users() && self.file != file
    }
}

struct NamingText<'a> {
    author: Author<'a>,
    /// What a sentence calls it.
    label: Message,
    lowercase: String,
}

pub(super) struct Namings<'a> {
    subject: &'a AuditSubject<'a>,
    texts: Vec<NamingText<'a>>,
    /// The positions of the texts that have a word, so that a name is not looked for in all of them.
    by_word: HashMap<String, Vec<usize>>,
    workflows: Vec<PathBuf>,
    /// The real paths of the files that were read because a text names them.
    followed: HashSet<PathBuf>,
}

impl<'a> Namings<'a> {
    pub(super) fn read(subject: &'a AuditSubject<'a>) -> Self {
        let mut namings = Self {
            subject,
            texts: Vec::new(),
            by_word: HashMap::default(),
            workflows: Vec::new(),
            followed: HashSet::default(),
        };
        namings.add_hooks();
        subject.workspace.settings.layers.iter().for_each(|layer| namings.add_settings(layer));
        namings.add_documents();
        namings.add_workflows();
        namings
    }

    /// Which text of a wanted author has this name as a whole word, in any case, or within the name of a tool.
    pub(super) fn of(&self, name: &str, is_wanted: impl Fn(Author<'a>) -> bool) -> Option<Message> {
        let written = name.to_lowercase();
        let in_tool = format!("_{}__", in_tool_names(&written));
        let positions = match words(&written).next() {
            Some(word) => self.by_word.get(word)?.clone(),
            None => (0..self.texts.len()).collect(),
        };
        let mut texts = positions.into_iter().map(|position| &self.texts[position]).filter(|own| is_wanted(own.author));
        let text = texts.find(|text| has_whole(&text.lowercase, &written) || text.lowercase.contains(&in_tool))?;
        Some(message!("{} names {}", text.label, named(name)))
    }

    pub(super) fn saved_workflow(&self) -> Option<Message> {
        self.workflows.first().map(|path| message!("{} is a saved workflow", self.label(path)))
    }

    fn add_hooks(&mut self) {
        let workspace = self.subject.workspace;
        for hook in &workspace.hooks {
            let file = hook.path.as_deref().unwrap_or(Path::new("--settings"));
            let plugins = workspace.plugins.iter().filter(|_| hook.origin == Supplier::Plugin);
            let mut owners = plugins.filter(|plugin| plugin.folder.as_ref().is_some_and(|own| file.starts_with(own)));
            let author =
                Author { file, plugin: owners.next().map(|plugin| plugin.name.as_str()), form: NamingForm::Words };
            self.add(
                author,
                message!("a hook in {}", self.label(file)),
                &format!("{}\n{}", hook.matcher, hook.command),
            );
            self.follow(author, file, &hook.command, &|_| true);
        }
        for plugin in &workspace.plugins {
            let author = Author { file: Path::new(""), plugin: Some(&plugin.name), form: NamingForm::Words };
            for (_, hooks) in plugin.keys().filter(|(key, _)| *key == "hooks") {
                self.add(author, message!("a hook of the plugin {}", named(&plugin.id)), &strings(hooks).join("\n"));
            }
        }
    }

    fn add_settings(&mut self, layer: &'a Layer) {
        let others = layer.values.iter().filter(|(key, _)| !NOT_SEARCHED.contains(&key.as_str()));
        let rules = ["allow", "ask"].into_iter().filter_map(|list| layer.get(&["permissions", list])).flat_map(strings);
        let is_naming = |rule: &&str| !rule.contains('(') || NAMING_RULES.iter().any(|start| rule.starts_with(start));
        let values: Vec<&str> = others.flat_map(|(_, value)| strings(value)).collect();
        let rules: Vec<&str> = rules.filter(is_naming).collect();
        let file = layer.path.as_deref().unwrap_or(Path::new("--settings"));
        self.add(Author { file, plugin: None, form: NamingForm::Words }, self.label(file), &values.join("\n"));
        let label = message!("a permission rule in {}", self.label(file));
        self.add(Author { file, plugin: None, form: NamingForm::Rules }, label, &rules.join("\n"));
    }

    fn add_documents(&mut self) {
        let workspace = self.subject.workspace;
        let instructions = workspace.instructions.iter().map(|own| (&own.document, &own.load, own.origin, ""));
        let index = workspace.memory.index.iter().map(|own| (&own.document, &own.load, Supplier::Local, ""));
        let notes = workspace.memory.notes.iter().map(|note| (note, &Load::Startup, Supplier::Local, ""));
        let skills = workspace.skills.iter().map(|own| (&own.document, &own.load, own.origin, &*own.name));
        let agents = workspace.agents.iter().map(|own| (&own.document, &own.load, own.origin, &*own.name));
        let styles = workspace.output_styles.iter().map(|own| (&own.document, &own.load, own.origin, &*own.name));
        for (document, load, origin, name) in
            instructions.chain(index).chain(notes).chain(skills).chain(agents).chain(styles)
        {
            if load.cause().is_none() {
                self.add_document(document, name.split(':').next().filter(|_| origin == Supplier::Plugin));
            }
        }
    }

    fn add_document(&mut self, document: &'a MarkdownFile, plugin: Option<&'a str>) {
        let (file, front_matter) = (document.path.as_path(), &document.front_matter);
        self.add(Author { file, plugin, form: NamingForm::Words }, self.label(file), &document.raw);
        let tools: Vec<&str> = ["tools", "allowed-tools"].iter().flat_map(|key| front_matter.strings(key)).collect();
        self.add(Author { file, plugin, form: NamingForm::Rules }, self.label(file), &tools.join("\n"));
        self.follow(Author { file, plugin, form: NamingForm::Words }, file, &document.raw, &|name| {
            name.ends_with(".md")
        });
    }

    /// Adds the files that a text names, such as a hook's script or a section that has moved behind a link.
    fn follow(&mut self, author: Author<'a>, file: &Path, text: &str, is_wanted: &dyn Fn(&str) -> bool) {
        let subject = self.subject;
        let names = text.split(|mark: char| mark.is_whitespace() || "`'\"()[]<>,;:#@*|}".contains(mark));
        for name in
            names.map(|name| name.trim_end_matches('.')).filter(|name| name.contains(['.', '/']) && is_wanted(name))
        {
            // A hook names its script from a variable, such as `$CLAUDE_PROJECT_DIR`.
            let without_variable =
                name.strip_prefix('$').map_or(name, |rest| rest.split_once('/').map_or(rest, |(_, path)| path));
            let bases =
                file.ancestors().skip(1).take(2).chain([&*subject.workspace.cwd, &subject.root, &subject.env.home]);
            let readings = bases.flat_map(|base| {
                [name, without_variable.trim_start_matches('/')]
                    .map(|own| mentions::target(own, base, &subject.env.home))
            });
            let is_near = |path: &PathBuf| path.starts_with(&subject.root) || path.starts_with(&subject.env.claude_dir);
            let is_small = |path: &PathBuf| subject.tree.is_file_within(path, LARGEST_FOLLOWED);
            let Some(path) = readings.filter(is_near).find(is_small) else { continue };
            let is_new = subject.document(&path).is_none()
                && self.followed.len() < MOST_FOLLOWED
                && self.followed.insert(path.clone());
            if is_new {
                let bytes = subject.tree.read(&path).unwrap_or_default();
                self.add(author, self.label(&path), &String::from_utf8_lossy(&bytes));
            }
        }
    }

    fn add_workflows(&mut self) {
        let (workspace, tree) = (self.subject.workspace, self.subject.tree);
        let own =
            [workspace.cwd.join(".claude"), self.subject.root.join(".claude"), self.subject.env.claude_dir.clone()];
        let folders = own.iter().chain(workspace.plugins.iter().flat_map(|plugin| &plugin.folder));
        for path in folders.flat_map(|folder| tree.children(&folder.join("workflows"))) {
            let script = tree.read(&path).unwrap_or_default();
            let author = Author { file: Path::new(""), plugin: None, form: NamingForm::Words };
            self.add(author, self.label(&path), &String::from_utf8_lossy(&script));
            self.workflows.push(path);
        }
    }

    fn add(&mut self, author: Author<'a>, label: Message, text: &str) {
        let (position, lowercase) = (self.texts.len(), text.to_lowercase());
        for word in words(&lowercase) {
            match self.by_word.get_mut(word) {
                Some(positions) if positions.last() == Some(&position) => {}
                Some(positions) => positions.push(position),
                None => _ = self.by_word.insert(word.to_owned(), vec![position]),
            }
        }
        self.texts.push(NamingText { author, label, lowercase });
    }

    fn label(&self, file: &Path) -> Message {
        named_path(self.subject.short(file))
    }
}

/// Every string in a JSON value, at any depth.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(values) => values.iter().flat_map(strings).collect(),
        Value::Object(members) => members.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// Only ASCII counts, since other scripts put no space around a name.
fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '-'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_word(character)).filter(|word| !word.is_empty())
}

fn has_whole(text: &str, name: &str) -> bool {
    let is_whole =
        |start: usize| !text[..start].ends_with(is_in_word) && !text[start + name.len()..].starts_with(is_in_word);
    text.match_indices(name).any(|(start, _)| is_whole(start))
}

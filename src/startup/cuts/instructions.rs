//! Cuts in CLAUDE.md files, rules and imports: load later what is only needed at times.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use serde_json::{Value, json};

use super::{SMALLEST_SAVING, Startup};
use crate::model::message::{named_path, quoted};
use crate::model::text::{FilePath, one_line};
use crate::model::{Message, Tokens, paths};
use crate::read::workspace::Origin;
use crate::read::workspace::instructions::{Importer, Instruction, Kind};
use crate::read::workspace::patterns::PathPatterns;
use crate::report::budget::{Budget, Cut, CutKind, Item, Section};

/// From these sizes on, an import, a foreign file or a section is worth a look for its size alone.
const LARGE_FILE: Tokens = Tokens(500);
const LARGE_SECTION: Tokens = Tokens(300);
/// A text is about a folder if it names it at least twice, and once in this many bytes.
const BYTES_PER_MENTION: usize = 600;
/// A section under such a title is meant for every session.
const ESSENTIAL: [&str; 14] = [
    "critical",
    "important",
    "invariant",
    "mandatory",
    "non-negotiable",
    "must",
    "never",
    "safety",
    "commands",
    "critique",
    "obligatoire",
    "必读",
    "必须",
    "重要",
];
const PROHIBITIONS: [&str; 7] = ["never ", "must not", "do not ", "jamais", "interdit", "禁止", "不要"];

pub(super) fn cuts<'a>(startup: &'a Startup, budget: &Budget) -> Vec<Cut> {
    let editable = budget.items.iter().filter(|item| item.is_editable() && item.kind.is_file());
    let items: HashMap<&FilePath, &Item> = editable.filter_map(|item| Some((item.path.as_ref()?, item))).collect();
    let with_item = |file: &'a Instruction| Some((file, *items.get(&FilePath::of(&file.document.path))?));
    let files: Vec<(&Instruction, &Item)> = startup.workspace.instructions.iter().filter_map(with_item).collect();
    let cutter = Cutter::new(startup);
    let (mut cuts, mut next) = (Vec::new(), 0);
    while let Some(&(file, item)) = files.get(next) {
        let imports = files[next + 1..].iter().take_while(|(other, _)| depth(other) > depth(file));
        let (count, tokens) = imports.fold((1, item.tokens), |(count, sum), (_, item)| (count + 1, sum + item.tokens));
        match cutter.whole(file, item.tokens, tokens) {
            Some(cut) => {
                next += if cut.kind == CutKind::ScopeRule { 1 } else { count };
                cuts.push(cut);
            }
            None => {
                next += 1;
                let lines: Vec<&str> = file.document.raw.lines().collect();
                cuts.extend(item.sections.iter().filter_map(|section| cutter.section(file, section, &lines)));
            }
        }
    }
    cuts
}

fn depth(file: &Instruction) -> usize {
    file.importer.as_ref().map_or(0, |importer| importer.depth)
}

struct Cutter<'a> {
    startup: &'a Startup<'a>,
    /// The project's folders that hold files, from the working directory, with forward slashes.
    folders: HashSet<String>,
}

impl<'a> Cutter<'a> {
    fn new(startup: &'a Startup<'a>) -> Self {
        let workspace = startup.workspace;
        let mut parents: Vec<&Path> = workspace.files.paths.iter().filter_map(|path| path.parent()).collect();
        parents.dedup();
        let relative =
            parents.iter().filter_map(|folder| folder.strip_prefix(&workspace.cwd).ok()).flat_map(Path::ancestors);
        let folders = relative.map(|folder| paths::text(folder).replace('\\', "/"));
        Self {
            startup,
            folders: folders.filter(|folder| !folder.is_empty() && !folder.starts_with(".claude")).collect(),
        }
    }

    fn name(&self, path: &Path) -> Message {
        named_path(self.startup.workspace.short(path))
    }

    /// A cut that takes the whole file out of the startup load.
    fn whole(&self, file: &Instruction, own: Tokens, with_imports: Tokens) -> Option<Cut> {
        let is_from_above = file.origin != Origin::User && file.base != self.startup.workspace.cwd;
        match &file.importer {
            // A CLAUDE.md that only points to AGENTS.md has its real text there.
            Some(_) if file.document.path.ends_with("AGENTS.md") => None,
            Some(importer) => (with_imports >= LARGE_FILE).then(|| self.drop_import(file, importer, with_imports)),
            None if is_from_above && with_imports >= LARGE_FILE => Some(self.exclude(file, with_imports)),
            None if file.kind == Kind::Rule => self.scope(file, own),
            None => None,
        }
    }

    fn drop_import(&self, file: &Instruction, importer: &Importer, tokens: Tokens) -> Cut {
        let message = message!(
            "Stop importing {}: replace its @ mention on line {} of {} with a pointer, and it is read when needed:",
            self.name(&file.document.path),
            importer.line,
            self.name(&importer.path)
        );
        let topic = file.document.sections().first().map(|section| one_line(&section.title));
        let pointer = format!("{}: read {}", topic.as_deref().unwrap_or("Details"), self.name(&file.document.path));
        let tokens = tokens - self.startup.count(&pointer);
        Cut::new(CutKind::DropImport, tokens, message).with(pointer).at(&file.document.path, None)
    }

    fn exclude(&self, file: &Instruction, tokens: Tokens) -> Cut {
        let advice =
            message!("{} comes from a folder above. If it does not apply here", self.name(&file.document.path));
        let root = self.startup.workspace.repository.as_ref().map(|repository| &repository.root);
        let shared = root
            .filter(|_| self.startup.project_only)
            .and_then(|root| file.document.path.strip_prefix(root.parent()?).ok());
        let literal = globset::escape(&paths::text(shared.unwrap_or(&file.document.path)).replace('\\', "/"));
        let pattern = if shared.is_some() { format!("**/{literal}") } else { literal };
        let setting = json!({"claudeMdExcludes": [pattern]});
        Cut::by_setting(self.startup, CutKind::Exclude, tokens, &advice, &setting).at(&file.document.path, None)
    }

    /// Gives a rule the paths that its author meant, or those of the folder that it talks about.
    fn scope(&self, file: &Instruction, tokens: Tokens) -> Option<Cut> {
        let front_matter = &file.document.front_matter;
        let other_keys = ["globs", "Paths", "path", "applyTo"].iter().flat_map(|key| front_matter.strings(key));
        let broken = file.document.raw[front_matter.range.clone()].lines().filter(|_| front_matter.error.is_some());
        let listed = broken.skip_while(|line| !line.starts_with("paths:")).skip(1);
        let listed = listed.map_while(|line| Some(line.trim().strip_prefix("- ")?.trim_matches(['"', '\''])));
        let meant = Some(PathPatterns::new(other_keys.chain(listed)).written).filter(|patterns| !patterns.is_empty());
        let patterns = meant.or_else(|| Some(vec![self.subject(file, &file.sent)?]))?;
        let verb = if front_matter.is_present() { "Replace its front matter with" } else { "Start it with" };
        let message = message!("{} loads in every session. {}:", self.name(&file.document.path), verb);
        Some(
            Cut::new(CutKind::ScopeRule, tokens, message).with(paths_block(&patterns)).at(&file.document.path, Some(1)),
        )
    }

    fn section(&self, file: &Instruction, section: &Section, lines: &[&str]) -> Option<Cut> {
        let own = lines.get(section.line - 1..section.last_line).filter(|_| section.tokens >= SMALLEST_SAVING)?;
        if ESSENTIAL.iter().any(|word| section.name.to_lowercase().contains(word)) {
            return None;
        }
        let is_step =
            |line: &&&str| line.trim_start().split_once(". ").is_some_and(|(number, _)| number.parse::<u8>().is_ok());
        let folder = if file.origin == Origin::User { "~/.claude" } else { ".claude" };
        let (kind, target, snippet, tokens) = match self.subject(file, &own.join("\n")) {
            Some(pattern) => (
                CutKind::MoveToRule,
                format!("{folder}/rules/{}.md", slug(section)),
                paths_block(&[pattern]),
                section.tokens,
            ),
            None if section.tokens >= LARGE_SECTION || own.iter().filter(is_step).count() >= 3 => {
                let description = format!("{}. Use when the task concerns it.", one_line(&section.name));
                let tokens = section.tokens - (self.startup.count(&format!("- {}: {description}", slug(section))));
                let snippet = format!("---\ndescription: {}\n---", Value::from(description));
                (CutKind::MoveToSkill, format!("{folder}/skills/{}/SKILL.md", slug(section)), snippet, tokens)
            }
            None => return None,
        };
        let forbids = |line: &&str| PROHIBITIONS.iter().any(|words| line.to_lowercase().contains(words));
        let caution = own
            .iter()
            .position(forbids)
            .map(|index| message!(", keeping prohibitions such as line {} behind,", section.line + index));
        let message = message!(
            "Move {} (lines {}-{} of {}){} to {}, under:",
            quoted(&section.name, 40),
            section.line,
            section.last_line,
            self.name(&file.document.path),
            caution,
            named_path(&target)
        );
        Some(Cut::new(kind, tokens, message).with(snippet).at(&file.document.path, Some(section.line)))
    }

    /// The pattern for the deepest folder that nearly all the paths in a text lie in.
    fn subject(&self, file: &Instruction, text: &str) -> Option<String> {
        if file.origin == Origin::User || file.base != self.startup.workspace.cwd {
            return None;
        }
        let words = text.split(|character: char| !character.is_alphanumeric() && !"/._-".contains(character));
        let (mut mentions, mut counts) = (0, BTreeMap::<&str, usize>::new());
        for word in
            words.filter(|word| word.contains('/')).map(|word| word.trim_start_matches("./").trim_end_matches('.'))
        {
            let ends = word.match_indices('/').map(|(slash, _)| slash).chain([word.len()]).take(16);
            let known: Vec<&str> =
                ends.map(|end| &word[..end]).filter(|folder| self.folders.contains(*folder)).collect();
            mentions += usize::from(!known.is_empty());
            known.into_iter().for_each(|folder| *counts.entry(folder).or_default() += 1);
        }
        // A rule for all the sources would load at once anyway.
        let is_narrow = |folder: &str| !matches!(folder, "src" | "lib" | "app" | "packages" | "crates");
        let is_main = |count: usize| count >= 2 && count * BYTES_PER_MENTION >= text.len() && count * 5 >= mentions * 4;
        let main = counts.into_iter().filter(|&(folder, count)| is_main(count) && is_narrow(folder));
        main.max_by_key(|(folder, _)| folder.len()).map(|(folder, _)| format!("{folder}/**"))
    }
}

fn paths_block(patterns: &[String]) -> String {
    format!("---\npaths: {}\n---", Value::from(patterns))
}

fn slug(section: &Section) -> String {
    let title = section.name.to_lowercase();
    let words: Vec<&str> =
        title.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).take(4).collect();
    if words.is_empty() { format!("section-{}", section.line) } else { words.join("-") }
}

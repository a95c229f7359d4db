//! The files that a session changed and works with.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::usage::UseCounts;
use super::{ChangedFile, Work};
use crate::model::paths;
use crate::model::shell::{ShellStep, unescape};
use crate::model::text::is_among;

const MOST_CHANGED: usize = 2000;
const NOISE_FOLDERS: &str = "node_modules target dist build _build deps vendor .git .venv __pycache__ .next";
const TEMPORARY_FOLDERS: [&str; 5] = ["/tmp/", "/private/", "/var/folders/", "/dev/", "/AppData/Local/Temp/"];
/// Programs whose operands name the files that they show or search.
const VIEWERS: &str = "cat head tail sed grep rg nl wc less bat awk diff";

#[derive(Debug, Default)]
pub(super) struct WorkFiles {
    changed: HashMap<String, ChangedFile>,
    in_use: UseCounts<()>,
    last_boundary: usize,
    shell_edits: Vec<(usize, String)>,
    pub(super) project: String,
}

impl WorkFiles {
    pub(super) fn read(&mut self, path: &str) {
        if !self.is_scratch(path) && !path.contains("tool-results") {
            self.in_use.note(path, ());
        }
    }

    pub(super) fn change(&mut self, path: String, line: usize) {
        if self.changed.len() >= MOST_CHANGED {
            let mut lines: Vec<usize> = self.changed.values().map(|file| file.line).collect();
            let middle = *lines.select_nth_unstable(MOST_CHANGED / 2).1;
            self.changed.retain(|_, file| file.line > middle);
        }
        self.read(&path);
        self.changed.insert(path.clone(), self.changed_file(path, line));
    }

    fn changed_file(&self, path: String, line: usize) -> ChangedFile {
        ChangedFile { is_scratch: self.is_scratch(&path), path, line, is_deleted: false, is_recent: true }
    }

    /// Follows what one step of a successful command reads, writes and removes.
    pub(super) fn run(&mut self, step: &ShellStep, folder: &str, line: usize) {
        let named = |word: &&str| is_file_name(word);
        let edits_in_place = step.program() == "sed" && step.words.iter().any(|word| word.starts_with("-i"));
        let edited = step.operands().last().filter(|_| edits_in_place);
        for word in step.output.into_iter().chain(edited).filter(named) {
            let path = self.meant(word, folder);
            let is_written_by_hand = edits_in_place || matches!(step.program(), "cat" | "echo" | "printf");
            if is_written_by_hand && paths::below(&path, &self.project).is_some() && !self.is_noise(&path) {
                self.shell_edits.push((line, path.clone()));
                self.change(path, line);
            }
        }
        let removes = step.program() == "rm" || step.words.starts_with(&["git", "rm"]);
        let names_paths = matches!(step.words[..], ["git", "add" | "diff" | "blame" | "show" | "log", ..]);
        let views = names_paths || is_among(step.program(), VIEWERS);
        let patterns = usize::from(matches!(step.program(), "grep" | "rg" | "sed" | "awk"));
        for word in step.operands().skip(patterns).filter(named) {
            let path = self.meant(word, folder);
            if removes && !step.words.contains(&"--cached") {
                self.in_use.forget(&path);
                self.changed.entry(path).and_modify(|file| (file.is_deleted, file.line) = (true, line));
            } else if (views && !self.is_noise(&path)) || self.in_use.knows(&path) {
                self.read(&path);
            }
        }
    }

    /// The recorded folder can lag behind the shell's. So a path that leads to no known folder from there means the one
    /// known folder that it leads to from just above or below.
    fn meant(&self, word: &str, folder: &str) -> String {
        let relative = unescape(word);
        let (path, inner) = (paths::resolve(&relative, folder), paths::parent(&relative));
        if self.in_use.knows(&path) || paths::is_absolute(&relative) || inner.is_empty() || inner.starts_with('.') {
            return path;
        }
        let namesakes = self.in_use.keys().map(paths::parent).filter(|known| known.ends_with(paths::file_name(inner)));
        let start_of = |known| {
            let start = inner.split('/').fold(known, |path, _| paths::parent(path));
            let is_near = start == folder || paths::parent(start) == folder || start == paths::parent(folder);
            (is_near && paths::resolve(inner, start) == known).then_some(start)
        };
        let starts: BTreeSet<&str> = namesakes.filter_map(start_of).collect();
        starts.first().filter(|_| starts.len() == 1).map_or(path, |start| paths::resolve(&relative, start))
    }

    /// Counts the files in use that a subagent's brief names.
    pub(super) fn mention(&mut self, brief: &str, folder: &str) {
        let names = brief.split([' ', '\n', '`', '(', ')', ',', ':']).filter(|word| is_file_name(word));
        let named: BTreeSet<String> =
            names.map(|name| paths::resolve(name, folder)).filter(|path| self.in_use.knows(path)).collect();
        named.iter().for_each(|path| self.read(path));
    }

    pub(super) fn tick(&mut self) {
        self.in_use.tick();
    }

    pub(super) fn compacted(&mut self, line: usize) {
        self.last_boundary = line;
    }

    pub(super) fn tell(&self, work: &mut Work, awaited: impl Iterator<Item = (String, usize)>) {
        let current = |file: &ChangedFile| ChangedFile { is_recent: file.line > self.last_boundary, ..file.clone() };
        work.shell_edits.clone_from(&self.shell_edits);
        work.changed_files = self.changed.values().map(current).collect();
        for (path, line) in awaited {
            work.changed_files.retain(|file| file.path != path);
            work.changed_files.push(current(&self.changed_file(path, line)));
        }
        work.changed_files.sort_by(|one, other| (other.line, &one.path).cmp(&(one.line, &other.path)));
        work.files_in_use = self.in_use.ranked().map(|(path, ())| path.to_owned()).collect();
    }

    pub(super) fn is_scratch(&self, path: &str) -> bool {
        let slashed = path.replace('\\', "/");
        let is_temporary = TEMPORARY_FOLDERS[..4].iter().any(|folder| slashed.starts_with(folder))
            || slashed.contains(TEMPORARY_FOLDERS[4]);
        is_temporary && path != self.project && paths::below(path, &self.project).is_none()
    }

    fn is_noise(&self, path: &str) -> bool {
        let own = paths::below(path, &self.project).unwrap_or_else(|| path.to_owned());
        paths::parent(&own).split(['/', '\\']).any(|folder| is_among(folder, NOISE_FOLDERS))
    }
}

/// A literal path with an extension.
pub(super) fn is_file_name(word: &str) -> bool {
    let extension = paths::file_name(word).rsplit_once('.').map_or("", |(_, extension)| extension);
    (1..=8).contains(&extension.len())
        && extension.starts_with(|first: char| first.is_ascii_lowercase())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !word.contains(['*', '$', '?', '{', '|', '=', '~', '`', '"', '\'', '\n'])
        && !word.contains("...")
        && word.rfind(':').is_none_or(|at| at == 1)
        && !paths::file_name(word).contains(' ')
        && !paths::file_name(word).contains("..")
        && paths::file_name(word) != ".git"
}

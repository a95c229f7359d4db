//! Turning the imports of a file into plain mentions of it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Subject;
use crate::model::{Language, paths};
use crate::patch::Edit;
use crate::prose::document::Document;
use crate::read::workspace::mentions;

/// An `@path` in a document.
pub(crate) struct Import<'a> {
    pub(crate) importer: &'a Document,
    pub(crate) range: Range<usize>,
}

/// The imports in the instruction files, by the real path of the file that they bring.
pub(crate) struct Imports<'a>(HashMap<PathBuf, Vec<Import<'a>>>);

impl<'a> Imports<'a> {
    pub(crate) fn of(subject: &'a Subject) -> Self {
        let mut all: HashMap<PathBuf, Vec<Import>> = HashMap::new();
        for importer in subject.instructions() {
            for mention in mentions::find(importer.body()) {
                let target = mentions::target(&mention.path, importer.folder(), &subject.env.home);
                let start = importer.front_matter.body_start + mention.offset;
                let end = start + "@".len() + mention.path.len() + mention.path.matches(' ').count();
                if let Some(real) = subject.tree.real_path(&target) {
                    all.entry(real).or_default().push(Import { importer, range: start..end });
                }
            }
        }
        Self(all)
    }

    pub(crate) fn of_file(&self, file: &Document) -> &[Import<'a>] {
        self.0.get(&file.real_path).map_or(&[], Vec::as_slice)
    }

    /// For a rule, which loads without them.
    pub(crate) fn dropped(&self, subject: &Subject, rule: &Document) -> Vec<Edit> {
        let drop_one = |import: &Import| {
            let name = code_path(subject, import.importer, &rule.path);
            import.replaced(&loads_by_itself(import.importer, &name), &name)
        };
        self.of_file(rule).iter().map(drop_one).collect()
    }
}

impl Import<'_> {
    /// With a sentence where it stands alone on its line, and else with a phrase.
    pub(crate) fn replaced(&self, sentence: &str, phrase: &str) -> Edit {
        let document = self.importer;
        let line = document.text(&document.whole_lines(&self.range));
        let is_alone = line.trim().trim_start_matches(['-', '*', ' ']) == document.text(&self.range);
        let text = if is_alone { sentence } else { phrase };
        let is_in_code = !document.outline.spans_in(&self.range).is_empty();
        document.replace(self.range.clone(), if is_in_code { text.replace('`', "") } else { text.to_owned() })
    }
}

/// The sentence for a file with a trigger, in a document's language.
pub(crate) fn loads_by_itself(document: &Document, path: &str) -> String {
    match document.language() {
        Language::En => format!("{path} loads with the files that it is for."),
        Language::Fr => format!("{path} se charge avec les fichiers concernés."),
        Language::Zh => format!("{path} 会随相关文件自动加载。"),
    }
}

/// A path in backticks, as the model finds it when it reads of it in this document.
pub(crate) fn code_path(subject: &Subject, document: &Document, path: &Path) -> String {
    let is_shared = document.is_project && path.starts_with(&subject.root);
    let (path, base) = (paths::text(path), paths::text(&document.base));
    let home = paths::text(&subject.env.home);
    format!("`{}`", if is_shared { paths::relative(&path, &base) } else { paths::short(&path, "", &home) })
}

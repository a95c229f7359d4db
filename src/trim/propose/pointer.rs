//! The sentence that stays behind, and says when to read what has gone.

use crate::model::Language;
use crate::model::text::{Name, cut_end, is_among};
use crate::prose::document::Document;
use crate::prose::wording::Wording;

const OPENINGS: [&str; 3] = ["When a task involves ", "Quand une tâche touche à ", "任务涉及"];
const MOST_DETAILS: usize = 8;
const LONGEST_NAME: usize = 50;
/// A heading of only these names no subject.
const VAGUE: &str = "details detail notes note overview general misc other others more examples example reference \
    summary introduction rules rule guidelines information info background context structure usage claude agents md \
    questions detailed references gotchas pitfalls tips process goal goals principles philosophy working speed key project the and \
    readme feature index local 概述 其他 说明 示例";

/// Usual headings, and the work that each stands for in English, French and Chinese.
const OCCASIONS: [(&str, [&str; 3]); 3] = [
    (
        "structure|project structure|repo structure|repository structure|directory structure|folder structure|\
         file structure|layout|directory layout|project layout|structure du projet|项目结构|目录结构",
        ["finding or placing files", "l'emplacement des fichiers", "查找或放置文件"],
    ),
    (
        "commands|common commands|key commands|development commands|quick start|run it|commandes|命令|常用命令",
        [
            "building, testing or running the project",
            "la compilation, les tests ou le lancement",
            "构建、测试或运行项目",
        ],
    ),
    ("stack|tech stack|stack technique|技术栈", ["libraries or their versions", "les bibliothèques", "依赖库及其版本"]),
];

/// What a text is about.
pub(super) struct Topic {
    subjects: Vec<String>,
    language: Language,
}

impl Topic {
    /// From a text's own name, or else the first of the names above it that says something, and from its parts.
    pub(super) fn new<'a>(
        document: &Document,
        names: impl IntoIterator<Item = &'a str>,
        parts: impl IntoIterator<Item = &'a str>,
    ) -> Option<Self> {
        let language = document.language();
        let said =
            |heading: &str| occasion(heading).map_or_else(|| plain(heading), |work| work[language as usize].to_owned());
        let mut subjects = Vec::from_iter(names.into_iter().find(|name| is_telling(name)).map(said));
        for part in parts.into_iter().filter(|name| is_telling(name)).map(said) {
            if subjects.len() <= MOST_DETAILS && !subjects.contains(&part) {
                subjects.push(part);
            }
        }
        (!subjects.is_empty()).then_some(Self { subjects, language })
    }

    /// `path` is in backticks.
    pub(super) fn sentence(&self, path: &str) -> String {
        let [english, french, chinese] = OPENINGS;
        match self.language {
            Language::En => format!("{english}{}, read {path} first.", self.listed()),
            Language::Fr => format!("{french}{}, lis d'abord {path}.", self.listed()),
            Language::Zh => format!("{chinese}{}时，先阅读 {path}。", self.listed()),
        }
    }

    /// For the middle of a line.
    pub(super) fn phrase(&self, path: &str) -> String {
        let subject = &self.subjects[0];
        match self.language {
            Language::En => format!("{path} (read it when a task involves {subject})"),
            Language::Fr => format!("{path} (à lire quand une tâche touche à {subject})"),
            Language::Zh => format!("{path}（任务涉及{subject}时阅读）"),
        }
    }

    fn listed(&self) -> String {
        match (&self.subjects[..], self.language) {
            ([only], _) => only.clone(),
            (all, Language::Zh) => all.join("、"),
            ([first @ .., last], Language::En) => format!("{} or {last}", first.join(", ")),
            (all, _) => all.join(", "),
        }
    }
}

pub(super) fn is_telling(heading: &str) -> bool {
    let name = plain(heading);
    let is_vague = is_among(&name, VAGUE) || Wording::of(&name).words().all(|word| is_among(word, VAGUE));
    !is_vague || occasion(heading).is_some()
}

fn occasion(heading: &str) -> Option<[&'static str; 3]> {
    let name = Wording::of(&plain(heading));
    OCCASIONS.iter().find(|(names, _)| names.split('|').any(|own| own == name.as_str().trim())).map(|(_, work)| *work)
}

pub(super) fn is_pointer(text: &str) -> bool {
    OPENINGS.iter().any(|opening| text.starts_with(opening))
}

/// A heading without its number, its marks, and the remark that follows it.
pub(super) fn plain(heading: &str) -> String {
    let unmarked = Name::new(heading).replace(['`', '*', '@', '[', ']', '<', '>', '|'], "");
    let start =
        unmarked.trim_start_matches(|character: char| !character.is_alphanumeric() && !"./".contains(character));
    let is_number = |word: &str| {
        word.chars().all(|character| character.is_ascii_digit() || ".)一二三四五六七八九十".contains(character))
    };
    let name = start.split_once([' ', '、']).filter(|(first, _)| is_number(first)).map_or(start, |(_, rest)| rest);
    let end = ["(", "（", " — ", " – ", " - ", "; ", ". "].iter().filter_map(|mark| name.find(mark)).min();
    cut_end(name[..end.unwrap_or(name.len())].trim().trim_end_matches([':', '：', '.']), LONGEST_NAME)
}

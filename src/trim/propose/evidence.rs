//! Which files a text governs, as far as the repository shows it, and which of its orders reach beyond them.

use std::collections::HashSet;
use std::ops::Range;

use super::Bench;
use super::pieces::Pieces;
use super::pointer::plain;
use crate::audit::{Subject, scope};
use crate::model::message::{joined, named};
use crate::model::text::is_among;
use crate::model::{Message, paths};
use crate::prose::document::Document;
use crate::prose::orders::Force;
use crate::prose::outline::{Form, Passage};
use crate::prose::wording::Wording;
use crate::read::workspace::patterns::PathPatterns;

/// The words of a title that name no subject.
const FILLER: &str = "rule rules convention conventions guideline guidelines guide standard standards style styles code \
    coding common best practice practices pattern patterns development dev specific and strategy the for app \
    regles de du 规 范 编 码 代 通 用 开 发 指 南 约 定 则 风 格";
const LANGUAGES: [(&str, &str); 19] = [
    ("typescript ts", "ts tsx mts cts"),
    ("javascript js", "js jsx mjs cjs"),
    ("python", "py pyi"),
    ("go golang", "go"),
    ("rust", "rs"),
    ("java", "java"),
    ("kotlin", "kt kts"),
    ("swift swiftui", "swift"),
    ("ruby", "rb rake"),
    ("php", "php"),
    ("csharp", "cs"),
    ("dart flutter", "dart"),
    ("elixir", "ex exs"),
    ("css scss", "css scss sass less"),
    ("terraform", "tf"),
    ("vue", "vue"),
    ("svelte", "svelte"),
    ("solidity", "sol"),
    ("lua", "lua"),
];
/// A folder of such a name holds all of that part of a project, which `security` or `database` need not.
const COMPONENTS: &str = "frontend backend mobile ios android desktop infra infrastructure firmware";
const TESTS: [&str; 9] = [
    "*.test.*",
    "*.spec.*",
    "*_test.*",
    "*_spec.*",
    "test_*.py",
    "**/tests/**",
    "**/test/**",
    "**/__tests__/**",
    "**/e2e/**",
];
const ALL_LIVE_IN: &str = "live in|live under|are in|are under|are kept in|are stored in|se trouvent dans|都在|都位于";
const FEWEST_CITED: usize = 4;
/// A rule for all the sources would load at once anyway.
const TOO_WIDE: &str = "src lib app apps packages crates docs doc .claude .github";
const SOURCE_ENDINGS: &str = "ts tsx mts cts js jsx mjs cjs vue svelte astro html css scss py go rs java kt kts scala swift \
    m c h cc cpp hpp cs fs rb php dart ex exs erl hs clj lua zig sol r jl sh ps1 sql prisma graphql proto tf gd";
const SOURCE_LANGUAGES: &str = "ts typescript tsx js javascript jsx py python go rust java kotlin swift c cpp csharp ruby \
    php dart elixir sql vue svelte solidity";
const CODE_TOPICS: &str = "code style|codestyle|coding|code quality|code standard*|code convention*|code format*|naming|\
    error handling|testing|tests|security|performance|database|api|component*|logging|data integrity|编码|代码|组件|安全|测试";
/// Work of these kinds can begin without a source file.
const WORK_TOPICS: &str = "git|commit*|pr|prs|branch*|release*|deploy*|workflow|process|commands|structure|layout|setup|\
    changelog|running|architecture|overview|命令|提交|部署|结构|流程";
/// A text is about code if it names some once in this many bytes.
const BYTES_PER_MENTION: usize = 400;
/// An order with one of these can be broken before any file is opened.
const BEYOND_FILES: &str = "commit|commits|committing|push|pushing|merge|merging|rebase|branch|branches|pull request*|pr|prs|\
    git|deploy|deploying|production|prod|install|installing|run|running|ask|asking|approval|reply|every session|\
    each session|any script|any file|all files|anywhere|everywhere|whole project|whole repo*|project wide|repo wide|\
    lance*|pousse*|demande*|partout|提交|推送|部署|运行|执行|生产|任何|所有文件";
const PROGRAMS: &str = "git gh npm npx pnpm yarn bun pip uv cargo go make docker kubectl terraform rm curl sudo psql";

pub(super) struct Evidence {
    pub(super) patterns: Vec<String>,
    /// Whether they take in all the files that the text is about.
    pub(super) is_whole: bool,
    pub(super) reason: &'static str,
}

impl Evidence {
    /// From a title that names a language, a part of the project or a folder.
    pub(super) fn of_title(subject: &Subject, document: &Document, title: &str) -> Option<Self> {
        let folders =
            title.split(['`', '(', ')', ' ', '（', '）']).filter(|word| word.len() > 1 && word.ends_with('/'));
        if let [folder] = folders.collect::<Vec<_>>()[..] {
            let pattern =
                scope::pattern(subject, document, folder).filter(|_| !is_among(folder.trim_matches('/'), TOO_WIDE))?;
            return Some(Self { patterns: vec![pattern], is_whole: true, reason: "its title names that folder" });
        }
        let wording =
            Wording::of(&plain(title).replace("C#", "csharp").replace("前端", "frontend ").replace("后端", "backend "));
        let words: Vec<&str> = wording.words().filter(|word| !is_among(word, FILLER)).collect();
        let existing = |patterns: Vec<String>| {
            let found: Vec<String> =
                patterns.iter().filter_map(|pattern| scope::pattern(subject, document, pattern)).collect();
            Some(found).filter(|found| !found.is_empty())
        };
        let endings =
            |word: &&str| LANGUAGES.iter().find(|(names, _)| is_among(word, names)).map(|(_, endings)| *endings);
        if let Some(endings) = words.iter().map(endings).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()) {
            let all = endings.iter().flat_map(|list| list.split(' ')).map(|ending| format!("**/*.{ending}"));
            return Some(Self {
                patterns: existing(all.collect())?,
                is_whole: true,
                reason: "its title names that language",
            });
        }
        match words[..] {
            [part] if is_among(part, COMPONENTS) => {
                let is_near_top =
                    |path: &&String| path.matches('/').count() < 2 && subject.tree.is_folder(&subject.root.join(path));
                let folders = subject.project.paths_named(part).iter().filter(is_near_top);
                let own = folders
                    .filter_map(|folder| folder.strip_prefix(&subject.prefix_of(&document.base)).map(str::to_owned));
                Some(Self { patterns: existing(own.collect())?, is_whole: true, reason: "its title names that folder" })
            }
            ["test" | "tests" | "testing"] | ["测", "试"] => {
                let all = TESTS
                    .map(|pattern| if pattern.contains('/') { pattern.to_owned() } else { format!("**/{pattern}") });
                Some(Self { patterns: existing(all.to_vec())?, is_whole: false, reason: "it is about tests" })
            }
            _ => None,
        }
    }

    /// "All templates live in `mail/`", as the first sentence of a rule about templates.
    pub(super) fn of_opening(subject: &Subject, rule: &Document) -> Option<Self> {
        let sentence = rule.sentences().next()?;
        let (things, _) = Wording::of(&rule.prose(&sentence)).split_at(ALL_LIVE_IN)?;
        let title = Wording::of(&format!("{} {}", rule.title().unwrap_or_default(), rule.stem()));
        let is_titular = |word: &str| title.words().any(|own| own.trim_end_matches('s') == word.trim_end_matches('s'));
        let [span] = rule.outline.spans_in(&sentence) else { return None };
        let pattern = scope::pattern(subject, rule, rule.text(span)).filter(|pattern| pattern.ends_with("/**"))?;
        let is_about_them = things.has("all|every|tous|toutes|所有") && things.words().any(is_titular);
        is_about_them.then(|| Self {
            patterns: vec![pattern],
            is_whole: true,
            reason: "it says that all its files are there",
        })
    }

    /// The deepest folder that holds nearly all the files that a text names.
    pub(super) fn of_citations(subject: &Subject, document: &Document, range: &Range<usize>) -> Option<Self> {
        let mut cited = cited(subject, document, range);
        cited.sort();
        cited.dedup();
        let middle = cited.get(cited.len() / 2).filter(|_| cited.len() >= FEWEST_CITED)?;
        let folders = std::iter::successors(Some(paths::parent(middle)), |folder| Some(paths::parent(folder)));
        let holds_most = |folder: &&str| {
            cited.iter().filter(|path| paths::below(path, folder).is_some()).count() * 10 >= cited.len() * 9
        };
        let folder = folders.take_while(|folder| !folder.is_empty()).find(holds_most)?;
        let is_narrow = !is_among(folder, TOO_WIDE) && !folder.starts_with('.') && !folder.starts_with("doc");
        let pattern = scope::pattern(subject, document, folder).filter(|_| is_narrow)?;
        Some(Self { patterns: vec![pattern], is_whole: false, reason: "the files that it names are there" })
    }

    /// All source files, for a text whose title or examples show that it is about writing code.
    pub(super) fn of_code(bench: &Bench, document: &Document, title: &str, range: &Range<usize>) -> Option<Self> {
        let endings = bench.sources.get_or_init(|| source_endings(bench.subject));
        let is_source = |text: &str| text.rsplit_once('.').is_some_and(|(_, ending)| endings.contains(&ending));
        let named = document.outline.spans_in(range).iter().map(|span| document.text(span));
        let mentions = named.filter(|text| (is_source(text) && !text.contains(' ')) || text.ends_with(')')).count();
        let is_example = |passage: &&Passage| match &passage.form {
            Form::Code { language } => range.contains(&passage.range.start) && is_among(language, SOURCE_LANGUAGES),
            _ => false,
        };
        let shown = mentions + document.outline.passages.iter().filter(is_example).count() * 2;
        let title = Wording::of(title);
        let is_about_code =
            title.has(CODE_TOPICS) || (shown >= FEWEST_CITED && shown * BYTES_PER_MENTION >= range.len());
        let patterns = match &endings[..] {
            _ if !is_about_code || title.has(WORK_TOPICS) => return None,
            [] => return None,
            [only] => format!("**/*.{only}"),
            all => format!("**/*.{{{}}}", all.join(",")),
        };
        let reason = "it is about code, so a session is spared it only until it opens a source file";
        Some(Self { patterns: vec![patterns], is_whole: true, reason })
    }

    /// Whether a piece is an order that these paths may not cover.
    pub(super) fn is_exceeded_by(&self, subject: &Subject, pieces: &Pieces, position: usize) -> bool {
        let patterns = PathPatterns::new(&self.patterns);
        let cites_others = |own: usize| {
            let is_outside = |path: &String| {
                !path.ends_with(".md") && !patterns.matches(path) && !patterns.matches(&format!("{path}/_"))
            };
            let is_file_type = self.patterns.iter().all(|pattern| pattern.contains("*."));
            let mut cited = cited(subject, pieces.document, &pieces.all[own].range).into_iter();
            cited.any(|path| {
                is_outside(&path) && !(is_file_type && subject.tree.is_folder(&pieces.document.base.join(&path)))
            })
        };
        let mut binding = pieces.lineage(position).filter(|&own| own == position || pieces.all[own].binds);
        pieces.all[position].force == Force::Order
            && (!self.is_whole || binding.any(|own| is_beyond_files(pieces.text(own)) || cites_others(own)))
    }

    pub(super) fn shown(&self) -> Message {
        const MOST_SHOWN: usize = 3;
        let more = self.patterns.len().checked_sub(MOST_SHOWN).filter(|more| *more > 0);
        message!(
            "{}{}",
            joined(self.patterns.iter().take(MOST_SHOWN).map(named), ", "),
            more.map(|more| message!(" and {} more", more))
        )
    }
}

pub(super) fn is_beyond_files(order: &str) -> bool {
    let mut code = order.split('`').skip(1).step_by(2);
    let prose: String = order.split('`').step_by(2).collect();
    Wording::of(&prose).has(BEYOND_FILES)
        || code.any(|code| code.split_once(' ').is_some_and(|(program, _)| is_among(program, PROGRAMS)))
}

/// The kinds of source file that the project has.
fn source_endings(subject: &Subject) -> Vec<&'static str> {
    let files = subject.project.listing().files.iter().filter(|file| !file.starts_with('.'));
    let present: HashSet<&str> = files.filter_map(|file| Some(file.rsplit_once('.')?.1)).collect();
    SOURCE_ENDINGS.split(' ').filter(|ending| present.contains(ending)).collect()
}

/// The project's files and folders that are named in code spans.
fn cited(subject: &Subject, document: &Document, range: &Range<usize>) -> Vec<String> {
    let spans = document.outline.spans_in(range).iter().map(|span| document.text(span).trim_start_matches("./"));
    let paths = spans.filter(|text| text.contains('/') && !text.starts_with('/') && !text.contains(".."));
    paths
        .filter(|path| subject.exists(&document.base.join(path)))
        .map(|path| path.trim_end_matches('/').to_owned())
        .collect()
}

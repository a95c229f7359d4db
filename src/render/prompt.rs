//! `trim --print prompt`: the text from which the user's own model writes a plan.

use std::collections::HashMap;
use std::fmt::Write;

use crate::model::figure::plural;
use crate::model::size::grouped;
use crate::model::{Tokens, paths};
use crate::report::trim::{Trim, TrimFile, TrimLayout, TrimSection};

const GUIDE: &str = include_str!("prompt.md");
/// What stays behind of a smaller section would cost as much as it does.
const SMALLEST_LISTED: Tokens = Tokens(40);

pub(crate) fn trim(report: &Trim, home: &str) -> String {
    let short = |path: &str| paths::short(path, &report.project, home);
    let mut sections: HashMap<&str, Vec<&TrimSection>> = HashMap::new();
    report.sections.iter().for_each(|section| sections.entry(&section.path).or_default().push(section));
    let in_files: Tokens = report.files.iter().map(|file| file.tokens).sum();
    let mut text = format!("{GUIDE}\n## What loads at startup\n\nThe project is `{}`. ", report.project);
    let _ = write!(text, "These files take {} tokens (counted).", grouped(in_files));
    if let Some(target) = report.target {
        let excess = grouped(report.before.editable - target);
        let _ = write!(text, " The user would like {excess} fewer. Where that would cost the sense, stop short of it.");
    }
    text += " A section's size includes its subsections, and the smallest are not listed.\n";
    for file in &report.files {
        let _ =
            writeln!(text, "\n### `{}`: {} tokens\n{}", short(&file.path), grouped(file.tokens), remarks(file, &short));
        let listed =
            sections.get(file.path.as_str()).into_iter().flatten().filter(|section| section.tokens >= SMALLEST_LISTED);
        listed.filter(|_| file.obstacle.is_none()).for_each(|section| text += &section_line(section));
    }
    report.layout.iter().for_each(|layout| text += &evidence(layout));
    text
}

fn remarks(file: &TrimFile, short: &dyn Fn(&str) -> String) -> String {
    let remarks = [
        file.imported_by.as_ref().map(|importer| format!("`{}` imports it.", short(importer))),
        file.is_for_people.then(|| "People may read it too, so move it whole or not at all.".to_owned()),
        file.is_personal.then(|| "It is the user's own, and loads in all their projects.".to_owned()),
        file.is_read_by_other_tools.then(|| "Other tools read it, and they know no `paths`: use pointers.".to_owned()),
        file.obstacle.as_ref().map(|obstacle| format!("It cannot be edited: {obstacle}.")),
        file.obstacle_to_paths.as_ref().map(|obstacle| format!("Its sections can only get pointers: {obstacle}.")),
    ];
    let remarks: Vec<String> = remarks.into_iter().flatten().collect();
    if remarks.is_empty() { String::new() } else { format!("\n{}\n", remarks.join(" ")) }
}

fn section_line(section: &TrimSection) -> String {
    let heading = serde_json::Value::from(section.heading.as_str());
    let indent = "  ".repeat(section.level - 1);
    let mut line = format!("{indent}- line {}, {heading}: {}", section.line, grouped(section.tokens));
    if section.obstacle.is_some() {
        line += "; generated, so it cannot move";
    } else if section.is_data {
        line += "; only code and tables";
    }
    if !section.names.is_empty() {
        let names: Vec<String> = section.names.iter().map(|name| format!("`{name}`")).collect();
        line += &format!("; names {}", names.join(", "));
    }
    line + "\n"
}

fn evidence(layout: &TrimLayout) -> String {
    let top_files: Vec<&str> = layout.top_files.iter().map(|file| file.as_str()).collect();
    let mut text = format!(
        "\n## The repository and its sessions\n\nIts root is `{}`, with the files {}.\n\n",
        layout.root,
        top_files.join(", ")
    );
    text += &match layout.sessions {
        0 => "No session of this project was found, so nothing shows which files are opened most.\n\n".to_owned(),
        count => format!(
            "Of the last {}, {} had a compaction. Each folder below says in how many of them a file there was opened. \
             Text with the paths of a folder that nearly all of them open saves little.\n\n",
            plural(count, "session"),
            layout.compacted_sessions
        ),
    };
    for folder in &layout.folders {
        let endings: Vec<String> = folder.endings.iter().map(|ending| format!(".{ending}")).collect();
        let opened = if layout.sessions > 0 { format!("; opened in {}", folder.sessions) } else { String::new() };
        let _ =
            writeln!(text, "- `{}/`: {} ({}){opened}", folder.path, plural(folder.files, "file"), endings.join(" "));
    }
    text
}

//! Links in a text that moves.

use std::ops::Range;
use std::path::Path;

use super::document::Document;
use super::outline::Link;
use crate::model::paths;
use crate::read::workspace::tree::Tree;

/// What each link's target must become for the text to stand in another folder.
pub(crate) fn retargeted(document: &Document, tree: &dyn Tree, folder: &Path) -> Vec<(Range<usize>, String)> {
    let from_there = |path: &str| paths::relative(path, &paths::text(folder)).replace(' ', "%20");
    let retarget = |link: &Link| {
        let start = link.range.start + document.text(&link.range).rfind(&link.target).filter(|_| !link.is_wiki)?;
        let written = link.target.split(['#', '?']).next()?;
        let target = if link.target.starts_with('#') {
            from_there(&paths::text(&document.real_path))
        } else {
            // One that is written from the project's root works as well as it did.
            tree.node(&document.folder().join(link.file().filter(|file| !file.starts_with('/'))?))?;
            let resolved = paths::resolve(written, &paths::text(document.folder()));
            from_there(&resolved) + if written.ends_with('/') { "/" } else { "" }
        };
        (target != written).then(|| (start..start + written.len(), target))
    };
    document.outline.links.iter().filter_map(retarget).collect()
}

/// The name by which a link reaches a heading, as GitHub makes it.
pub(crate) fn anchor(title: &str) -> String {
    let is_kept = |character: &char| character.is_alphanumeric() || " -_".contains(*character);
    title.trim().to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-")
}

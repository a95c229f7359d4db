//! Links in a text that moves, and links to it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use unicode_normalization::char::is_combining_mark;

use super::document::ProseDocument;
use super::outline::{Link, range_of};
use crate::model::paths;
use crate::read::workspace::tree::Tree;

/// For each anchor that changes, given as a real path and a name, its new file and name.
pub(crate) type MovedAnchors = HashMap<(PathBuf, String), (PathBuf, String)>;

/// Where a link's target is written, and what it must be once the link stands in `file`. `None` if it can stay.
pub(crate) fn retargeted(
    document: &ProseDocument,
    link: &Link,
    tree: &dyn Tree,
    file: &Path,
    anchors: &MovedAnchors,
) -> Option<(Range<usize>, String)> {
    let place = written_target(document, link).filter(|_| !link.is_wiki && !document.is_by_reference(link))?;
    let old = document.text(&place);
    let (written, suffix) = old.split_at(old.find(['#', '?']).unwrap_or(old.len()));
    let named = if written.is_empty() { document.real_path.clone() } else { document.folder().join(link.file()?) };
    let real = tree.real_path(&named);
    let moved = real.clone().zip(link.anchor()).and_then(|old| anchors.get(&old));
    let from_there = |path: &str| paths::relative(path, paths::parent(&paths::text(file)));
    let way_to = |path: &Path| if path == file { String::new() } else { escaped(&from_there(&paths::text(path))) };
    // A link that starts from the project's root works as well as it did.
    let is_from_root =
        written.starts_with('/') || (real.is_none() && tree.node(&document.base.join(written)).is_some());
    let target = match moved {
        Some((path, anchor)) => format!("{}#{anchor}", way_to(path)),
        None if is_from_root || file == document.real_path => return None,
        None if written.is_empty() => way_to(&named) + suffix,
        None => {
            // A folder above the file has a way only by what is in it.
            let inside = paths::resolve(&format!("{written}/_"), &paths::text(document.folder()));
            let folder = from_there(&inside).trim_end_matches('_').replace(' ', "%20");
            let way = if written.ends_with('/') { &folder } else { folder.trim_end_matches('/') };
            format!("{}{suffix}", if way.is_empty() { "." } else { way })
        }
    };
    (target != old).then_some((place, target))
}

/// Where the target stands in a link or a definition, with the escapes that it was written with.
fn written_target(document: &ProseDocument, link: &Link) -> Option<Range<usize>> {
    let text = document.text(&link.range);
    if text == link.target {
        return Some(link.range.clone());
    }
    let is_inline = text.ends_with(')') && text.contains("](");
    let (_, rest) = if is_inline { text.strip_suffix(')')?.rsplit_once("](")? } else { text.split_once("]:")? };
    let target = match rest.trim_start().strip_prefix('<') {
        Some(bracketed) => bracketed.split('>').next()?,
        None => rest.split_whitespace().next()?,
    };
    Some(range_of(target, &document.source))
}

/// A path as the target of a link.
pub(crate) fn escaped(path: &str) -> String {
    path.replace('%', "%25").replace(' ', "%20").replace('(', "%28").replace(')', "%29").replace('#', "%23")
}

/// The names by which links reach the headings of one file, as GitHub makes them.
pub(crate) fn anchors<'a>(titles: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let is_kept =
        |character: &char| character.is_alphanumeric() || is_combining_mark(*character) || " -_".contains(*character);
    let mut uses: HashMap<String, usize> = HashMap::new();
    let anchor = |title: &str| {
        let name = title.trim().to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-");
        let earlier = *uses.entry(name.clone()).and_modify(|count| *count += 1).or_default();
        if earlier == 0 { name } else { format!("{name}-{earlier}") }
    };
    titles.into_iter().map(anchor).collect()
}

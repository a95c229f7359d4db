//! Fitting a text to its room: the most important items go in first, and each stays whole.

use crate::model::paths;
use crate::model::text::{Carried, utf16_len};

/// What goes in first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// The record, which was made to fit.
    Always,
    Vital,
    High,
    Medium,
    Low,
    /// Never the reason that a text is longer than usual.
    Spare,
    /// As `Spare`, and after it.
    Filler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ListShape {
    Numbered,
    Bullets,
    /// Short items on the heading's line.
    Run,
    /// As `Run`, with the files of one folder in braces.
    Paths,
    /// Lines as they are.
    Block,
}

/// Lengths in UTF-16 units.
#[derive(Clone, Copy, Debug)]
pub(super) struct Room {
    pub(super) usual: usize,
    pub(super) most: usize,
    /// What the record may take before any other section but the pins.
    pub(super) record: usize,
    pub(super) is_one_line: bool,
}

impl Room {
    pub(super) fn at_most(self, units: usize) -> Self {
        Self { usual: self.usual.min(units), most: self.most.min(units), record: self.record.min(units), ..self }
    }
}

pub(super) struct DraftItem {
    pub(super) text: String,
    pub(super) need: Need,
    /// Its place in the section; items are chosen in the order that they are given.
    pub(super) place: usize,
}

struct DraftSection {
    heading: String,
    shape: ListShape,
    items: Vec<DraftItem>,
    /// Whether to say how many items were left out.
    is_counted: bool,
    is_masked: bool,
    chosen: Vec<usize>,
    text: String,
}

pub(super) struct DraftText {
    room: Room,
    /// What ends a section of a text on one line.
    stop: &'static str,
    sections: Vec<DraftSection>,
}

impl DraftText {
    pub(super) fn new(room: Room) -> Self {
        Self { room, stop: ". ", sections: Vec::new() }
    }

    pub(super) fn with_stop(self, stop: &'static str) -> Self {
        Self { stop, ..self }
    }

    /// A section whose items are shown in the order given, each with the need that its index gets.
    pub(super) fn list(
        &mut self,
        heading: &str,
        shape: ListShape,
        texts: impl IntoIterator<Item = String>,
        need: impl Fn(usize) -> Need,
    ) {
        self.ranked(
            heading,
            shape,
            texts.into_iter().enumerate().map(|(place, text)| DraftItem { text, need: need(place), place }),
        );
    }

    pub(super) fn ranked(&mut self, heading: &str, shape: ListShape, items: impl IntoIterator<Item = DraftItem>) {
        let items = items.into_iter().collect();
        self.sections.push(DraftSection {
            heading: heading.to_owned(),
            shape,
            items,
            is_counted: false,
            is_masked: true,
            chosen: Vec::new(),
            text: String::new(),
        });
    }

    /// Makes the latest section end in `(+3)` when three of its items do not fit.
    pub(super) fn count_the_rest(&mut self) {
        if let Some(section) = self.sections.last_mut() {
            section.is_counted = true;
        }
    }

    /// Leaves the latest section as it is, even where it holds a credential.
    pub(super) fn spare_the_mask(&mut self) {
        if let Some(section) = self.sections.last_mut() {
            section.is_masked = false;
        }
    }

    /// The sections between an opening and a closing, which are always there. Items less needed than `up_to` stay out.
    pub(super) fn finish(mut self, opening: &str, closing: &str, up_to: Need) -> String {
        let gap = if self.room.is_one_line { " " } else { "\n\n" };
        let end = if self.room.is_one_line { self.stop } else { gap };
        let mut length = utf16_len(opening) + utf16_len(closing) + gap.len();
        let mut order: Vec<(Need, usize, usize)> = Vec::new();
        for (at, section) in self.sections.iter().enumerate() {
            order.extend(section.items.iter().enumerate().map(|(index, item)| (item.need, at, index)));
        }
        order.retain(|(need, ..)| *need <= up_to);
        order.sort_unstable();
        for peers in order.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
            let (need, section) = (peers[0].0, &mut self.sections[peers[0].1]);
            let limit = if need >= Need::Spare { self.room.usual } else { self.room.most };
            let mut add = |indices: &[usize]| {
                let others = length - utf16_len(&section.text);
                let is_added = section.add(indices, limit.saturating_sub(others), self.room.is_one_line, end);
                length = others + utf16_len(&section.text);
                is_added
            };
            // They often all fit, and each try writes the whole section.
            let indices: Vec<usize> = peers.iter().map(|peer| peer.2).collect();
            if indices.len() == 1 || !add(&indices) {
                indices.chunks(1).for_each(|index| _ = add(index));
            }
        }
        let text = |own: DraftSection| if own.is_masked { Carried::new(own.text).to_string() } else { own.text };
        let body: String = self.sections.into_iter().map(text).collect();
        format!("{opening}{gap}{body}{closing}").trim().to_owned()
    }
}

impl DraftSection {
    /// Takes these items, if the section then has at most `most` units.
    fn add(&mut self, indices: &[usize], most: usize, is_one_line: bool, end: &str) -> bool {
        let least = |&index: &usize| match &self.items[index].text {
            path if self.shape == ListShape::Paths => utf16_len(paths::file_name(path)),
            text => utf16_len(text),
        };
        if utf16_len(&self.text) + indices.iter().map(least).sum::<usize>() > most {
            return false;
        }
        self.chosen.extend(indices);
        let text = self.render(is_one_line) + end;
        let fits = utf16_len(&text) <= most;
        if fits {
            self.text = text;
        } else {
            self.chosen.truncate(self.chosen.len() - indices.len());
        }
        fits
    }

    fn render(&self, is_one_line: bool) -> String {
        let mut items: Vec<&DraftItem> = self.chosen.iter().map(|&index| &self.items[index]).collect();
        items.sort_by_key(|item| item.place);
        let texts: Vec<&str> = items.iter().map(|item| item.text.as_str()).collect();
        let left_out = self.items.len() - items.len();
        let rest = if self.is_counted && left_out > 0 { format!(" (+{left_out})") } else { String::new() };
        let body = match self.shape {
            ListShape::Paths => grouped(&texts),
            ListShape::Run => texts.join(", "),
            _ if is_one_line => texts.join("; "),
            ListShape::Numbered => {
                texts.iter().enumerate().map(|(index, text)| format!("\n{}. {text}", index + 1)).collect()
            }
            ListShape::Bullets => texts.iter().map(|text| format!("\n- {text}")).collect(),
            ListShape::Block => format!("\n{}", texts.join("\n\n")),
        };
        match (is_one_line, body.starts_with('\n')) {
            (true, _) => format!("{}{body}{rest}", self.heading),
            (false, true) if !rest.is_empty() => format!("{}{body}\n{}", self.heading.trim_end(), rest.trim_start()),
            (false, true) => format!("{}{body}", self.heading.trim_end()),
            (false, false) => format!("{}{body}{rest}", self.heading),
        }
    }
}

/// Whether a path, as the texts spell it, leads out of the project.
pub(super) fn is_outside(path: &str) -> bool {
    paths::is_absolute(path) || path.starts_with(['~', '…']) || path.starts_with("../")
}

/// `README.md, src/{a.rs, pay/b.rs}`: the shortest way to write these paths with one level of braces.
fn grouped(files: &[&str]) -> String {
    let (mut plain, odd): (Vec<&str>, Vec<&str>) = files.iter().partition(|file| !file.contains([' ', ',', '{', '}']));
    plain.sort_unstable();
    let (outside, inside): (Vec<&str>, Vec<&str>) = plain.iter().partition(|file| is_outside(file));
    let groups = [inside, outside].into_iter().filter(|files| !files.is_empty()).map(|files| below(&files, 0));
    groups.chain(odd.into_iter().map(|file| format!("`{file}`"))).collect::<Vec<_>>().join(", ")
}

/// Braces after a folder such as `[slug]` or `(shop)` would read as a pattern.
fn is_literal(folder: &str) -> bool {
    !folder.contains(['[', '(', '@', '$', '+', '~']) || folder.starts_with("~/") && is_literal(&folder[1..])
}

/// Sorted paths that share a folder of this many bytes.
fn below(files: &[&str], folder: usize) -> String {
    let braced = |files: &[&str]| match files {
        [first, _, ..] if folder > 1 && is_literal(&first[..folder]) => {
            let names: Vec<&str> = files.iter().map(|file| &file[folder..]).collect();
            format!("{}{{{}}}", &files[0][..folder], names.join(", "))
        }
        _ => files.join(", "),
    };
    let child = |file: &str| file[folder..].find(['/', '\\']).map(|at| folder + at + 1);
    if let Some(end) = child(files[0]).filter(|&end| files.iter().all(|file| file.starts_with(&files[0][..end]))) {
        return below(files, end);
    }
    let (mut shared, mut apart) = (Vec::new(), Vec::new());
    for family in files.chunk_by(|one, other| child(one).is_some_and(|end| other.starts_with(&one[..end]))) {
        let alone = child(family[0]).filter(|_| family.len() > 1).map(|end| below(family, end));
        match alone.filter(|alone| alone.len() < family.iter().map(|file| file.len() - folder + 2).sum()) {
            Some(alone) => apart.push(alone),
            None => shared.extend(family),
        }
    }
    let shared = (!shared.is_empty()).then(|| braced(&shared));
    shared.into_iter().chain(apart).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(usual: usize, most: usize) -> String {
        let mut draft = DraftText::new(Room { usual, most, record: 0, is_one_line: true });
        draft.list("Spare: ", ListShape::Run, ["x".to_owned()], |_| Need::Spare);
        let files = ["src/a.rs", "src/b.rs", "a/much/longer/path/c.rs"].map(str::to_owned);
        draft.list("Files: ", ListShape::Paths, files, |_| Need::High);
        draft.count_the_rest();
        draft.finish("Go", "End.", Need::Filler)
    }

    #[test]
    fn the_needed_items_fit_first_and_the_rest_are_counted() {
        assert_eq!(line(40, 50), "Go Files: src/{a.rs, b.rs} (+1). End.");
        assert_eq!(line(50, 50), "Go Spare: x. Files: src/{a.rs, b.rs} (+1). End.");
    }

    #[test]
    fn a_folder_is_written_once_unless_it_reads_as_a_pattern() {
        assert_eq!(grouped(&["/a/memory/x.md", "/a/memory/y.md"]), "/a/memory/{x.md, y.md}");
        assert_eq!(grouped(&["app/[id]/x.ts", "app/[id]/y.ts"]), "app/[id]/x.ts, app/[id]/y.ts");
    }
}

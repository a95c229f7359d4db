//! Finding output styles, and the one that is selected.

use std::collections::HashSet;

use super::scan::{Scan, stem};
use crate::read::workspace::plugins::Plugin;
use crate::read::workspace::styles::OutputStyle;
use crate::read::workspace::{Load, SkipCause, Supplier};

pub(super) fn find(scan: &Scan, plugins: &[Plugin]) -> Vec<OutputStyle> {
    let mut own = scan.supplying("output-styles");
    own.sort_by_key(|(origin, _)| *origin == Supplier::User);
    let of_plugins = plugins.iter().filter_map(|plugin| {
        Some((Supplier::Plugin, plugin.folder.as_ref()?.join("output-styles"), format!("{}:", plugin.name)))
    });
    let (mut styles, mut seen) = (Vec::new(), HashSet::new());
    for (origin, folder, prefix) in
        own.into_iter().map(|(origin, folder)| (origin, folder, String::new())).chain(of_plugins)
    {
        for document in scan.markdown_below(&folder).iter().filter_map(|path| scan.read_once(path, &mut seen)) {
            let name = prefix.clone() + &document.front_matter.text("name").unwrap_or_else(|| stem(&document.path));
            styles.push(OutputStyle { origin, name, document, load: Load::Never(SkipCause::NotSelected) });
        }
    }
    let is_forced = |style: &OutputStyle| {
        style.origin == Supplier::Plugin && style.document.front_matter.is_true("force-for-plugin")
    };
    let is_named = |style: &OutputStyle| scan.settings.text("outputStyle") == Some(&style.name);
    if let Some(selected) = styles.iter().position(is_forced).or_else(|| styles.iter().position(is_named)) {
        styles[selected].load = Load::unless(scan.settings.bare_by().map(SkipCause::SwitchedOff));
    }
    styles
}

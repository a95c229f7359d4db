//! SVG as PNG. The only file that knows resvg.

use std::sync::Arc;

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree, fontdb};

use crate::model::{Explain, Result};

/// Sharp on a dense screen.
const SCALE: f32 = 2.0;
/// The embedded font, whatever the system has, so that a chart looks the same everywhere.
const STYLE: &str = "text { font-family: 'DejaVu Sans'; font-stretch: semi-condensed }";

pub(crate) fn rasterise(svg: &str) -> Result<Vec<u8>> {
    let needs_system_fonts = !svg.chars().all(is_embedded);
    let fonts = FontdbResolver::new(move || fonts(needs_system_fonts));
    let options = Options { style_sheet: Some(STYLE.to_owned()), ..Options::default() };
    let tree = Tree::from_str(svg, &options, &Resolvers { font: &fonts, ..Resolvers::default() })?;
    let (width, height) = (tree.size().width() * SCALE, tree.size().height() * SCALE);
    let mut picture = Pixmap::new(width as u32, height as u32).context("the chart is too large for a PNG")?;
    resvg::render(&tree, Transform::from_scale(SCALE, SCALE), &mut picture.as_mut());
    Ok(picture.encode_png()?)
}

/// Latin, Greek, Cyrillic, punctuation and arrows.
fn is_embedded(character: char) -> bool {
    matches!(character, '\0'..='\u{4ff}' | '\u{2000}'..='\u{22ff}')
}

fn fonts(with_system: bool) -> fontdb::Database {
    let mut fonts = fontdb::Database::new();
    for font in [dejavu::sans_condensed::regular(), dejavu::sans_condensed::bold()] {
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(font)));
    }
    if with_system {
        let mut system = fontdb::Database::new();
        system.load_system_fonts();
        let mut faces: Vec<_> = system.faces().cloned().collect();
        faces.sort_by_cached_key(unlikeness);
        for face in faces {
            fonts.push_face_info(face);
        }
    }
    fonts
}

/// resvg falls back on the first face that has a character, so those most like the chart's own come first.
fn unlikeness(face: &fontdb::FaceInfo) -> impl Ord + use<> {
    const SANS_SERIF: [&str; 5] = ["Sans", "Gothic", "Hei", "PingFang", "Segoe"];
    let name = face.post_script_name.clone();
    let is_sans = SANS_SERIF.iter().any(|word| name.contains(word)) && !name.contains("Mono");
    (!is_sans, face.style != fontdb::Style::Normal, face.weight.0.abs_diff(fontdb::Weight::NORMAL.0), name)
}

//! Reports as terminal text: the answer first, then the evidence, then what to type.

mod active;
pub(crate) mod advice;
mod audit;
mod budget;
mod count;
mod overview;
mod plan;
mod profile;
mod recall;
mod review;
pub(crate) mod screen;
pub(crate) mod session;
mod sessions;
mod table;
pub(crate) mod trim;
mod tune;
mod undo;
mod whatif;
mod wrap;

mod notices;

use screen::Screen;

/// A report that can show itself on a terminal.
pub(crate) trait Draw {
    fn draw(&self, screen: &mut Screen);
}

//! What one client version loads at startup. The values are in `startup.toml`.

use serde::Deserialize;

pub(super) const DATA: &str = include_str!("startup.toml");

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct StartupFacts {
    pub(crate) import_depth: usize,
}

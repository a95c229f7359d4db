//! API list prices.

#[derive(Debug)]
pub(crate) struct Prices;

impl Prices {
    pub(super) fn new(_overrides: &toml::Table) -> anyhow::Result<Self> {
        Ok(Self)
    }
}

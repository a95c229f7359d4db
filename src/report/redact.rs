//! Reports that are safe to share.

pub(crate) fn redact<R>(_document: &R) -> anyhow::Result<R> {
    anyhow::bail!("--redact is not available yet")
}

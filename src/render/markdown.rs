//! Markdown for pull requests.

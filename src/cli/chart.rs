//! `--chart FILE`.

//! Outside Unix, a new file takes its access from its folder.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::read::journal::Access;

pub(super) fn of(_source: &Path, _target: &Path) -> Option<Access> {
    None
}

pub(super) fn grant(_file: &File, _access: &Access) {}

pub(super) fn imitate(_draft: &File, _earlier: &Path) -> io::Result<bool> {
    Ok(true)
}

//! Outside Unix, a new file takes its access from its folder.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::read::journal::AccessRights;

pub(super) fn of(_source: &Path, _target: &Path) -> Option<AccessRights> {
    None
}

pub(super) fn grant(_file: &File, _access: &AccessRights) {}

pub(super) fn imitate(_draft: &File, _earlier: &Path) -> io::Result<bool> {
    Ok(true)
}

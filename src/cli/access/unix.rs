//! Who may read a file on Unix, and how that passes to the file that takes its text.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use xattr::FileExt;

use crate::read::journal::{AccessRights, Bytes};

/// The extended attribute in which Linux keeps a file's access control list.
const ACL: &str = "system.posix_acl_access";
const OWNERS_BITS: u32 = 0o700;
/// With these, the group and all others can pass through a folder.
const OPEN_TO_ALL: u32 = 0o011;

/// The access that lets no more people read `target` than can read `source`.
pub(super) fn of(source: &Path, target: &Path) -> Option<AccessRights> {
    let file = source.metadata().ok()?;
    let is_closed = |folder: &Path| !folder.metadata().is_ok_and(|folder| folder.mode() & OPEN_TO_ALL == OPEN_TO_ALL);
    let mut folders_left = source.ancestors().skip(1).take_while(|folder| !target.starts_with(folder));
    let kept_bits = if folders_left.any(is_closed) { OWNERS_BITS } else { 0o777 };
    let acl = xattr::get_deref(source, ACL).ok().flatten().map(Bytes);
    Some(AccessRights { mode: Some(file.mode() & kept_bits), group: Some(file.gid()), acl })
}

/// Gives a new file this access. Where the system refuses a part of it, fewer people can read the file, and never more.
pub(super) fn grant(file: &File, access: &AccessRights) {
    let Some(mode) = access.mode else { return };
    let has_group = fchown(file, None, access.group).is_ok();
    let has_acl = match &access.acl {
        Some(Bytes(acl)) => has_group && file.set_xattr(ACL, acl).is_ok(),
        None => drop_inherited_acl(file).is_ok(),
    };
    let granted = match (has_acl, has_group) {
        (true, true) => mode,
        (true, false) => without_regard_to_group(mode),
        (false, _) => mode & OWNERS_BITS,
    };
    // The file was made private, and stays so if this fails.
    let _ = file.set_permissions(Permissions::from_mode(granted));
}

/// A folder can hand each new file a list that names further readers.
fn drop_inherited_acl(file: &File) -> io::Result<()> {
    if matches!(file.get_xattr(ACL), Ok(Some(_))) { file.remove_xattr(ACL) } else { Ok(()) }
}

/// Leaves the group and the others only what both of them had.
fn without_regard_to_group(mode: u32) -> u32 {
    let common = (mode >> 3) & mode & 0o7;
    (mode & OWNERS_BITS) | (common << 3) | common
}

/// Makes the draft like the file that it is to replace, and says whether a rename would then lose nothing.
pub(super) fn imitate(draft: &File, earlier: &Path) -> io::Result<bool> {
    let earlier = File::open(earlier)?;
    let (new, old) = (draft.metadata()?, earlier.metadata()?);
    let has_same_owner = (new.uid(), new.gid()) == (old.uid(), old.gid());
    Ok(old.nlink() == 1 && has_same_owner && copy_attributes(&earlier, draft).is_ok())
}

fn copy_attributes(from: &File, to: &File) -> io::Result<()> {
    let (wanted, present) = (attributes(from)?, attributes(to)?);
    for name in present.keys().filter(|name| !wanted.contains_key(*name)) {
        to.remove_xattr(name)?;
    }
    for (name, value) in wanted.iter().filter(|(name, value)| present.get(*name) != Some(value)) {
        to.set_xattr(name, value)?;
    }
    Ok(())
}

fn attributes(file: &File) -> io::Result<BTreeMap<OsString, Vec<u8>>> {
    // A file system that cannot list attributes has none.
    let names = file.list_xattr().into_iter().flatten();
    names.map(|name| file.get_xattr(&name).map(|value| (name, value.unwrap_or_default()))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_group_gets_only_what_everyone_had() {
        assert_eq!([0o664, 0o640, 0o604].map(without_regard_to_group), [0o644, 0o600, 0o600]);
    }
}

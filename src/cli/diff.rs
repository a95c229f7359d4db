//! A patch as `--diff` prints it.

use super::context::Context;
use crate::model::text::Words;
use crate::model::{Notice, Notices};
use crate::patch::Patch;
use crate::read::workspace::repository::Repository;
use crate::render::log;

/// Its paths start from the repository's root, as `git apply` takes them. A notice says when it will not apply here.
pub(super) fn shown(context: &Context, patch: &Patch, notices: &mut Notices) -> Words {
    let root = Repository::find(&context.env.cwd).map_or_else(|| context.env.cwd.clone(), |repository| repository.root);
    if patch.is_empty() {
        notices.push(Notice::new("empty-patch", "the patch is empty; without --diff, ctxplan says what else it found"));
    } else if patch.files().keys().any(|path| !path.starts_with(&root)) {
        notices.push(Notice::new(
            "outside-patch",
            "this patch has files outside the project, so `git apply` will refuse it",
        ));
    } else if dunce::canonicalize(".").is_ok_and(|here| here != root) {
        notices.push(Notice::new("patch-root", message!("the paths start from {}; apply the patch there", root)));
    }
    let diff = patch.diff(&root);
    Words::exact(&diff).filter(|_| log::inert(&diff) == diff).unwrap_or_else(|| {
        let message =
            "this patch masks a secret or a control character, so it will not apply; the files would get the real text";
        notices.push(Notice::new("masked-patch", message));
        Words::new(diff)
    })
}

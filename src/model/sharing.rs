//! One copy of a value that many hold.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashSet;

/// Points to the equal value among those that are known, or adds this one to them.
pub(crate) fn share<T: Eq + Hash>(value: &mut Arc<T>, known: &mut HashSet<Arc<T>>) {
    match known.get(value) {
        Some(shared) => *value = Arc::clone(shared),
        None => _ = known.insert(Arc::clone(value)),
    }
}

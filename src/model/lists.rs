//! Lists of bounded length.

pub(crate) fn keep_latest<T>(list: &mut Vec<T>, item: T, most: usize) {
    if list.len() >= most {
        list.remove(0);
    }
    list.push(item);
}

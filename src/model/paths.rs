//! Paths as text. A transcript may come from another system, so `std::path` cannot judge them.

use std::path::Path;

/// A path of this machine, for reports.
pub(crate) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Whether the path starts with a drive or a network share.
pub(crate) fn is_windows(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic()) || path.starts_with(r"\\")
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || is_windows(path)
}

/// One spelling for each file: absolute, without `.` or `..`, with its system's separator.
pub(crate) fn resolve(path: &str, base: &str) -> String {
    if is_resolved(path) && !is_windows(base) {
        return path.to_owned();
    }
    let joined = match path.as_bytes() {
        // Git Bash writes `D:\app` as `/d/app`.
        [b'/', drive, b'/', ..] if is_windows(base) && drive.is_ascii_alphabetic() => {
            format!("{}:{}", *drive as char, &path[2..])
        }
        _ if is_absolute(path) || base.is_empty() => path.to_owned(),
        _ => format!("{base}/{path}"),
    };
    let windows = is_windows(&joined);
    let mut parts: Vec<&str> = Vec::new();
    for part in joined.split(|character| character == '/' || (windows && character == '\\')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    if !windows {
        let root = if joined.starts_with('/') { "/" } else { "" };
        return format!("{root}{}", parts.join("/"));
    }
    let mut resolved = parts.join("\\");
    if joined.starts_with('\\') {
        resolved.insert_str(0, r"\\");
    } else if let Some(drive) = resolved.get_mut(..1) {
        drive.make_ascii_uppercase();
    }
    resolved
}

/// True of most paths in a transcript.
fn is_resolved(path: &str) -> bool {
    let is_name = |part: &[u8]| !matches!(part, b"" | b"." | b"..");
    path.strip_prefix('/').is_some_and(|rest| rest.as_bytes().split(|byte| *byte == b'/').all(is_name))
}

/// The path below `base`, with forward slashes; `None` outside it.
pub(crate) fn below(path: &str, base: &str) -> Option<String> {
    if base.is_empty() {
        return None;
    }
    if !is_windows(base) {
        return Some(path.strip_prefix(base.trim_end_matches('/'))?.strip_prefix('/')?.to_owned());
    }
    let (path, base) = (path.replace('\\', "/"), base.replace('\\', "/"));
    let base = base.trim_end_matches('/');
    let (head, rest) = path.split_at_checked(base.len())?;
    rest.strip_prefix('/').filter(|_| head.eq_ignore_ascii_case(base)).map(str::to_owned)
}

/// The way from a folder to a path, with `../` for each step up.
pub(crate) fn relative(path: &str, folder: &str) -> String {
    let folders = std::iter::successors(Some(folder), |folder| Some(parent(folder)));
    let mut folders = folders.take_while(|folder| !folder.is_empty()).enumerate();
    let found = folders.find_map(|(steps, folder)| Some("../".repeat(steps) + &below(path, folder)?));
    found.unwrap_or_else(|| path.to_owned())
}

pub(crate) fn file_name(path: &str) -> &str {
    last_separator(path).map_or(path, |separator| &path[separator + 1..])
}

pub(crate) fn parent(path: &str) -> &str {
    last_separator(path).map_or("", |separator| &path[..separator])
}

fn last_separator(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| matches!(byte, b'/' | b'\\'))
}

/// The path as its owner would write it: from the project, else from the home folder.
pub(crate) fn short(path: &str, project: &str, home: &str) -> String {
    below(path, project)
        .or_else(|| below(path, home).map(|rest| format!("~/{rest}")))
        .unwrap_or_else(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_has_one_spelling() {
        assert_eq!(resolve("./src/../a.rs", "/shop"), "/shop/a.rs");
        for spelling in ["src/a.go", r"d:\app\src\a.go", "D:/app/src/a.go", "/d/app/src/a.go"] {
            assert_eq!(resolve(spelling, r"D:\app"), r"D:\app\src\a.go");
        }
    }

    #[test]
    fn a_sibling_with_the_same_prefix_is_outside() {
        assert_eq!(below("/shop-2/a.rs", "/shop"), None);
        assert_eq!(below(r"d:\App\src\a.go", r"D:\app").as_deref(), Some("src/a.go"));
    }
}

//! The shell commands that the client counts as reading a file.

use crate::model::paths;

/// The files that a successful command line read. One part that does anything else voids the whole line.
pub(super) fn files_read(command: &str, cwd: &str) -> Vec<String> {
    let program = command.split_whitespace().next().unwrap_or("");
    if !matches!(program, "cat" | "nl" | "head" | "tail" | "sed" | "grep" | "rg" | "echo" | "printf")
        || command.contains(['|', '<', '>', '`'])
    {
        return Vec::new();
    }
    let parts: Vec<&str> =
        command.split("&&").flat_map(|part| part.split([';', '\n'])).filter(|part| !part.trim().is_empty()).collect();
    let mut files = Vec::new();
    for part in &parts {
        let words = shlex::split(part).unwrap_or_default();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        if matches!(words.first(), Some(&("echo" | "printf"))) {
            continue;
        }
        match file_of(&words, parts.len() == 1)
            .filter(|file| !file.starts_with('-') && !file.contains(['*', '?', '$', '{']))
        {
            Some(file) => files.push(absolute(file, cwd)),
            None => return Vec::new(),
        }
    }
    files
}

fn file_of<'a>(words: &[&'a str], is_alone: bool) -> Option<&'a str> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_count =
        |flag: &str| ["--lines=", "-n", "-"].iter().any(|start| flag.strip_prefix(start).is_some_and(is_number));
    let is_range = |script: &str| script.strip_suffix('p').is_some_and(|range| range.splitn(2, ',').all(is_number));
    match *words {
        ["cat" | "nl" | "head" | "tail", file] | ["cat", "-n" | "--number", file] | ["nl", "-ba", file] => Some(file),
        ["head" | "tail", count, file] if is_count(count) => Some(file),
        ["head" | "tail", "-n", count, file] if is_number(count) => Some(file),
        ["sed", "-n", script, file] if is_range(script) => Some(file),
        ["grep" | "rg", ref flags @ .., pattern, file]
            if is_alone && !pattern.starts_with('-') && prints_matching_lines(flags) =>
        {
            Some(file)
        }
        _ => None,
    }
}

fn prints_matching_lines(flags: &[&str]) -> bool {
    flags.iter().all(|flag| {
        let letters = flag.strip_prefix('-').or(flag.parse::<u32>().ok().map(|_| ""));
        letters.is_some_and(|letters| {
            letters.chars().all(|letter| letter.is_ascii_digit() || "nixwEFGPHhABC".contains(letter))
        })
    })
}

fn absolute(file: &str, cwd: &str) -> String {
    // The transcript does not give the home folder, but the working directory usually lies in it.
    let home =
        || cwd.split_inclusive(['/', '\\']).take(if cwd.starts_with("/root") { 2 } else { 3 }).collect::<String>();
    file.strip_prefix("~/").map_or_else(|| paths::resolve(file, cwd), |rest| paths::resolve(rest, &home()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_reads_of_one_file_count() {
        let reads = [
            "cat a",
            "cat -n a",
            "head -n 5 'a'",
            "tail -1 ~/shop/a",
            "sed -n '1,2p' a",
            "grep -i -A2 x a",
            "rg x a",
            "echo x && nl a",
        ];
        for command in reads {
            assert_eq!(files_read(command, "/home/dev/shop"), ["/home/dev/shop/a"], "{command}");
        }
        assert_eq!(files_read("cat a; cat b", "/shop"), ["/shop/a", "/shop/b"]);
    }

    #[test]
    fn anything_else_does_not() {
        let others = [
            "cat a | wc",
            "cd x && cat a",
            "cat a b",
            "cat *.rs",
            "cat a && ls",
            "grep -rn x a",
            "grep -c x a",
            "sed -i 1p a",
            "echo x && grep x a",
            "head -c 3 a",
        ];
        for command in others {
            assert!(files_read(command, "/shop").is_empty(), "{command}");
        }
    }
}

//! Lists the words of ctxplan's own source. `--redact` lets no other word through in a message.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let mut words = BTreeSet::new();
    collect(Path::new("src"), &mut words)?;
    let list = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("words.txt");
    fs::write(list, Vec::from_iter(words).join("\n"))
}

fn collect(path: &Path, words: &mut BTreeSet<String>) -> io::Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| collect(&entry?.path(), words));
    }
    if path.extension().is_some_and(|extension| extension == "rs" || extension == "toml") {
        let source = fs::read_to_string(path)?.replace("\\n", " ");
        // Tests are full of made-up names, which real users have too.
        let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
        words.extend(product.split(|letter: char| !letter.is_ascii_alphanumeric()).map(str::to_ascii_lowercase));
    }
    Ok(())
}

//! A repository's commits and objects, through git's plumbing commands.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::rc::Rc;

use jiff::Timestamp;

use crate::model::message::named;
use crate::model::text::Words;
use crate::model::{Explain, Result};
use crate::read::git::command;
use crate::read::workspace::repository::Repository;

#[derive(Clone, Debug)]
pub(crate) struct GitCommit {
    pub(crate) id: String,
    pub(crate) time: Timestamp,
    pub(crate) subject: String,
    pub(super) tree: String,
}

/// An entry of a git tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum GitObject {
    Folder(String),
    File(String),
    Link(String),
    Submodule,
}

pub(super) type GitFolder = BTreeMap<String, GitObject>;

pub(crate) struct Git {
    pub(crate) root: PathBuf,
    /// One `git cat-file --batch` serves every object.
    reader: RefCell<(Child, BufReader<ChildStdout>)>,
    folders: RefCell<HashMap<String, Rc<GitFolder>>>,
    blobs: RefCell<HashMap<String, Rc<[u8]>>>,
}

impl Git {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let repository = Repository::find(folder);
        let root = repository.with_context(|| message!("{} is not in a git repository", folder))?.root;
        let mut command = command(&root, &["cat-file", "--batch"]);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = spawned.context("cannot run git; install it, or put it on PATH")?;
        let output = BufReader::new(child.stdout.take().context("git gives no output")?);
        Ok(Self { root, reader: RefCell::new((child, output)), folders: RefCell::default(), blobs: RefCell::default() })
    }

    /// The newest `most` commits up to a revision, along first parents, newest first.
    pub(crate) fn commits(&self, revision: &str, most: usize) -> Result<Vec<GitCommit>> {
        let (limit, commit) = (format!("--max-count={most}"), format!("{revision}^{{commit}}"));
        let args = ["rev-list", "--first-parent", "--format=%H %T %ct %s", &limit, "--end-of-options", &commit, "--"];
        let output = command(&self.root, &args).output().context("cannot run git")?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let said = Words::new(said.lines().next().unwrap_or_default().trim_start_matches("fatal: "));
            bail!("git cannot read {} ({}); check the name, or fetch it first", named(revision), said);
        }
        Ok(String::from_utf8_lossy(&output.stdout).lines().filter_map(parse_commit).collect())
    }

    /// Whether the clone lacks the start of its history.
    pub(crate) fn is_shallow(&self) -> bool {
        let output = command(&self.root, &["rev-parse", "--is-shallow-repository"]).output();
        output.is_ok_and(|output| output.stdout.starts_with(b"true"))
    }

    pub(super) fn blob(&self, id: &str) -> io::Result<Rc<[u8]>> {
        cached(&self.blobs, id, || Ok(self.object(id)?.into()))
    }

    pub(super) fn folder(&self, id: &str) -> io::Result<Rc<GitFolder>> {
        cached(&self.folders, id, || Ok(parse_tree(&self.object(id)?, id.len() / 2).into()))
    }

    fn object(&self, id: &str) -> io::Result<Vec<u8>> {
        let (child, output) = &mut *self.reader.borrow_mut();
        let absent = || io::Error::other(message!("this clone does not hold its content"));
        child.stdin.as_mut().ok_or_else(absent)?.write_all(format!("{id}\n").as_bytes()).map_err(|_| absent())?;
        let mut header = String::new();
        output.read_line(&mut header)?;
        let size: usize = header.split_whitespace().nth(2).and_then(|size| size.parse().ok()).ok_or_else(absent)?;
        let mut content = vec![0; size + 1];
        output.read_exact(&mut content)?;
        content.truncate(size);
        Ok(content)
    }
}

impl Drop for Git {
    fn drop(&mut self) {
        // Waiting closes git's input, which ends it.
        let _ = self.reader.get_mut().0.wait();
    }
}

fn cached<T: Clone>(cache: &RefCell<HashMap<String, T>>, id: &str, make: impl Fn() -> io::Result<T>) -> io::Result<T> {
    if let Some(known) = cache.borrow().get(id) {
        return Ok(known.clone());
    }
    make().inspect(|made| drop(cache.borrow_mut().insert(id.to_owned(), made.clone())))
}

fn parse_commit(line: &str) -> Option<GitCommit> {
    let mut fields = line.splitn(4, ' ');
    let (id, tree) = (fields.next()?.to_owned(), fields.next()?.to_owned());
    let time = Timestamp::from_second(fields.next()?.parse().ok()?).ok()?;
    Some(GitCommit { id, time, subject: fields.next().unwrap_or_default().to_owned(), tree })
}

/// An entry is a mode, a space, a name, a zero byte and a binary id.
fn parse_tree(mut bytes: &[u8], id_length: usize) -> GitFolder {
    let mut folder = GitFolder::new();
    while let Some(zero) = memchr::memchr(0, bytes)
        && let Some((id, rest)) = bytes[zero + 1..].split_at_checked(id_length)
        && let Some((mode, name)) = String::from_utf8_lossy(&bytes[..zero]).split_once(' ')
    {
        let digits = id.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        let id = digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect();
        let object = match mode.trim_start_matches('0') {
            "40000" => GitObject::Folder(id),
            "120000" => GitObject::Link(id),
            "160000" => GitObject::Submodule,
            _ => GitObject::File(id),
        };
        folder.insert(name.to_owned(), object);
        bytes = rest;
    }
    folder
}

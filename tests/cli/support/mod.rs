//! A temporary home with a project in it, and the binary run inside them.

pub(crate) mod rollout;
pub(crate) mod session;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, UNIX_EPOCH};

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;
use serde_json::Value;

/// The time of every run: four weeks after the made-up sessions begin.
const NOW: &str = "2026-12-28T12:00:00Z";

pub(crate) fn now() -> Timestamp {
    NOW.parse().unwrap()
}

pub(crate) fn set_modified(path: impl AsRef<Path>, time: Timestamp) {
    let time = UNIX_EPOCH + Duration::from_millis(time.as_millisecond().try_into().unwrap());
    fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

pub(crate) struct Home {
    _folder: tempfile::TempDir,
    root: PathBuf,
    writes: AtomicI64,
}

impl Home {
    /// An empty home with the git project `shop`, where commands run.
    pub(crate) fn new() -> Self {
        Self::within(tempfile::tempdir().unwrap())
    }

    /// Makes a home whose path always has the same number of tokens, since the startup load holds paths.
    pub(crate) fn with_steady_path() -> Self {
        let parent = if cfg!(unix) { PathBuf::from("/tmp") } else { std::env::temp_dir() };
        let names = (0..1000).map(|attempt| format!("ctxplan{:09}{attempt:03}", std::process::id()));
        let mut folders = names.map(|name| tempfile::Builder::new().prefix(&name).rand_bytes(0).tempdir_in(&parent));
        Self::within(folders.find_map(Result::ok).unwrap())
    }

    fn within(folder: tempfile::TempDir) -> Self {
        let root = dunce::canonicalize(folder.path()).unwrap();
        let home = Self { _folder: folder, root, writes: AtomicI64::new(0) };
        home.write("shop/.git/HEAD", "ref: refs/heads/main\n");
        home
    }

    pub(crate) fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// The folder of ctxplan's cache, by this system's convention.
    pub(crate) fn cache(&self) -> PathBuf {
        let of_unix = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        self.path(if cfg!(windows) { "AppData/Local" } else { of_unix }).join("ctxplan/timelines")
    }

    /// The cache's entries, sorted.
    pub(crate) fn cached(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.cache()).into_iter().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    }

    /// Writes a file under the home, with its folders.
    ///
    /// The first is dated an hour before [`now`], and each further one a second later, so that git sees a change.
    pub(crate) fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        let earlier_writes = self.writes.fetch_add(1, Ordering::Relaxed);
        set_modified(&path, now() - SignedDuration::from_hours(1) + SignedDuration::from_secs(earlier_writes));
        path
    }

    pub(crate) fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// The folder that holds the transcripts and memory of `shop`, relative to the home.
    pub(crate) fn project_store(&self) -> String {
        let slug =
            self.path("shop").to_string_lossy().replace(|character: char| !character.is_ascii_alphanumeric(), "-");
        format!(".claude/projects/{slug}")
    }

    /// The binary, with a fixed clock and nothing of the real environment but `PATH`.
    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ctxplan"));
        command.args(args).current_dir(self.path("shop")).env_clear();
        command.envs(["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("HOME", &self.root).env("USERPROFILE", &self.root).env("TZ", "UTC");
        // Each system has its own place for caches, and these put them all under the home.
        command.env("LOCALAPPDATA", self.path("AppData/Local")).env("APPDATA", self.path("AppData/Roaming"));
        command.env("CTXPLAN_MANAGED_DIR", self.path("managed")).env("CTXPLAN_NOW", NOW);
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Run {
        self.run_with_input(args, "")
    }

    pub(crate) fn run_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Run {
        run_with_input(&mut self.command(args), input)
    }

    /// Those that `--help` lists, under every job.
    pub(crate) fn commands(&self) -> Vec<String> {
        let help = self.run(&["--help"]).stdout;
        let rows = help.lines().take_while(|line| *line != "Options:").filter_map(|line| line.strip_prefix("  "));
        let names: Vec<String> = rows.filter_map(|row| row.split(' ').next()).map(String::from).collect();
        assert!(names.iter().any(|name| name == "plan"), "{help}");
        names
    }

    /// The JSON of a command that must succeed.
    pub(crate) fn json(&self, args: &[&str]) -> Value {
        let run = self.run(&[args, &["--json"]].concat());
        assert_eq!(run.code, 0, "{args:?}: {}", run.stderr);
        run.json()
    }
}

/// Runs git in the project, at the fixed time, and gives what it prints.
pub(crate) fn git(home: &Home, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.current_dir(home.path("shop")).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    git.env("HOME", home.path("")).env("GIT_CONFIG_NOSYSTEM", "1");
    git.env("GIT_AUTHOR_DATE", NOW).env("GIT_COMMITTER_DATE", NOW);
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments);
    let run = Run::from(git.output().unwrap());
    assert_eq!(run.code, 0, "git {arguments:?}: {}", run.stderr);
    run.stdout
}

/// Commits all that is in the project.
pub(crate) fn commit(home: &Home) {
    for arguments in [&["init", "-q"][..], &["add", "-A"], &["commit", "-q", "-m", "Change"]] {
        git(home, arguments);
    }
}

/// A folder, the target of a link, or a file's bytes.
pub(crate) type Snapshot = BTreeMap<PathBuf, (Option<PathBuf>, Option<Vec<u8>>)>;

/// All that is in the home, but for git's and ctxplan's own files.
pub(crate) fn snapshot(home: &Home) -> Snapshot {
    let is_users = |entry: &walkdir::DirEntry| entry.file_name() != ".git" && entry.file_name() != "ctxplan";
    let entries =
        walkdir::WalkDir::new(&home.root).into_iter().filter_entry(is_users).map(|entry| entry.unwrap().into_path());
    entries
        .filter(|path| *path != home.path(".claude") && (*path == home.root || !home.cache().starts_with(path)))
        .map(|path| (path.clone(), (path.read_link().ok(), fs::read(path).ok())))
        .collect()
}

pub(crate) fn run_with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that fails early closes the pipe unread.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap().into()
}

/// So many cases from a fixed seed, unless `PROPTEST_CASES` and `FUZZ_SEED` ask for others.
pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    let number = |name, usual| std::env::var(name).ok().and_then(|value| value.parse().ok()).unwrap_or(usual);
    ProptestConfig {
        cases: number("PROPTEST_CASES", cases),
        rng_seed: RngSeed::Fixed(number("FUZZ_SEED", 1).into()),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    }
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

/// The elements of a JSON list.
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

/// The codes of a report's notices.
pub(crate) fn notice_codes(report: &Value) -> Vec<&str> {
    list(&report["notices"]).iter().filter_map(|notice| notice["code"].as_str()).collect()
}

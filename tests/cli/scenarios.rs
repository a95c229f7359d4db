//! The conformance scenarios without the client: against their expectations, and against what it was recorded to do.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{Home, Run, list};

/// The home folder in every scenario and recording.
const RECORDED_HOME: &str = "/home/dev";
const LONGEST_FOLDER_NAME: usize = 200;

#[test]
fn budget_predicts_every_startup() {
    check_all("startup", startup_faults);
}

#[test]
fn plan_predicts_every_compaction() {
    check_all("compaction", compaction_faults);
}

fn check_all(group: &str, faults_of: fn(&Stage, &Value) -> Vec<String>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance");
    let read = |path: PathBuf| -> Value {
        let text = fs::read_to_string(&path);
        let text = text.unwrap_or_else(|_| panic!("no {}; run tests/conformance/run.py --record", path.display()));
        serde_json::from_str(&text).unwrap()
    };
    let entries: Vec<_> = fs::read_dir(folder.join("scenarios").join(group)).unwrap().map(Result::unwrap).collect();
    assert!(!entries.is_empty());
    let mut faults = Vec::new();
    for entry in entries {
        let recording = read(folder.join("recordings").join(group).join(entry.file_name()));
        let found = faults_of(&Stage::new(read(entry.path())), &recording);
        faults.extend(found.into_iter().map(|fault| format!("{}: {fault}", entry.file_name().display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn startup_faults(stage: &Stage, recording: &Value) -> Vec<String> {
    let (scenario, expect) = (&stage.scenario, &stage.scenario["expect"]);
    for line in strings(&scenario["setup"]) {
        let mut shell = Command::new("sh");
        shell.args(["-c", &stage.moved(line)]).current_dir(&stage.root).env_clear();
        let output = shell.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &stage.root).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    }
    let model = scenario["model"].as_str().unwrap_or("claude-opus-5");
    let budget = stage.ask(["budget", "--model", model].into_iter().chain(strings(&scenario["args"])));
    let items = || list(&budget["items"]).iter().filter(|item| item["load"] == "startup");
    let is_file = |item: &&Value| ["instructions", "import", "rule", "memory_index"].iter().any(|k| item["kind"] == *k);
    let files: Vec<&Value> = items().filter(is_file).collect();

    let mut faults = Vec::new();
    let loaded: Vec<String> = strings(&expect["loaded"]).map(|name| stage.path(name)).collect();
    differ(&mut faults, "loaded", &files.iter().map(|file| file["path"].clone()).collect(), &json!(loaded));
    let is_as_recorded = |name: &str| !scenario["files"][name].to_string().contains(RECORDED_HOME);
    for (name, tokens) in members(&recording["files"]).filter(|(name, _)| is_as_recorded(name)) {
        let file = files.iter().find(|file| file["path"] == stage.path(name));
        differ(&mut faults, name, file.map_or(&Value::Null, |file| &file["tokens"]), tokens);
    }
    for key in ["described", "name_only", "agents"].into_iter().filter(|key| !expect[key].is_null()) {
        let is_meant = |item: &&Value| if key == "agents" { item["kind"] == "agent" } else { item["listing"] == key };
        let own = items().filter(is_meant).filter(|item| item["path"].is_string());
        differ(&mut faults, key, &sorted(own.filter_map(|item| item["name"].as_str())), &sorted(strings(&expect[key])));
    }
    let [total, sent] = [&budget["total"], &recording["total"]].map(|tokens| tokens.as_u64().unwrap());
    // Each file's heading holds its path, which is longer here than in the recording.
    if scenario["runs_commands"] != true && total.abs_diff(sent) * 100 > sent * 3 + 2000 * files.len() as u64 {
        faults.push(format!("total: {total}, but the client sent {sent}"));
    }
    faults
}

fn compaction_faults(stage: &Stage, recording: &Value) -> Vec<String> {
    let left = |name: &str| list(&recording["disk"]).iter().any(|file| file["path"] == name);
    for (name, _) in members(&stage.scenario["files"]).filter(|(name, _)| !left(name)) {
        fs::remove_file(stage.path(name)).unwrap();
    }
    for file in list(&recording["disk"]) {
        let name = file["path"].as_str().unwrap();
        if let Some(content) = unfolded(&file["content"]).as_str() {
            stage.home.write(name, stage.moved(content));
        }
        let modified = SystemTime::UNIX_EPOCH + Duration::from_millis(file["modified"].as_u64().unwrap());
        fs::File::open(stage.path(name)).unwrap().set_modified(modified).unwrap();
    }
    let mut transcript = String::new();
    for (index, record) in list(&recording["records"]).iter().enumerate() {
        let mut record = unfolded(record);
        let parent = index.checked_sub(1).filter(|_| record["subtype"] != "compact_boundary");
        record["parentUuid"] = json!(parent.map(|parent| parent.to_string()));
        (record["uuid"], record["sessionId"]) = (json!(index.to_string()), json!("recorded"));
        (record["cwd"], record["version"]) = (json!(stage.recorded_cwd()), recording["version"].clone());
        transcript += &format!("{record}\n");
    }
    // A skill's text must keep its length, on which the caps turn.
    let [recorded, moved] = [RECORDED_HOME, &stage.root].map(|home| format!("for this skill: {home}"));
    let path = stage.home.write("transcript.jsonl", stage.moved(&transcript).replace(&moved, &recorded));
    let (plan, expect) = (stage.ask(["plan", path.to_str().unwrap()]), &stage.scenario["expect"]);

    let mut faults = Vec::new();
    if let Some(trigger) = expect.get("trigger") {
        differ(&mut faults, "trigger_tokens", &plan["trigger_tokens"], trigger);
    }
    for (group, kind) in [("rules", "rule"), ("skills", "skill"), ("files", "file")] {
        for (name, fate) in members(&expect[group]) {
            let is_named = |entry: &&Value| entry["name"] == *name || entry["path"] == stage.path(name);
            let entry = list(&plan["survival"]).iter().filter(|entry| entry["kind"] == kind).rfind(is_named);
            let unlisted = if kind == "rule" { Value::Null } else { json!("dropped") };
            differ(&mut faults, name, entry.map_or(&unlisted, |entry| &entry["fate"]), fate);
        }
    }
    faults
}

/// A scenario's files in a temporary home, which takes the place of the recorded one.
struct Stage {
    scenario: Value,
    home: Home,
    root: String,
}

impl Stage {
    fn new(scenario: Value) -> Self {
        let home = Home::new();
        fs::remove_dir_all(home.path("shop/.git")).unwrap();
        let root = home.path("shop").parent().unwrap().to_str().unwrap().to_owned();
        let stage = Self { scenario, home, root };
        for (name, content) in members(&stage.scenario["files"]) {
            let moved = String::from_utf8(expand(content)).map(|text| stage.moved(&text).into_bytes());
            stage.home.write(stage.path(name), moved.unwrap_or_else(|binary| binary.into_bytes()));
        }
        for (name, target) in members(&stage.scenario["symlinks"]) {
            let link = PathBuf::from(stage.path(name));
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            std::os::unix::fs::symlink(stage.moved(target.as_str().unwrap()), link).unwrap();
        }
        stage
    }

    fn recorded_cwd(&self) -> String {
        format!("{RECORDED_HOME}/{}", self.scenario["cwd"].as_str().unwrap_or("shop"))
    }

    fn moved(&self, text: &str) -> String {
        text.replace(RECORDED_HOME, &self.root)
    }

    /// Where a file of the scenario lies. A project's folder under `projects/` is named after the home too.
    fn path(&self, name: &str) -> String {
        let cwd = self.recorded_cwd();
        let name = name.replace(&format!("/{}/", folder_name(&cwd)), &format!("/{}/", folder_name(&self.moved(&cwd))));
        let name = name.replace(&format!("/{}", folder_name(RECORDED_HOME)), &format!("/{}", folder_name(&self.root)));
        format!("{}/{name}", self.root)
    }

    fn ask<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> Value {
        let cwd = self.moved(&self.recorded_cwd());
        fs::create_dir_all(&cwd).unwrap();
        let mut command = self.home.command(&["--json"]);
        command.args(args.into_iter().map(|arg| self.moved(arg))).current_dir(cwd);
        command.envs(members(&self.scenario["env"]).map(|(name, value)| (name, self.moved(value.as_str().unwrap()))));
        let run = Run::from(command.output().unwrap());
        assert_eq!(run.code, 0, "{}: {}", self.scenario["about"], run.stderr);
        run.json()
    }
}

/// The client's name for a project's folder. The scenario `memory-folder` holds this to the client's own.
fn folder_name(path: &str) -> String {
    let name = path.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    if name.len() <= LONGEST_FOLDER_NAME {
        return name;
    }
    let hash = path.encode_utf16().fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let quotients = std::iter::successors(Some(hash.unsigned_abs()), |rest| Some(rest / 36).filter(|&rest| rest > 0));
    let digits: Vec<char> = quotients.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    format!("{}-{}", &name[..LONGEST_FOLDER_NAME], digits.iter().rev().collect::<String>())
}

/// Content is a string, `{"hex": ..}`, `{"repeat": "line {n}\n", "times": N}` or a list of these.
fn expand(content: &Value) -> Vec<u8> {
    match (content, content["hex"].as_str()) {
        (Value::String(text), _) => text.clone().into_bytes(),
        (Value::Array(pieces), _) => pieces.iter().flat_map(expand).collect(),
        (_, Some(hex)) => {
            (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
        }
        _ => {
            let (piece, times) = (content["repeat"].as_str().unwrap(), content["times"].as_u64().unwrap());
            (1..=times).map(|number| piece.replace("{n}", &number.to_string())).collect::<String>().into_bytes()
        }
    }
}

/// A recording writes a text with repetitions as `{"pieces": content}`.
fn unfolded(value: &Value) -> Value {
    match value {
        Value::Object(fields) if fields.contains_key("pieces") => {
            json!(String::from_utf8(expand(&value["pieces"])).unwrap())
        }
        Value::Object(fields) => fields.iter().map(|(key, inner)| (key.clone(), unfolded(inner))).collect(),
        Value::Array(values) => values.iter().map(unfolded).collect(),
        other => other.clone(),
    }
}

fn differ(faults: &mut Vec<String>, what: &str, got: &Value, wanted: &Value) {
    faults.extend((got != wanted).then(|| format!("{what}: {got}, should be {wanted}")));
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn sorted<'a>(names: impl Iterator<Item = &'a str>) -> Value {
    let mut names: Vec<&str> = names.collect();
    names.sort_unstable();
    json!(names)
}

//! Codex's part of the set-up: its files and its rollouts, with the planted text in every field.

use serde_json::json;

use super::Plant;
use super::set_up::{planted, planted_singly};
use crate::support::Home;
use crate::support::rollout::Rollout;

/// With other text in these, a record is not read at all.
const STRUCTURE: [&str; 9] = ["type", "role", "id", "timestamp", "cwd", "name", "call_id", "arguments", "history_mode"];

/// Gives the paths of the two rollouts.
pub(super) fn set_up(home: &Home, project: &str, plant: &Plant) -> [String; 2] {
    write_files(home, project, plant);
    let (mut whole, mut each) = (rollout(home, project, plant, 1), rollout(home, project, plant, 2));
    let is_free = |key: &str| !STRUCTURE.contains(&key);
    whole.records = whole.records.iter().map(|record| planted(record, plant, &is_free)).collect();
    let copies = each.records.iter().flat_map(|record| [vec![record.clone()], planted_singly(record, plant)].concat());
    each.records = copies.collect();
    [whole.save(home), each.save(home)]
}

fn write_files(home: &Home, project: &str, plant: &Plant) {
    let (text, marker) = (plant.text(), plant.marker);
    let config = format!(
        "model = {0}\nproject_doc_max_bytes = 900\nproject_doc_fallback_filenames = [{0}]\n[mcp_servers.{0}]\ncommand = {0}\n",
        json!(text)
    );
    home.write(".codex/config.toml", config);
    home.write(".codex/AGENTS.md", format!("# {text}\nSee @{marker}.md.\n"));
    home.write(format!("{project}/AGENTS.md"), format!("NEVER skip {text} in `src/{marker}/gone.rs`.\n").repeat(40));
    // YAML allows no raw escape character.
    let quoted = json!(text.replace(plant.control, "\u{202e}"));
    let skill = format!("---\nname: {quoted}\ndescription: {quoted}\n---\n{text}\n");
    home.write(format!(".codex/skills/{marker}/SKILL.md"), skill);
}

/// Gives a session with a record of each kind that ctxplan reads.
fn rollout(home: &Home, project: &str, plant: &Plant, number: u32) -> Rollout {
    let text = plant.text();
    let header = json!({"cwd": project, "git": {"branch": "main"}, "base_instructions": {"text": "Work."}});
    let mut rollout = Rollout::with_header(home, number, &header);
    rollout.send(&format!("# AGENTS.md instructions for {text}\n\n<INSTRUCTIONS>\n{text}\n</INSTRUCTIONS>"));
    rollout.send(&format!("<skill>\n<name>{text}</name>\n<path>{text}</path>\n</skill>"));
    rollout.send(&format!("<{0}_note>{text}</{0}_note>", plant.marker));
    rollout.prompt("Fix the rounding. Never touch the v1 endpoint.");
    rollout.shell(&format!("cat src/{}.rs", plant.marker), "Notes.").shell(&format!("{text}./deploy.sh"), "1 failed");
    rollout.custom("exec", &format!("await tools.exec_command({})", json!({"cmd": text})), "Done.");
    rollout.custom("apply_patch", &format!("*** Begin Patch\n*** Update File: {text}\n+{text}\n"), "Done.");
    rollout.function("update_plan", &json!({"plan": [{"step": text, "status": "pending"}]}), "Done.");
    rollout.function("spawn_agent", &json!({"message": text, "agent_type": text}), "Done.");
    rollout.function(&format!("mcp__{text}__{text}"), &json!({"query": text}), "Done.");
    rollout.context = 244_000;
    rollout.shell("cargo test", "ok").compact().reply("I will use cents because floats drift.");
    rollout.push("event_msg", &json!({"type": "thread_name_updated", "thread_name": "Rounding"}));
    rollout
}

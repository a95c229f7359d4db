//! Sessions as people really have them, and one answer about each from every command.

mod agreement;
mod finding;
mod gateways;
mod lives;
mod losses;
mod voices;

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Home, list};

/// A text of about this many tokens.
fn words(tokens: usize) -> String {
    "the ".repeat(tokens)
}

/// One category at each call.
fn at_each_call(profile: &Value, category: &str) -> Vec<i64> {
    list(&profile["calls"]).iter().map(|call| call["categories"][category].as_i64().unwrap()).collect()
}

fn at_last_call(profile: &Value, category: &str) -> i64 {
    *at_each_call(profile, category).last().unwrap()
}

/// A request, a read of so many tokens, and a reply whose context holds it.
fn turn(session: &mut Session, file: &str, tokens: usize) {
    session.prompt(&format!("Look at {file}."));
    session.read(file, &words(tokens)).context += tokens as u64 - 500;
    session.reply("Done.").context -= 500;
}

/// The status line without colour, for the client's input with these further keys.
fn status(home: &Home, path: &str, more: Value) -> String {
    let mut input = json!({"transcript_path": path, "cwd": home.path("shop")});
    input.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    anstream::adapter::strip_str(&home.run_with_input(&["statusline"], input.to_string()).stdout).to_string()
}

//! What the texts state about the work.

use serde_json::json;

use super::{Plan, fail_last};

#[test]
fn the_test_state_has_the_exact_command_the_verdict_and_its_age() {
    let command = "cd api && CI=1 go test ./pay -run 'TestRound|TestTax' 2>&1 | tail -5";
    let plan = Plan::of(|session| {
        session.prompt("Go").shell("go test ./...", "ok").shell(command, "--- FAIL: TestTax (0s)\nFAIL")
    });
    plan.all_have("`cd api && CI=1 go test ./pay -run 'TestRound|TestTax'` failed (TestTax), no edits since");
    let plan = Plan::of(|session| {
        session.prompt("Go").edit("a.py").shell("pytest -q", "3 passed in 0.1s").edit("b.py").edit("c.py")
    });
    plan.all_have("`pytest -q` passed, but 2 files changed since");
    let delegated = |kind: &str| {
        Plan::of(|session| session.prompt("Go").shell("pytest", "").tool("Agent", json!({"subagent_type": kind}), "Ok"))
    };
    delegated("general-purpose").all_have("`pytest` passed, but a subagent worked since");
    delegated("Explore").all_have("`pytest` passed, no edits since");
    Plan::of(|session| session.prompt("Go").shell("npm test | grep slow", ""))
        .all_have("`npm test` ran, result unknown");
}

#[test]
fn files_and_commands_are_those_that_worked() {
    let plan = Plan::of(|session| {
        session.prompt("Go").edit("src/old.rs").compact("auto", "Summary.");
        session
            .edit("src/pay/round.rs")
            .edit("junk.txt")
            .shell("rm junk.txt && ls", "")
            .read("docs/money.md", "Cents.");
        fail_last(session.edit("src/failed.rs")).shell("npm run lint | tail", "").shell("sed -i s/a/b/ Cargo.toml", "")
    });
    for part in [
        "Changed: Cargo.toml, src/pay/round.rs",
        "Deleted: junk.txt",
        "Changed earlier: src/old.rs",
        "in use: docs/money.md",
        "Commands: `npm run lint`",
    ] {
        plan.all_have(part);
    }
    plan.none_has("failed.rs");
}

#[test]
fn the_shells_own_escapes_and_functions_are_left_out() {
    let plan = Plan::of(|session| {
        session.prompt("Go").shell(r"cat app/\[id\]/page.tsx", "").shell("tidy() { ls; }; tidy a; make lint", "")
    });
    plan.all_have("in use: app/[id]/page.tsx");
    plan.all_have("Commands: `make lint`");
    plan.none_has("tidy");
}

#[test]
fn a_file_is_told_from_its_twin_in_another_worktree() {
    let twin = json!({"file_path": "/srv/main/src/a.rs"});
    let plan = Plan::of(|session| session.prompt("Go").tool("Read", twin, "").edit("src/a.rs").edit("src/b.rs"));
    plan.all_have("Changed: src/b.rs, ~/shop/src/a.rs");
}

#[test]
fn files_of_a_worktree_beside_the_project_share_a_short_path() {
    let plan = Plan::of(|session| {
        session.cwd = "/srv/code/@acme/shop".to_owned();
        session.prompt("Go").edit("../shop-fix/src/a.rs").edit("../shop-fix/src/b.rs")
    });
    plan.all_have("Changed: ../shop-fix/src/{a.rs, b.rs}");
}

#[test]
fn a_commit_in_a_trial_folder_is_not_the_projects() {
    for folder in ["/tmp/trial", "$(mktemp -d)"] {
        let trial = format!("S={folder}\ncd \"$S\"\ngit commit -qm 'Trial only'");
        let plan = Plan::of(|session| session.prompt("Go").shell("git commit -qm 'Add refunds'", "").shell(&trial, ""));
        assert!(plan.text("checkpoint").contains("commit Add refunds"));
        plan.none_has("Trial only");
    }
}

#[test]
fn decisions_keep_their_reasons_and_their_author() {
    let plan = Plan::of(|session| {
        session.prompt("Let's go with SQLite because we ship one file.");
        session.reply("The test fails because of a typo. I chose half-even rounding because the bank uses it.")
    });
    plan.all_have("Let's go with SQLite because we ship one file.");
    assert!(
        plan.text("checkpoint")
            .contains("The assistant's decisions:\n- \"I chose half-even rounding because the bank uses it.\"\n")
    );
    assert!(!plan.text("checkpoint").contains("typo"));
}

#[test]
fn open_work_is_told_from_what_is_finished_or_called_off() {
    let plan = Plan::of(|session| {
        session.prompt("Build the refunds.");
        for (id, subject) in [(1, "Add the table"), (2, "Email the buyer"), (3, "Write the handler")] {
            session.tool("TaskCreate", json!({"subject": subject}), &format!("Task #{id} created successfully"));
        }
        for (id, status) in [("1", "completed"), ("2", "deleted"), ("3", "in_progress")] {
            session.tool("TaskUpdate", json!({"taskId": id, "status": status}), "Updated");
        }
        session.shell("git commit -m 'Add refunds' && git push", "[main 1a2b3c4] Add refunds");
        session
            .shell("gh pr create", "https://example.com/shop/pull/7")
            .prompt("Now handle partial refunds.")
            .reply("On it.")
            .prompt("continue")
    });
    let checkpoint = plan.text("checkpoint");
    let parts = [
        "Done, not to redo:\n- Add the table\n- commit 1a2b3c4 Add refunds (pushed)\n",
        "Called off:\n- Email the buyer\n",
        "Open tasks:\n- Write the handler (in progress)\n",
        "branch main, https://example.com/shop/pull/7",
    ];
    parts.iter().for_each(|part| assert!(checkpoint.contains(part), "no {part} in {checkpoint}"));
    plan.all_have("Last request: \"Now handle partial refunds.\"");
    plan.all_have("Write the handler");
}

#[test]
fn an_edit_whose_result_is_not_yet_on_disk_counts() {
    let plan = Plan::of(|session| {
        session.prompt("Go").shell("pytest", "").edit("src/late.py").records.pop();
        session
    });
    plan.all_have("Changed: src/late.py");
    plan.all_have("but 1 file changed since");
}

#[test]
fn an_old_open_task_shows_its_age() {
    let plan = Plan::of(|session| {
        let todos = |content: &str| json!({"todos": [{"content": content, "status": "pending"}]});
        session.prompt("Go").tool("TodoWrite", todos("Replaced"), "").tool("TodoWrite", todos("Update the docs"), "");
        (0..4).fold(session, |session, _| session.prompt("ok").reply("Done."))
    });
    plan.all_have("Update the docs (last updated 4 messages ago");
    plan.none_has("Replaced");
}

#[test]
fn a_verdict_is_fresh_only_until_something_may_have_changed_files() {
    let after = |command: &str| Plan::of(|session| session.prompt("Go").shell("pytest", "").shell(command, ""));
    let writers = ["git pull", "git reset --hard", "git checkout dev", "git stash pop", "patch -p1", "ruff format ."];
    for command in writers.into_iter().chain(["ruff check --fix", "./generate.sh"]) {
        after(command).all_have(&format!("`pytest` passed, but `{command}` ran since"));
    }
    for command in ["git status && git diff | head", "git checkout -b fix", "ruff format --check", "ls > /dev/null"] {
        after(command).all_have("`pytest` passed, no edits since");
    }
    Plan::of(|session| session.prompt("Go").shell("pytest && black .", "1 passed")).all_have("but `black .` ran since");
    Plan::of(|session| session.prompt("Go").shell("black . && pytest", "1 passed")).all_have("no edits since");
    Plan::of(|session| session.prompt("Go").shell("pytest", "").prompt("<bash-input>git pull</bash-input>"))
        .all_have("but `git pull` ran since");
    Plan::of(|session| {
        let edited = json!({"type": "edited_text_file", "filename": session.file("cart.py"), "snippet": "1"});
        session.prompt("Go").shell("pytest", "").attach(edited, "The file was modified.")
    })
    .all_have("but cart.py changed since");
}

#[test]
fn a_commit_that_was_undone_is_not_done() {
    let after = |command: &str| {
        let plan = Plan::of(|session| {
            session.prompt("Go").shell("git commit -m One", "[main 1111111] One");
            session.shell("git commit -m Two", "[main 2222222] Two").shell(command, "")
        });
        ["1111111 One", "2222222 Two"].map(|commit| plan.text("checkpoint").contains(commit))
    };
    for command in ["git reset --soft HEAD~1", "git reset HEAD^", "git reset --hard 1111111", "git revert HEAD"] {
        assert_eq!(after(command), [true, false], "{command}");
    }
    assert_eq!(after("git commit -qm Two"), [true, false]);
    assert_eq!(after("git reset --hard origin/main"), [false, false]);
    for command in ["git reset HEAD cart.py", "git reset cart.py", "git reset --hard"] {
        assert_eq!(after(command), [true, true], "{command}");
    }
}

#[test]
fn an_example_is_no_decision_and_a_principle_is_not_called_off() {
    let plan = Plan::of(|session| {
        session
            .prompt("Skip what cannot fail.")
            .reply("Such as:\n```\nI chose Redis because it is fast.\n```\nDone here.")
    });
    plan.none_has("Redis");
    plan.none_has("Called off");
}

#[test]
fn a_pattern_of_a_case_is_no_command() {
    let plan =
        Plan::of(|session| session.prompt("Go").shell("case $f in\n omp.lua) make lua;;\n omp.nu) ls;;\nesac", ""));
    plan.all_have("make lua");
    plan.none_has("omp.nu");
}

#[test]
fn a_path_keeps_its_folder_when_the_recorded_one_lags() {
    let plan =
        Plan::of(|session| session.prompt("Go").read("web/data/b.json", "").shell("sed -i s/a/b/ data/a.json", ""));
    plan.all_have("Changed: web/data/a.json");
}

#[test]
fn a_finished_task_that_is_tidied_away_is_not_called_off() {
    let plan = Plan::of(|session| {
        session.prompt("Go").tool("TaskCreate", json!({"subject": "Add the table"}), "Task #1 created");
        let update = |status| json!({"taskId": "1", "status": status});
        session.tool("TaskUpdate", update("completed"), "Updated").tool("TaskUpdate", update("deleted"), "Updated")
    });
    plan.all_have("Add the table");
    plan.none_has("Called off");
}

//! The rules that hold what is written against what is on disk.

use super::*;

#[test]
fn stale_path_in_any_form_and_language() {
    let mentions = [
        "Rounding lives in `src/money.ts`.",
        "Rounding lives in src/money.ts, with its tests.",
        "Never edit `src/money.ts` in this repo, it will break.",
        "Before you create a price, check `src/money.ts` (updated 2026-03-01).",
        "See [rounding](src/money.ts#L3).",
        "L'arrondi se trouve dans `src/money.ts`.",
        "舍入逻辑在src/money.ts里。",
    ];
    for mention in mentions {
        fires("stale-path", &[("CLAUDE.md", mention)], "CLAUDE.md:1", "did you mean `src/pay/money.ts`?");
    }
    fires("stale-path", &[("CLAUDE.md", "```sh\n./scripts/seed.sh --all\n```")], "CLAUDE.md:2", "scripts/seed.sh");
    fires("stale-path", &[("CLAUDE.md", "Be brief."), ("AGENTS.md", mentions[0])], "AGENTS.md:1", "src/money.ts");
    fires("stale-path", &[("CLAUDE.md", "Before a refund, read `REFUNDS.md`.")], ":1", "REFUNDS.md");
    fires("stale-path", &[("CLAUDE.md", "The schema is in `db/schema.sql`.")], ":1", "db/schema.sql");
    fires("stale-path", &[("CLAUDE.md", "Helpers are in `src/helpers`.")], ":1", "src/helpers");
    silent("stale-path", &[("tests/fixtures/app/CLAUDE.md", mentions[0])]);
}

#[test]
#[cfg(target_os = "linux")]
fn stale_path_names_the_right_spelling() {
    let apostrophe = [("CLAUDE.md", "Lire `docs/plan d'accès.md`."), ("docs/plan d’accès.md", "")];
    fires("stale-path", &apostrophe, "CLAUDE.md:1", "`docs/plan d’accès.md`");
    fires("stale-path", &[("CLAUDE.md", "Read `docs/Guide.md`.")], "CLAUDE.md:1", "`docs/guide.md`");
    fires("stale-path", &[("CLAUDE.md", "Payments are in `src/Pay/`.")], "CLAUDE.md:1", "`src/pay`");
}

#[test]
fn stale_path_leaves_what_claims_nothing() {
    let near_misses = [
        "See `src/pay/money.ts:12`, `pay/money.ts` and `docs/`.",
        "Tests match `src/**/*.test.ts` and `src/<name>/index.ts`.",
        "Name a handler after its route, e.g. `src/orders.ts`.",
        "Create `docs/plan.md` before you start.",
        "`src/old.ts` was removed in March.",
        "Strings are inline, with no `src/locale.json`.",
        "Put new pages in `src/pages/`, as `api/myPage.ts`.",
        "The bundle is `dist/app.js`, and the keys are in `src/keys.json`.",
        "Send `application/json` to `/api/v1/orders.json`, built with Node.js and/or `@scope/kit`.",
        "See https://example.com/docs/gone.md and `~/notes/todo.md`.",
        "Le kit est dans `src/marque/` (à créer).",
        "Par exemple `src/commandes.ts`.",
        "如果存在`docs/plan.md`，先读它。",
    ];
    silent("stale-path", &[("CLAUDE.md", &near_misses.join("\n\n")), (".gitignore", "keys.json")]);
}

#[test]
fn a_bare_name_is_stale_once_git_saw_it_go() {
    let home =
        project(&[("CLAUDE.md", "The steps are in `DEPLOY.md`, and each app has a `main.py`."), ("DEPLOY.md", "")]);
    commit(&home);
    std::fs::remove_file(home.path("shop/DEPLOY.md")).unwrap();
    finds(&home, "stale-path", "CLAUDE.md:1", "`DEPLOY.md` no longer exists");
    commit(&home);
    finds(&home, "stale-path", "CLAUDE.md:1", "`DEPLOY.md` no longer exists");
}

#[test]
fn a_path_that_a_long_history_never_saw_is_only_a_note() {
    let home = project(&[("CLAUDE.md", "The export is in `src/export.ts`.")]);
    assert_eq!(finds(&home, "stale-path", ":1", "src/export.ts")["severity"], "warning");
    for version in 0..21 {
        home.write("shop/VERSION", version.to_string());
        commit(&home);
    }
    assert_eq!(finds(&home, "stale-path", ":1", "src/export.ts")["severity"], "note");
}

const TASK_FILES: [(&str, &str); 4] = [
    ("Makefile", "VERSION := 1\ndeploy: build\n\t./ship\ndocker-%:\n\tdocker $*\n"),
    ("justfile", "alias m := migrate\n\nmigrate target='dev':\n  ./migrate\n"),
    ("mise.toml", "[tasks.format]\nrun = 'fmt'\n"),
    ("mise-tasks/db/reset.sh", ""),
];

#[test]
fn stale_command_for_each_runner() {
    let cases = [
        ("Run `npm run test:units`.", "test:unit"),
        ("Lancez pnpm run biuld avant de pousser.", "build"),
        ("- Create a release: `make -j4 deplyo`, which will save a log", "deploy"),
        ("Run make deplyo to ship.", "deploy"),
        ("Run `yarn Build`.", "build"),
        ("部署：`make deplyo`", "deploy"),
        ("Run `just migrat`.", "migrate"),
        ("Run `mise run formats`.", "format"),
    ];
    for (text, meant) in cases {
        let files = [&TASK_FILES[..], &[("CLAUDE.md", text)]].concat();
        fires("stale-command", &files, "CLAUDE.md:1", &format!("did you mean `{meant}`?"));
    }
}

#[test]
fn stale_command_leaves_what_runs_or_cannot_be_known() {
    let text = "Make sure to just run it, or run make to build. `make ship` was removed.\n\n```sh\nnpm install && npm run build\npnpm vitest\nyarn vp\nmake docker-up\n\
        make TARGET\njust m\nmise run db:reset\nnpm run <script>\ncd ../other && make ship\n```\n";
    silent("stale-command", &[&TASK_FILES[..], &[("CLAUDE.md", text)]].concat());
    silent("stale-command", &[("CLAUDE.md", "Run `make ship`."), ("Makefile", "include $(SDK)/rules.mk\n")]);
}

#[test]
fn stale_command_is_a_warning_only_where_something_ties_it_to_this_project() {
    let cases = [
        ("Two mills have code of their own:\n\n- the windmill ships with `just grind <sack>`", "note"),
        ("Die Mühle nebenan liefert mit `just grind` aus.", "note"),
        ("In the windmill's checkout:\n\n```sh\njust grind\n```", "note"),
        ("Ship with `just grind`.", "warning"),
        ("Before you commit, run `just grind`.", "warning"),
        ("## Shipping\n\n```sh\njust grind\n```", "warning"),
        ("Each morning, in this order:\n\n- `just build`\n- and then at last `just grind`", "warning"),
        ("Before each and every commit, run `just biuld`.", "warning"),
        ("The windmill ships with `just grind`.\n\nRun `just grind`.", "warning"),
    ];
    for (text, severity) in cases {
        let finding = fires("stale-command", &[("justfile", "build:\n"), ("CLAUDE.md", text)], "", "no justfile");
        assert_eq!(finding["severity"], severity, "{text}");
    }
}

fn with_skills(text: &str) -> Home {
    let body = skill("Does it.", "Do it.");
    project(&[
        ("CLAUDE.md", text),
        (".claude/skills/release/SKILL.md", &body),
        (".claude/skills/triage/SKILL.md", &body),
        (".claude/skills/seed/SKILL.md", &body),
    ])
}

#[test]
fn inventory_drift() {
    let cases = [
        ("## Skills\n- release\n- triage\n- seed\n- deploy: ships it", ":5", "no skill `deploy`"),
        ("## Compétences\n- `release`\n- `triage`", ":2", "leaves out `seed`"),
        ("技能：`release`、`triage`、`seed`、`deploy`", ":1", "no skill `deploy`"),
        ("| Skill | Use |\n|---|---|\n| release | Ships |\n| triage | Sorts |", ":3", "leaves out `seed`"),
        ("## Commands\n- `/release`\n- `/deploy`", ":3", "no command `deploy`"),
    ];
    for (text, at, words) in cases {
        finds(&with_skills(text), "inventory-drift", at, words);
    }
    let agent = "---\nname: checker\ndescription: Checks.\n---\n";
    let agents = [("CLAUDE.md", "## Agents\n- **checker**\n- **planner**"), (".claude/agents/checker.md", agent)];
    fires("inventory-drift", &agents, "CLAUDE.md:3", "no agent `planner`");
    let near_misses = [
        "## Skills\n- release\n- triage\n- seed",
        "## Useful skills\n- release\n- triage",
        "## Skills we hire for\n- rust\n- sql",
        "## Commands\n- `/release`\n- `/compact`",
        "See skill: `release` for tags and changelogs.",
    ];
    for text in near_misses {
        assert!(findings(&with_skills(text), "inventory-drift").is_empty(), "{text}");
    }
}

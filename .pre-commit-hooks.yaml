# Both run at every commit: deleting any file can make an instruction stale.
- id: ctxplan-audit
  name: ctxplan audit
  description: Finds what is broken, stale or wasted in Claude Code's instructions and skills.
  entry: ctxplan audit --project-only
  language: rust
  pass_filenames: false
  always_run: true
- id: ctxplan-budget
  name: ctxplan budget
  description: Fails when the repository's startup load is over its budget.
  entry: ctxplan budget --project-only
  language: rust
  pass_filenames: false
  always_run: true

#!/usr/bin/env node
// Runs the binary from the package that npm chose for this system.

const { spawnSync } = require("node:child_process");

const system = `${process.platform}-${process.arch}`;

/** @param {string} cause @returns {never} */
function fail(cause) {
  console.error(`error: ${cause}`);
  // Claude Code would read 2 from a hook as "block".
  process.exit(1);
}

function binary() {
  try {
    return require.resolve(`ctxplan-${system}/ctxplan${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`ctxplan-${system} is not installed. Install ctxplan with its optional dependencies, or build it with Cargo`);
  }
}

const { error, signal, status } = spawnSync(binary(), process.argv.slice(2), { stdio: "inherit" });
if (error) fail(`cannot run ctxplan-${system}: ${error.message}`);
if (signal) process.kill(process.pid, signal);
process.exitCode = status ?? 1;

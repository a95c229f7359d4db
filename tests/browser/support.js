// Makes reports with the built binary, and opens them in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
const BINARY = path.resolve(process.env.CTXPLAN ?? path.join(REPOSITORY, "target/debug/ctxplan"));
const SAMPLES = path.join(REPOSITORY, "sample-sessions");
const NOW = "2026-12-28T12:00:00Z";

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ctxplan-")));

export function launch() {
  const folders = process.env.PATH.split(path.delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? candidates.find((candidate) => fs.existsSync(candidate));
  assert.ok(executablePath, "install Chromium, or set CHROMIUM to its path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Runs a command in a home of its own, and returns its page's file and the same report as JSON. */
function report(name, home, args, command = "report") {
  const file = path.join(scratch, `${name}.html`);
  const options = { cwd: home, env: { HOME: home, USERPROFILE: home, PATH: process.env.PATH, CTXPLAN_NOW: NOW }, maxBuffer: 1e9, stdio: "pipe" };
  execFileSync(BINARY, [command, ...args, "-o", file], options);
  return { file, json: JSON.parse(execFileSync(BINARY, [command, ...args, "--json"], options)) };
}

function sampleHome() {
  const home = fs.mkdtempSync(path.join(scratch, "home-"));
  fs.cpSync(path.join(SAMPLES, "home"), home, { recursive: true });
  fs.cpSync(path.join(SAMPLES, "shop"), path.join(home, "shop"), { recursive: true });
  return home;
}

export const sampleReport = (name) => report(name, sampleHome(), [path.join(SAMPLES, `${name}.jsonl`), "--project", "shop"]);

/** Three sessions are few enough for a change to be advised that only one of them calls for. */
export function sampleReview() {
  const sessions = ["history", "output", "reads"].map((name) => path.join(SAMPLES, `${name}.jsonl`));
  return report("review", sampleHome(), sessions, "review");
}

/** Twelve copies of a sample, a week apart. The first six are of 2025, and those of odd weeks are of another project. */
export function longReview(name, args = []) {
  const home = sampleHome();
  const sample = fs.readFileSync(path.join(SAMPLES, "history.jsonl"), "utf8");
  const start = Date.parse(sample.match(/"timestamp": ?"([^"]+)"/)[1]);
  const files = Array.from({ length: 12 }, (_, week) => {
    const shift = Date.UTC(2025, 10, 24 + 7 * week, 9) - start;
    const dated = sample.replace(/("timestamp": ?")([^"]+)/g, (_, key, time) => key + new Date(Date.parse(time) + shift).toISOString());
    const file = path.join(home, `week-${week}.jsonl`);
    fs.writeFileSync(file, dated.replaceAll("msg_", `msg_${week}_`).replaceAll("/shop", week % 2 ? "/blog" : "/shop"));
    return file;
  });
  return report(name, home, [...files, ...args], "review");
}

/** A session of 5,000 calls with long prompts and paths. */
export function longReport() {
  const step = (call) => ({ prompt: `第 ${call} 步：${"<b>&</b> 检查订单的舍入，".repeat(20)}`, file: `src/${"module/".repeat(8)}part_${call}.rs` });
  return madeUpReport("long", 5000, step);
}

/** A session on Opus, from a home whose settings and other sessions have Haiku. */
export function mixedModelsReport() {
  const onHaiku = (name) => fs.readFileSync(path.join(SAMPLES, `${name}.jsonl`), "utf8").replaceAll("claude-opus-5", "claude-haiku-4-5");
  const others = ["history", "reads", "output"].map((name) => [`../.claude/projects/other/${name}.jsonl`, onHaiku(name)]);
  const files = { "../.claude/settings.json": '{"model": "haiku"}', ...Object.fromEntries(others) };
  return madeUpReport("mixed", 20, (call) => ({ prompt: "Go on.", file: `src/part_${call}.rs` }), files);
}

export const shownCall = async (page) => Number((await page.textContent("#call-name")).split(" ")[1].replace(",", "")) - 1;

export const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

/** One browser for the tests of a file. */
export async function sharedBrowser() {
  const browser = await launch();
  after(async () => {
    await browser.close();
    fs.rmSync(scratch, { recursive: true });
  });
  return browser;
}

/** A made-up session in which `step(n)` gives the prompt and the file or command of call `n`, with `files` in its project. */
export function madeUpReport(name, calls, step, files = {}) {
  const home = fs.mkdtempSync(path.join(scratch, "home-"));
  const cwd = path.join(home, "shop");
  for (const [file, text] of Object.entries({ ".git/HEAD": "ref: refs/heads/main\n", ...files })) {
    fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    fs.writeFileSync(path.join(cwd, file), text);
  }
  const lines = [];
  const push = (record) => {
    const number = lines.length + 1;
    const chain = { uuid: `u${number}`, parentUuid: number > 1 ? `u${number - 1}` : null, sessionId: name, cwd, version: "2.1.358" };
    lines.push(JSON.stringify({ ...chain, timestamp: new Date(Date.UTC(2026, 11, 1, 9, 0, number)), ...record }));
  };
  let context = 20_000;
  for (let call = 0; call < calls; call += 1) {
    if (context > 360_000) {
      push({ type: "system", subtype: "compact_boundary", parentUuid: null, compactMetadata: { trigger: "auto", preTokens: context } });
      push({ type: "user", isCompactSummary: true, message: { role: "user", content: "The work so far." } });
      context = 30_000;
    }
    const { prompt, file, command } = step(call);
    const tool = command ? { name: "Bash", input: { command } } : { name: "Read", input: { file_path: `${cwd}/${file}` } };
    const read = { type: "tool_use", id: `t${call}`, ...tool };
    const usage = { input_tokens: 0, cache_read_input_tokens: context - 500, cache_creation_input_tokens: 500, output_tokens: 60 };
    const result = { type: "tool_result", tool_use_id: read.id, content: "let total = 0;\n".repeat(40 + (call % 90)) };
    push({ type: "user", message: { role: "user", content: prompt } });
    push({ type: "assistant", message: { id: `m${call}`, role: "assistant", model: "claude-opus-5", content: [read], usage } });
    push({ type: "user", message: { role: "user", content: [result] } });
    context += 900;
  }
  const transcript = path.join(home, `${name}.jsonl`);
  fs.writeFileSync(transcript, `${lines.join("\n")}\n`);
  return report(name, home, [transcript]);
}

/** Opens a report. The test fails if the page logs a problem, opens a dialog or asks for anything but itself. */
export async function open(test, browser, { file }, options = {}) {
  const url = pathToFileURL(file).href;
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], offline: true, ...options });
  const page = await context.newPage();
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || problems.push(request.url()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(url);
  return page;
}

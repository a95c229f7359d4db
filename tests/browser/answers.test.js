import assert from "node:assert/strict";
import { test } from "node:test";

import { longReview, madeUpReport, open, overflow, PHONE, sampleReport, sharedBrowser } from "./support.js";

const browser = await sharedBrowser();
const weeks = longReview("weeks");
const compacted = sampleReport("two-compactions");
const unfold = (page) => page.$$eval("details.fold", (folds) => folds.forEach((fold) => (fold.open = true)));

test("a review has the cost by day, project and session, and that of rebuilding the cache", async (t) => {
  const page = await open(t, browser, weeks, PHONE);
  const { dearest, rebuilds } = weeks.json;
  await unfold(page);
  const tables = await page.locator("#where table").allInnerTexts();
  assert.equal(tables.length, 3);
  for (const group of [dearest.project, dearest.day, dearest.session]) {
    assert.ok(tables.some((table) => table.includes(group.label)), group.label);
  }
  assert.match(await page.innerText("#where"), new RegExp(`rebuilt the cache, in ${rebuilds.calls} calls`));
  assert.equal(await overflow(page), 0);
});

test("a day of the chart tells its date and cost, and dates of another year have theirs", async (t) => {
  const page = await open(t, browser, weeks);
  const day = page.locator(".days > span").first();
  await day.focus();
  assert.match(await day.locator("b").innerText(), /24 November 2025.*\$\d/);
  assert.ok(await day.locator("b").isVisible());
  assert.match(await page.innerText(".replay:visible"), /\d (Nov|Dec) 2025/);
});

test("with a split, the page leads with the date and both sides' figures", async (t) => {
  const page = await open(t, browser, longReview("split", ["--split", "2026-01-02"]));
  assert.match(await page.innerText("h1"), /2 January/);
  assert.equal(await page.locator("#summary tbody tr").count(), 2);
});

test("a long command can be read whole by mouse, keyboard and touch, and in JSON", async (t) => {
  const commands = [0, 1, 2].map((number) => `cargo test ${"--features payments ".repeat(8)}case_${number}`);
  const report = madeUpReport("commands", 3, (call) => ({ prompt: "Go on.", command: commands[call] }));
  assert.deepEqual(new Set(report.json.profile.items.map((item) => item.command).filter(Boolean)), new Set(commands));
  const page = await open(t, browser, report, PHONE);
  await unfold(page);
  const rows = page.locator("details.whole");
  await rows.nth(0).locator("summary").click();
  await rows.nth(1).locator("summary").press("Enter");
  await rows.nth(2).locator("summary").tap();
  const shown = await page.locator("details.whole code:visible").allTextContents();
  assert.ok(shown.length === 3 && shown.every((command) => commands.includes(command)), shown.join());
  assert.equal(await overflow(page), 0);
});

test("a blind edit shows with no fold opened", async (t) => {
  const page = await open(t, browser, compacted);
  const [edit] = compacted.json.profile.compactions.flatMap((past) => past.edits_without_rule);
  assert.ok(await page.locator("#compactions td", { hasText: edit.path.split("/").at(-1) }).first().isVisible());
});

test("each copy button has its own name", async (t) => {
  const page = await open(t, browser, compacted);
  const names = await page.locator("[data-copy]").evaluateAll((all) => all.map((button) => button.ariaLabel ?? button.textContent));
  assert.ok(names.length > 3);
  assert.deepEqual([...new Set(names)], names);
});

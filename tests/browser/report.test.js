import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { longReport, madeUpReport, mixedModelsReport, open, overflow, sampleReport, sharedBrowser, shownCall } from "./support.js";

const browser = await sharedBrowser();
const compacted = sampleReport("two-compactions");
const { calls, compactions, items } = compacted.json.profile;

const unfold = (page) => page.$$eval("details", (folds) => folds.forEach((fold) => (fold.open = true)));

/** Waits on the status, which repeats the button's label and outlasts it. */
async function copiedBy(page, button) {
  await page.locator("#status").evaluate((status) => status.replaceChildren());
  await button.click();
  await page.locator("#status", { hasText: "Copied" }).waitFor({ state: "attached" });
  return page.evaluate(() => navigator.clipboard.readText());
}

async function positionOf(page, index, count = calls.length) {
  const { width, height } = await page.getByRole("slider").boundingBox();
  return { position: { x: (width * (index + 0.5)) / count, y: height / 2 } };
}

test("pointing previews a call, and clicking keeps it", async (t) => {
  const page = await open(t, browser, compacted);
  const plot = page.getByRole("slider");
  const fullest = await shownCall(page);
  assert.equal(calls[fullest].context_tokens, compacted.json.profile.peak_tokens);

  await plot.hover(await positionOf(page, 5));
  assert.equal(await shownCall(page), 5);
  assert.match(await page.textContent("#call-facts"), new RegExp(`^${calls[5].context_tokens.toLocaleString("en")} tokens`));
  assert.equal(await page.locator("#held li").count(), Object.values(calls[5].categories).filter(Boolean).length);
  assert.equal(await page.textContent("#added li > span"), items.find((item) => item.first_call === 5).label);
  await page.mouse.move(0, 0);
  assert.equal(await shownCall(page), fullest);

  await plot.click(await positionOf(page, 9));
  await page.mouse.move(0, 0);
  assert.equal(await shownCall(page), 9);
});

test("the keyboard steps through calls and compactions", async (t) => {
  const page = await open(t, browser, compacted);
  await page.getByRole("slider").focus();
  const steps = { Home: 0, ArrowRight: 1, "Shift+ArrowRight": 11, PageDown: compactions[0].calls_before, End: calls.length - 1 };
  for (const [key, index] of Object.entries(steps)) {
    await page.keyboard.press(key);
    assert.equal(await shownCall(page), index, key);
  }
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await shownCall(page), calls.length - 2);
});

test("buttons copy the plan's texts exactly", async (t) => {
  const page = await open(t, browser, compacted);
  const { checkpoint, compact_instruction, opener } = compacted.json.plan;
  for (const [title, text] of [["Checkpoint", checkpoint], ["The /compact line", compact_instruction], ["Opener", opener]]) {
    assert.equal(await copiedBy(page, page.getByRole("button", { name: `Copy: ${title}` })), text);
  }
});

test("the next step can be copied from the first screen", async (t) => {
  const full = sampleReport("about-to-compact");
  const page = await open(t, browser, full);
  const button = page.locator(".step button").last();
  assert.ok((await button.boundingBox()).y < page.viewportSize().height);
  assert.equal(await copiedBy(page, button), full.json.plan.compact_instruction);
});

test("tables sort by value and filter", async (t) => {
  const page = await open(t, browser, compacted);
  const table = page.locator(".table", { hasText: "Largest items" });
  const column = (number) => table.locator(`tbody tr:visible td:nth-child(${number})`).allTextContents();
  const sizes = async () => (await column(3)).map((text) => Number(text.replaceAll(",", "")));
  await table.getByRole("button", { name: "Show all" }).click();
  const descending = items.map((item) => item.tokens);
  await table.getByRole("button", { name: "Tokens" }).click();
  assert.deepEqual(await sizes(), descending);
  await table.getByRole("button", { name: "Tokens" }).press("Enter");
  assert.deepEqual(await sizes(), descending.toReversed());

  await table.getByRole("searchbox").fill(".CSV");
  const labels = await column(1);
  assert.ok(labels.length > 0 && labels.every((label) => label.includes(".csv")), labels.join());
});

test("a call's link shows it, and the menu follows the reader", async (t) => {
  const page = await open(t, browser, compacted);
  await page.getByRole("link", { name: "See the call after it" }).last().click();
  assert.equal(await shownCall(page), compactions.at(-1).calls_before);
  await page.locator("nav [aria-current]", { hasText: "Over time" }).waitFor();
});

test("after a call's link, by mouse or by keyboard, the arrow keys step from that call", async (t) => {
  const page = await open(t, browser, compacted);
  const link = page.getByRole("link", { name: "See the call after it" }).last();
  for (const follow of [() => link.click(), () => link.press("Enter")]) {
    await follow();
    await page.keyboard.press("ArrowRight");
    assert.equal(await shownCall(page), compactions.at(-1).calls_before + 1);
  }
});

test("the largest jump is marked, and a key and a button go to it", async (t) => {
  const page = await open(t, browser, compacted);
  const steps = calls.map((call, index) => call.context_tokens - (calls[index - 1] ?? call).context_tokens);
  const jump = steps.indexOf(Math.max(...steps));
  assert.match(await page.innerText("#timeline .dot-label b"), new RegExp(`largest jump, \\+${Math.round(steps[jump] / 1000)}k`));
  for (const go of [() => page.keyboard.press("j"), () => page.getByRole("button", { name: "Largest jump" }).click()]) {
    await page.getByRole("slider").press("Home");
    await go();
    assert.equal(await shownCall(page), jump);
  }
});

test("the inspector keeps the names of files in deep folders", async (t) => {
  const step = (call) => ({ prompt: "Go on.", file: `cmd/entire/cli/strategy/internal/checkpoints/manual_commit_${call}.go` });
  const deep = madeUpReport("deep", 6, step);
  for (const width of [1280, 900, 360]) {
    const page = await open(t, browser, deep, { viewport: { width, height: 800 } });
    const whole = await page.$$eval("#largest .name", (names) => {
      const isWhole = (name) => {
        const [own, room] = [name, name.parentElement].map((element) => element.getBoundingClientRect());
        return name.scrollWidth <= name.clientWidth && own.left >= room.left - 1 && own.right <= room.right + 1;
      };
      return names.map((name) => (isWhole(name) ? name.textContent : "cut"));
    });
    assert.ok(whole.length > 2 && whole.every((name) => /^manual_commit_\d\.go$/.test(name)), `${width}: ${whole}`);
  }
});

test("the filter finds every row, and a figure without its comma", async (t) => {
  const many = madeUpReport("many", 700, (call) => ({ prompt: "Go on.", file: `src/part_${call}.rs` }));
  const page = await open(t, browser, many);
  const table = page.locator(".table", { hasText: "Largest items" });
  const { items } = many.json.profile;
  const last = items.findLast((item) => item.label.startsWith("Read") && item.calls_carried > 0);
  assert.ok(items.indexOf(last) > 300 && items[0].tokens > 999);
  await table.getByRole("searchbox").pressSequentially(last.label);
  assert.ok((await table.locator("tbody td:first-child").allTextContents()).includes(last.label));
  await table.locator("tbody a").last().click();
  assert.equal(await shownCall(page), last.first_call);
  await table.getByRole("searchbox").fill(String(items[0].tokens));
  assert.deepEqual(await table.locator("tbody td:first-child").allTextContents(), [items[0].label]);
});

test("a page is about its session's model alone", async (t) => {
  const mixed = mixedModelsReport();
  const { tune, budget, profile } = mixed.json;
  assert.equal(tune.sessions, 1, "no other session ran its model");
  assert.deepEqual([tune.model_name, budget.window], [profile.model_name, profile.window]);
  const page = await open(t, browser, mixed);
  await unfold(page);
  assert.doesNotMatch(await page.innerText("main"), /haiku/i);
  assert.match(await page.innerText("#tuning"), new RegExp(`for ${profile.model_name}`));
});

test("the table of windows shows the current and the advised one, however it is sorted", async (t) => {
  const long = madeUpReport("advised", 500, () => ({ prompt: "Go on.", file: "src/a.rs" }));
  const page = await open(t, browser, long);
  const table = page.locator(".table", { hasText: "Every window" });
  const heading = table.getByRole("button", { name: "Cost" });
  for (const sort of [() => {}, () => heading.click(), () => heading.press("Enter")]) {
    await sort();
    const windows = await table.locator("tbody td:first-child").allInnerTexts();
    assert.ok(windows.length < long.json.tune.curve.length);
    assert.deepEqual(windows.flatMap((text) => text.match(/current|recommended/) ?? []).sort(), ["current", "recommended"]);
  }
});

test("a rule that two compactions lost counts once", async (t) => {
  const lost = compactions.flatMap((each) => each.survival.filter((row) => row.kind === "rule" && row.fate === "lost"));
  const distinct = new Set(lost.map((row) => row.path)).size;
  assert.ok(distinct < lost.length);
  const page = await open(t, browser, compacted);
  assert.match(await page.innerText("#compactions h2"), new RegExp(`lost ${distinct} rule`));
});

test("a low phone shows how full the window is without scrolling", async (t) => {
  for (const viewport of [{ width: 320, height: 480 }, { width: 375, height: 553 }, { width: 667, height: 375 }]) {
    const page = await open(t, browser, compacted, { viewport });
    const { y, height } = await page.locator(".stats").boundingBox();
    assert.ok(y + height <= viewport.height, `${viewport.height}: ${y + height}`);
    assert.equal(await overflow(page), 0);
  }
});

test("the menu marks whichever section is chosen, in a low window and a tall one", async (t) => {
  for (const viewport of [{ width: 740, height: 360 }, { width: 1280, height: 2000 }]) {
    const page = await open(t, browser, compacted, { viewport });
    const links = await page.locator("nav a").all();
    assert.ok(links.length > 5);
    for (const link of links) {
      await link.click();
      await link.and(page.locator("[aria-current]")).waitFor();
      assert.equal(await page.locator("nav [aria-current]").count(), 1);
    }
  }
});

test("the theme follows the system, and the button overrides it", async (t) => {
  const page = await open(t, browser, compacted, { colorScheme: "dark" });
  const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  assert.ok((await red()) < 64);
  await page.getByRole("button", { name: "Light" }).click();
  assert.ok((await red()) > 192);
  await page.reload();
  assert.ok((await red()) > 192, "it is kept");
  await page.getByRole("button", { name: "Dark" }).press("Enter");
  await page.emulateMedia({ colorScheme: "light" });
  await page.reload();
  assert.ok((await red()) < 64);
});

test("without scripts, everything can be read and no dead control shows", async (t) => {
  const page = await open(t, browser, compacted, { javaScriptEnabled: false });
  assert.equal(await page.locator("button:visible").count(), 0);
  assert.ok((await page.locator("#held li:visible").count()) > 3);
  assert.ok((await page.locator("#timeline polygon:visible").count()) > 3);
  assert.ok((await page.innerText("#texts")).includes(compacted.json.plan.compact_instruction));
});

test("a phone needs no sideways scrolling, and a tap chooses a call", async (t) => {
  const page = await open(t, browser, compacted, { viewport: { width: 360, height: 740 }, hasTouch: true });
  await unfold(page);
  assert.equal(await overflow(page), 0);
  await page.getByRole("slider").tap(await positionOf(page, 7));
  assert.equal(await shownCall(page), 7);
});

test("markup in prompts, file names and headings stays text", async (t) => {
  const markup = `</script><script>alert(1)</script><!--<img src=x onerror=alert(2)>"'&amp;`;
  const files = { "CLAUDE.md": `# ${markup}\n\nSee @missing/<b>.md\n${"Round each line, then add them.\n".repeat(300)}\n# End\n\nDone.\n` };
  const step = () => ({ prompt: `Never remove ${markup}`, file: "a</script><svg onload=alert(3)>.rs" });
  const hostile = madeUpReport("markup", 4, step, files);
  const page = await open(t, browser, hostile);
  await unfold(page);
  await page.getByRole("slider").click(await positionOf(page, 2, 4));
  assert.equal(await page.textContent("#call-request"), `Answering: Never remove ${markup}`);
  assert.ok((await page.textContent("#added")).includes("a</script><svg onload=alert(3)>.rs"));
  assert.ok((await page.innerText("#contents")).includes(markup));
  assert.ok((await page.innerText("#next")).includes("</script><script>alert(1)"));
  assert.ok((await page.title()).includes("</script>"));
  assert.equal(await page.locator("script").count(), 2);
  assert.equal(await page.locator("img, [onload], [onerror]").count(), 0);
  assert.equal(await copiedBy(page, page.getByRole("button", { name: "Copy: Opener" })), hostile.json.plan.opener);
});

test("5,000 calls stay under 3 MB, and the pointer reaches the last of them", async (t) => {
  const long = longReport();
  const bytes = fs.statSync(long.file).size;
  assert.equal(long.json.profile.calls.length, 5000);
  assert.ok(bytes < 3e6, `${bytes} bytes`);
  const page = await open(t, browser, long);
  const pointAt = (plot, share) => {
    const { left, width } = plot.getBoundingClientRect();
    plot.dispatchEvent(new PointerEvent("pointermove", { clientX: left + width * share }));
  };
  await page.getByRole("slider").evaluate(pointAt, 0);
  assert.ok((await shownCall(page)) < 10);
  await page.getByRole("slider").evaluate(pointAt, 1);
  assert.ok((await shownCall(page)) > 4990);
});

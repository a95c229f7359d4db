import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";

import { launch, madeUpReport, open, sampleReport, scratch } from "./support.js";

const browser = await launch();
const compacted = sampleReport("two-compactions");
const { calls, compactions, items } = compacted.json.profile;

after(async () => {
  await browser.close();
  fs.rmSync(scratch, { recursive: true });
});

const shownCall = async (page) => Number((await page.textContent("#call-name")).split(" ")[1].replace(",", "")) - 1;
const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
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
  assert.equal(await page.textContent("#added li span"), items.find((item) => item.first_call === 5).label);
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
  const descending = items.slice(0, 300).map((item) => item.tokens);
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

test("5,000 calls stay under 3 MB and answer the pointer at once", async (t) => {
  const step = (call) => ({ prompt: `第 ${call} 步：${"<b>&</b> 检查订单的舍入，".repeat(20)}`, file: `src/${"module/".repeat(8)}part_${call}.rs` });
  const long = madeUpReport("long", 5000, step);
  const bytes = fs.statSync(long.file).size;
  assert.equal(long.json.profile.calls.length, 5000);
  assert.ok(bytes < 3e6, `${bytes} bytes`);
  const page = await open(t, browser, long);
  const milliseconds = await page.getByRole("slider").evaluate((plot) => {
    const { left, width } = plot.getBoundingClientRect();
    const times = Array.from({ length: 100 }, (_, move) => {
      const start = performance.now();
      plot.dispatchEvent(new PointerEvent("pointermove", { clientX: left + (width * (move + 1)) / 100 }));
      return performance.now() - start;
    });
    // The median, which a busy machine disturbs least.
    return times.sort((a, b) => a - b)[50];
  });
  t.diagnostic(`${bytes} bytes, ${milliseconds.toFixed(1)} ms a move`);
  assert.ok((await shownCall(page)) > 4990);
  assert.ok(milliseconds < 50, `${milliseconds} ms a move`);
});

import assert from "node:assert/strict";
import { test } from "node:test";

import { open, overflow, PHONE, sampleReport, sampleReview, sharedBrowser, shownCall } from "./support.js";

const browser = await sharedBrowser();
const session = sampleReport("history");
const review = sampleReview();
const { spending } = session.json;
const request = spending.parts.find((part) => part.call !== null);
const bars = (page) => page.locator(".flame > .frame > div > .frame > .bar");
const share = async (page, bar) => (await bar.boundingBox()).width / (await page.locator(".flame").boundingBox()).width;
const described = (page) => page.textContent("#frame-facts b");
const drawn = (page) => page.locator(".replay:visible polyline").evaluateAll((lines) => lines.map((line) => line.getAttribute("points")));

test("each bar is as wide as its share of the bill, down to files", async (t) => {
  const page = await open(t, browser, session);
  for (const [index, part] of spending.parts.entries()) {
    assert.ok(Math.abs((await share(page, bars(page).nth(index))) - part.share) < 0.01, part.label);
  }
  const reads = spending.parts.flatMap((part) => part.parts).find((tool) => tool.label === "Read");
  assert.ok((await page.locator(".frame .frame .frame .frame .bar").allTextContents()).includes(reads.parts[0].label));
});

test("the mouse describes a bar, widens it, and goes to its call", async (t) => {
  const page = await open(t, browser, session);
  const bar = bars(page).nth(spending.parts.indexOf(request));
  await bar.hover();
  assert.ok((await page.textContent("#frame-facts")).startsWith(`${request.label}$${request.cost.toFixed(2)}`));
  await bar.click();
  assert.ok((await share(page, bar)) > 0.99);
  await page.getByRole("link", { name: "See its first call" }).click();
  assert.equal(await shownCall(page), request.call);
});

test("a double click stays, and a button leads back", async (t) => {
  const page = await open(t, browser, session);
  const back = page.getByRole("button", { name: "Back" });
  assert.ok(await back.isHidden());
  await bars(page).nth(1).dblclick();
  assert.ok((await share(page, bars(page).nth(1))) > 0.99);
  await back.click();
  assert.ok((await share(page, bars(page).nth(1))) < 0.6);
});

test("the flame graph has a legend, and its parts as a ranked list that a finger can use", async (t) => {
  const page = await open(t, browser, session, PHONE);
  const listed = () => page.locator("#frame-parts span").allTextContents();
  assert.ok((await page.locator(".card:has(.flame) .legend li").count()) > 2);
  assert.deepEqual(await listed(), spending.parts.map((part) => part.label));
  await page.locator("#frame-parts button").nth(1).tap();
  assert.deepEqual(await listed(), spending.parts[1].parts.map((part) => part.label));
});

test("on a phone, the result of a choice comes into view", async (t) => {
  const page = await open(t, browser, review, PHONE);
  await page.locator(".choice label").nth(1).tap();
  await page.waitForFunction(() => {
    const { top, bottom } = document.querySelector(".replay:not([hidden]) h3").getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  });
  assert.doesNotMatch((await page.locator(".replay .legend").allTextContents()).join(), /\w=\w|--/);
});

test("the keyboard walks the flame graph, which is one stop of the tab key", async (t) => {
  const page = await open(t, browser, session);
  const second = spending.parts[1];
  await page.locator(".bar").first().focus();
  const steps = [["ArrowDown", spending.parts[0]], ["ArrowRight", second], ["ArrowDown", second.parts[0]], ["ArrowUp", second]];
  for (const [key, frame] of steps) {
    await page.keyboard.press(key);
    assert.equal(await described(page), frame.label, key);
  }
  await page.keyboard.press("Enter");
  assert.ok((await share(page, bars(page).nth(1))) > 0.99);
  await page.keyboard.press("Escape");
  assert.ok((await share(page, bars(page).nth(1))) < 0.6);
  assert.equal(await page.locator('.bar[tabindex="0"]').count(), 1);
});

for (const [name, report, savings] of [
  ["a session", session, session.json.changes.map((change) => change.replay.saving)],
  ["a review", review, review.json.changes.map((change) => change.saving)],
]) {
  test(`in ${name}, the chosen change is drawn over the real run`, async (t) => {
    const page = await open(t, browser, report);
    const shown = async () => Number((await page.innerText(".replay:visible h3")).match(/about ([\d.]+)%/)[1]) / 100;
    assert.ok(savings.length > 1);
    assert.equal(await page.getByRole("radio").count(), savings.length);
    const [recorded, first] = await drawn(page);
    assert.ok(recorded.length > 20 && recorded !== first);
    await page.locator(".choice label").nth(1).click();
    assert.ok(Math.abs((await shown()) - savings[1]) <= 0.005);
    assert.notEqual((await drawn(page))[1], first);
    await page.keyboard.press("ArrowUp");
    assert.ok(Math.abs((await shown()) - savings[0]) <= 0.005);
    assert.equal((await drawn(page))[1], first);
  });
}

test("a review's page has the bill by source, fits a phone, and needs no script", async (t) => {
  const page = await open(t, browser, review, { viewport: { width: 360, height: 740 }, javaScriptEnabled: false });
  const source = review.json.sources[0];
  const bar = page.locator(".frame .frame .frame .bar", { hasText: source.label });
  assert.ok(Math.abs((await share(page, bar)) - source.share) < 0.01);
  assert.equal(await page.locator(".replay:visible").count(), review.json.changes.length);
  assert.equal(await overflow(page), 0);
});

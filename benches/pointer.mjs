// How fast the page follows the pointer. Run it with `node --test benches/pointer.mjs`.

import assert from "node:assert/strict";
import { test } from "node:test";

import { longReport, open, sharedBrowser, shownCall } from "../tests/browser/support.js";

const MOST_MILLISECONDS = 50;

const browser = await sharedBrowser();

test("a page of 5,000 calls answers the pointer at once", async (t) => {
  const page = await open(t, browser, longReport());
  const milliseconds = await page.getByRole("slider").evaluate((plot) => {
    const { left, width } = plot.getBoundingClientRect();
    const times = Array.from({ length: 100 }, (_, move) => {
      const start = performance.now();
      plot.dispatchEvent(new PointerEvent("pointermove", { clientX: left + (width * (move + 1)) / 100 }));
      return performance.now() - start;
    });
    // A busy machine disturbs the median least.
    return times.sort((a, b) => a - b)[50];
  });
  t.diagnostic(`${milliseconds.toFixed(1)} ms a move`);
  assert.ok((await shownCall(page)) > 4990);
  assert.ok(milliseconds < MOST_MILLISECONDS, `${milliseconds} ms a move`);
});

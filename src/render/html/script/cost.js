// The flame graph, and the choice among the priced changes.

/** Pointing at a bar or moving to it gives its figures, and choosing it widens it to the whole row. @param {HTMLElement} flame */
function setUpFlame(flame) {
  const bars = all(".bar", flame);
  const frameOf = (/** @type {Element} */ bar) => /** @type {HTMLElement} */ (bar.parentElement);
  const barOf = (/** @type {Element | null | undefined} */ frame) => /** @type {HTMLElement | undefined} */ (frame?.firstElementChild);
  const above = (/** @type {HTMLElement} */ bar) => barOf(frameOf(bar).parentElement?.closest(".frame"));
  let current = bars[0];
  let widened = bars[0];

  /** @param {HTMLElement} bar */
  function describe(bar) {
    const [name, facts] = bar.title.split("\n");
    const link = Object.assign(make("a", "", "See its first call"), { href: "#timeline" });
    link.dataset.call = bar.dataset.firstCall;
    one("#frame-facts").replaceChildren(make("b", "", name), make("span", "", facts, " ", bar.dataset.firstCall ? link : ""));
  }

  /** @param {HTMLElement} bar */
  function widen(bar) {
    widened = bar;
    const frame = frameOf(bar);
    for (const other of bars.map(frameOf)) other.hidden = !other.contains(frame) && !frame.contains(other);
  }

  /** @param {HTMLElement} bar */
  function moveTo(bar) {
    if (frameOf(bar).hidden) widen(bar);
    current.tabIndex = -1;
    current = bar;
    bar.tabIndex = 0;
    bar.focus();
    describe(bar);
  }

  /** A second choice of the same bar goes back by one row. @param {HTMLElement} bar */
  function choose(bar) {
    widen(bar === widened ? (above(bar) ?? bar) : bar);
    moveTo(bar);
  }

  for (const bar of bars) {
    Object.assign(bar, { role: "button", tabIndex: bar === current ? 0 : -1, ariaLabel: bar.title });
    bar.addEventListener("click", () => choose(bar));
    bar.addEventListener("pointerenter", () => describe(bar));
  }
  flame.addEventListener("pointerleave", () => describe(current));
  flame.addEventListener("keydown", (event) => {
    const frame = frameOf(current);
    const action = {
      ArrowLeft: () => moveTo(barOf(frame.previousElementSibling) ?? current),
      ArrowRight: () => moveTo(barOf(frame.nextElementSibling) ?? current),
      ArrowUp: () => moveTo(above(current) ?? current),
      ArrowDown: () => moveTo(barOf(frame.querySelector(".frame:not([hidden])")) ?? current),
      Enter: () => choose(current),
      " ": () => choose(current),
      Escape: () => widen(bars[0]),
    }[event.key];
    if (!action || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
  describe(current);
}

/** @param {HTMLElement} section */
function setUpChanges(section) {
  const choices = /** @type {HTMLInputElement[]} */ (all("input", section));
  const show = () => all(".replay", section).forEach((replay, index) => (replay.hidden = !choices[index].checked));
  section.addEventListener("change", show);
  // A reload can restore an earlier choice.
  addEventListener("pageshow", show);
  show();
}

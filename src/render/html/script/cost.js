// The flame graph, and the choice among the priced changes.

/** The first click moves things, so the second of a double click would land on something else. @param {HTMLElement} element @param {() => void} action */
function onSingleClick(element, action) {
  element.addEventListener("click", (event) => event.detail > 1 || action());
}

/** Pointing at a bar or moving to it gives its figures, and choosing it widens it to the whole row. @param {HTMLElement} flame */
function setUpFlame(flame) {
  const bars = all(".bar", flame);
  const frameOf = (/** @type {Element} */ bar) => /** @type {HTMLElement} */ (bar.parentElement);
  const barOf = (/** @type {Element | null | undefined} */ frame) => /** @type {HTMLElement | undefined} */ (frame?.firstElementChild);
  const above = (/** @type {HTMLElement} */ bar) => barOf(frameOf(bar).parentElement?.closest(".frame"));
  const nameOf = (/** @type {HTMLElement} */ bar) => bar.title.split("\n")[0];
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
    const parts = all(":scope > div > .frame > .bar", frame);
    one("#parts-title").textContent = `${parts.length ? "The parts of" : "No smaller parts in"}: ${nameOf(bar)}`;
    one("#frame-parts").replaceChildren(...parts.map(rowOf));
    one("#frame-back").hidden = bar === bars[0];
  }

  /** @param {HTMLElement} bar */
  function rowOf(bar) {
    const button = make("button", `swatch ${bar.classList[1]}`, make("span", "", nameOf(bar)), make("b", "", bar.dataset.figures ?? ""));
    onSingleClick(button, () => choose(bar));
    return make("li", "", button);
  }

  /** @param {HTMLElement} bar */
  function moveTo(bar) {
    if (frameOf(bar).hidden) widen(bar);
    current.tabIndex = -1;
    current = bar;
    bar.tabIndex = 0;
    bar.focus({ preventScroll: true });
    flame.scrollIntoView({ block: "nearest" });
    describe(bar);
  }

  /** @param {HTMLElement} bar */
  function choose(bar) {
    widen(bar);
    moveTo(bar);
  }

  for (const bar of bars) {
    Object.assign(bar, { role: "button", tabIndex: bar === current ? 0 : -1, ariaLabel: bar.title });
    onSingleClick(bar, () => choose(bar));
    bar.addEventListener("pointerenter", () => describe(bar));
  }
  onSingleClick(one("#frame-back"), () => choose(above(widened) ?? widened));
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
  widen(current);
  describe(current);
}

/** @param {HTMLElement} section */
function setUpChanges(section) {
  const choices = /** @type {HTMLInputElement[]} */ (all("input", section));
  const show = () => all(".replay", section).forEach((replay, index) => (replay.hidden = !choices[index].checked));
  section.addEventListener("change", () => {
    show();
    one(".replay:not([hidden])", section).scrollIntoView({ block: "nearest" });
  });
  // A reload can restore an earlier choice.
  addEventListener("pageshow", show);
  show();
}

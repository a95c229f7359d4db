// The plot of the calls, and the inspector below it.

/**
 * @typedef {[line: number, seconds: number | null, context: number, tokens: number[]]} Call
 * @typedef {[category: number, label: number, tokens: number, firstCall: number, callsCarried: number]} Item
 * @typedef {object} Data
 * @property {[label: string, className: string][]} categories
 * @property {Call[]} calls
 * @property {Item[]} items
 * @property {[lead: string, folders: string, name: string, whole: string][]} labels
 * @property {number | null} omitted
 * @property {[line: number, prompt: string][]} turns
 * @property {number[]} compactions
 * @property {number} fullest
 * @property {number | null} jump
 */

/** @param {Data["labels"][number]} parts */
function labelOf([lead, folders, name]) {
  const path = [make("span", "folders", Object.assign(make("bdi", "", folders), { dir: "ltr" })), make("span", "name", name)];
  return make("span", "label", make("span", "", lead), ...(name ? path : []));
}

/** Shows what the window held at one call, and what that call added. */
class Inspector {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    const used = data.categories.filter((_, category) => data.calls.some((call) => call[3][category] !== 0));
    this.rows = Math.max(used.length, 6);
    one("#inspector").style.setProperty("--rows", String(this.rows));
  }

  /** @param {number} index */
  show(index) {
    const { calls, items, turns } = this.data;
    const [line, seconds, context] = calls[index];
    const time = seconds === null ? [] : [new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })];
    const turn = turns.findLast(([turnLine]) => turnLine < line);
    one("#call-name").textContent = `Call ${grouped(index + 1)} of ${grouped(calls.length)}`;
    one("#call-facts").textContent = [`${grouped(context)} tokens, measured`, `line ${line}`, ...time].join(" · ");
    one("#call-request").textContent = turn ? `Answering: ${turn[1]}` : "";
    one("#item-whole").replaceChildren();
    one("#held").replaceChildren(...this.shares(calls[index]));
    const carried = items.filter(([, , , first, count]) => first <= index && index < first + count);
    one("#largest").replaceChildren(...this.list(carried));
    one("#added-title").textContent = this.growth(index);
    one("#added").replaceChildren(...this.list(items.filter(([, , , first]) => first === index)));
  }

  /** @param {number} index */
  growth(index) {
    const { calls, compactions } = this.data;
    if (index === 0) return "It started with";
    if (compactions.includes(index)) return "New after the compaction";
    const change = calls[index][2] - calls[index - 1][2];
    return change < 0 ? `New, though it shrank by ${short(-change)}` : `This call added ${short(change)}`;
  }

  /** @param {Call} call */
  shares([, , context, tokens]) {
    const largest = Math.max(...tokens, 1);
    const held = [...tokens.entries()].filter(([, size]) => size !== 0).sort((a, b) => b[1] - a[1]);
    return held.map(([category, size]) => {
      const [label, className] = this.data.categories[category];
      const bar = make("i", "");
      bar.style.width = `${(100 * Math.max(size, 0)) / largest}%`;
      const figures = [make("b", "", short(size)), make("small", "", percent(size, context))];
      return make("li", className, make("span", "", label), make("u", "", bar), ...figures);
    });
  }

  /** @param {Item[]} items */
  list(items) {
    const { categories, labels, omitted } = this.data;
    const shown = items.slice(0, this.rows - 1);
    const rows = shown.map(([category, label, tokens]) => {
      const [name, className] = categories[category];
      // A tool's input and its result have the same label.
      const side = name === "tool inputs" ? [make("small", "", "input")] : [];
      const row = make("li", className, labelOf(labels[label]), ...side, make("b", "", short(tokens)));
      const whole = labels[label][3] || labels[label].join("");
      Object.assign(row, { title: `${name}: ${whole}`, tabIndex: 0 });
      row.addEventListener("focus", () => {
        one("#item-whole").replaceChildren(make("code", "", whole));
        one("#item-whole").scrollIntoView({ block: "nearest" });
      });
      return row;
    });
    const rest = items.slice(shown.length);
    const restTokens = rest.reduce((sum, [, , tokens]) => sum + tokens, 0);
    if (omitted !== null) rows.push(make("li", "", `Items up to ${short(omitted)} may be left out`));
    else if (rest.length) rows.push(make("li", "", make("span", "", `${grouped(rest.length)} more`), make("b", "", short(restTokens))));
    else if (!rows.length) rows.push(make("li", "", "Nothing that the transcript shows"));
    return rows;
  }
}

/** Makes the plot a slider over the calls: pointing previews one, and a click or a key chooses it. @param {Data} data */
function setUpTimeline(data) {
  const { calls, compactions, jump } = data;
  const plot = one("#timeline .plot");
  const inspector = new Inspector(data);
  const chosenCursor = make("span", "cursor chosen", make("b", ""));
  const hoverCursor = make("span", "cursor hover", make("b", ""));
  let chosen = data.fullest;

  /** @param {number} index */
  const within = (index) => Math.min(Math.max(index, 0), calls.length - 1);

  /** @param {HTMLElement} cursor @param {number} index */
  function point(cursor, index) {
    const x = `${(100 * (index + 0.5)) / calls.length}%`;
    cursor.style.cssText = `left: ${x}; --x: ${x}`;
    one("b", cursor).textContent = `call ${grouped(index + 1)} · ${short(calls[index][2])}`;
    hoverCursor.hidden = cursor !== hoverCursor;
    inspector.show(index);
  }

  /** @param {number} index */
  function choose(index) {
    chosen = within(index);
    plot.ariaValueNow = String(chosen + 1);
    plot.ariaValueText = `Call ${chosen + 1}, ${grouped(calls[chosen][2])} tokens`;
    point(chosenCursor, chosen);
  }

  /** @param {MouseEvent} event */
  function under(event) {
    const { left, width } = plot.getBoundingClientRect();
    return within(Math.floor(((event.clientX - left) / width) * calls.length));
  }

  /** @param {KeyboardEvent} event @returns {number | undefined} */
  function target({ key, shiftKey }) {
    const step = shiftKey ? 10 : 1;
    return {
      ArrowLeft: chosen - step,
      ArrowRight: chosen + step,
      Home: 0,
      End: calls.length - 1,
      PageUp: compactions.findLast((call) => call < chosen) ?? 0,
      PageDown: compactions.find((call) => call > chosen) ?? calls.length - 1,
      j: jump ?? chosen,
      J: jump ?? chosen,
    }[key];
  }

  Object.assign(plot, { role: "slider", tabIndex: 0, ariaValueMin: "1", ariaValueMax: String(calls.length) });
  plot.append(chosenCursor, hoverCursor);
  plot.addEventListener("pointermove", (event) => (event.buttons ? choose(under(event)) : point(hoverCursor, under(event))));
  plot.addEventListener("click", (event) => choose(under(event)));
  plot.addEventListener("pointerleave", () => choose(chosen));
  plot.addEventListener("keydown", (event) => {
    const index = target(event);
    if (index === undefined || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    choose(index);
  });
  one("#previous").addEventListener("click", () => choose(chosen - 1));
  one("#following").addEventListener("click", () => choose(chosen + 1));
  one("#jump").hidden = jump === null;
  one("#jump").addEventListener("click", () => choose(jump ?? chosen));
  // Tables and the flame graph add such links later.
  addEventListener("click", (event) => {
    const link = /** @type {HTMLElement} */ (event.target).closest("[data-call]");
    if (!link) return;
    // Following the link would take the focus from the plot.
    event.preventDefault();
    location.hash = "timeline";
    one("#timeline").scrollIntoView();
    choose(Number(link.getAttribute("data-call")));
    plot.focus({ preventScroll: true });
  });
  choose(chosen);
}

// The report's behaviour. Text from a transcript reaches the page only as text nodes.

/**
 * @typedef {[line: number, seconds: number | null, context: number, tokens: number[]]} Call
 * @typedef {[category: number, label: number, tokens: number, firstCall: number, callsCarried: number]} Item
 * @typedef {object} Data
 * @property {[label: string, className: string][]} categories
 * @property {Call[]} calls
 * @property {Item[]} items
 * @property {string[]} labels
 * @property {number | null} omitted
 * @property {[line: number, prompt: string][]} turns
 * @property {number[]} compactions
 * @property {number} fullest
 */

const FIRST_ROWS = 10;
/** A button that would show fewer rows than this takes more room than they do. */
const FEWEST_ROWS_TO_HIDE = 4;
const FEWEST_ROWS_TO_FILTER = 6;
const COPIED_MILLISECONDS = 1600;

/** @param {string} selector @param {ParentNode} within */
const one = (selector, within = document) => /** @type {HTMLElement} */ (within.querySelector(selector));

/** @param {string} selector @param {ParentNode} within */
const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {number} number */
const grouped = (number) => number.toLocaleString("en");

/** Rounds as the rest of the page does: 840, 1.9k, 341k, 1.2M. @param {number} tokens @returns {string} */
function short(tokens) {
  if (tokens < 0) return `−${short(-tokens)}`;
  if (tokens < 1000) return String(tokens);
  if (tokens < 9950) return `${Number((tokens / 1e3).toFixed(1))}k`;
  return tokens < 999_500 ? `${Math.round(tokens / 1e3)}k` : `${Number((tokens / 1e6).toFixed(1))}M`;
}

/** @param {number} part @param {number} whole */
function percent(part, whole) {
  const share = (100 * part) / Math.max(whole, 1);
  if (share < 0) return "";
  return share < 0.05 ? "<0.1%" : `${share.toFixed(share < 9.95 ? 1 : 0)}%`;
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
      const row = make("li", className, make("span", "", labels[label]), ...side, make("b", "", short(tokens)));
      row.title = `${name}: ${labels[label]}`;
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
  const { calls, compactions } = data;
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
    }[key];
  }

  Object.assign(plot, { role: "slider", tabIndex: 0, ariaValueMin: "1", ariaValueMax: String(calls.length) });
  plot.append(chosenCursor, hoverCursor);
  plot.addEventListener("pointermove", (event) => (event.buttons ? choose(under(event)) : point(hoverCursor, under(event))));
  plot.addEventListener("click", (event) => choose(under(event)));
  plot.addEventListener("pointerleave", () => choose(chosen));
  plot.addEventListener("keydown", (event) => {
    const index = target(event);
    if (index === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    choose(index);
  });
  one("#previous").addEventListener("click", () => choose(chosen - 1));
  one("#following").addEventListener("click", () => choose(chosen + 1));
  for (const link of all("[data-call]")) link.addEventListener("click", () => choose(Number(link.dataset.call)));
  choose(chosen);
}

/** Figures sort by value, with unknown ones lowest, and text as people read it. @param {HTMLElement} a @param {HTMLElement} b */
function compare(a, b) {
  if (a.dataset.order === undefined && b.dataset.order === undefined) {
    return (a.textContent ?? "").localeCompare(b.textContent ?? "", undefined, { numeric: true });
  }
  return Number(a.dataset.order ?? -Infinity) - Number(b.dataset.order ?? -Infinity);
}

/** @param {HTMLElement} fold */
function setUpTable(fold) {
  const table = /** @type {HTMLTableElement} */ (one("table", fold));
  const rows = [...table.tBodies[0].rows];
  const headers = all("th", table);
  const filter = make("input", "filter");
  const count = make("span", "");
  const toggle = make("button", "");
  const more = make("p", "more", toggle, count);
  let showsAll = false;

  function update() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = rows.filter((row) => words.every((word) => row.textContent?.toLowerCase().includes(word)));
    toggle.hidden = matching.length < FIRST_ROWS + FEWEST_ROWS_TO_HIDE;
    const shown = new Set(showsAll || toggle.hidden ? matching : matching.slice(0, FIRST_ROWS));
    for (const row of rows) row.hidden = !shown.has(row);
    toggle.textContent = showsAll ? "Show fewer" : `Show all ${matching.length}`;
    count.textContent = words.length ? `${matching.length} of ${rows.length} match` : "";
    more.hidden = toggle.hidden && !words.length;
  }

  /** @param {HTMLElement} header @param {number} column */
  function sort(header, column) {
    const descends = header.ariaSort ? header.ariaSort === "ascending" : header.classList.contains("n");
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = descends ? "descending" : "ascending";
    rows.sort((a, b) => compare(a.cells[column], b.cells[column]) * (descends ? -1 : 1));
    table.tBodies[0].append(...rows);
    update();
  }

  for (const [column, header] of headers.entries()) {
    header.append(make("button", "", ...header.childNodes));
    header.addEventListener("click", () => sort(header, column));
  }
  Object.assign(filter, { type: "search", placeholder: "Filter", ariaLabel: `Filter: ${table.ariaLabel}` });
  filter.addEventListener("input", update);
  toggle.addEventListener("click", () => {
    showsAll = !showsAll;
    update();
    if (!showsAll) toggle.scrollIntoView({ block: "nearest" });
  });
  if (rows.length >= FEWEST_ROWS_TO_FILTER) one("summary", fold).after(filter);
  one(".scroll", fold).after(more);
  update();
}

/** A button copies the text beside it, or the one whose title it names. @param {HTMLElement} button */
function setUpCopy(button) {
  const label = button.textContent;
  const paste = button.closest(".paste") ?? one(`.paste[data-title="${button.dataset.copy}"]`);
  const text = one("pre", paste);
  button.addEventListener("click", async () => {
    button.style.minWidth = `${button.offsetWidth}px`;
    try {
      await navigator.clipboard.writeText(text.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      // The browser refused: leave the text selected, one key away from the clipboard.
      text.focus();
      getSelection()?.selectAllChildren(text);
      button.textContent = "Selected";
    }
    one("#status").textContent = button.textContent;
    setTimeout(() => (button.textContent = label), COPIED_MILLISECONDS);
  });
}

/** The last section that starts under the header. At the page's end, where short ones cannot rise so far, the chosen or the last. */
function sectionBeingRead() {
  const sections = all("section");
  const top = (/** @type {HTMLElement} */ section) => section.getBoundingClientRect().top;
  const atEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
  if (atEnd) return sections.find((section) => section.matches(":target") && top(section) >= 0) ?? sections.at(-1);
  const readingLine = 2 * one("header").offsetHeight;
  return sections.findLast((section) => top(section) <= readingLine) ?? sections[0];
}

/** Marks the link of the section that is being read, and keeps it in view on a phone. */
function setUpNavigation() {
  const nav = one("nav");
  function mark() {
    const current = one(`a[href="#${sectionBeingRead()?.id}"]`, nav);
    if (current?.ariaCurrent) return;
    for (const link of all("a", nav)) link.ariaCurrent = link === current ? "location" : null;
    if (current) nav.scrollLeft = current.offsetLeft - nav.offsetLeft - (nav.clientWidth - current.offsetWidth) / 2;
  }
  for (const event of ["load", "scroll", "resize", "hashchange"]) addEventListener(event, mark);
}

function setUpTheme() {
  const button = one("#theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const name = () => (button.textContent = isDark() ? "Light" : "Dark");
  button.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    name();
  });
  system.addEventListener("change", name);
  name();
}

/** @type {Data} */
const session = JSON.parse(one("#data").textContent ?? "");
document.documentElement.classList.add("has-script");
setUpTheme();
setUpNavigation();
if (one("#timeline .plot")) setUpTimeline(session);
all(".table").forEach(setUpTable);
all("[data-copy]").forEach(setUpCopy);

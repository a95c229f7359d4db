// Sorting and filtering tables.

const FIRST_ROWS = 10;
/** So many more show at each press of the button. */
const FURTHER_ROWS = 500;
/** A button that would show fewer rows than this takes more room than they do. */
const FEWEST_ROWS_TO_HIDE = 4;
const FEWEST_ROWS_TO_FILTER = 6;
const READING_ORDER = new Intl.Collator(undefined, { numeric: true });

/** Figures sort by value, with unknown ones lowest, and text as people read it. @param {HTMLElement} a @param {HTMLElement} b */
function compare(a, b) {
  if (a.dataset.order === undefined && b.dataset.order === undefined) {
    return READING_ORDER.compare(a.textContent ?? "", b.textContent ?? "");
  }
  return Number(a.dataset.order ?? -Infinity) - Number(b.dataset.order ?? -Infinity);
}

/** Without the commas in figures, so that 12875 finds 12,875. @param {string} text */
const searchable = (text) => text.toLowerCase().replace(/(?<=\d),(?=\d{3})/g, "");

/** The rows that `table.rs` packed. @param {string} packed */
async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const body = make("tbody", "");
  body.innerHTML = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  return [...body.rows];
}

/** @param {HTMLElement} fold */
async function setUpTable(fold) {
  const table = /** @type {HTMLTableElement} */ (one("table", fold));
  const rows = [...table.tBodies[0].rows];
  const headers = all("th", table);
  const filter = make("input", "filter");
  const count = make("span", "");
  const toggle = make("button", "");
  const more = make("p", "more", toggle, count);
  const textOf = (/** @type {HTMLTableRowElement} */ row) => searchable([...row.cells].map((cell) => cell.textContent).join("\n"));
  let most = FIRST_ROWS;
  let isWhole = false;

  function update() {
    const words = searchable(filter.value).split(/\s+/).filter(Boolean);
    const matching = words.length ? rows.filter((row) => words.every((word) => textOf(row).includes(word))) : rows;
    isWhole = matching.length < most + FEWEST_ROWS_TO_HIDE;
    table.tBodies[0].replaceChildren(...matching.filter((row, index) => isWhole || index < most || row.matches(".marked")));
    const further = matching.length <= most + FURTHER_ROWS ? `Show all ${grouped(matching.length)}` : `Show ${FURTHER_ROWS} more`;
    toggle.textContent = isWhole ? "Show fewer" : further;
    toggle.hidden = matching.length < FIRST_ROWS + FEWEST_ROWS_TO_HIDE;
    count.textContent = words.length ? `${grouped(matching.length)} of ${grouped(rows.length)} match` : "";
    more.hidden = toggle.hidden && !words.length;
  }

  /** @param {HTMLElement} header @param {number} column */
  function sort(header, column) {
    const descends = header.ariaSort ? header.ariaSort === "ascending" : header.classList.contains("n");
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = descends ? "descending" : "ascending";
    rows.sort((a, b) => compare(a.cells[column], b.cells[column]) * (descends ? -1 : 1));
    update();
  }

  for (const [column, header] of headers.entries()) {
    header.append(make("button", "", ...header.childNodes));
    header.addEventListener("click", () => sort(header, column));
  }
  Object.assign(filter, { type: "search", placeholder: "Filter", ariaLabel: `Filter: ${table.ariaLabel}` });
  filter.addEventListener("input", update);
  toggle.addEventListener("click", () => {
    most = isWhole ? FIRST_ROWS : most + FURTHER_ROWS;
    update();
    if (most === FIRST_ROWS) toggle.scrollIntoView({ block: "nearest" });
  });
  one(".scroll", fold).after(more);
  update();
  for (const note of all("[data-rows]", fold)) {
    note.remove();
    rows.push(...(await unpack(note.dataset.rows ?? "")));
    update();
  }
  if (rows.length >= FEWEST_ROWS_TO_FILTER) one("summary", fold).after(filter);
}

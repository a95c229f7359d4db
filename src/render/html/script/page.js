// Copying, the menu and the theme; then the start of it all.

const COPIED_MILLISECONDS = 1600;
const THEME_KEY = "ctxplan-theme";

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

/** A browser may refuse storage to a file, and the theme then lasts until a reload. @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

function setUpTheme() {
  const button = one("#theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const name = () => (button.textContent = isDark() ? "Light" : "Dark");
  button.addEventListener("click", () => {
    const theme = isDark() ? "light" : "dark";
    dataset.theme = theme;
    withStorage((storage) => storage.setItem(THEME_KEY, theme));
    name();
  });
  withStorage((storage) => (dataset.theme = storage.getItem(THEME_KEY) ?? ""));
  system.addEventListener("change", name);
  name();
}

document.documentElement.classList.add("has-script");
setUpTheme();
setUpNavigation();
if (one("#timeline .plot")) setUpTimeline(JSON.parse(one("#data").textContent ?? ""));
all(".flame").forEach(setUpFlame);
all(".changes").forEach(setUpChanges);
all(".table").forEach(setUpTable);
all("[data-copy]").forEach(setUpCopy);

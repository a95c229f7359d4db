// What the page's other scripts share. They are joined into one module.
// Text from a transcript reaches the page only as text nodes, or as HTML that the templates escaped.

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

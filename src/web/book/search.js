// A book's search. It looks through the text itself, so it finds signs, and scripts that have no spaces.
// Its elements have the ids of mdBook's own search, for which the themes have styles.

import { make } from "../dom.js";

/**
 * @typedef {object} Section As `search.rs` writes it.
 * @property {string} address
 * @property {string} chapter
 * @property {string} heading
 * @property {string[]} named
 * @property {string[]} defined
 * @property {string[]} quoted
 * @property {string} text
 *
 * @typedef {object} Word One word or sign of a query.
 * @property {string} typed
 * @property {boolean} isSign
 * @property {RegExp} whole Matches it where it stands alone.
 * @property {RegExp} loose Also matches it with another ending.
 */

const MAX_RESULTS = 30;
const TEASER_LENGTH = 180;
/** A letter of a script that puts spaces between its words. */
const LETTER = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}])[\p{L}\p{N}]`;
const SIGN = "[-+*/=<>:%!$#^]";

const root = new URL(".", /** @type {HTMLScriptElement} */ (document.currentScript).src);
const loaded = /** @type {{astarteSections?: Section[]}} */ (self);

/**
 * @param {string} query
 * @returns {Word[]}
 */
function wordsOf(query) {
  const escaped = (/** @type {string} */ text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const kindOf = (/** @type {string} */ end) => [LETTER, SIGN].find((it) => new RegExp(it, "u").test(end)) ?? "[]";
  // Quotes keep a phrase together. A lone one is a sign to look for.
  const parts = [...query.normalize().matchAll(/["“„«`'‘]([^"“”«»`]*?[^\s"“”«»`])["”“»`'’](?!\S)|\S+/gu)];
  return parts.map(([all, quoted]) => {
    const typed = quoted?.trim() ?? all;
    const [first, last] = [kindOf([...typed][0]), kindOf([...typed].at(-1) ?? "")];
    const stem = typed.replace(/(?<=^[a-z]{4,})(i[sz](ation|ing|ed?)|ing|ed|es|s)$/i, "");
    return {
      typed,
      isSign: !/[\p{L}\p{N}]/u.test(typed),
      whole: new RegExp(`(?<!${first})${escaped(typed)}(?!${last})`, "giu"),
      loose: new RegExp((first === LETTER ? `(?<!${first})` : "") + escaped(stem), "giu"),
    };
  });
}

/**
 * Zero if the section lacks the word. Each way of defining a word outweighs any number of mentions.
 *
 * @param {Section} section
 * @param {Word} word
 */
function score({ heading, named, defined, quoted, text }, { typed, isSign, whole, loose }) {
  const count = (/** @type {RegExp} */ pattern, /** @type {string[]} */ ...texts) =>
    texts.join("\n").match(pattern)?.length ?? 0;
  const upToOne = (/** @type {number} */ amount) => amount / (amount + 2);
  // A sign in a heading's prose is only punctuation.
  const title = isSign ? "" : heading;
  const isTitle = title.toLowerCase() === typed.toLowerCase();
  const opens = (/** @type {string} */ term) => term.search(whole) === 0;
  const standing = [
    count(loose, title),
    count(whole, defined.join("\n"), named.join("\n")),
    defined.some(opens),
    defined.includes(typed),
    count(whole, title) || named.some(opens),
    isTitle || named.includes(typed),
  ].findLastIndex(Boolean);
  const mentions = upToOne(count(whole, quoted.join("\n"))) + upToOne(count(whole, text)) / 2;
  return 2 * (standing + 1) + mentions + upToOne(count(loose, heading, text)) / 4;
}

/**
 * @param {Section[]} sections
 * @param {Word[]} words
 */
function best(sections, words) {
  const scored = sections.map((section) => ({ section, scores: words.map((word) => score(section, word)) }));
  const found = scored.filter(({ scores }) => scores.every(Boolean));
  const total = (/** @type {{scores: number[]}} */ { scores }) => scores.reduce((sum, it) => sum + it, 0);
  return found.sort((one, other) => total(other) - total(one)).map(({ section }) => section);
}

/** @param {Word[]} words */
const anyOf = (words) => new RegExp(`(${words.map((word) => word.loose.source).join("|")})`, "giu");

/**
 * @param {Section} section
 * @param {Word[]} words
 */
function result({ address, chapter, heading, text }, words) {
  const link = new URL(address, root);
  link.searchParams.set("highlight", field.value.trim());
  const first = [text.search(words[0].whole), text.search(words[0].loose), 0].find((at) => at >= 0) ?? 0;
  const start = Math.max(0, first - TEASER_LENGTH / 3);
  const end = start + TEASER_LENGTH;
  const excerpt = (start > 0 ? "…" : "") + text.slice(start, end) + (end < text.length ? "…" : "");
  const parts = excerpt.split(anyOf(words)).map((part, index) => (index % 2 ? make("em", {}, part) : part));
  const name = heading && heading !== chapter ? `${chapter} » ${heading}` : chapter;
  return make("li", {}, make("a", { href: link.href }, name), make("span", { className: "teaser" }, ...parts));
}

/** @param {Word[]} words */
function highlight(words) {
  const texts = document.createTreeWalker(document.querySelector("main") ?? document, NodeFilter.SHOW_TEXT);
  const [found, pattern] = [new Highlight(), anyOf(words)];
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    for (const { index, 0: match } of (text.textContent ?? "").matchAll(pattern)) {
      const [startOffset, endOffset] = [index, index + match.length];
      found.add(new StaticRange({ startContainer: text, startOffset, endContainer: text, endOffset }));
    }
  }
  CSS.highlights.set("found", found);
}

const field = make("input", { id: "mdbook-searchbar", type: "search", placeholder: "Search this book" });
const header = make("div", { id: "mdbook-searchresults-header", className: "searchresults-header", role: "status" });
const list = make("ul", { id: "mdbook-searchresults" });
const panel = make(
  "div",
  { id: "mdbook-search-wrapper", hidden: true, role: "search" },
  make("div", { className: "searchbar-outer" }, field),
  make("div", { className: "searchresults-outer" }, header, list),
);
const button = make("button", { id: "mdbook-search-toggle", className: "icon-button", title: "Search (/)" });
Object.assign(field, { ariaLabel: field.placeholder });
Object.assign(button, { ariaLabel: "Search", ariaExpanded: "false", ariaKeyShortcuts: "/ s" });
/** @type {HTMLScriptElement | undefined} */
let script;

/** If the index does not come, the next thing that is typed asks for it again. */
function loadIndex() {
  const fail = () => {
    script = undefined;
    header.textContent = "The search cannot work, because its index, searchindex.js, did not load.";
  };
  const onload = () => (loaded.astarteSections ? search() : fail());
  script ??= document.head.appendChild(make("script", { src: new URL("searchindex.js", root).href, onload, onerror: fail }));
}

function search() {
  loadIndex();
  const words = wordsOf(field.value);
  const found = words.length > 0 && loaded.astarteSections ? best(loaded.astarteSections, words) : undefined;
  const shown = found && found.length > MAX_RESULTS ? `The best ${MAX_RESULTS} of ` : "";
  const count = `${found?.length || "No"} ${found?.length === 1 ? "result" : "results"}`;
  header.textContent = found ? `${shown}${count} for '${field.value.trim()}'` : "";
  list.replaceChildren(...(found ?? []).slice(0, MAX_RESULTS).map((section) => result(section, words)));
}

/** @param {boolean} isOpen */
function show(isOpen) {
  panel.hidden = !isOpen;
  button.ariaExpanded = String(isOpen);
  if (isOpen) {
    loadIndex();
    scrollTo(0, 0);
    field.focus();
    field.select();
  }
}

/** Keeps the query in the address, so that Back leads to its results. */
function remember() {
  const address = new URL(location.href);
  address.search = field.value && !panel.hidden ? `${new URLSearchParams({ search: field.value })}` : "";
  history.replaceState(null, "", address);
}

button.addEventListener("click", () => show(Boolean(panel.hidden)));
field.addEventListener("input", search);
list.addEventListener("click", remember);
panel.addEventListener("keydown", (event) => {
  const stops = [field, ...list.querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stops[stops.findIndex((stop) => stop === event.target) + step]?.focus();
  } else if (event.key === "Enter" && event.target === field && !event.isComposing) {
    stops[1]?.click();
  } else if (event.key === "Escape") {
    show(false);
    remember();
    button.focus();
  }
});
document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select");
  if (event.key === "Escape") {
    CSS.highlights?.delete("found");
  } else if (["s", "/"].includes(event.key) && !isTyping && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    show(true);
  }
});
document.querySelector("#mdbook-menu-bar .left-buttons")?.append(button);
document.getElementById("mdbook-content")?.before(panel);
const [key, otherKey] = [make("kbd", {}, "S"), make("kbd", {}, "/")];
document.querySelector("#mdbook-help-popup p")?.after(make("p", {}, "Press ", key, " or ", otherKey, " to search"));

const asked = new URLSearchParams(location.search);
field.value = asked.get("search") ?? "";
show(field.value !== "");
const sought = wordsOf(asked.get("highlight") ?? "");
if (sought.length > 0 && CSS.highlights) {
  highlight(sought);
}

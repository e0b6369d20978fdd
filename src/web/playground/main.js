// Brings to life the programs that the weaver described in the page.
import { counted } from "../numbers.js";
import { button, make } from "../dom.js";
import { Engine } from "./engine.js";
import { Program } from "./program.js";
import { Reference } from "./reference.js";
import { Store } from "./storage.js";

/**
 * @typedef {object} Described
 * @property {"server" | "wasm"} route
 * @property {{chapter: string} | {named: string}} home
 * @property {import("./program.js").Description[]} programs
 */

/** Where this script is in a book. Empty in a page of its own. */
const SOURCE = /** @type {HTMLScriptElement} */ (document.currentScript).src;

/** @type {{running: Engine, editing: Engine, reference: Reference} | undefined} */
let shared;

// A book's page for printing holds every chapter.
const editors = [...document.querySelectorAll("[data-playground]")].flatMap(wake).flatMap((program) => program.editors);

addEventListener("hashchange", revealTarget);
// A second click on the same link changes no address.
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.href === location.href) {
    revealTarget();
  }
});
if (document.readyState === "complete") {
  revealTarget();
} else {
  addEventListener("load", revealTarget);
}

/** @param {Element} element */
function wake(element) {
  /** @type {Described} */
  const { route, home, programs } = JSON.parse(element.getAttribute("data-playground") ?? "");
  const chapter = element.closest("main > div") ?? document.body;
  const index = chapter.querySelector(".index-part")?.previousElementSibling;
  const store = new Store("named" in home ? home.named : new URL(`../${home.chapter}`, SOURCE).pathname);
  if (!shared) {
    const editing = new Engine(route, SOURCE);
    shared = { running: new Engine(route, SOURCE), editing, reference: new Reference(editing) };
  }
  const downloads = "chapter" in home ? element.previousElementSibling?.closest(".downloads") ?? null : null;
  const page = { chapter, end: index ?? downloads ?? element, downloads, store, ...shared };
  const woken = programs.map((it) => new Program({ ...it, imports: withTexts(it.imports) }, page));
  showOrphans(store, chapter);
  return woken;
}

/**
 * In a book, a number stands for a text that `loader.js` has loaded.
 *
 * @param {Record<string, string | number>} imports
 */
function withTexts(imports) {
  const shared = /** @type {{astarteImports?: string[]}} */ (self).astarteImports ?? [];
  return Object.fromEntries(Object.entries(imports).map(([name, it]) => [name, typeof it === "number" ? shared[it] : it]));
}

/**
 * @param {Store} store
 * @param {Element} chapter
 */
function showOrphans(store, chapter) {
  const edits = store.orphans().map(({ text, discard }) => {
    const edit = make("div", {}, make("pre", {}, text));
    const discardIfSure = () => {
      if (confirm("Discard this edit for good?")) {
        discard();
        edit.remove();
      }
    };
    edit.append(button("Discard", discardIfSure));
    return edit;
  });
  if (edits.length > 0) {
    const words = `This page has changed, and no longer has a place for ${counted(edits.length, "edit")} of yours`;
    chapter.prepend(make("details", { className: "play-box" }, make("summary", {}, words), ...edits));
  }
}

/** A link may lead into a listing that an editor has taken the place of. */
function revealTarget() {
  const target = document.querySelector(":target");
  if (target) {
    editors.forEach((editor) => editor.reveal(target));
  }
}

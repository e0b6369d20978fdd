// Marking in the pages that `astarte mark` serves: saves each field, keeps scores up to date, and takes the keys.

import { Cell, valueOf } from "./cell.js";

/** How long typing in a comment must pause before it is saved, and saving before the scores are fetched. */
const PAUSE_MS = 400;

/** @param {ParentNode} page */
const controlsIn = (page) => /** @type {import("./cell.js").Control[]} */ ([...page.querySelectorAll("[data-field]")]);
/** @param {HTMLElement} control */
const keyOf = (control) => `${control.closest("[data-stem]")?.getAttribute("data-stem")} ${control.dataset.field}`;

const cells = controlsIn(document).map((control) => new Cell(control));
let saves = 0;

/** @param {() => void} action */
function afterPause(action) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, PAUSE_MS);
  };
}

/** Shows what has changed since this page was made, by whoever changed it. */
async function refresh() {
  const savesBefore = saves;
  const response = await fetch(location.pathname);
  const now = new DOMParser().parseFromString(await response.text(), "text/html");
  document.getElementById("trouble")?.replaceChildren(now.querySelector("#why")?.textContent ?? "");
  // A later save makes this page old already, and brings another.
  if (!response.ok || saves !== savesBefore) {
    return;
  }
  for (const element of document.querySelectorAll("[data-live]")) {
    const fresh = now.getElementById(element.id);
    if (fresh && !fresh.isEqualNode(element)) {
      element.replaceChildren(...fresh.childNodes);
    }
  }
  // The doubts on show are now the latest, but the work is not, if it has been replaced.
  const [card, freshCard] = [document, now].map((page) => page.querySelector(".card:has(#doubts)"));
  const [edition, fresh] = [card, freshCard].map((it) => it?.getAttribute("data-edition") ?? "{}");
  if (JSON.parse(edition).work === JSON.parse(fresh).work) {
    card?.setAttribute("data-edition", fresh);
  }
  const values = new Map(controlsIn(now).map((control) => [keyOf(control), valueOf(control)]));
  for (const cell of cells) {
    const value = values.get(keyOf(cell.control));
    if (value !== undefined) {
      cell.follow(value);
    }
  }
}

/** Saves everything, and says whether that worked. */
async function saveAll() {
  await Promise.all(cells.filter((cell) => cell.isUnsaved).map((cell) => cell.save()));
  return !cells.some((cell) => cell.isUnsaved);
}

/** @param {Element | null} link */
async function follow(link) {
  if (link instanceof HTMLAnchorElement && (await saveAll())) {
    location.href = link.href;
  }
}

/**
 * Goes to the next or the previous student, who is on this page or has a page of their own.
 *
 * @param {Element} from
 * @param {boolean} isBack
 */
function move(from, isBack) {
  const answers = document.querySelector(".answers");
  if (!answers) {
    return follow(document.querySelector(isBack ? "a[rel=prev]" : "a[rel=next]"));
  }
  const card = from.closest(".card");
  const next = card ? (isBack ? card.previousElementSibling : card.nextElementSibling) : answers.firstElementChild;
  const points = next?.querySelector("input");
  points?.focus({ preventScroll: true });
  points?.select();
  next?.scrollIntoView();
  return saveAll();
}

/** @param {KeyboardEvent} event */
function takeKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const isTyping = target.matches("input[type=text], textarea, select");
  const hasModifier = event.ctrlKey || event.metaKey;
  const letter = isTyping || hasModifier || event.altKey ? "" : event.key.toLowerCase();
  if (event.key === "Enter" && !event.isComposing && (hasModifier || target.matches(".answers input"))) {
    move(target, event.shiftKey);
  } else if (letter === "j" || letter === "k") {
    move(target, letter === "k");
  } else if (letter === "s") {
    /** @type {HTMLElement | null} */ (document.querySelector("input[type=checkbox]"))?.click();
  } else if (letter === "c") {
    document.querySelector("textarea")?.focus();
  } else if (event.key === "Escape") {
    target.blur();
  } else {
    return;
  }
  event.preventDefault();
}

/** A menu gets its comments only when it is used, since a page may have hundreds of menus. */
function offerComments() {
  for (const menu of /** @type {NodeListOf<HTMLSelectElement>} */ (document.querySelectorAll("select.again"))) {
    const fill = () => {
      const typed = [...document.querySelectorAll("textarea")].flatMap((area) => area.value.split("\n"));
      const known = [...document.querySelectorAll("#comments option")].map((it) => it.getAttribute("value") ?? "");
      const lines = new Set([...known, ...typed].map((line) => line.trim()).filter(Boolean));
      menu.replaceChildren(menu.options[0], ...[...lines].map((line) => new Option(line)));
    };
    menu.addEventListener("focus", fill);
    menu.addEventListener("pointerdown", fill);
    menu.addEventListener("change", () => {
      const area = menu.parentElement?.querySelector("textarea");
      if (area && menu.value) {
        area.value = [area.value.trimEnd(), menu.value].filter(Boolean).join("\n");
        menu.value = "";
        saveAll();
      }
    });
  }
}

for (const cell of cells) {
  cell.control.addEventListener("change", () => cell.save());
  if (cell.control instanceof HTMLTextAreaElement) {
    cell.control.addEventListener("input", afterPause(() => cell.save()));
  }
}
offerComments();
// If the server has stopped, the next save says so.
const refreshSoon = afterPause(() => refresh().catch(() => {}));
addEventListener("outdated", () => (saves++, refreshSoon()));
addEventListener("focus", refreshSoon);
addEventListener("pageshow", (event) => event.persisted && refreshSoon());
addEventListener("keydown", takeKey);
addEventListener("beforeunload", (event) => cells.some((cell) => cell.isUnsaved) && event.preventDefault());
addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (link && cells.some((cell) => cell.isUnsaved)) {
    event.preventDefault();
    follow(link);
  }
});

// Brings to life the programs that the book's builder described in the page.
import { Engine } from "./engine.js";
import { Program } from "./program.js";

/** @type {Engine | undefined} */
let engine;

// The page for printing holds every chapter.
for (const element of document.querySelectorAll("[data-playground]")) {
  /** @type {{route: "server" | "wasm", page: string, programs: import("./program.js").Description[]}} */
  const { route, page, programs } = JSON.parse(element.getAttribute("data-playground") ?? "");
  const chapter = element.closest("main > div") ?? document.body;
  engine ??= new Engine(route);

  // An edit is kept under the code that it replaces, so it stays with its listing when others are added.
  const address = new URL(`../${page}`, import.meta.url).pathname;
  /** @type {Map<string, number>} */
  const repeats = new Map();
  const keyOf = (/** @type {string} */ code) => {
    repeats.set(code, (repeats.get(code) ?? 0) + 1);
    return `astarte ${address} ${repeats.get(code)}\n${code}`;
  };
  for (const description of programs) {
    new Program(description, chapter, engine, keyOf);
  }
}

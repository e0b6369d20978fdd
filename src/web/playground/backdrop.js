// The highlighted copy of an editor's text, which lies under its clear text area. A text area cannot say where on
// the screen a character is, so the copy does that too.
import { make } from "../dom.js";
import { commonEnds } from "./text.js";

/** @typedef {import("./text.js").Position} Position */

export class Backdrop {
  #rows = make("code", { className: "nohighlight" });
  element = make("pre", { className: "listing", ariaHidden: "true" }, this.#rows);
  #engine;
  /** @type {string[]} */
  #lines = [];
  /** @type {import("./editor.js").Place[]} */
  #marked = [];
  /**
   * The pieces of each line, as style and text. No word spans lines, so only a new line is asked about.
   * @type {Map<string, [string, string][]>}
   */
  #words = new Map();
  #linked = -1;
  /** @type {string[]} What each row was made from. Typing makes only the rows that differ anew. */
  #recipes = [];

  /** @param {import("./engine.js").Engine} engine */
  constructor(engine) {
    this.#engine = engine;
  }

  /** @param {number} number */
  set firstLine(number) {
    this.#rows.style.counterReset = `line ${number - 1}`;
  }

  /**
   * @param {string} text
   * @param {import("./editor.js").Place[]} marked What to underline.
   */
  async show(text, marked) {
    if (text !== this.#lines.join("\n")) {
      this.#linked = -1;
    }
    [this.#lines, this.#marked] = [text.split("\n"), marked];
    this.#draw();
    const unknown = [...new Set(this.#lines)].filter((line) => !this.#words.has(line));
    if (unknown.length > 0) {
      // Without colours it is still an editor, and Run will say what is wrong.
      /** @type {[string, string][][]} */
      const words = await this.#engine.ask({ words: unknown }).catch(() => []);
      words.forEach((pieces, index) => this.#words.set(unknown[index], pieces));
      this.#draw();
    }
  }

  /** @param {number} line The one that a link has led to. It stands out until the next edit. */
  link(line) {
    this.#linked = line;
    this.#draw();
    this.#rows.children[line]?.scrollIntoView({ block: "center" });
  }

  /**
   * Where a caret at this position is on the screen.
   *
   * @param {Position} position
   */
  caretAt([line, column]) {
    const row = this.#rows.children[line] ?? this.#rows;
    const { left, top, height } = row.getBoundingClientRect();
    let units = [...(this.#lines[line] ?? "")].slice(0, column).join("").length;
    for (const { firstChild: text } of units > 0 ? row.querySelectorAll(":scope > :not(.underline)") : []) {
      if (text instanceof Text && units <= text.length) {
        const before = new Range();
        before.setStart(text, 0);
        before.setEnd(text, units);
        return new DOMRect(before.getBoundingClientRect().right, top, 0, height);
      }
      units -= text?.textContent?.length ?? 0;
    }
    return new DOMRect(left, top, 0, height);
  }

  /**
   * The character at a point of the screen, if there is one.
   *
   * @param {number} x
   * @param {number} y
   * @returns {Position | undefined}
   */
  characterAt(x, y) {
    const line = [...this.#rows.children].findIndex((row) => y < row.getBoundingClientRect().bottom);
    const length = [...(this.#lines[line] ?? "")].length;
    let [low, high] = [0, length];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = this.caretAt([line, middle + 1]).x <= x ? [middle + 1, high] : [low, middle];
    }
    return low < length && x >= this.caretAt([line, 0]).x ? [line, low] : undefined;
  }

  #draw() {
    const underlines = (/** @type {number} */ number) =>
      this.#marked
        .filter(({ start, end }) => start[0] <= number && number <= end[0])
        .map(({ start, end }) => [start[0] === number ? start[1] : 0, end[0] === number ? end[1] : Infinity]);
    const old = this.#recipes;
    const recipes = this.#lines.map((line, at) => [this.#words.has(line), at === this.#linked, underlines(at), line].join(" "));
    const [first, after] = commonEnds(old, recipes);
    const rows = document.createDocumentFragment();
    this.#lines.slice(first, recipes.length - after).forEach((line, index) => {
      const marks = underlines(first + index).map(([start, end]) => underline(line, start, end));
      const row = make("span", { className: first + index === this.#linked ? "line linked" : "line" }, ...marks);
      (this.#words.get(line) ?? [["", line]]).forEach(([className, text]) => row.append(make("span", { className }, text)));
      rows.append(row);
    });
    const outdated = new Range();
    outdated.setStart(this.#rows, first);
    outdated.setEnd(this.#rows, old.length - after);
    outdated.deleteContents();
    this.#rows.insertBefore(rows, this.#rows.children[first] ?? null);
    this.#recipes = recipes;
  }
}

/**
 * @param {string} line
 * @param {number} start
 * @param {number} end
 */
function underline(line, start, end) {
  const characters = [...line];
  const mark = make("mark", {}, characters.slice(start, end).join("") || " ");
  return make("span", { className: "underline" }, characters.slice(0, start).join(""), mark);
}

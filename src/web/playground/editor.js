// One listing, which turns into an editor: a clear text area that lies over a highlighted copy of its text.
import { field, make } from "../dom.js";

/** @typedef {{listing: number, start: [number, number], end: [number, number]}} Place Lines and characters, from 0. */

/** What `astarte assign` leaves where a student is to write. */
const HOLE = "%% YOUR CODE HERE";

export class Editor {
  draft;
  #listing;
  #engine;
  #onChange;
  #area = field("Code");
  #copy = make("code", { className: "nohighlight" });
  #backdrop = make("pre", { className: "listing", ariaHidden: "true" }, this.#copy);
  #element = make("div", { className: "play-editor" }, make("div", {}, this.#backdrop, this.#area));
  /**
   * The pieces of each line, as style and text. No word spans lines, so only a new line is asked about.
   * @type {Map<string, [string, string][]>}
   */
  #words = new Map();
  /** @type {Place[]} */
  #marked = [];
  /** The line that a link has led to. */
  #linkedLine = -1;

  /**
   * @param {HTMLElement} listing
   * @param {import("./storage.js").StoredText} draft
   * @param {import("./engine.js").Engine} engine
   * @param {{onChange: () => void, onRun: () => void}} handlers
   */
  constructor(listing, draft, engine, { onChange, onRun }) {
    this.draft = draft;
    this.#listing = listing;
    this.#engine = engine;
    this.#onChange = onChange;
    this.#area.oninput = () => {
      draft.type(this.#area.value);
      this.#changed();
    };
    this.#area.onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing) {
        event.preventDefault();
        (event.ctrlKey || event.metaKey ? onRun : () => this.#breakLine())();
      }
    };
    // The box around it scrolls. The area itself must stay over the copy.
    this.#area.onscroll = () => this.#area.scrollTo(0, 0);
    draft.onReplaced = () => {
      this.#showDraft();
      this.#changed();
    };
    this.#showDraft();
  }

  get code() {
    return this.draft.text;
  }

  get isOpen() {
    return this.#element.isConnected;
  }

  /** A listing with a hole is an editor from the start. */
  get hasHole() {
    return this.draft.original.includes(HOLE);
  }

  /** @param {number} number */
  set firstLine(number) {
    this.#copy.style.counterReset = `line ${number - 1}`;
  }

  open() {
    if (!this.isOpen) {
      this.#listing.after(this.#element);
      this.#listing.classList.add("play-replaced");
      this.#area.setSelectionRange(0, 0);
      this.#draw();
      this.#highlight();
    }
  }

  reset() {
    if (!this.hasHole) {
      this.#element.remove();
      this.#listing.classList.remove("play-replaced");
    }
    this.draft.replace(this.draft.original);
  }

  /** @param {Place} [place] Where to put the caret. */
  focus(place) {
    this.open();
    this.#area.focus({ preventScroll: true });
    if (place) {
      const [line, column] = place.start;
      const lines = this.code.split("\n");
      const offset = [...lines.slice(0, line), [...(lines[line] ?? "")].slice(0, column).join("")].join("\n").length;
      this.#area.setSelectionRange(offset, offset);
      const row = this.#copy.children[line];
      (row?.querySelector("mark") ?? row)?.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    }
  }

  /** @param {Place[]} places What to underline, until the next edit. */
  mark(places) {
    this.#marked = places;
    this.#draw();
  }

  /**
   * If a link's target is in the listing that this editor hides, shows the line that it has become.
   *
   * @param {Element} target
   */
  reveal(target) {
    if (this.isOpen && this.#listing.contains(target)) {
      const before = new Range();
      before.setStart(this.#listing, 0);
      before.setEndBefore(target);
      const number = before.toString().split("\n").length - 1;
      const [lines, given] = [this.code.split("\n"), this.#listing.textContent?.split("\n")[number]];
      const likeliest = [
        lines[number] === given ? number : lines.indexOf(given ?? ""),
        lines.findIndex((line) => line.includes(target.textContent ?? "")),
      ];
      this.#linkedLine = likeliest.find((line) => line >= 0) ?? 0;
      this.#draw();
      this.#copy.children[this.#linkedLine].scrollIntoView({ block: "center" });
    }
  }

  #showDraft() {
    if (this.#area.value !== this.code) {
      this.#area.value = this.code;
    }
    if (this.draft.isEdited || this.hasHole) {
      this.open();
    }
  }

  #changed() {
    this.#linkedLine = -1;
    this.mark([]);
    this.#highlight();
    this.#onChange();
  }

  #breakLine() {
    const line = this.code.slice(0, this.#area.selectionStart).split("\n").at(-1) ?? "";
    // Nothing else puts the text in the browser's history for undoing.
    document.execCommand("insertText", false, `\n${line.match(/^[ \t]*/)?.[0]}`);
  }

  async #highlight() {
    const lines = [...new Set(this.code.split("\n"))].filter((line) => !this.#words.has(line));
    if (this.isOpen && lines.length > 0) {
      // Without colours it is still an editor, and Run will say what is wrong.
      /** @type {[string, string][][]} */
      const words = await this.#engine.ask({ words: lines }).catch(() => []);
      words.forEach((pieces, index) => this.#words.set(lines[index], pieces));
      this.#draw();
    }
  }

  #draw() {
    const rows = document.createDocumentFragment();
    for (const [number, line] of this.isOpen ? this.code.split("\n").entries() : []) {
      const row = make("span", { className: number === this.#linkedLine ? "line linked" : "line" });
      for (const { start, end } of this.#marked.filter(({ start, end }) => start[0] <= number && number <= end[0])) {
        row.append(underline(line, start[0] === number ? start[1] : 0, end[0] === number ? end[1] : Infinity));
      }
      for (const [className, text] of this.#words.get(line) ?? [["", line]]) {
        row.append(make("span", { className }, text));
      }
      rows.append(row);
    }
    this.#copy.replaceChildren(rows);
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

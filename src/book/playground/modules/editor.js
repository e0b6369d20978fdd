// One listing, which turns into an editor: a clear text area that lies over a highlighted copy of its text.
import { field, make } from "./dom.js";

/** @typedef {{listing: number, start: [number, number], end: [number, number]}} Place Lines and characters, from 0. */

export class Editor {
  #listing;
  #original;
  #key;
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
  isSaved = true;
  /**
   * The edit that a reset took away, until the next edit.
   * @type {string | undefined}
   */
  discarded;

  /**
   * @param {HTMLElement} listing
   * @param {string} original
   * @param {string} key Where an edit is stored.
   * @param {import("./engine.js").Engine} engine
   * @param {{onChange: () => void, onRun: () => void}} handlers
   */
  constructor(listing, original, key, engine, { onChange, onRun }) {
    this.#listing = listing;
    this.#original = original;
    this.#key = key;
    this.#engine = engine;
    this.#onChange = onChange;
    this.#area.value = stored(key) ?? original;
    this.#area.oninput = () => this.#changed();
    this.#area.onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing) {
        event.preventDefault();
        (event.ctrlKey || event.metaKey ? onRun : () => this.#breakLine())();
      }
    };
    // The box around it scrolls. The area itself must stay over the copy.
    this.#area.onscroll = () => this.#area.scrollTo(0, 0);
    if (this.isEdited) {
      this.open();
    }
  }

  get code() {
    return this.#area.value;
  }

  set code(code) {
    this.#area.value = code;
    if (this.isEdited) {
      this.open();
    }
    this.#changed();
  }

  get isEdited() {
    return this.code !== this.#original;
  }

  get isOpen() {
    return this.#element.isConnected;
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
    this.#element.remove();
    this.#listing.classList.remove("play-replaced");
    const edit = this.isEdited ? this.code : this.discarded;
    this.code = this.#original;
    this.discarded = edit;
  }

  /** @param {Place} [place] Where to put the caret. */
  focus(place) {
    this.open();
    if (place) {
      const [line, column] = place.start;
      const lines = this.code.split("\n");
      const offset = [...lines.slice(0, line), [...(lines[line] ?? "")].slice(0, column).join("")].join("\n").length;
      this.#area.setSelectionRange(offset, offset);
      this.#copy.children[line]?.scrollIntoView({ block: "center" });
    }
    this.#area.focus({ preventScroll: true });
  }

  /** @param {Place[]} places What to underline, until the next edit. */
  mark(places) {
    this.#marked = places;
    if (places.length > 0) {
      this.open();
    }
    this.#draw();
  }

  #changed() {
    this.discarded = undefined;
    this.isSaved = store(this.#key, this.isEdited ? this.code : null);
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
      const row = make("span", { className: "line" });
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

/** @param {string} key */
function stored(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/**
 * Whether it worked. The reader may have forbidden storage, or filled it.
 *
 * @param {string} key
 * @param {string | null} code
 */
function store(key, code) {
  try {
    if (code === null) {
      localStorage.removeItem(key);
    } else {
      localStorage.setItem(key, code);
    }
    return true;
  } catch {
    return code === null;
  }
}

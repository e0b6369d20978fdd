// One listing, which turns into an editor: a clear text area that lies over a highlighted copy of its text.
import { Backdrop } from "./backdrop.js";
import { field, make } from "../dom.js";
import { Hints } from "./hints.js";
import { History } from "./history.js";
import { indent, insert, offsetOf, outdent, positionOf } from "./text.js";

/** @typedef {import("./text.js").Position} Position */
/** @typedef {{listing: number, start: Position, end: Position}} Place */

/** What `astarte assign` leaves where a student is to write. */
export const HOLE = "%% YOUR CODE HERE";

export class Editor {
  draft;
  /** What messages call it. */
  name;
  history;
  #listing;
  #area = field("Code");
  #backdrop;
  #hints;
  /** Stands where the caret is, for the browser to scroll to. */
  #caret = make("span", { className: "caret" });
  #element;
  /** Whether the last key was Escape, after which Tab leaves the editor. */
  #isEscaping = false;

  /**
   * @param {HTMLElement} listing
   * @param {string} name
   * @param {import("./storage.js").StoredText} draft
   * @param {import("./engine.js").Engine} engine
   * @param {{onChange: () => void, onRun: () => void, lookUp: import("./hints.js").LookUp}} handlers
   */
  constructor(listing, name, draft, engine, { onChange, onRun, lookUp }) {
    const area = this.#area;
    this.draft = draft;
    this.name = name;
    this.#listing = listing;
    area.ariaLabel = name ? `Code: ${name}` : "Code";
    area.setAttribute("aria-description", "Tab indents. To leave, press Escape and then Tab.");
    this.#backdrop = new Backdrop(engine);
    const keys = make("small", { ariaHidden: "true" }, "Esc, Tab to leave");
    this.#element = make("div", { className: "play-editor" }, make("div", {}, this.#backdrop.element, this.#caret, area), keys);
    this.history = new History(area, draft, () => {
      this.#changed();
      onChange();
    });
    this.#hints = new Hints(area, this.#backdrop, lookUp, (selected, word) => this.#apply(insert(selected, word)));
    area.addEventListener("keydown", (event) => this.#takeKey(event, onRun));
    // Unlike a key, this comes from a phone's keyboard too, and never from an input method's own use of Enter.
    area.addEventListener("beforeinput", (event) => {
      if (event.inputType === "insertLineBreak" && event.cancelable) {
        event.preventDefault();
        this.#apply(insert(this.#selected, "\n"));
      }
    });
    area.onblur = () => (this.#isEscaping = false);
    // The box around it scrolls. The area itself must stay over the copy.
    area.onscroll = () => area.scrollTo(0, 0);
    if (draft.isEdited || this.hasHole) {
      this.open();
    }
  }

  get code() {
    return this.draft.text;
  }

  get isOpen() {
    return this.#element.isConnected;
  }

  get hasFocus() {
    return document.activeElement === this.#area;
  }

  /** A listing with a hole is an editor from the start. */
  get hasHole() {
    return this.draft.original.includes(HOLE);
  }

  /** @param {number} number */
  set firstLine(number) {
    this.#backdrop.firstLine = number;
  }

  open() {
    if (!this.isOpen) {
      this.#listing.after(this.#element);
      this.#listing.classList.add("play-replaced");
      this.#area.setSelectionRange(0, 0);
      this.mark([]);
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
      const offset = offsetOf(this.code, place.start);
      this.#area.setSelectionRange(offset, offset);
    }
    this.showCaret(place ? "center" : "nearest");
  }

  /** @param {ScrollLogicalPosition} block */
  showCaret(block = "nearest") {
    const { selectionStart, selectionEnd, selectionDirection } = this.#area;
    const caret = this.#backdrop.caretAt(positionOf(this.code, selectionDirection === "backward" ? selectionStart : selectionEnd));
    const corner = this.#area.getBoundingClientRect();
    Object.assign(this.#caret.style, { left: `${caret.x - corner.x}px`, top: `${caret.y - corner.y}px` });
    this.#caret.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  }

  /**
   * Makes the edits as one step, which Undo takes back.
   *
   * @param {[Place, string][]} edits Each with the text to put there.
   */
  fix(edits) {
    const ranges = edits.map(([place, put]) => ({ start: offsetOf(this.code, place.start), end: offsetOf(this.code, place.end), put }));
    // From the last to the first, so that no edit moves another.
    ranges.sort((one, other) => one.start - other.start || one.end - other.end);
    this.focus(edits[0][0]);
    this.#apply(ranges.reduceRight(({ text }, { start, end, put }) => insert({ text, start, end }, put), this.#selected));
  }

  /** @param {Place[]} places What to underline, until the next edit. */
  mark(places) {
    if (this.isOpen) {
      this.#backdrop.show(this.code, places);
    }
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
      this.#backdrop.link(likeliest.find((line) => line >= 0) ?? 0);
    }
  }

  get #selected() {
    return { text: this.#area.value, start: this.#area.selectionStart, end: this.#area.selectionEnd };
  }

  /** @param {import("./text.js").Selected} selected */
  #apply({ text, start, end }) {
    this.history.edit(text, start, end);
  }

  /**
   * @param {KeyboardEvent} event
   * @param {() => void} onRun
   */
  #takeKey(event, onRun) {
    const { key, ctrlKey, metaKey, altKey, shiftKey, isComposing } = event;
    if (isComposing || key === "Shift") {
      return;
    }
    const wasEscaping = this.#isEscaping;
    this.#isEscaping = key === "Escape";
    if (this.#hints.takeKey(event)) {
      event.preventDefault();
    } else if (key === "Enter" && (ctrlKey || metaKey)) {
      event.preventDefault();
      onRun();
    } else if (key === "Tab" && !wasEscaping && !ctrlKey && !metaKey && !altKey) {
      event.preventDefault();
      this.#apply((shiftKey ? outdent : indent)(this.#selected));
    }
  }

  #changed() {
    if (this.draft.isEdited) {
      this.open();
    }
    this.mark([]);
    if (this.hasFocus) {
      this.showCaret();
    }
  }
}

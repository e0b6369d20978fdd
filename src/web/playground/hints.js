// The small box by an editor's caret. It offers the names that fit what is being typed, or describes the name that
// is pointed at.
import { make } from "../dom.js";
import { meaning, nameAndType } from "./entry.js";
import { positionOf } from "./text.js";

/** @typedef {import("./entry.js").Entry} Entry */
/** @typedef {import("./text.js").Position} Position */

/**
 * @typedef {object} LookUp
 * @property {(caret: Position) => Promise<{typed: string, entries: Entry[]} | null>} complete
 * @property {(character: Position) => Promise<Entry | null>} describe
 */

/** Names are offered unasked after two letters, but not after a `?`, which starts a new one. */
const WORTH_COMPLETING = /(?<![?\p{L}\p{N}_'])_?\p{L}[\p{L}\p{N}_]+$|Import\s*"[^"]*$/u;
const MOST_SHOWN = 7;
const TYPING_MILLISECONDS = 60;
const POINTING_MILLISECONDS = 350;
const GAP = 4;

let boxes = 0;

export class Hints {
  #box = make("div", { className: "play-hints", id: `play-hints-${boxes++}` });
  #area;
  #backdrop;
  #lookUp;
  #replace;
  /** The timer of the latest question, or 0 if its answer is no longer wanted. */
  #question = 0;
  /** @type {Position} What the box stands under. */
  #anchor = [0, 0];
  /**
   * Enter takes a name only if the reader has asked for the list or moved in it. Otherwise it ends the line.
   * @type {{typed: string, entries: Entry[], chosen: number, takesEnter: boolean} | undefined}
   */
  #offer;

  /**
   * @param {HTMLTextAreaElement} area
   * @param {import("./backdrop.js").Backdrop} backdrop
   * @param {LookUp} lookUp
   * @param {(selected: import("./text.js").Selected, word: string) => void} replace
   */
  constructor(area, backdrop, lookUp, replace) {
    this.#area = area;
    this.#backdrop = backdrop;
    this.#lookUp = lookUp;
    this.#replace = replace;
    area.setAttribute("aria-autocomplete", "list");
    area.addEventListener("input", (event) => this.#afterInput(/** @type {InputEvent} */ (event)));
    area.addEventListener("blur", () => this.#close());
    area.addEventListener("pointerdown", () => this.#close());
    area.addEventListener("pointermove", (event) => event.buttons === 0 && this.#pointAt(event));
    area.addEventListener("pointerup", (event) => event.pointerType === "touch" && this.#pointAt(event));
    area.addEventListener("mouseleave", () => this.#offer || this.#close());
    addEventListener("scroll", () => this.#box.isConnected && this.#place(), { capture: true, passive: true });
    // The editor keeps the focus.
    this.#box.onmousedown = (event) => event.preventDefault();
  }

  /**
   * Says whether the key was meant for the box.
   *
   * @param {KeyboardEvent} event
   */
  takeKey({ key, ctrlKey, metaKey, altKey, shiftKey }) {
    const offer = ctrlKey || metaKey || altKey || shiftKey ? undefined : this.#offer;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (ctrlKey && key === " ") {
      this.#complete(true);
    } else if (offer && step) {
      offer.chosen = (offer.chosen + step + offer.entries.length) % offer.entries.length;
      offer.takesEnter = true;
      this.#showOffer();
    } else if (offer && (key === "Tab" || (key === "Enter" && offer.takesEnter))) {
      this.#accept(offer.entries[offer.chosen]);
    } else {
      // A key that types or deletes is followed by an edit, which decides what becomes of the list.
      if (ctrlKey || metaKey || !(this.#offer && /^(.|Backspace|Unidentified)$/u.test(key))) {
        this.#close();
      }
      return false;
    }
    return true;
  }

  /** @param {InputEvent} event */
  #afterInput({ inputType, data }) {
    const { value, selectionEnd } = this.#area;
    const isTyped = (inputType === "insertText" && data?.length === 1) || inputType === "insertCompositionText";
    const isWanted = isTyped || (inputType === "deleteContentBackward" && this.#offer);
    const before = value.slice(Math.max(0, selectionEnd - 100), selectionEnd).split("\n").at(-1) ?? "";
    if (!isWanted || !WORTH_COMPLETING.test(before)) {
      this.#close();
      return;
    }
    // Until the answer comes, Tab must not take a name that no longer fits.
    if (this.#offer) {
      const typed = isTyped && inputType === "insertText" ? this.#offer.typed + data : "";
      const entries = this.#offer.entries.filter(({ name }) => typed && name.toLowerCase().startsWith(typed.toLowerCase()));
      this.#present(typed, entries, false);
    }
    this.#complete(false);
  }

  /** @param {boolean} isAskedFor */
  #complete(isAskedFor) {
    const caret = positionOf(this.#area.value, this.#area.selectionEnd);
    this.#ask(TYPING_MILLISECONDS, () => this.#lookUp.complete(caret), ({ typed, entries }) => {
      this.#anchor = [caret[0], caret[1] - [...typed].length];
      this.#present(typed, entries, isAskedFor);
    });
  }

  /**
   * @param {string} typed
   * @param {Entry[]} entries
   * @param {boolean} isAskedFor
   */
  #present(typed, entries, isAskedFor) {
    const whole = entries.find(({ name }) => name === typed);
    if (entries.length === 0 || (whole && !whole.signature && !isAskedFor)) {
      this.#close();
    } else if (whole && !isAskedFor) {
      // The word may well be finished, so the arrows and Tab are left to the editor.
      this.#describe(whole);
    } else {
      this.#offer = { typed, entries, chosen: 0, takesEnter: isAskedFor };
      this.#showOffer();
    }
  }

  /** @param {PointerEvent} event */
  #pointAt({ clientX, clientY }) {
    if (!this.#offer) {
      this.#close();
      const question = async () => {
        const character = this.#backdrop.characterAt(clientX, clientY);
        this.#anchor = character ?? this.#anchor;
        return character ? this.#lookUp.describe(character) : null;
      };
      this.#ask(POINTING_MILLISECONDS, question, (entry) => this.#describe(entry));
    }
  }

  /**
   * Asks after a pause, unless there is a newer question by then.
   *
   * @template Answer
   * @param {number} milliseconds
   * @param {() => Promise<Answer | null>} question
   * @param {(answer: Answer) => void} then
   */
  #ask(milliseconds, question, then) {
    clearTimeout(this.#question);
    const timer = setTimeout(async () => {
      const answer = await question().catch(() => null);
      if (this.#question === timer && answer) {
        then(answer);
      } else if (this.#question === timer) {
        this.#close();
      }
    }, milliseconds);
    this.#question = timer;
  }

  /** @param {Entry} entry */
  #describe(entry) {
    this.#close();
    this.#show(make("div", { role: "tooltip" }, nameAndType(entry), meaning(entry)));
    this.#area.setAttribute("aria-describedby", this.#box.id);
  }

  #showOffer() {
    const { entries = [], chosen = 0 } = this.#offer ?? {};
    const first = Math.max(0, chosen + 1 - MOST_SHOWN);
    const options = entries.slice(first, first + MOST_SHOWN).map((entry, index) => {
      const [id, ariaSelected] = [`${this.#box.id}-${first + index}`, String(first + index === chosen)];
      return make("li", { id, role: "option", ariaSelected, onclick: () => this.#accept(entry) }, nameAndType(entry));
    });
    const more = entries.length > MOST_SHOWN ? `${chosen + 1} of ${entries.length}. ` : "";
    const list = make("ul", { role: "listbox", ariaLabel: "Names" }, ...options);
    this.#show(list, meaning(entries[chosen]), make("small", { className: "keys" }, `${more}Tab takes it.`));
    this.#area.setAttribute("aria-controls", this.#box.id);
    this.#area.setAttribute("aria-activedescendant", `${this.#box.id}-${chosen}`);
  }

  /** @param {Entry} entry */
  #accept({ name }) {
    const { value: text, selectionEnd: end } = this.#area;
    const start = end - (this.#offer?.typed.length ?? 0);
    // An infix name and a package's name each end with the sign that they started with.
    const opening = text[start - 1];
    const closing = /[_"]/.test(opening ?? "") && text[end] !== opening ? opening : "";
    this.#close();
    this.#replace({ text, start, end }, name + closing);
  }

  /** @param {HTMLElement[]} content */
  #show(...content) {
    this.#box.replaceChildren(...content);
    document.body.append(this.#box);
    this.#place();
  }

  #place() {
    const { x, top, bottom } = this.#backdrop.caretAt(this.#anchor);
    const { style } = this.#box;
    style.left = "0";
    const { offsetWidth, offsetHeight } = this.#box;
    // On a phone the keyboard covers part of the window.
    const fitsBelow = bottom + GAP + offsetHeight < (visualViewport ? visualViewport.offsetTop + visualViewport.height : innerHeight);
    style.left = `${Math.max(GAP, Math.min(x, document.documentElement.clientWidth - offsetWidth - GAP))}px`;
    style.top = `${fitsBelow ? bottom + GAP : top - GAP - offsetHeight}px`;
  }

  #close() {
    clearTimeout(this.#question);
    this.#question = 0;
    this.#offer = undefined;
    this.#box.remove();
    ["aria-controls", "aria-activedescendant", "aria-describedby"].forEach((name) => this.#area.removeAttribute(name));
  }
}

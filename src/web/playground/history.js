// Keeps a text area and its stored text in step, and gives the area its own Undo and Redo.
//
// A browser has one history for a whole page, so its Undo runs on into fields that are out of sight. It also
// forgets everything when a script changes the text, as Reset does.
import { isLetter } from "../dom.js";
import { commonEnds } from "./text.js";

const MOST_STEPS = 1000;

/** The edits that come a character at a time, and are undone a word at a time. */
const BY_CHARACTER = ["insertText", "deleteContentBackward", "deleteContentForward"];

export class History {
  #area;
  #draft;
  #onChange;
  /** The text as of the latest change that is known here. */
  #text;
  /** @type {string[]} The text before each step, the newest last. */
  #past = [];
  /** @type {string[]} */
  #future = [];
  /** @type {{kind: string, caret: number, isAtSpace: boolean} | undefined} The latest edit, if more may join its step. */
  #latest;

  /**
   * @param {HTMLTextAreaElement} area
   * @param {import("./storage.js").StoredText} draft
   * @param {() => void} onChange
   */
  constructor(area, draft, onChange) {
    this.#area = area;
    this.#draft = draft;
    this.#onChange = onChange;
    area.value = this.#text = draft.text;
    area.addEventListener("keydown", (event) => this.takeKey(event));
    area.addEventListener("compositionstart", () => (this.#latest = undefined));
    area.addEventListener("beforeinput", (event) => this.#beforeInput(event));
    area.addEventListener("input", (event) => this.#afterInput(/** @type {InputEvent} */ (event)));
    draft.onReplaced = () => {
      this.#beginStep(draft.text);
      this.#show(draft.text);
    };
  }

  /**
   * Undoes or redoes a step if that is what the key asks for, and says whether it was.
   *
   * @param {KeyboardEvent} event
   */
  takeKey(event) {
    const { key, code, altKey, ctrlKey, metaKey, shiftKey, isComposing } = event;
    const isZ = isLetter({ key, code, altKey, shiftKey: false }, "z");
    const isMeant = !isComposing && ((isZ && (ctrlKey || metaKey)) || (ctrlKey && isLetter(event, "y")));
    if (isMeant) {
      event.preventDefault();
      this.#travel(isZ && !shiftKey);
    }
    return isMeant;
  }

  /**
   * Makes an edit that the reader has asked for but not typed, as a step of its own.
   *
   * @param {string} text All of the new text.
   * @param {number} [start] Of what is then selected. By default the caret follows what has changed.
   * @param {number} [end]
   */
  edit(text, start = difference(this.#text, text).end, end = start) {
    this.#beginStep(text);
    this.#draft.type(text);
    this.#show(text, start, end);
  }

  /** @param {InputEvent} event */
  #beforeInput(event) {
    const { selectionStart, selectionEnd } = this.#area;
    if (event.inputType.startsWith("history")) {
      // From a menu or a gesture. It may also be meant for another field, whose own steps have run out.
      event.preventDefault();
      if (document.activeElement === this.#area) {
        this.#travel(event.inputType === "historyUndo");
      }
    } else if (!isComposition(event) && (selectionStart !== selectionEnd || selectionStart !== this.#latest?.caret)) {
      this.#latest = undefined;
    }
  }

  /** @param {InputEvent} event */
  #afterInput(event) {
    if (event.inputType?.startsWith("history")) {
      this.#area.value = this.#text;
      return;
    }
    const [text, latest] = [this.#area.value, this.#latest];
    const kind = isComposition(event) ? "composition" : event.inputType;
    const { changed } = difference(this.#text, text);
    const isAtSpace = /^\s*$/.test(changed);
    const isKeystroke = BY_CHARACTER.includes(kind) && changed.length <= 2;
    const goesOnWithWord = isKeystroke && (isAtSpace || !latest?.isAtSpace);
    if (latest?.kind !== kind || !(goesOnWithWord || kind === "composition")) {
      this.#beginStep(text);
    }
    if (text !== this.#text && (isKeystroke || kind === "composition")) {
      this.#latest = { kind, caret: this.#area.selectionEnd, isAtSpace };
    }
    this.#text = text;
    this.#draft.type(text);
    this.#onChange();
  }

  /** @param {string} next The text that the step leads to. */
  #beginStep(next) {
    this.#latest = undefined;
    if (next !== this.#text) {
      this.#past = [...this.#past.slice(1 - MOST_STEPS), this.#text];
      this.#future = [];
    }
  }

  /** @param {boolean} isBack */
  #travel(isBack) {
    const [from, to] = isBack ? [this.#past, this.#future] : [this.#future, this.#past];
    const text = from.pop();
    if (text !== undefined) {
      to.push(this.#text);
      this.#latest = undefined;
      this.#draft.type(text);
      this.#show(text, difference(this.#text, text).end);
    }
  }

  /**
   * @param {string} text
   * @param {number} [start]
   * @param {number} [end]
   */
  #show(text, start, end = start) {
    this.#text = text;
    if (this.#area.value !== text) {
      this.#area.value = text;
    }
    if (start !== undefined && end !== undefined) {
      this.#area.setSelectionRange(start, end);
    }
    this.#onChange();
  }
}

/**
 * Whether an input method made the edit. It rewrites its word many times, and all of that is one step.
 *
 * @param {InputEvent} event
 */
function isComposition({ inputType }) {
  return /Composition/.test(inputType);
}

/**
 * What has been put in, or else what has been taken out, and where the change ends in the new text.
 *
 * @param {string} old
 * @param {string} text
 */
function difference(old, text) {
  const [before, after] = commonEnds(old, text);
  const end = text.length - after;
  return { changed: text.slice(before, end) || old.slice(before, old.length - after), end };
}

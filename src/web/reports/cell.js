// One field of a marking page, which stands for a cell of adjustments.csv. What is typed stays in the field until the
// server has saved it.

import { button, make, reason } from "../dom.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

const GONE = "`astarte mark` does not answer. Copy what you typed, start it again, and open the address that it prints";

/** @param {Control} control */
export function valueOf(control) {
  return control instanceof HTMLInputElement && control.type === "checkbox" && !control.checked ? "" : control.value;
}

export class Cell {
  /** What the sheet holds, as far as this page knows. */
  #saved;
  /** What the field held when it was last in step with the sheet, which may spell it otherwise. */
  #settled;
  /** Saves go one at a time, so that each knows what the one before left. */
  #queue = Promise.resolve();
  #card;
  #warning = make("div", { className: "refusal", role: "alert" });

  /** @param {Control} control */
  constructor(control) {
    this.control = control;
    this.#saved = this.#settled = valueOf(control);
    this.#card = /** @type {HTMLElement} */ (control.closest("[data-stem]"));
  }

  get isUnsaved() {
    return valueOf(this.control) !== this.#settled;
  }

  /** Takes a value that was typed elsewhere, unless something newer is typed here. @param {string} value */
  follow(value) {
    if (this.isUnsaved || value === this.#saved) {
      return;
    }
    if (this.control instanceof HTMLInputElement && this.control.type === "checkbox") {
      this.control.checked = value !== "";
    } else {
      this.control.value = value;
    }
    this.#saved = this.#settled = value;
  }

  /** Ends when the field is saved, or says why it is not. */
  save() {
    this.#queue = this.#queue.then(() => this.#send().catch((error) => this.#warn(`Not saved: ${reason(error)}.`)));
    return this.#queue;
  }

  async #send() {
    const value = valueOf(this.control);
    if (value === this.#settled) {
      return this.#warn("");
    }
    const { stem } = this.#card.dataset;
    const [edition, field] = [this.#card.dataset.edition, this.control.dataset.field].map((it) => JSON.parse(it ?? ""));
    const body = JSON.stringify({ stem, edition, field, old: this.#saved, new: value });
    const answer = await fetch(location.pathname, { method: "POST", body })
      .then((response) => response.json())
      .catch(() => ({ refusal: GONE }));
    if (answer.refusal) {
      throw new Error(answer.refusal);
    } else if (answer.has_other_doubts) {
      this.#warn("Not saved: the doubts have just changed. Read them first.", button("Save", () => this.save()));
      dispatchEvent(new Event("outdated"));
    } else if (answer.theirs !== undefined) {
      const mine = button("Save mine", () => ((this.#saved = answer.theirs), this.save()));
      const theirs = button("Keep that", () => {
        this.#settled = valueOf(this.control);
        this.follow(answer.theirs);
        this.#warn("");
      });
      this.#warn(`Not saved: adjustments.csv now has “${answer.theirs}” here.`, mine, theirs);
    } else {
      [this.#saved, this.#settled] = [answer.saved, value];
      this.#warn("");
      dispatchEvent(new Event("outdated"));
    }
  }

  /**
   * @param {string} words With none, the warning goes.
   * @param {HTMLElement[]} choices
   */
  #warn(words, ...choices) {
    this.control.ariaInvalid = words ? "true" : null;
    this.#warning.replaceChildren(words, ...choices);
    if (words) {
      this.control.closest(".fields, .marked")?.after(this.#warning);
    } else {
      this.#warning.remove();
    }
  }
}

// What the compiler tells a reader who is editing a program: its errors, their fixes, and what its names mean.
import { counted } from "../numbers.js";
import { make } from "../dom.js";
import { messageBox } from "./message.js";

/** @typedef {import("./editor.js").Editor} Editor */
/** @typedef {import("./message.js").Message} Message */

/** How long a pause in typing is, after which the code is looked at for errors. */
const PAUSE_MILLISECONDS = 400;

export class Adviser {
  #editors;
  #engine;
  #program;
  #forbid;
  #onOpened;
  /** The timer of the latest look for errors, or 0 if its answer is no longer wanted. */
  #inspection = 0;

  /**
   * @param {Editor[]} editors
   * @param {import("./engine.js").Engine} engine
   * @param {() => {listings: string[]}} program Gives the program as it stands.
   * @param {string[]} forbid The names that its exercise does not allow.
   * @param {() => void} onOpened Called when a listing may have become an editor.
   */
  constructor(editors, engine, program, forbid, onOpened) {
    this.#editors = editors;
    this.#engine = engine;
    this.#program = program;
    this.#forbid = forbid;
    this.#onOpened = onOpened;
  }

  /**
   * @param {number} listing
   * @returns {import("./hints.js").LookUp}
   */
  lookUpIn(listing) {
    const at = (/** @type {import("./text.js").Position} */ start) => ({ listing, start, end: start });
    return {
      complete: (caret) => this.#engine.ask({ complete: { program: this.#program(), caret: at(caret), forbid: this.#forbid } }),
      describe: (place) => this.#engine.ask({ describe: { program: this.#program(), place: at(place) } }),
    };
  }

  /**
   * After a pause, underlines every error and explains one: the first in the editor that has changed, or else in any.
   *
   * @param {Editor | undefined} changed
   * @param {(explanation: (Node | string)[]) => void} show Gets nothing if there is no error.
   */
  inspectSoon(changed, show) {
    this.dropInspection();
    const inspection = setTimeout(async () => {
      // Run will say why there is no answer.
      /** @type {Message[]} */
      const messages = await this.#engine.ask({ inspect: { program: this.#program(), forbid: this.#forbid } }).catch(() => []);
      if (this.#inspection === inspection) {
        this.underline(messages);
        const errors = messages.filter((message) => message.is_error);
        const first = errors.find(({ place }) => place && this.#editors[place.listing] === changed) ?? errors[0];
        const more = errors.length > 1 ? make("p", {}, `And ${counted(errors.length - 1, "more error")}, which Run lists.`) : "";
        show(first ? [messageBox(first, this.remedies()), more] : []);
      }
    }, PAUSE_MILLISECONDS);
    this.#inspection = inspection;
  }

  dropInspection() {
    clearTimeout(this.#inspection);
    this.#inspection = 0;
  }

  /** @param {Message[]} messages */
  underline(messages) {
    const places = errorPlaces(messages);
    this.#editors.forEach((editor, index) => editor.mark(places.filter(({ listing }) => listing === index)));
  }

  /**
   * For messages about the code as it stands now.
   *
   * @returns {import("./message.js").Remedies}
   */
  remedies() {
    const { listings } = this.#program();
    return {
      goTo: (place) => {
        this.#editors[place.listing].focus(place);
        this.#onOpened();
      },
      fix: ({ edits }) => {
        // In other code the edits would land in the wrong places.
        if (this.#editors.every(({ code }, index) => code === listings[index])) {
          for (const listing of new Set(edits.map(([place]) => place.listing))) {
            this.#editors[listing].fix(edits.filter(([place]) => place.listing === listing));
          }
        }
      },
    };
  }
}

/** @param {Message[]} messages */
export function errorPlaces(messages) {
  return messages.flatMap(({ is_error, place }) => (is_error && place ? [place] : []));
}

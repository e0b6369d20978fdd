// Shows what the compiler, the machine or the judge has said.
import { button, make } from "../dom.js";

/** @typedef {import("./editor.js").Place} Place */
/** @typedef {{title: string, edits: [Place, string][]}} Fix */
/** @typedef {{is_error: boolean, text: string, place: Place | null, fix: Fix | null}} Message */

/**
 * @typedef {object} Remedies What the buttons under a message do.
 * @property {(place: Place) => void} goTo
 * @property {(fix: Fix) => void} fix
 */

/**
 * @param {Message} message
 * @param {Remedies} remedies
 */
export function messageBox({ text, place, fix }, remedies) {
  const buttons = make("p", { className: "remedies" });
  buttons.append(fix ? button(`Fix: ${fix.title}`, () => remedies.fix(fix), "fix") : "");
  buttons.append(place ? button("Go to it", () => remedies.goTo(place)) : "");
  return make("div", { className: "message" }, wrapped(text), fix || place ? buttons : "");
}

/**
 * Its sentences wrap. A line that starts with a space is code, or points at code, so it does not.
 *
 * @param {string} text
 */
export function wrapped(text) {
  const lines = text.trimEnd().split(/^/m).map((line) => (line.startsWith(" ") ? make("span", { className: "unwrapped" }, line) : line));
  // It may scroll, so the keyboard must reach it.
  return make("pre", { className: "wrapped", tabIndex: 0 }, ...lines);
}

// Fields for the questions that an instructor marks by hand.
import { button, make, setText } from "../dom.js";
import { History } from "./history.js";
import { storageWarning } from "./storage.js";

const HEADINGS = "h1, h2, h3, h4, h5, h6";

/**
 * @param {string} name
 * @param {import("./storage.js").StoredText} draft
 * @param {() => void} onChange
 */
export function answerField(name, draft, onChange) {
  const area = Object.assign(document.createElement("textarea"), { rows: 5 });
  // A text area is cut off on paper.
  const printed = make("p", { className: "printed" });
  const warning = make("p", { className: "play-warning", role: "alert" });
  const restore = button("Earlier answer", () => draft.restore());
  const refresh = () => {
    printed.textContent = draft.text;
    restore.hidden = !draft.hasAside;
    setText(warning, storageWarning(draft, "Press Save before you leave."));
  };
  new History(area, draft, () => {
    refresh();
    onChange();
  });
  refresh();
  const label = make("label", {}, make("b", {}, `Your answer: ${name}`), area);
  return make("div", { className: "play-box play-answer" }, label, printed, restore, warning);
}

/**
 * Puts a field after the paragraph that opens with its question's name, or at the end of the section that
 * has the name as its heading. If there is neither, it goes before `fallback`.
 *
 * @param {HTMLElement} field
 * @param {string} name
 * @param {Element} chapter
 * @param {Element} fallback
 */
export function placeField(field, name, chapter, fallback) {
  const question = questionOf(name, chapter);
  if (!question) {
    fallback.before(field);
  } else if (question.matches("li")) {
    question.append(field);
  } else {
    let last = question;
    while (question.matches(HEADINGS) && last.nextElementSibling?.matches(`:not(${HEADINGS}, .play-files, .downloads)`)) {
      last = last.nextElementSibling;
    }
    last.after(field);
  }
}

/**
 * Other prose may happen to open with the same words, so a place where they stand alone, as a label, comes first.
 *
 * @param {string} name
 * @param {Element} chapter
 */
function questionOf(name, chapter) {
  const wanted = words(name);
  const opensWithName = (/** @type {Element} */ element) => words(element.textContent ?? "").startsWith(wanted);
  const isProse = (/** @type {Element} */ element) => !element.closest("[class^=play-], details, h1");
  const hasLabel = (/** @type {Element} */ { textContent }) =>
    [...(textContent ?? "").matchAll(/[.:?!](?=\s)|[(–—]|$/g)].some(({ input, index }) => words(input.slice(0, index)) === wanted);
  const candidates = [...chapter.querySelectorAll(`p, li, ${HEADINGS}`)].filter(isProse).filter(opensWithName);
  return candidates.find(hasLabel) ?? candidates.at(0);
}

/**
 * With a space after each word, and nothing else between them.
 *
 * @param {string} text
 */
function words(text) {
  return `${text.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join(" ")} `;
}

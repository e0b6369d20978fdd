// Finds a program's listings in the page, and what a reader would call each.
import { HOLE } from "./editor.js";

const LONGEST_NAME = 40;

/**
 * A program's listings and panels, with each panel in the group of the element that it touches.
 *
 * @param {Element} chapter
 * @param {number} number
 */
export function groups(chapter, number) {
  /** @type {HTMLElement[][]} */
  const groups = [];
  /** @type {NodeListOf<HTMLElement>} */
  const elements = chapter.querySelectorAll(`:is(.listing, .panel)[data-program="${number}"]`);
  for (const element of elements) {
    const last = groups.at(-1);
    if (element.matches(".panel") && element.previousElementSibling === last?.at(-1)) {
      last.push(element);
    } else {
      groups.push([element]);
    }
  }
  return groups;
}

/**
 * The first words on its one hole, such as "Task 1", or else the heading that it stands under. It may be empty.
 *
 * @param {Element} listing
 * @param {string} code As it was given.
 * @param {Element} chapter
 */
export function nameOf(listing, code, chapter) {
  const holes = code.split(HOLE).slice(1);
  const task = holes.length === 1 ? holes[0].match(/^: *(.+?)([.:](\s|$)|\n|$)/)?.[1] : "";
  const isBefore = (/** @type {Element} */ it) => it.compareDocumentPosition(listing) & Node.DOCUMENT_POSITION_FOLLOWING;
  const heading = [...chapter.querySelectorAll("h2, h3, h4, h5, h6")].findLast(isBefore)?.textContent?.replace(/\s+/g, " ").trim();
  return [task, heading].find((name) => name && name.length <= LONGEST_NAME) ?? "";
}

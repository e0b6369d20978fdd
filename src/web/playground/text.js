// Places in an editor's text, and the edits that its keys make. The kit counts lines and characters, and a text area
// counts UTF-16 units from its start.

/** @typedef {[number, number]} Position A line and a character in it, both from 0. */
/** @typedef {{text: string, start: number, end: number}} Selected A text, and the part of it that is selected. */

const INDENT = 2;

/**
 * A position past the end of its line, or of the text, is taken as that end.
 *
 * @param {string} text
 * @param {Position} position
 */
export function offsetOf(text, [line, column]) {
  const lines = text.split("\n");
  const before = [...lines.slice(0, line), [...(lines[line] ?? "")].slice(0, column).join("")];
  return Math.min(before.join("\n").length, text.length);
}

/**
 * @param {string} text
 * @param {number} offset
 * @returns {Position}
 */
export function positionOf(text, offset) {
  const lines = text.slice(0, offset).split("\n");
  return [lines.length - 1, [...lines[lines.length - 1]].length];
}

/**
 * How many characters, or lines, two texts have in common at their starts, and how many more at their ends.
 *
 * @param {string | string[]} one
 * @param {string | string[]} other
 */
export function commonEnds(one, other) {
  const most = Math.min(one.length, other.length);
  let [atStart, atEnd] = [0, 0];
  while (atStart < most && one[atStart] === other[atStart]) {
    atStart++;
  }
  while (atEnd < most - atStart && one.at(-1 - atEnd) === other.at(-1 - atEnd)) {
    atEnd++;
  }
  return [atStart, atEnd];
}

/**
 * Puts `inserted` in the place of the selection. Each new line in it is indented as the first is.
 *
 * @param {Selected} selected
 * @param {string} inserted
 * @returns {Selected}
 */
export function insert({ text, start, end }, inserted) {
  const margin = text.slice(lineStart(text, start), start).match(/^[ \t]*/)?.[0];
  const before = text.slice(0, start) + inserted.replaceAll("\n", `\n${margin}`);
  return { text: before + text.slice(end), start: before.length, end: before.length };
}

/**
 * Tab. It never replaces a selection, but moves its lines.
 *
 * @param {Selected} selected
 */
export function indent(selected) {
  const { text, start, end } = selected;
  return start === end
    ? insert(selected, " ".repeat(INDENT - ((start - lineStart(text, start)) % INDENT)))
    : changeLines(selected, (line) => line && " ".repeat(INDENT) + line);
}

/** @param {Selected} selected */
export function outdent(selected) {
  return changeLines(selected, (line) => line.replace(new RegExp(`^( {1,${INDENT}}|\\t)`), ""));
}

/**
 * @param {Selected} selected
 * @param {(line: string) => string} change Changes only the start of a line.
 * @returns {Selected}
 */
function changeLines({ text, start, end }, change) {
  const first = lineStart(text, start);
  // A selection that ends at the start of a line has nothing of that line.
  const lineEnd = `${text}\n`.indexOf("\n", Math.max(start, end - 1));
  const lines = text.slice(first, lineEnd).split("\n");
  const changed = text.slice(0, first) + lines.map(change).join("\n") + text.slice(lineEnd);
  const movedStart = start === first ? first : Math.max(first, start + change(lines[0]).length - lines[0].length);
  return { text: changed, start: movedStart, end: Math.max(movedStart, end + changed.length - text.length) };
}

/**
 * @param {string} text
 * @param {number} offset
 */
function lineStart(text, offset) {
  return text.slice(0, offset).lastIndexOf("\n") + 1;
}

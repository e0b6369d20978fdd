// What a new line starts with when Enter has cut a line of a literate program.

/** Indentation, and the markers of Markdown's quotes and lists. */
const MARGIN = String.raw`(?:[\s>]|(?:[-+*]|\d{1,9}[.)])(?=\s))*`;
const SPACE = String.raw`(?:\s|&nbsp;)*`;
const TAGS = String.raw`(?:<\/?[a-z][^<>]*>${SPACE})*`;

const MARKED = new RegExp(String.raw`^(${MARGIN})(${TAGS})%\+(${SPACE})`, "i");
const ONLY_MARGIN = new RegExp(`^${MARGIN}$`);
const ENDS_BLOCK = /<\/(pre|p|div|li|td)>(\s*<\/\w+>)*\s*$/i;

/**
 * What takes the place of the editor's own indentation, or undefined if the line is no business of ours.
 *
 * @param {string} before The line up to the cursor.
 * @param {string} after The rest, which has moved to the new line.
 */
export function startOfNextLine(before, after) {
  const isBeforeMark = /^\s*%\+/.test(after);
  const [, margin, tags, indentation] = MARKED.exec(before) ?? [];
  if (margin === undefined) {
    return isBeforeMark && ONLY_MARGIN.test(before) ? withinItem(before) : undefined;
  }
  if (ENDS_BLOCK.test(before) && !before.includes('%"')) {
    return undefined;
  }
  // What stands before a `<pre>` is outside it, and would show if it were repeated inside.
  const start = /<pre/i.test(tags) ? margin.replace(/^\s+$/, "") : margin;
  return withinItem(start) + (isBeforeMark ? "" : `%+${indentation || (/^\s/.test(after) ? "" : " ")}`);
}

/**
 * A list's marker becomes spaces, so that the code stays in one item.
 *
 * @param {string} margin
 */
function withinItem(margin) {
  return margin.replace(/[^\s>]/g, " ");
}

// Which documents are programs. All others are left alone.

/** For the language client, whose patterns heed letter case. */
export const PATTERN = "**/*.[aA][sS][tT]{,.[mM][dD],.[hH][tT][mM][lL]}";

/** @param {import("vscode").Uri} uri */
export function isProgram(uri) {
  return /\.ast(\.md|\.html)?$/i.test(uri.path);
}

/**
 * Whether it is a program whose lines of code have marks.
 *
 * @param {import("vscode").Uri} uri
 */
export function isLiterate(uri) {
  return /\.ast\.(md|html)$/i.test(uri.path);
}

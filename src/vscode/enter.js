// Puts the mark on the line that Enter makes.
//
// The key is not bound. The editor breaks the line as ever, and the mark follows. So whatever else wants Enter
// keeps it, such as a list of suggestions or Vim, and keys that are typed just after it cannot overtake it.
import * as vscode from "vscode";

import { isLiterate } from "./documents.js";
import { startOfNextLine } from "./marks.js";

/** Enter between two brackets makes two lines. */
const ONLY_NEW_LINES = /^(\r?\n[ \t]*){1,2}$/;

/**
 * A new line that is still to get its start.
 *
 * @typedef {object} NewLine
 * @property {number} line
 * @property {number} indentation How much white space the editor has put there.
 * @property {string} start
 */

export function continueMarks() {
  /** @type {Marker | undefined} */
  let marker;
  const follow = (editor = vscode.window.activeTextEditor) => {
    marker = editor && isLiterate(editor.document.uri) ? new Marker(editor) : undefined;
  };
  follow();
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.workspace.onDidChangeTextDocument((event) => marker?.noteChange(event)),
  );
}

class Marker {
  #editor;
  /** @type {NewLine[]} */
  #unmarked = [];
  #isWriting = false;

  /** @param {vscode.TextEditor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  /** @param {vscode.TextDocumentChangeEvent} event */
  noteChange({ document, contentChanges, reason }) {
    if (document !== this.#editor.document || contentChanges.length === 0) {
      return;
    }
    const isUndoOrRedo = reason !== undefined;
    if (isUndoOrRedo) {
      this.#unmarked = [];
      return;
    }
    // From the top down, each change is moved by the lines that those above it have added.
    let added = 0;
    for (const { range, text } of contentChanges.toSorted((a, b) => a.rangeOffset - b.rangeOffset)) {
      const [first, last] = [range.start.line + added, range.end.line + added];
      const newLines = text.split("\n").slice(1);
      const growth = newLines.length - (last - first);
      this.#unmarked = this.#unmarked.filter(({ line }) => line <= first || line > last);
      this.#unmarked.filter(({ line }) => line > last).forEach((made) => (made.line += growth));
      if (ONLY_NEW_LINES.test(text)) {
        this.#unmarked.push(...this.#linesOfBreak(first, newLines));
      }
      added += growth;
    }
    this.#markAll();
  }

  /**
   * @param {number} broken The line that was cut.
   * @param {string[]} newLines The editor's indentation for each line that it made.
   * @returns {NewLine[]}
   */
  #linesOfBreak(broken, newLines) {
    const textOf = (/** @type {number} */ line) => this.#editor.document.lineAt(line).text;
    const waiting = this.#unmarked.find(({ line }) => line === broken);
    const before = waiting ? waiting.start + textOf(broken).slice(this.#surplus(waiting)) : textOf(broken);
    return newLines.flatMap((space, index) => {
      const [line, indentation] = [broken + 1 + index, space.replace("\r", "").length];
      const start = startOfNextLine(before, textOf(line).slice(indentation));
      return start === undefined ? [] : [{ line, indentation, start }];
    });
  }

  /**
   * How much of the editor's own indentation is still there.
   *
   * @param {NewLine} made
   */
  #surplus({ line, indentation }) {
    return Math.min(indentation, this.#editor.document.lineAt(line).firstNonWhitespaceCharacterIndex);
  }

  async #markAll() {
    if (this.#isWriting) {
      return;
    }
    this.#isWriting = true;
    while (this.#unmarked.length > 0) {
      // By the time that the editor answers, it has said where its cursors are.
      await vscode.commands.executeCommand("noop");
      this.#keepThoseAtCursors();
      const [batch, version] = [[...this.#unmarked], this.#editor.document.version];
      const isWritten = await this.#write(batch).catch(() => false);
      // An edit is refused if more has been typed meanwhile. Only then is it worth another try.
      if (isWritten || version === this.#editor.document.version) {
        this.#unmarked = this.#unmarked.filter((made) => !batch.includes(made));
      }
    }
    this.#isWriting = false;
  }

  /** A line that no cursor has moved to was not made by Enter, but perhaps by saving or by a formatter. */
  #keepThoseAtCursors() {
    const waiting = new Set(this.#unmarked.map(({ line }) => line));
    const reached = new Set(this.#editor.selections.map(({ active }) => active.line).filter((it) => waiting.has(it)));
    // Several presses leave a row of lines. A set's loop visits what is added during it.
    for (const line of reached) {
      [line - 1, line + 1].filter((it) => waiting.has(it)).forEach((it) => reached.add(it));
    }
    this.#unmarked = this.#unmarked.filter(({ line }) => reached.has(line));
  }

  /** @param {NewLine[]} batch */
  async #write(batch) {
    const asPartOfEnter = { undoStopBefore: false, undoStopAfter: false };
    return this.#editor.edit((edit) => {
      for (const made of batch) {
        // Unlike a replacement, an insertion leaves the cursor after it.
        const end = new vscode.Position(made.line, this.#surplus(made));
        edit.delete(new vscode.Range(end.with({ character: 0 }), end));
        edit.insert(end, made.start);
      }
    }, asPartOfEnter);
  }
}

// Runs `astarte lsp`, from the time that a program is first opened.
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { isProgram, PATTERN } from "./documents.js";
import { locate, offerHelp } from "./locate.js";

export class Server {
  /** @type {LanguageClient | undefined} */
  #client;
  /** What the user was last told, which is not said again for each document. */
  #trouble = "";
  /** One change is finished before the next begins. */
  #changes = Promise.resolve();

  /** Starts the server if a program is open and none runs. */
  start() {
    return this.#queue(() => (this.#client ? undefined : this.#launch()));
  }

  restart() {
    this.stop();
    return this.start();
  }

  stop() {
    return this.#queue(async () => {
      const client = this.#client;
      this.#client = undefined;
      await client?.dispose();
    });
  }

  /** @param {() => Promise<void> | undefined} change */
  #queue(change) {
    // The client has shown the user any failure of its own.
    this.#changes = this.#changes.then(change).catch(console.error);
    return this.#changes;
  }

  async #launch() {
    const program = vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === "file" && isProgram(uri));
    if (!program) {
      return;
    }
    const found = locate(program.uri);
    if ("trouble" in found) {
      if (found.trouble !== this.#trouble) {
        offerHelp(found.trouble);
      }
      this.#trouble = found.trouble;
      return;
    }
    const client = new LanguageClient(
      "astarte",
      "Astarte",
      { command: found.command, args: ["lsp"] },
      { documentSelector: [{ scheme: "file", pattern: PATTERN }], middleware: { provideRenameEdits } },
    );
    this.#client = client;
    await client.start();
  }
}

/**
 * The server reads an import with another ending from disk, so its edits do not fit unsaved text.
 *
 * @type {import("vscode-languageclient").RenameMiddleware["provideRenameEdits"]}
 */
const provideRenameEdits = async (document, position, name, token, next) => {
  const edit = await next(document, position, name, token);
  const unsaved = vscode.workspace.textDocuments.find((it) => it.isDirty && !isProgram(it.uri) && edit?.has(it.uri));
  if (unsaved) {
    throw new Error(`${vscode.workspace.asRelativePath(unsaved.uri)} uses this name. Save it first.`);
  }
  return edit;
};

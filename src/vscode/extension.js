// Joins the parts of the extension to the editor.
import * as vscode from "vscode";

import { registerCommands } from "./commands.js";
import { continueMarks } from "./enter.js";
import { Server } from "./server.js";

const server = new Server();

/** @param {vscode.ExtensionContext} context */
export function activate(context) {
  const start = () => server.start();
  context.subscriptions.push(
    continueMarks(),
    registerCommands(start),
    // If astarte was missing, each of these may follow the user's putting that right.
    vscode.workspace.onDidOpenTextDocument(start),
    vscode.workspace.onDidSaveTextDocument(start),
    vscode.workspace.onDidGrantWorkspaceTrust(start),
    vscode.window.onDidChangeWindowState(start),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("astarte") && server.restart()),
  );
  start();
}

export function deactivate() {
  return server.stop();
}

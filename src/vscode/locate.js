// Finds the file `astarte`, or tells the user how to get it.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import * as vscode from "vscode";

const NAME = process.platform === "win32" ? "astarte.exe" : "astarte";

const HOW_TO_GET_IT =
  `If you were given the file ${NAME}, put it in the folder that you have open, or choose it below. ` +
  'Otherwise ask your instructor for it, or run "cargo install --locked --path ." in a copy of its source.';

/**
 * The full path of the command, or why there is none.
 *
 * @param {vscode.Uri} program
 * @returns {{ command: string } | { trouble: string }}
 */
export function locate(program) {
  /** @type {string} */
  const chosen = vscode.workspace.getConfiguration("astarte").get("path", "");
  const candidates = chosen
    ? [chosen.replace(/^~(?=[/\\])/, os.homedir)]
    : [...foldersOnPath(), ...foldersAround(program)].map((folder) => path.join(folder, NAME));
  // A relative path would let whatever folder is current supply the file.
  const files = candidates.filter((file) => path.isAbsolute(file) && isFile(file));
  const command = files.find(isExecutable);
  if (command) {
    return { command };
  } else if (files.length > 0) {
    return { trouble: `${files[0]} may not be run yet. In a terminal in its folder, type: chmod +x astarte` };
  } else if (chosen) {
    return { trouble: `The setting astarte.path is "${chosen}", which is not the full path of a file.` };
  }
  const distrust = vscode.workspace.isTrusted ? "" : " One in this folder is used only if you trust the folder.";
  return { trouble: `Astarte was not found.${distrust} ${HOW_TO_GET_IT}` };
}

/**
 * Shows what `locate` said, and lets the user point at the file.
 *
 * @param {string} trouble
 */
export async function offerHelp(trouble) {
  if (await vscode.window.showErrorMessage(trouble, "Choose the File…")) {
    const [file] = (await vscode.window.showOpenDialog({ title: `Where is ${NAME}?` })) ?? [];
    if (file) {
      await vscode.workspace.getConfiguration("astarte").update("path", file.fsPath, true);
    }
  }
}

/**
 * The folders that hold `file`, nearest first.
 *
 * @param {string} file
 */
export function foldersAbove(file) {
  const folders = [];
  for (let below = file; path.dirname(below) !== below; below = path.dirname(below)) {
    folders.push(path.dirname(below));
  }
  return folders;
}

/** @param {string} file */
export function isFile(file) {
  try {
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function foldersOnPath() {
  return (process.env.PATH ?? "").split(path.delimiter);
}

/**
 * Only folders that the user has opened and trusts: opening a download must not run the file beside it.
 *
 * @param {vscode.Uri} program
 */
function foldersAround(program) {
  const open = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const inside = foldersAbove(program.fsPath).filter((it) => vscode.workspace.getWorkspaceFolder(vscode.Uri.file(it)));
  return vscode.workspace.isTrusted ? [...inside, ...open] : [];
}

/** @param {string} file */
function isExecutable(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

// Runs astarte in a terminal, where it can read the keyboard and its output stays. No shell takes part.
import * as vscode from "vscode";

/** @type {Run | undefined} */
let latest;

/**
 * Ends the run before, if that still goes on.
 *
 * @param {string} command
 * @param {string[]} args
 * @param {string} folder
 * @returns {Promise<number | undefined>} The exit status, or undefined if the run was ended from outside.
 */
export async function runInTerminal(command, args, folder) {
  // A task takes `${...}` for a variable, and has no way to quote it.
  const unfit = [command, folder, ...args].find((text) => /\$\{.*\}/.test(text));
  if (unfit) {
    throw new Error(`VS Code cannot run anything with "\${" in its path. Rename ${unfit}.`);
  }
  const process = new vscode.ProcessExecution(command, args, { cwd: folder });
  const task = new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, args[0], "astarte", process);
  task.presentationOptions = { focus: true, clear: true, echo: false };

  const earlier = latest;
  const run = (latest = new Run());
  await earlier?.stop();
  return run === latest ? run.start(task) : undefined;
}

class Run {
  /** @type {vscode.TaskExecution | undefined} */
  #execution;
  /** @type {Promise<number | undefined> | undefined} */
  #ended;
  #abandon = () => {};

  /** @param {vscode.Task} task */
  start(task) {
    /** @type {vscode.Disposable[]} */
    const listeners = [];
    /** @type {number | undefined} */
    let status;
    const isOurs = (/** @type {vscode.TaskEndEvent} */ event) => event.execution.task.source === task.source;
    this.#ended = new Promise((resolve, reject) => {
      this.#abandon = () => resolve(undefined);
      vscode.tasks.onDidStartTask((event) => isOurs(event) && (this.#execution = event.execution), null, listeners);
      vscode.tasks.onDidEndTaskProcess((event) => isOurs(event) && (status = event.exitCode), null, listeners);
      vscode.tasks.onDidEndTask((event) => isOurs(event) && resolve(status), null, listeners);
      vscode.tasks.executeTask(task).then(undefined, reject);
    }).finally(() => {
      this.#execution = undefined;
      vscode.Disposable.from(...listeners).dispose();
    });
    return this.#ended;
  }

  async stop() {
    if (this.#execution) {
      this.#execution.terminate();
      await this.#ended;
    } else {
      // The editor says nothing of a task that it did not start, as when the user cancels a question.
      this.#abandon();
    }
  }
}

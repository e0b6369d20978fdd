// One program of a page: an editor for each of its listings, and a row of buttons at each place where it can be run.
import { Console } from "./console.js";
import { button, make } from "./dom.js";
import { Drawing } from "./drawing.js";
import { Editor } from "./editor.js";
import { check, run, seeSearch } from "./jobs.js";

/**
 * @typedef {object} Description What the book's builder says of a program.
 * @property {number} number
 * @property {string[]} listings
 * @property {Record<string, string>} imports
 * @property {string[]} arguments
 * @property {string | null} frameOpening
 * @property {import("./jobs.js").Exercise | null} exercise
 */

/**
 * @typedef {object} Station A listing, the panels of a recorded run, or the one and then the other.
 * @property {HTMLElement[]} panels
 * @property {HTMLElement} bar
 * @property {HTMLElement} status
 * @property {() => void} refresh Shows the buttons that can be used now.
 */

/** @typedef {[HTMLElement, () => unknown]} Control A button or a notice, and when it is shown. */

export class Program {
  #description;
  #engine;
  /** @type {Editor[]} */
  #editors = [];
  /** @type {Station[]} */
  #stations = [];
  /** @type {{station: Station, console: Console, isBusy: boolean} | undefined} */
  #shown;

  /**
   * @param {Description} description
   * @param {Element} chapter
   * @param {import("./engine.js").Engine} engine
   * @param {(code: string) => string} keyOf Where the edit of a listing is stored.
   */
  constructor(description, chapter, engine, keyOf) {
    this.#description = description;
    this.#engine = engine;
    for (const group of groups(chapter, description.number)) {
      this.#addStation(group, keyOf);
    }
    this.#refresh();
  }

  /**
   * @param {HTMLElement[]} group
   * @param {(code: string) => string} keyOf
   */
  #addStation(group, keyOf) {
    const { exercise, listings } = this.#description;
    const panels = group.filter((element) => element.matches(".panel"));
    const onRun = () => this.#start(station, (job) => run(job, []));
    const status = make("span", { role: "status" });
    const bar = make("div", { className: "play-controls" });

    const index = this.#editors.length;
    /** @type {Editor | undefined} */
    let editor;
    if (group[0].matches(".listing")) {
      group[0].after(bar);
      const onChange = () => this.#refresh();
      editor = new Editor(group[0], listings[index], keyOf(listings[index]), this.#engine, { onChange, onRun });
      this.#editors.push(editor);
    } else {
      group[0].before(bar);
    }

    const isShown = () => this.#shown?.station === station;
    const isBusy = () => isShown() && Boolean(this.#shown?.isBusy);
    const runButton = button("Run", onRun, "run");
    const stop = () => {
      this.#engine.stopJob();
      runButton.focus();
    };
    const reset = () => {
      this.#clear();
      editor?.reset();
      this.#refresh();
      runButton.focus();
    };
    /** @type {Control[]} */
    const controls = [
      [runButton, () => true],
      [button("Check", () => exercise && this.#start(station, (job) => check(job, exercise))), () => exercise],
      [button("See the search", () => this.#start(station, seeSearch)), () => true],
      ...(editor ? this.#editingControls(editor, index) : []),
      [button("Stop", stop), isBusy],
      [button("Reset", reset), () => editor?.isOpen || isShown()],
    ];
    bar.append(...controls.map(([control]) => control), status);
    const refresh = () => controls.forEach(([control, isOffered]) => (control.hidden = !isOffered()));
    const station = { panels, bar, status, refresh };
    this.#stations.push(station);
    this.#wakeDrawing(station);
  }

  /**
   * @param {Editor} editor
   * @param {number} index
   * @returns {Control[]}
   */
  #editingControls(editor, index) {
    const { exercise, listings } = this.#description;
    const unsolved = exercise?.unsolved?.[index] ?? listings[index];
    const edit = (code = editor.code) => {
      editor.focus();
      editor.code = code;
    };
    return [
      [button("Edit", () => edit()), () => !editor.isOpen],
      [button("Try it yourself", () => edit(unsolved)), () => !editor.isEdited && unsolved !== listings[index]],
      [button("Undo reset", () => edit(editor.discarded)), () => editor.discarded !== undefined],
      [make("span", {}, "This browser will not keep your edit."), () => !editor.isSaved],
    ];
  }

  /**
   * A click on a recorded drawing starts the program, and takes it as far as the drawing and that click.
   *
   * @param {Station} station
   */
  #wakeDrawing(station) {
    const frame = station.panels.find((panel) => panel.matches(".output-frame"))?.querySelector("iframe");
    if (frame) {
      const recorded = recordedInput(station);
      const input = recorded === undefined ? [] : [`${recorded}\n`];
      const drawing = new Drawing((line) => this.#start(station, (job) => run(job, [...input, `${line}\n`])));
      frame.replaceWith(drawing.element);
      drawing.show(frame.srcdoc);
    }
  }

  /**
   * @param {Station} station
   * @param {(job: import("./jobs.js").Job) => Promise<string>} work
   */
  async #start(station, work) {
    this.#clear();
    const signal = this.#engine.beginJob();
    const suggestion = [station, ...this.#stations].map(recordedInput).find((input) => input !== undefined) ?? "";
    const console = new Console(this.#description.frameOpening, suggestion, (place) => {
      this.#editors[place.listing].focus(place);
      this.#refresh();
    });
    const shown = { station, console, isBusy: true };
    this.#shown = shown;
    station.bar.after(console.element);
    station.panels.forEach((panel) => panel.classList.add("play-replaced"));
    this.#refresh();

    const say = (/** @type {string} */ status) => {
      if (this.#shown === shown && station.status.textContent !== status) {
        station.status.textContent = status;
      }
    };
    const program = { listings: this.#editors.map((editor) => editor.code), imports: this.#description.imports };
    const report = (/** @type {import("./console.js").Message[]} */ messages) => {
      console.report(messages);
      this.#mark(messages.flatMap(({ is_error, place }) => (is_error && place ? [place] : [])));
    };
    const job = { engine: this.#engine, signal, console, program, arguments: this.#description.arguments, report, say };
    try {
      say(await work(job));
    } catch (error) {
      say(signal.aborted ? "Stopped." : `Cannot run it: ${error instanceof Error ? error.message : error}.`);
      console.draw();
    }
    shown.isBusy = false;
    console.close();
    this.#refresh();
  }

  /** Takes the console away, and brings back what was recorded. */
  #clear() {
    if (this.#shown) {
      const { station, console, isBusy } = this.#shown;
      this.#shown = undefined;
      if (isBusy) {
        this.#engine.stopJob();
      }
      console.element.remove();
      station.status.textContent = "";
      station.panels.forEach((panel) => panel.classList.remove("play-replaced"));
    }
    this.#mark([]);
  }

  /** @param {import("./editor.js").Place[]} places */
  #mark(places) {
    this.#editors.forEach((editor, index) => editor.mark(places.filter(({ listing }) => listing === index)));
    this.#refresh();
  }

  #refresh() {
    // As messages number the lines: straight through, with one between two listings.
    let line = 1;
    for (const editor of this.#editors) {
      editor.firstLine = line;
      line += editor.code.split("\n").length + 1;
    }
    this.#stations.forEach((station) => station.refresh());
  }
}

/**
 * A program's listings and panels, with each panel in the group of the element that it touches.
 *
 * @param {Element} chapter
 * @param {number} number
 */
function groups(chapter, number) {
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

/** @param {Station} station */
function recordedInput({ panels }) {
  return panels.find((panel) => panel.matches(".input"))?.textContent ?? undefined;
}

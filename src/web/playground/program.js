// One program of a page: an editor for each of its listings, and a station at each place where it can be run.
import { Adviser, errorPlaces } from "./adviser.js";
import { Console } from "./console.js";
import { reason } from "../dom.js";
import { Editor } from "./editor.js";
import { Files } from "./files.js";
import { check, run, seeSearch } from "./jobs.js";
import { groups, nameOf } from "./listings.js";
import { Station } from "./station.js";

/**
 * @typedef {object} Description What the weaver says of a program.
 * @property {number} number
 * @property {string[]} listings
 * @property {string[]} solved The listings of a master whose solution may be shown.
 * @property {Record<string, string>} imports
 * @property {boolean} isPlain
 * @property {string[]} arguments
 * @property {string | null} frameOpening
 * @property {import("./files.js").Source | null} source Nothing for a sample.
 * @property {import("./jobs.js").Exercise | null} exercise
 */

/**
 * @typedef {object} Page What the programs of one document share.
 * @property {Element} chapter
 * @property {Element} end The element that follows the author's own text.
 * @property {Element | null} downloads A book's links to the chapter's files, the document first.
 * @property {import("./storage.js").Store} store
 * @property {import("./engine.js").Engine} running
 * @property {import("./engine.js").Engine} editing Never waits for a run, and is not stopped with one.
 * @property {import("./reference.js").Reference} reference
 */

/** @typedef {import("./message.js").Message} Message */

export class Program {
  /** @type {Editor[]} */
  editors = [];
  #description;
  #page;
  /** @type {Station[]} */
  #stations = [];
  /** @type {Files | undefined} */
  #files;
  /** @type {{station: Station, console: Console, listings: string[], status: string, isBusy: boolean} | undefined} */
  #shown;
  /** @type {Adviser} */
  #adviser;

  /**
   * @param {Description} description
   * @param {Page} page
   */
  constructor(description, page) {
    this.#description = description;
    this.#page = page;
    this.#adviser = new Adviser(this.editors, page.editing, () => this.#program, this.#forbid, () => this.#refresh());
    groups(page.chapter, description.number).forEach((group) => this.#addStation(group));
    const { source, exercise, imports } = description;
    if (source) {
      this.#files = new Files(source, exercise, this.editors.map((editor) => editor.draft), page);
      this.#files.onOutdated = () => {
        this.#stations.forEach(({ receipt }) => receipt.replaceChildren());
        this.#refresh();
      };
      this.#files.addTo(page, (exercise?.given ?? []).map((name) => [name, imports[name]]));
    }
    this.#refresh();
    const edited = this.#stations.find((station) => station.editor?.draft.isEdited);
    if (edited) {
      this.#changed(edited);
    }
  }

  get #program() {
    const { imports, isPlain } = this.#description;
    const [listings, names] = [this.editors.map(({ code }) => code), this.editors.map(({ name }) => name)];
    return { listings, names, imports, is_plain: isPlain };
  }

  get #forbid() {
    return this.#description.exercise?.forbid ?? [];
  }

  /** @param {HTMLElement[]} group */
  #addStation(group) {
    const { exercise, source, listings, solved } = this.#description;
    const onRun = () => this.#start(station, (job) => run(job, []));
    let editor;
    if (group[0].matches(".listing")) {
      const index = this.editors.length;
      const draft = this.#page.store.draft(listings[index], listings[index], solved[index]);
      const name = source ? nameOf(group[0], listings[index], this.#page.chapter) : "";
      const handlers = { onChange: () => this.#changed(station), onRun, lookUp: this.#adviser.lookUpIn(index) };
      editor = new Editor(group[0], name, draft, this.#page.editing, handlers);
      this.editors.push(editor);
    }
    /** @type {Station} */
    const station = new Station(group, editor, {
      run: onRun,
      stop: () => this.#page.running.stopJob(),
      check: exercise && (() => this.#start(station, (job) => check(job, exercise, () => this.#files?.contents()))),
      seeSearch: () => this.#start(station, seeSearch),
      save: source && (async () => station.receipt.replaceChildren((await this.#files?.save()) ?? "")),
      openReference: (opener) => this.#page.reference.open(this.#program.listings.join("\n"), this.#forbid, opener),
      clear: () => this.#clear(),
      refresh: () => this.#refresh(),
      play: (line, drawing) => this.#play(station, line, drawing),
    });
    this.#stations.push(station);
  }

  /**
   * A click on a recorded drawing starts the program, and takes it as far as the drawing and that click.
   *
   * @param {Station} station
   * @param {string} line
   * @param {import("./drawing.js").Drawing} drawing
   */
  #play(station, line, drawing) {
    const lines = station.recordedInput === undefined ? [line] : [station.recordedInput, line];
    if (this.#shown?.station !== station) {
      this.#start(station, (job) => run(job, lines), drawing);
    }
  }

  /**
   * @param {Station} station
   * @param {(job: import("./jobs.js").Job) => Promise<string>} work
   * @param {import("./drawing.js").Drawing} [clicked]
   */
  async #start(station, work, clicked) {
    this.#clear();
    const [engine, program] = [this.#page.running, this.#program];
    const signal = engine.beginJob();
    const suggestion = [station, ...this.#stations].find((it) => it.recordedInput !== undefined)?.recordedInput ?? "";
    const console = new Console(this.#description.frameOpening, suggestion, this.#adviser.remedies());
    const shown = { station, console, listings: program.listings, status: "", isBusy: true };
    this.#shown = shown;
    station.show(console, clicked);

    const say = (/** @type {string} */ status) => {
      // A run says the same at each slice.
      if (status !== shown.status || !shown.isBusy) {
        shown.status = status;
        this.#refresh();
      }
    };
    const report = (/** @type {Message[]} */ messages) => {
      console.report(messages);
      if (!this.#isStale) {
        errorPlaces(messages).forEach(({ listing }) => this.editors[listing].open());
        this.#adviser.underline(messages);
      }
    };
    const job = { engine, signal, console, program, arguments: this.#description.arguments, report, say };
    const status = await work(job).catch((error) => {
      console.draw();
      return signal.aborted ? "Stopped." : `Cannot run it: ${reason(error)}.`;
    });
    shown.isBusy = false;
    console.close();
    say(status);
  }

  /** Takes the console away, and brings back what was recorded. */
  #clear() {
    if (this.#shown) {
      const { station, console, isBusy } = this.#shown;
      this.#shown = undefined;
      if (isBusy) {
        this.#page.running.stopJob();
      }
      console.forerunner = undefined;
      console.element.remove();
      station.showRecorded();
    }
    this.#adviser.dropInspection();
    this.#stations.forEach((station) => station.showError());
    this.#adviser.underline([]);
  }

  /** @param {Station} station Where the code was changed. */
  #changed(station) {
    this.#refresh();
    this.#files?.refresh();
    station.receipt.replaceChildren((this.#description.exercise && this.#files?.standing) || "");
    this.#stations.forEach((other) => other.outdateError());
    this.#adviser.inspectSoon(station.editor, (explanation) => {
      this.#stations.forEach((other) => other.showError(...(other === station ? explanation : [])));
    });
  }

  /** Whether the code has changed since the console's job began. */
  get #isStale() {
    return this.editors.some((editor, index) => editor.code !== this.#shown?.listings[index]);
  }

  #refresh() {
    // As messages number the lines: straight through, with one between two listings.
    let line = 1;
    for (const editor of this.editors) {
      editor.firstLine = line;
      line += editor.code.split("\n").length + 1;
    }
    if (this.editors.some((editor) => editor.isOpen)) {
      this.#page.running.warmUp();
    }
    const isSaveDue = Boolean(this.#files?.standing);
    const [shown, isEdited] = [this.#shown, this.editors.some((editor) => editor.draft.isEdited)];
    shown?.console.element.classList.toggle("play-stale", this.#isStale);
    const showing = shown && this.#isStale ? { ...shown, status: `Before your last edit: ${shown.status}` } : shown;
    this.#stations.forEach((station) => station.refresh(station === shown?.station ? showing : undefined, isEdited, isSaveDue));
  }
}

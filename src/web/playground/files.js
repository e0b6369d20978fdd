// Save and Open: a reader's work as their own copy of the document. The tangler does the writing and the reading.
import { button, download, fromBase64, isSaveKey, make, reason, setText, toBase64 } from "../dom.js";
import { answerField, placeField } from "./questions.js";

/** @typedef {{file: {name: string, bytes: string}, listings: {start: number, end: number}[]}} Source */
/** @typedef {import("./storage.js").StoredText} StoredText */

/** The tangler takes no larger document. */
const MOST_MIB = 16;

export class Files {
  /** Called when code or an answer has changed, or been saved, so that nothing said before is left standing. */
  onOutdated = () => {};

  #engine;
  #document;
  #listings;
  #answers;
  #isExercise;
  #picker = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  /** @type {HTMLElement[]} */
  #statuses = [];
  #store;

  /**
   * @param {Source} source
   * @param {import("./jobs.js").Exercise | null} exercise
   * @param {StoredText[]} listings
   * @param {import("./program.js").Page} page
   */
  constructor(source, exercise, listings, { editing, store }) {
    const questions = exercise?.questions ?? [];
    this.#engine = editing;
    this.#store = store;
    this.#document = { ...source, questions };
    this.#listings = listings;
    this.#answers = questions.map((name) => store.draft(`question: ${name}`, ""));
    this.#isExercise = exercise !== null;
    this.#picker.onchange = () => this.#open();
  }

  /**
   * Adds the buttons to the page's end. An exercise has them at its start too, and fields for its questions.
   *
   * @param {import("./program.js").Page} page
   * @param {[string, string][]} given The name and text of each file that an exercise gives.
   */
  addTo({ chapter, end, downloads }, given) {
    const { file, questions } = this.#document;
    const purpose = this.#isExercise ? "with your work in it, to hand in" : "with your edits in it";
    const last = this.#box(`Save gives you ${file.name} ${purpose}. Open loads such a file back.`);
    last.append(this.#picker);
    for (const [name, text] of given) {
      last.append(make("details", {}, make("summary", {}, `Given: ${name}`), make("pre", {}, text)));
    }
    end.before(last);
    questions.forEach((name, index) => {
      const field = answerField(name, this.#answers[index], () => this.refresh());
      placeField(field, name, chapter, last);
    });
    // The book's own link has none of the reader's work.
    downloads?.querySelector("a")?.addEventListener("click", (event) => {
      event.preventDefault();
      this.save();
    });
    if (this.#isExercise) {
      this.#introduce(chapter);
    }
    this.refresh();
  }

  /** A warning if there is work that only the browser has, or nothing. */
  get standing() {
    const isEdited = [...this.#listings, ...this.#answers].some((draft) => draft.isEdited);
    return isEdited && this.#store.inFile !== JSON.stringify(this.#edits) ? "Your latest work is not saved to a file yet." : "";
  }

  /** The saved document, in base 64. */
  contents() {
    const page = this.#isExercise ? pageName() : null;
    return this.#engine.ask({ save: { document: this.#document, edits: this.#edits, page } });
  }

  /** Says how it went. */
  async save() {
    const { name } = this.#document.file;
    const edits = JSON.stringify(this.#edits);
    try {
      download(name, [fromBase64(await this.contents())]);
    } catch (error) {
      return this.#say(`Nothing was saved: ${reason(error)}.`);
    }
    this.#store.inFile = edits;
    this.onOutdated();
    [...this.#listings, ...this.#answers].forEach((draft) => (draft.isAtRisk = false));
    // A browser keeps the earlier file under the plain name, and does not tell the page what it called this one.
    const advice = this.#isExercise ? " Hand in the newest." : "";
    return this.#say(`Saved among your downloads, as ${name}, or with a number if that name was taken.${advice}`);
  }

  refresh() {
    this.onOutdated();
    this.#say(this.standing);
  }

  get #edits() {
    const texts = (/** @type {StoredText[]} */ drafts) => drafts.map((draft) => draft.text);
    return { listings: texts(this.#listings), answers: texts(this.#answers) };
  }

  async #open() {
    const file = this.#picker.files?.[0];
    if (!file) {
      return;
    }
    try {
      const { edits, is_whole } = await this.#read(file);
      this.#listings.forEach((draft, index) => draft.replace(edits.listings[index]));
      this.#answers.forEach((draft, index) => draft.replace(edits.answers[index]));
      this.#store.inFile = JSON.stringify(this.#edits);
      this.onOutdated();
      const caveat = is_whole ? "" : " Its prose differs from this page's, and Save will not keep that.";
      this.#say(`Opened ${file.name}.${caveat}`);
    } catch (error) {
      this.#say(`Cannot open ${file.name}: ${reason(error)}. Your work here is as it was.`);
    }
    // Or choosing the same file again would be no change.
    this.#picker.value = "";
  }

  /**
   * @param {File} file
   * @returns {Promise<{edits: {listings: string[], answers: string[]}, is_whole: boolean}>}
   */
  async #read(file) {
    if (file.size > MOST_MIB << 20) {
      throw new Error(`it is larger than the limit of ${MOST_MIB} MiB`);
    }
    const bytes = toBase64(new Uint8Array(await file.arrayBuffer()));
    return this.#engine.ask({ open: { document: this.#document, file: { name: file.name, bytes } } });
  }

  /** @param {Element} chapter */
  #introduce(chapter) {
    const box = this.#box(
      "Do this exercise in the page. Write your code where it says YOUR CODE HERE, and press Check to run the public " +
        `tests. Save gives you ${this.#document.file.name}: hand in that file, not this page.`,
    );
    const title = chapter.querySelector("h1");
    if (title) {
      title.after(box);
    } else {
      chapter.prepend(box);
    }
    this.#saveByKey(chapter);
  }

  /**
   * The browser's own command would save the page without the work.
   *
   * @param {Element} chapter
   */
  #saveByKey(chapter) {
    // A book's page for printing holds every chapter, and there the focus says which is meant.
    const isAlone = document.querySelectorAll("[data-playground]").length === 1;
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      if (isSaveKey(event) && (isAlone || chapter.contains(document.activeElement))) {
        event.preventDefault();
        this.save();
      }
    };
    addEventListener("keydown", onKey, { capture: true });
  }

  /** @param {string} explanation */
  #box(explanation) {
    const status = make("span", { role: "status" });
    this.#statuses.push(status);
    const buttons = [button("Save", () => this.save()), button("Open", () => this.#picker.click())];
    const row = make("p", { className: "buttons" }, ...buttons, status);
    const storage = "Your browser keeps what you type, but may clear it. Safari does so after a week away, so Save before you stop.";
    return make("div", { className: "play-box play-files" }, make("p", {}, explanation), make("p", {}, storage), row);
  }

  /** @param {string} text */
  #say(text) {
    this.#statuses.forEach((status) => setText(status, text));
    return text;
  }
}

/** This page as its reader knows it: by its address, or on disk by its name, since its folder is the reader's own affair. */
function pageName() {
  const { protocol, origin, pathname } = location;
  const name = protocol === "file:" ? pathname.slice(pathname.lastIndexOf("/") + 1) : origin + pathname;
  try {
    return decodeURI(name);
  } catch {
    return name;
  }
}

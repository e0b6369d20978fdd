// The panel at the side of a page, with the syntax and the library. A page has one, which stays open during typing.
import { counted } from "../numbers.js";
import { button, make, reason } from "../dom.js";
import { STANDARD, meaning, nameAndType } from "./entry.js";

/** @typedef {import("./entry.js").Entry} Entry */
/** @typedef {{name: string, includes: string | null, entries: Entry[]}} Package */

/** @type {[string, string, string][]} For each piece of syntax: its purpose, an example, and the same in Python. */
const SHEET = /** @type {any} */ (self).astarteSheet;

export class Reference {
  #engine;
  #field = make("input", { type: "search", placeholder: "Search the syntax and the library", ariaLabel: "Search the reference" });
  #status = make("p", { role: "status" });
  #content = make("div", { className: "entries", tabIndex: 0 });
  #panel = make(
    "aside",
    { className: "play-reference", ariaLabel: "Reference" },
    make("div", { className: "buttons" }, this.#field, button("Close", () => this.#close())),
    this.#status,
    this.#content,
  );
  /** @type {Package[]} */
  #library = [];
  /** @type {{code: string, forbid: string[], opener?: HTMLElement}} The program that it was opened for. */
  #reader = { code: "", forbid: [] };

  /** @param {import("./engine.js").Engine} engine */
  constructor(engine) {
    this.#engine = engine;
    this.#field.oninput = () => this.#show();
    this.#panel.onkeydown = (event) => {
      // A book would turn its page, or open its own search.
      event.stopPropagation();
      if (event.key === "Escape") {
        this.#close();
      }
    };
  }

  /**
   * @param {string} code
   * @param {string[]} forbid The names that the exercise does not allow.
   * @param {HTMLElement} opener Gets the focus back.
   */
  async open(code, forbid, opener) {
    this.#reader = { code, forbid, opener };
    this.#keepingPlace(() => document.body.append(this.#panel));
    this.#field.select();
    this.#field.focus();
    this.#show();
    if (this.#library.length === 0) {
      try {
        this.#library = await this.#engine.ask({ library: {} });
        this.#show();
      } catch (error) {
        this.#status.textContent = `The library cannot be shown: ${reason(error)}.`;
      }
    }
  }

  #close() {
    this.#keepingPlace(() => this.#panel.remove());
    this.#reader.opener?.focus({ preventScroll: true });
  }

  /**
   * The page makes room for the panel, so its lines break anew.
   *
   * @param {() => void} change
   */
  #keepingPlace(change) {
    const top = () => this.#reader.opener?.getBoundingClientRect().top ?? 0;
    const before = top();
    change();
    scrollBy({ top: top() - before, behavior: "instant" });
  }

  #show() {
    const words = this.#field.value.toLowerCase().match(/\S+/g) ?? [];
    this.#status.textContent = "";
    this.#content.replaceChildren(...(words.length > 0 ? this.#found(words) : this.#everything()));
    this.#content.scrollTop = 0;
  }

  /** The packages that the program imports come first, since an exercise imports them to be used. */
  #everything() {
    const section = (/** @type {Package} */ { name, entries }) => {
      const note = name === STANDARD ? "needs no Import" : this.#isImported(name) ? "imported here" : "";
      return make("details", {}, make("summary", {}, name, make("small", {}, ` ${note}`)), ...entries.map((it) => this.#entry(it)));
    };
    const imported = this.#library.filter(({ name }) => name !== STANDARD && this.#isImported(name));
    const rows = SHEET.map(([purpose, code]) => make("tr", {}, make("td", {}, purpose), make("td", {}, make("code", {}, code))));
    const syntax = make("details", { open: true }, make("summary", {}, "Syntax"), make("table", {}, ...rows));
    return [...imported.map(section), syntax, ...this.#library.filter((it) => !imported.includes(it)).map(section)];
  }

  /** @param {string[]} words */
  #found(words) {
    const hasAll = (/** @type {(string | null)[]} */ texts) => words.every((word) => texts.join(" ").toLowerCase().includes(word));
    const rows = SHEET.filter(hasAll).map(([purpose, code, python]) => {
      const inPython = make("small", {}, python && ` In Python: ${python}`);
      return make("div", { className: "entry" }, make("code", {}, code), make("p", {}, `to ${purpose}`, inPython));
    });
    const entries = this.#library.flatMap((it) => it.entries).filter((it) => hasAll([`_${it.name}_`, it.description, it.package]));
    const isNamed = (/** @type {Entry} */ { name }) => [name, `_${name}_`].some((it) => words.includes(it.toLowerCase()));
    const [named, others] = [entries.filter(isNamed), entries.filter((it) => !isNamed(it))].map((some) => some.map((it) => this.#entry(it)));
    this.#status.textContent = counted(rows.length + entries.length, "result");
    return [...named, ...rows, ...others];
  }

  /** @param {Entry} entry */
  #entry(entry) {
    const origin = entry.package ?? STANDARD;
    const lack = this.#isImported(origin) ? "" : `It needs Import "${origin}".`;
    const caveat = this.#reader.forbid.includes(entry.name) ? "This exercise does not allow it." : lack;
    const example = entry.example ? make("code", { className: "example" }, entry.example) : "";
    const words = meaning({ ...entry, package: lack ? null : origin });
    return make("div", { className: "entry" }, nameAndType(entry), words, example, make("small", {}, caveat));
  }

  /** @param {string} name */
  #isImported(name) {
    const offering = this.#library.filter((it) => it.name === name || it.includes === name);
    return name === STANDARD || offering.some((it) => this.#reader.code.includes(`"${it.name}"`));
  }
}

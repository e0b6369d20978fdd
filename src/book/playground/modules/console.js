// What a reader sees of one run or one check: output, a field for input, messages and marks.
import { button, counted, field, make } from "./dom.js";
import { Drawing } from "./drawing.js";

/** @typedef {import("./editor.js").Place} Place */
/** @typedef {{is_error: boolean, text: string, place: Place | null}} Message */

export class Console {
  #warnings = make("div", {});
  #text = make("pre", { className: "transcript", tabIndex: 0, ariaLabel: "Output" });
  #drawing = new Drawing((line) => this.#give(`${line}\n`));
  #field = field("Input");
  #prompt = make(
    "div",
    { className: "play-prompt", hidden: true },
    this.#field,
    button("Send", () => this.#give(`${this.#field.value}\n`)),
    button("End input", () => this.#give(null)),
  );
  #results = make("div", { className: "results" });
  element = make(
    "div",
    { className: "play-console" },
    this.#warnings,
    this.#text,
    make("div", { className: "output-frame" }, this.#drawing.element),
    this.#prompt,
    this.#results,
  );

  #frameOpening;
  #goTo;
  /** The markup that has been printed since the last input. */
  #undrawn = "";
  /** @type {(input: string | null) => void} */
  #give = () => {};

  /**
   * @param {string | null} frameOpening What goes before the output, if that is markup.
   * @param {string} suggestion The input that is offered first.
   * @param {(place: Place) => void} goTo
   */
  constructor(frameOpening, suggestion, goTo) {
    this.#frameOpening = frameOpening;
    this.#goTo = goTo;
    this.#field.value = suggestion;
    this.#field.placeholder = "Input";
    this.#field.oninput = () => this.#fitField();
    this.#field.onkeydown = (event) => {
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
        event.preventDefault();
        this.#give(`${this.#field.value}\n`);
      }
    };
  }

  /** @param {string} output */
  print(output) {
    if (this.#frameOpening === null) {
      this.#append(output);
    } else {
      this.#undrawn += output;
    }
  }

  /** Markup is shown only when the program waits or has ended, since until then it is half written. */
  async draw() {
    if (this.#undrawn) {
      const srcdoc = this.#frameOpening + this.#undrawn;
      this.#undrawn = "";
      await this.#drawing.show(srcdoc);
    }
  }

  /**
   * The next input, or `null` at its end.
   *
   * @param {AbortSignal} signal
   * @returns {Promise<string | null>}
   */
  async read(signal) {
    signal.throwIfAborted();
    this.#prompt.hidden = false;
    this.#fitField();
    if (!this.#drawing.hasTargets) {
      this.#prompt.scrollIntoView({ block: "nearest" });
      this.#field.focus();
      this.#field.select();
    } else if (!this.element.contains(document.activeElement)) {
      this.#drawing.focus(0);
    }
    /** @type {string | null} */
    const input = await new Promise((resolve, reject) => {
      this.#give = resolve;
      signal.onabort = reject;
    });
    this.#give = () => {};
    this.#field.value = "";
    if (input !== null && this.#frameOpening === null) {
      this.#append(make("kbd", {}, input));
    }
    return input;
  }

  /** @param {string} srcdoc The page of a search tree, which takes the place of the output. */
  showSearch(srcdoc) {
    const frame = make("iframe", { className: "search-tree", title: "The search", srcdoc });
    frame.setAttribute("sandbox", "allow-scripts");
    frame.onload = () => frame.focus();
    this.element.replaceChildren(frame);
  }

  close() {
    this.#prompt.hidden = true;
  }

  /** @param {Message[]} messages */
  report(messages) {
    const warnings = messages.filter((message) => !message.is_error).map((message) => this.#message(message));
    if (warnings.length > 0) {
      this.#warnings.append(make("details", {}, make("summary", {}, counted(warnings.length, "warning")), ...warnings));
    }
    this.#results.append(...messages.filter((message) => message.is_error).map((message) => this.#message(message)));
  }

  /**
   * @param {{name: string, hint: string | null}} test
   * @param {{passed: boolean, explanation: string}} outcome
   */
  mark({ name, hint }, { passed, explanation }) {
    const verdict = make("b", {}, passed ? "Passed" : "Failed");
    if (passed) {
      this.#results.append(make("div", { className: "test passed" }, verdict, " ", name));
      return;
    }
    // Later failures often follow from the first.
    const open = !this.#results.querySelector(".failed");
    const details = make("details", { className: "test failed", open }, make("summary", {}, verdict, " ", name));
    details.append(make("pre", {}, explanation), hint ? make("p", {}, `Hint: ${hint}`) : "");
    this.#results.append(details);
  }

  /** @param {Message} message */
  #message({ text, place }) {
    const link = place ? button("Go to it", () => this.#goTo(place)) : "";
    return make("div", { className: "message" }, make("pre", {}, text.trimEnd()), link);
  }

  /** @param {Node | string} content */
  #append(content) {
    if (content !== "") {
      const { scrollTop, clientHeight, scrollHeight } = this.#text;
      const follows = scrollTop + clientHeight >= scrollHeight - 2;
      this.#text.append(content);
      this.#text.scrollTop = follows ? this.#text.scrollHeight : scrollTop;
    }
  }

  #fitField() {
    this.#field.rows = Math.min(this.#field.value.split("\n").length, 12);
  }
}

// What a reader sees of one run or one check: output, a field for input, messages and marks.
import { counted } from "../numbers.js";
import { button, field, isLetter, make, passOnSaveKey } from "../dom.js";
import { Drawing } from "./drawing.js";
import { messageBox } from "./message.js";
import { exampleRow } from "./score.js";
import { Transcript } from "./transcript.js";

/** @typedef {import("./message.js").Message} Message */
/** @typedef {{input: string, ends_input: boolean}} Input */

/** Markup with more opening tags than this is drawn only if the reader asks. */
const MOST_TAGS = 10_000;

export class Console {
  #transcript = new Transcript();
  #drawing = new Drawing((line) => this.#give({ input: `${line}\n`, ends_input: false }));
  #tooLarge = make("p", { className: "too-large", hidden: true });
  #field = field("Input");
  #advice = make("p", { hidden: true }, "The program is waiting for more input. If there is no more, press End input.");
  #prompt = make(
    "div",
    { className: "play-prompt", hidden: true },
    this.#advice,
    this.#field,
    button("Send", () => this.#send()),
    button("End input", () => this.#end()),
  );
  #results = make("div", { className: "results" });
  #marks = make("div", {});
  #warnings = make("div", {});
  element = make(
    "div",
    { className: "play-console busy", tabIndex: -1 },
    this.#transcript.element,
    this.#tooLarge,
    make("div", { className: "output-frame" }, this.#drawing.element),
    this.#prompt,
    this.#results,
    this.#marks,
    this.#warnings,
  );

  #frameOpening;
  #remedies;
  /** The markup that has been printed since the last input. */
  #undrawn = "";
  #hasHadInput = false;
  /** @type {(input: Input) => void} */
  #give = () => {};
  /**
   * The recorded drawing that this console is yet to take the place of.
   * @type {{focused: number, hide: () => void} | undefined}
   */
  forerunner;

  /**
   * @param {string | null} frameOpening What goes before the output, if that is markup.
   * @param {string} suggestion The input that is offered first.
   * @param {import("./message.js").Remedies} remedies
   */
  constructor(frameOpening, suggestion, remedies) {
    this.#frameOpening = frameOpening;
    this.#remedies = remedies;
    this.#field.value = suggestion;
    this.#field.placeholder = "Input";
    this.#field.oninput = () => this.#fitField();
    this.#field.onkeydown = (event) => {
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
        event.preventDefault();
        this.#send();
      } else if (event.ctrlKey && isLetter(event, "d")) {
        event.preventDefault();
        this.#end();
      }
    };
  }

  /** @param {string} output */
  print(output) {
    if (this.#frameOpening === null) {
      this.#transcript.append(output);
    } else {
      this.#undrawn += output;
    }
  }

  /** Forgets a drawing that the reader has already seen, and answered. */
  skipDrawing() {
    this.#undrawn = "";
    this.#field.value = "";
  }

  /** Markup is shown only when the program waits or has ended, since until then it is half written. */
  async draw() {
    const markup = this.#undrawn;
    if (markup) {
      this.#undrawn = "";
      const tags = markup.match(/<[a-z]/gi)?.length ?? 0;
      const show = () => {
        this.#tooLarge.hidden = true;
        return this.#drawing.show(this.#frameOpening + markup);
      };
      if (tags <= MOST_TAGS) {
        await show();
      } else {
        const words = `This output has ${counted(tags, "element")}, and drawing it could hold the page up. `;
        this.#tooLarge.replaceChildren(words, button("Draw it anyway", show));
        this.#tooLarge.hidden = false;
      }
      this.#replaceForerunner();
    }
  }

  /**
   * @param {AbortSignal} signal
   * @returns {Promise<Input>}
   */
  async read(signal) {
    signal.throwIfAborted();
    this.#prompt.hidden = false;
    this.#advice.hidden = !this.#hasHadInput || this.#drawing.hasTargets;
    this.#fitField();
    if (!this.#drawing.hasTargets) {
      this.#prompt.scrollIntoView({ block: "nearest" });
      this.#field.focus();
      this.#field.select();
    } else if (!this.element.contains(document.activeElement)) {
      this.#drawing.focus(0);
    }
    /** @type {Input} */
    const given = await new Promise((resolve, reject) => {
      this.#give = resolve;
      signal.onabort = reject;
    });
    this.#give = () => {};
    this.#field.value = "";
    this.#hasHadInput = this.#advice.hidden = true;
    if (this.#frameOpening === null) {
      this.#transcript.append(given.input, true);
    }
    return given;
  }

  /** @param {string} srcdoc The page of a search tree, which takes the place of the output. */
  showSearch(srcdoc) {
    const frame = make("iframe", { className: "search-tree", title: "The search", srcdoc });
    frame.setAttribute("sandbox", "allow-scripts");
    // The frame cannot look at the page around it, so it is told the theme. A book's is a class of its root.
    const tellTheme = () => {
      frame.contentWindow?.postMessage({ colorScheme: getComputedStyle(frame).colorScheme }, "*");
    };
    const themeWatcher = new MutationObserver(() => (frame.isConnected ? tellTheme() : themeWatcher.disconnect()));
    themeWatcher.observe(document.documentElement, { attributeFilter: ["class"] });
    frame.onload = () => {
      tellTheme();
      frame.focus();
    };
    addEventListener("message", ({ source, data }) => {
      if (source && source === frame.contentWindow && data === "save") {
        passOnSaveKey(frame);
      }
    });
    this.element.replaceChildren(frame);
  }

  close() {
    if (this.#prompt.contains(document.activeElement) || this.#drawing.focused >= 0) {
      this.element.focus({ preventScroll: true });
    }
    this.#prompt.hidden = true;
    this.element.classList.remove("busy");
    this.#replaceForerunner();
    // A game would still seem to wait for a move.
    if (this.#drawing.hasTargets) {
      this.#drawing.end("The program has ended, so this takes no more clicks. Run starts it again.");
    }
  }

  /** @param {Message[]} messages */
  report(messages) {
    const box = (/** @type {Message} */ message) => messageBox(message, this.#remedies);
    const warnings = messages.filter((message) => !message.is_error).map(box);
    if (warnings.length > 0) {
      this.#warnings.append(make("details", {}, make("summary", {}, counted(warnings.length, "warning")), ...warnings));
    }
    this.#results.append(...messages.filter((message) => message.is_error).map(box));
  }

  /** @param {import("./score.js").Example} example Only the first to fail is shown in full, as others often follow from it. */
  addExample(example) {
    this.#marks.append(exampleRow(example, !this.#marks.querySelector(".failed"), this.#remedies));
  }

  /** @param {HTMLElement[]} rows One for each test so far. */
  showVerdicts(rows) {
    this.#marks.replaceChildren(...rows);
  }

  #send() {
    this.#give({ input: `${this.#field.value}\n`, ends_input: false });
  }

  /** What is in the field is the last of the input. */
  #end() {
    this.#give({ input: this.#field.value && `${this.#field.value}\n`, ends_input: true });
  }

  #replaceForerunner() {
    if (this.forerunner) {
      this.#drawing.focus(this.forerunner.focused);
      this.forerunner.hide();
      this.forerunner = undefined;
    }
  }

  #fitField() {
    this.#field.rows = Math.min(this.#field.value.split("\n").length, 12);
  }
}

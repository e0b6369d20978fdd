// What a program prints as text, and the input that it is given. Of a flood only the start and the end are
// shown, since laying all of it out would freeze the page.
import { counted } from "../numbers.js";
import { button, download, make } from "../dom.js";

const HEAD = { lines: 5000, characters: 200_000 };
const TAIL = { lines: 200, characters: 10_000 };

export class Transcript {
  element = make("pre", { className: "transcript", tabIndex: 0, ariaLabel: "Output" });
  /** @type {string[]} */
  #everything = [];
  /** How much more the head can take. */
  #room = { ...HEAD };
  #tail = make("span", { className: "tail" });
  #leftOut = 0;
  #count = make("span", {});
  #gap = make(
    "span",
    { className: "gap" },
    this.#count,
    button("Download all the output", () => download("output.txt", this.#everything)),
  );

  /**
   * @param {string} text
   * @param {boolean} [isInput]
   */
  append(text, isInput = false) {
    if (text === "") {
      return;
    }
    const { scrollTop, clientHeight, scrollHeight } = this.element;
    const follows = scrollTop + clientHeight >= scrollHeight - 2;
    this.#everything.push(text);
    const head = this.#tail.parentNode ? "" : this.#takeRoom(text);
    if (head) {
      this.element.append(isInput ? make("kbd", {}, head) : head);
    }
    if (head.length < text.length) {
      this.#extendTail(text.slice(head.length));
    }
    this.element.scrollTop = follows ? this.element.scrollHeight : scrollTop;
  }

  /**
   * As much of the text as the head has room for.
   *
   * @param {string} text
   */
  #takeRoom(text) {
    const lines = text.slice(0, this.#room.characters).split("\n", this.#room.lines);
    const head = lines.join("\n");
    this.#room.lines -= lines.length - 1;
    this.#room.characters -= head.length;
    return head;
  }

  /** @param {string} text */
  #extendTail(text) {
    const all = this.#tail.textContent + text;
    const kept = all.slice(-TAIL.characters).split("\n").slice(-TAIL.lines).join("\n");
    this.#leftOut += all.length - kept.length;
    this.#tail.textContent = kept;
    this.#count.textContent = `Left out here: ${counted(this.#leftOut, "character")}.`;
    if (!this.#tail.parentNode) {
      this.element.append(this.#tail);
    }
    if (this.#leftOut > 0 && !this.#gap.parentNode) {
      this.#tail.before(this.#gap);
    }
  }
}

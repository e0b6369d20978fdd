// Output that is HTML or SVG, in a frame where no script runs.
//
// Over each element with `data-input` lies a button of the page's own. So the keyboard reaches it, and
// so do clicks in browsers that report no events from such a frame.
import { button, isSaveKey, make, passOnSaveKey } from "../dom.js";

/** A frame whose content is sized by the frame would grow for ever. */
const MOST_PIXELS = 100_000;

/** @type {Record<string, [number, number] | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Drawing {
  element = make("div", { className: "play-sheet" });
  #targets = make("div", {});
  /** @type {HTMLIFrameElement | undefined} */
  #frame;
  #onInput;
  #hasEnded = false;

  /** @param {(line: string) => void} onInput */
  constructor(onInput) {
    this.#onInput = onInput;
    this.element.append(this.#targets);
    this.#targets.onkeydown = (event) => this.#moveFocus(event);
    let width = 0;
    new ResizeObserver(() => {
      if (width !== (width = this.element.clientWidth)) {
        requestAnimationFrame(() => this.#holdingHeight(() => this.#fit()));
      }
    }).observe(this.element);
  }

  get hasTargets() {
    return this.#targets.childElementCount > 0;
  }

  /** @param {string} srcdoc */
  async show(srcdoc) {
    // A new frame each time, or each drawing would be a step for the Back button.
    const frame = make("iframe", { title: "Output", className: "loading" });
    frame.setAttribute("sandbox", "allow-same-origin");
    frame.srcdoc = srcdoc;
    await new Promise((loaded) => {
      frame.onload = loaded;
      this.#targets.before(frame);
    });
    frame.contentDocument?.addEventListener("keydown", (event) => isSaveKey(event) && passOnSaveKey(frame, event));
    this.#holdingHeight(() => {
      this.#frame?.remove();
      this.#frame = frame;
      frame.className = "";
      this.#fit();
    });
  }

  /** @param {string} notice Is shown over the drawing, whose buttons go. */
  end(notice) {
    this.#hasEnded = true;
    this.#targets.replaceChildren();
    this.element.prepend(make("p", { className: "ended" }, notice));
  }

  /** @param {number} index */
  focus(index) {
    const target = this.#targets.children[index] ?? this.#targets.firstElementChild;
    if (target instanceof HTMLElement) {
      target.focus({ preventScroll: true });
    }
  }

  /** Which target has the focus, or -1. */
  get focused() {
    return [...this.#targets.children].findIndex((target) => target === document.activeElement);
  }

  /**
   * An arrow key leads to the nearest target that way, and keeps to its row or column if it can.
   *
   * @param {KeyboardEvent} event
   */
  #moveFocus(event) {
    const direction = DIRECTIONS[event.key];
    if (!direction || event.altKey || this.focused < 0) {
      return;
    }
    event.preventDefault();
    const centres = [...this.#targets.children].map((target) => {
      const { left, top, width, height } = target.getBoundingClientRect();
      return [left + width / 2, top + height / 2];
    });
    const [[x, y], [right, down]] = [centres[this.focused], direction];
    const distances = centres.map(([otherX, otherY]) => {
      const ahead = (otherX - x) * right + (otherY - y) * down;
      const aside = Math.abs((otherX - x) * down + (otherY - y) * right);
      return ahead > 1 ? ahead + 2 * aside : Infinity;
    });
    const nearest = distances.reduce((least, distance) => Math.min(least, distance));
    if (nearest < Infinity) {
      /** @type {HTMLElement} */ (this.#targets.children[distances.indexOf(nearest)]).focus();
    }
  }

  /**
   * A drawing has no height while it is measured. Were the page to shrink with it, it would scroll.
   *
   * @param {() => void} change
   */
  #holdingHeight(change) {
    this.element.style.minHeight = `${this.element.offsetHeight}px`;
    change();
    this.element.style.minHeight = "";
  }

  /** Makes the frame as large as its content, so that only the page scrolls and the buttons keep their places. */
  #fit() {
    const root = this.#frame?.contentDocument?.documentElement;
    if (!this.#frame || !root) {
      return;
    }
    root.style.overflow = "hidden";
    Object.assign(this.#frame.style, { width: "", height: "0" });
    this.#frame.style.width = `${Math.min(root.scrollWidth, MOST_PIXELS)}px`;
    this.#frame.style.height = `${Math.min(root.scrollHeight, MOST_PIXELS)}px`;

    const focused = this.focused;
    const targets = document.createDocumentFragment();
    for (const element of this.#hasEnded ? [] : root.querySelectorAll("[data-input]")) {
      const line = element.getAttribute("data-input") ?? "";
      const target = button("", () => this.#onInput(line), "target");
      target.ariaLabel = element.getAttribute("aria-label") ?? line;
      const { left, top, width, height } = element.getBoundingClientRect();
      target.style.cssText = `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
      targets.append(target);
    }
    this.#targets.replaceChildren(targets);
    if (focused >= 0) {
      this.focus(focused);
    }
  }
}

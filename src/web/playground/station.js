// A place where a program can be run: a listing, the panels of a recorded run, or the one and then the other.
//
// No button moves or gives way to another while a program runs, so a late click lands where it was aimed.
import { button, make, setText } from "../dom.js";
import { Drawing } from "./drawing.js";
import { storageWarning } from "./storage.js";

/**
 * @typedef {object} Actions What the buttons do. One that is missing has no button.
 * @property {() => void} run
 * @property {() => void} stop
 * @property {(() => void) | null} check
 * @property {() => void} seeSearch
 * @property {(() => void) | null} save
 * @property {(opener: HTMLElement) => void} openReference
 * @property {() => void} clear Takes the console away.
 * @property {() => void} refresh
 * @property {(line: string, drawing: Drawing) => void} play A click on the recorded drawing.
 */

/** @typedef {{status: string, isBusy: boolean}} Showing What is known of the job whose console is here. */

export class Station {
  editor;
  #panels;
  #actions;
  #bar = make("div", { className: "play-controls" });
  #status = make("span", { role: "status" });
  #error = make("div", { className: "play-error", ariaLive: "polite" });
  /** What came of Save, or that it is due. */
  receipt = make("p", {});
  #warning = make("p", { className: "play-warning", role: "alert" });
  #run = button("Run", () => this.#actions.run(), "run");
  #stop = button("Stop", () => this.#actions.stop());
  #edit = button("Edit", () => this.#openEditor());
  #save = button("Save", () => this.#actions.save?.());
  /** @type {HTMLButtonElement} */
  #reference = button("Reference", () => this.#actions.openReference(this.#reference));
  #reset = button("Reset", () => this.#resetAll());
  #restore = button("Undo reset", () => this.editor?.draft.restore());

  /**
   * @param {HTMLElement[]} group Its listing, if it has one, and its panels.
   * @param {import("./editor.js").Editor | undefined} editor
   * @param {Actions} actions
   */
  constructor(group, editor, actions) {
    this.editor = editor;
    this.#panels = group.filter((element) => element.matches(".panel"));
    this.#actions = actions;
    const check = actions.check ? button("Check", actions.check) : "";
    this.#bar.append(this.#run, this.#stop, check, button("See the search", actions.seeSearch));
    this.#bar.append(this.#edit, this.#reference, this.#save, this.#reset, this.#restore, this.#status);
    this.#bar.append(this.#error, this.receipt, this.#warning);
    if (editor) {
      (editor.isOpen ? group[0].nextElementSibling : group[0])?.after(this.#bar);
      // After Reset the focus is on a button, and Undo should still bring the edit back.
      this.#bar.addEventListener("keydown", (event) => editor.history.takeKey(event) && editor.focus());
      this.#pinError();
    } else {
      group[0].before(this.#bar);
    }
    this.#wakeDrawing();
  }

  get recordedInput() {
    return this.#panels.find((panel) => panel.matches(".input"))?.textContent ?? undefined;
  }

  /**
   * @param {Showing | undefined} showing
   * @param {boolean} isProgramEdited
   * @param {boolean} isSaveDue
   */
  refresh(showing, isProgramEdited, isSaveDue) {
    const { editor } = this;
    const draft = editor?.draft;
    this.#enable(this.#stop, Boolean(showing?.isBusy));
    this.#enable(this.#reset, Boolean(showing || draft?.isEdited || (editor?.isOpen && !editor.hasHole)));
    this.#edit.hidden = !editor || editor.isOpen;
    this.#reference.hidden = !editor?.isOpen;
    this.#save.classList.toggle("due", isSaveDue);
    this.#save.hidden = !this.#actions.save || !editor?.isOpen;
    this.#enable(this.#restore, Boolean(draft?.hasAside));
    this.#restore.hidden = this.#restore.disabled;
    setText(this.#restore, draft?.isEdited ? "Earlier edit" : "Undo reset");
    setText(this.#status, showing?.status ?? "");
    const advice = this.#actions.save ? "Press Save before you leave." : "Copy it before you leave.";
    setText(this.#warning, draft ? storageWarning(draft, advice) : "");
    this.#panels.forEach((panel) => panel.classList.toggle("play-stale", isProgramEdited));
  }

  /** @param {(Node | string)[]} content The first error that typing has made, or nothing. */
  showError(...content) {
    this.#error.replaceChildren(...content);
    this.#error.classList.remove("play-stale");
    const { top, bottom } = this.#error.getBoundingClientRect();
    // As much of it is brought on screen as leaves the caret there too.
    if (this.editor?.hasFocus && top < innerHeight && bottom > innerHeight - 1) {
      this.#error.scrollIntoView({ block: "nearest", behavior: "instant" });
      this.editor.showCaret();
    }
  }

  /** The error stays until the next look at the code, but its places no longer hold. */
  outdateError() {
    this.#error.classList.add("play-stale");
  }

  /**
   * Puts a console in the place of what was recorded. A drawing that was clicked stays until the next is there.
   *
   * @param {import("./console.js").Console} console
   * @param {Drawing} [clicked]
   */
  show(console, clicked) {
    const frame = clicked?.element.closest(".panel");
    (frame ?? this.#bar).after(console.element);
    if (frame && clicked) {
      console.forerunner = { focused: clicked.focused, hide: () => frame.classList.add("play-replaced") };
    } else {
      this.#panels.forEach((panel) => panel.classList.add("play-replaced"));
    }
  }

  showRecorded() {
    this.#panels.forEach((panel) => panel.classList.remove("play-replaced"));
  }

  #openEditor() {
    this.editor?.focus();
    this.#actions.refresh();
  }

  #resetAll() {
    this.#actions.clear();
    this.editor?.reset();
    this.#actions.refresh();
    // Safari gives no focus to a button that is clicked.
    this.#run.focus({ preventScroll: true });
  }

  /** While a long editor pushes the buttons off the screen, the style sheet holds its error at the screen's foot. */
  #pinError() {
    new IntersectionObserver((changes) => {
      const { isIntersecting, boundingClientRect: bar } = changes[changes.length - 1];
      this.#bar.classList.toggle("below-screen", !isIntersecting && bar.top > 0);
    }, { rootMargin: "0px 0px -120px" }).observe(this.#bar);
    new ResizeObserver(() => this.#bar.style.setProperty("--width", `${this.#bar.clientWidth}px`)).observe(this.#bar);
    // It is held only while the editor has the focus.
    this.#error.addEventListener("mousedown", (event) => event.target instanceof HTMLButtonElement && event.preventDefault());
  }

  /**
   * A button that is disabled would drop the focus, and the keyboard would lose its place.
   *
   * @param {HTMLButtonElement} control
   * @param {boolean} isEnabled
   */
  #enable(control, isEnabled) {
    if (!isEnabled && control === document.activeElement) {
      this.#run.focus({ preventScroll: true });
    }
    control.disabled = !isEnabled;
  }

  #wakeDrawing() {
    const frame = this.#panels.find((panel) => panel.matches(".output-frame"))?.querySelector("iframe");
    if (frame) {
      /** @type {Drawing} */
      const drawing = new Drawing((line) => this.#actions.play(line, drawing));
      this.#bar.classList.add("over-drawing");
      frame.replaceWith(drawing.element);
      drawing.show(frame.srcdoc);
    }
  }
}

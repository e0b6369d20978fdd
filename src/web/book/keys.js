// Mends the keyboard and the contents in mdBook's frame.
import { make } from "../dom.js";

/** In a narrower window mdBook opens each page with the contents hidden. */
const NARROW = matchMedia("(max-width: 1079px)");

// The first stop of Tab leads past the contents, which have a stop for every chapter.
const text = document.querySelector("main");
const skip = make("a", { className: "skip", href: "#" }, "Skip to the text");
skip.addEventListener("click", (event) => {
  event.preventDefault();
  text?.setAttribute("tabindex", "-1");
  text?.focus();
});
document.body.prepend(skip);

// The button for the contents is a label, which Tab passes by.
const contents = document.getElementById("mdbook-sidebar-toggle");
if (contents) {
  Object.assign(contents, { tabIndex: 0, role: "button" });
  contents.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      contents.click();
    }
  });
  // There they lie over the text, so they go when the reader chooses a heading or turns to the text.
  document.addEventListener("click", ({ target }) => {
    const isDone = target instanceof Element && target.closest("#mdbook-sidebar a[href], #mdbook-content");
    if (isDone && NARROW.matches && document.documentElement.classList.contains("sidebar-visible")) {
      contents.click();
    }
  });
}

// mdBook turns the page at an arrow key. Within these it scrolls or moves, and a click gives them the focus.
const KEEP_THEIR_KEYS = "pre, .table-wrapper, .output-frame, [class^=play-], [role=search]";
const SCROLLERS = "pre > code, pre > samp, pre, .table-wrapper, .output-frame";
document.addEventListener("pointerdown", ({ target }) => {
  if (target instanceof Element) {
    target.closest(SCROLLERS)?.setAttribute("tabindex", "0");
  }
});
document.body.addEventListener("keydown", (event) => {
  const isWithin = event.target instanceof Element && event.target.closest(KEEP_THEIR_KEYS);
  // Turning the page would end a run that is under way.
  if (event.key?.startsWith("Arrow") && (isWithin || document.querySelector(".play-console.busy"))) {
    event.stopPropagation();
  }
});

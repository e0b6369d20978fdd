// Mends the keyboard in mdBook's frame.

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
}

// mdBook turns the page at an arrow key. Within these it scrolls or moves, and a click gives them the focus.
const KEEP_THEIR_KEYS = "pre, .table-wrapper, .output-frame, [class^=play-]";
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

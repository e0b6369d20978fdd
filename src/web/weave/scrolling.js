// Lets the keyboard reach the code and the tables that are too wide for the window, so that it can scroll them.

const watcher = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    if (target.scrollWidth > target.clientWidth && !target.querySelector("a[href]")) {
      target.setAttribute("tabindex", "0");
    }
  }
});
document.querySelectorAll("pre, pre > :is(code, samp), .table-wrapper").forEach((element) => watcher.observe(element));

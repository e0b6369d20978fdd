// Fetches the editor for a page that has programs. A browser gives a page on disk no modules or workers.
if (document.querySelector("[data-playground]") && location.protocol !== "file:") {
  import(new URL("playground/main.js", /** @type {HTMLScriptElement} */ (document.currentScript).src).href);
}

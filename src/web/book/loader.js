// Loads the editor for a page that has programs.
if (document.querySelector("[data-playground]")) {
  const src = new URL("playground/main.js", /** @type {HTMLScriptElement} */ (document.currentScript).src).href;
  document.head.append(Object.assign(document.createElement("script"), { src }));
}

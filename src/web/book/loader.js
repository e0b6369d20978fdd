// Loads the editor for a page that has programs, after the files that those import.
const programs = [...document.querySelectorAll("[data-playground]")].flatMap(
  (element) => JSON.parse(element.getAttribute("data-playground") ?? "").programs,
);
const shared = new Set(programs.flatMap(({ imports }) => Object.values(imports)).filter(Number.isInteger));
const home = /** @type {HTMLScriptElement} */ (document.currentScript).src;
const scripts = [...shared].map((number) => `imports/${number}.js`);
for (const script of document.querySelector("[data-playground]") ? [...scripts, "main.js"] : []) {
  const src = new URL(`playground/${script}`, home).href;
  document.head.append(Object.assign(document.createElement("script"), { src, async: false }));
}

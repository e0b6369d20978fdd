// Shows a name's type as soon as it is pointed at. Without this, the browser shows its title after a wait.
(() => {
  "use strict";

  const GAP = 6;
  const tip = document.createElement("div");
  tip.className = "name-tip";
  tip.setAttribute("role", "tooltip");

  /** @param {HTMLElement} name */
  function show(name) {
    if (name.title) {
      name.dataset.summary = name.title;
      name.removeAttribute("title");
    }
    const [signature, description] = (name.dataset.summary ?? "").split("\n");
    const code = document.createElement("span");
    code.textContent = signature;
    tip.replaceChildren(code, description ?? "");
    tip.style.left = "0";
    document.body.append(tip);

    const word = name.getBoundingClientRect();
    const page = document.documentElement;
    const fitsBelow = word.bottom + GAP + tip.offsetHeight < window.innerHeight;
    tip.style.left = `${Math.max(GAP, Math.min(word.left, page.clientWidth - tip.offsetWidth - GAP))}px`;
    tip.style.top = `${fitsBelow ? word.bottom + GAP : word.top - GAP - tip.offsetHeight}px`;
  }

  document.addEventListener("mouseover", ({ target }) => {
    const name = target instanceof Element && target.closest(".listing a.name");
    if (name instanceof HTMLElement) {
      show(name);
    } else {
      tip.remove();
    }
  });
  document.addEventListener("scroll", () => tip.remove(), { capture: true, passive: true });
  document.addEventListener("keydown", () => tip.remove());
})();

// Shows a name's type as soon as it is pointed at or has the focus. Without this, the browser shows its title after a wait.

const GAP = 6;
const NAME = ".listing a.name";
const tip = document.createElement("div");
tip.className = tip.id = "name-tip";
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
  if (name.matches(":focus-visible")) {
    tip.append(Object.assign(document.createElement("small"), { textContent: "← and → go to the other names." }));
  }
  name.setAttribute("aria-describedby", tip.id);
  tip.style.left = "0";
  document.body.append(tip);

  const word = name.getBoundingClientRect();
  const page = document.documentElement;
  const fitsBelow = word.bottom + GAP + tip.offsetHeight < window.innerHeight;
  tip.style.left = `${Math.max(GAP, Math.min(word.left, page.clientWidth - tip.offsetWidth - GAP))}px`;
  tip.style.top = `${fitsBelow ? word.bottom + GAP : word.top - GAP - tip.offsetHeight}px`;
}

/** @param {EventTarget | null} target */
function showOrHide(target) {
  const name = target instanceof Element && target.closest(NAME);
  if (name instanceof HTMLElement) {
    show(name);
  } else {
    tip.remove();
  }
}

/**
 * Tab stops at one name of a listing, and the arrow keys go from there to the others.
 *
 * @param {HTMLElement[]} names
 */
function linkByArrows(names) {
  names.forEach((name, index) => {
    name.tabIndex = index === 0 ? 0 : -1;
    name.onkeydown = (event) => {
      const next = names[index + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? NaN)];
      if (next && !event.altKey) {
        event.preventDefault();
        [name.tabIndex, next.tabIndex] = [-1, 0];
        next.focus();
      }
    };
  });
}

for (const listing of document.querySelectorAll(".listing")) {
  linkByArrows([...listing.querySelectorAll("a")].filter((link) => link.matches(NAME)));
}
document.addEventListener("mouseover", ({ target }) => showOrHide(target));
document.addEventListener("focusin", ({ target }) => showOrHide(target));
document.addEventListener("focusout", () => tip.remove());
// Giving a name the focus may itself scroll the page.
const follow = () => showOrHide(tip.isConnected ? document.querySelector(":focus-visible") : null);
document.addEventListener("scroll", follow, { capture: true, passive: true });
document.addEventListener("keydown", ({ key }) => key === "Escape" && tip.remove());

// Making elements. Whatever comes from the program is only ever set as text.

/** A longer value is cut, and opens on request. */
const SHORT_VALUE = 48;

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @param {string} text @param {number} longest */
export const shortened = (text, longest) =>
  text.length > longest ? `${text.slice(0, longest - 1).trimEnd()}\u2026` : text;

/** A value as code. A long one is a button, which opens it. @param {string} text */
export function valueElement(text, longest = SHORT_VALUE) {
  const code = element("code", "", shortened(text, longest));
  if (text.length <= longest) {
    return code;
  }
  const button = element("button", "long", code);
  button.ariaExpanded = "false";
  button.onclick = () => {
    const opens = button.ariaExpanded === "false";
    button.ariaExpanded = String(opens);
    code.textContent = opens ? text : shortened(text, longest);
  };
  return button;
}

/** @param {string[]} parts Words and code by turns. @param {(code: string) => HTMLElement} asCode */
export const sentenceElements = (parts, asCode) => parts.map((part, index) => (index % 2 ? asCode(part) : part));

/** Scrolls `pane` alone, unlike `scrollIntoView`, to show `inner`. @param {HTMLElement} pane @param {Element} inner */
export function reveal(pane, inner) {
  const [outerBox, box] = [pane.getBoundingClientRect(), inner.getBoundingClientRect()];
  if (box.top < outerBox.top || box.bottom > outerBox.bottom) {
    pane.scrollTop += box.top - outerBox.top - outerBox.height / 2;
  }
}

// Makes elements. A string always becomes text, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
export function button(label, onclick, className = "") {
  return make("button", { type: "button", className, onclick }, label);
}

/**
 * A field for code or input, which the browser must not correct, and whose keys do not turn the page.
 *
 * @param {string} ariaLabel
 */
export function field(ariaLabel) {
  const area = document.createElement("textarea");
  Object.assign(area, { ariaLabel, spellcheck: false, autocapitalize: "off", wrap: "off" });
  area.setAttribute("autocorrect", "off");
  area.addEventListener("keydown", (event) => event.stopPropagation());
  return area;
}

/** @param {unknown} error */
export function reason(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Changes an element's text only if it differs, since a screen reader says a status again at each change.
 *
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

/**
 * @param {string} name
 * @param {BlobPart[]} content
 */
export function download(name, content) {
  // With no type of its own, no browser shows the file or changes its name.
  const href = URL.createObjectURL(new Blob(content, { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
}

/** @param {string} text */
export function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) {
    bytes[index] = binary.charCodeAt(index);
  }
  return bytes;
}

/** @param {Uint8Array} bytes */
export function toBase64(bytes) {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/**
 * Whether the key of a shortcut is this letter's, also with Caps Lock or a keyboard of another alphabet.
 *
 * @param {Pick<KeyboardEvent, "key" | "code" | "altKey" | "shiftKey">} event
 * @param {string} letter In lower case.
 */
export function isLetter({ key, code, altKey, shiftKey }, letter) {
  const isMeant = /^[ -~]$/.test(key) ? key.toLowerCase() === letter : code === `Key${letter.toUpperCase()}`;
  // Windows reports AltGr, which types letters, as Ctrl and Alt.
  return isMeant && !altKey && !shiftKey;
}

/** @param {KeyboardEvent} event */
export function isSaveKey(event) {
  return (event.ctrlKey || event.metaKey) && isLetter(event, "s");
}

/**
 * A key that is pressed in a frame does not reach the page around it, so this presses Ctrl+S there.
 *
 * @param {HTMLIFrameElement} frame
 * @param {KeyboardEvent} [pressed] Is cancelled if the page takes the key.
 */
export function passOnSaveKey(frame, pressed) {
  if (!frame.dispatchEvent(new KeyboardEvent("keydown", { key: "s", ctrlKey: true, bubbles: true, cancelable: true }))) {
    pressed?.preventDefault();
  }
}

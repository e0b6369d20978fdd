// Keeps a reader's work in the browser. No edit is thrown away: one that is replaced is set aside.

/** The texts of one page that a reader can change. */
export class Store {
  #prefix;
  /** @type {Map<string, StoredText>} */
  #drafts = new Map();
  /** @type {Map<string, number>} */
  #formerRepeats = new Map();
  /** @type {string | null} */
  #unstoredInFile = null;

  /** @param {string} address What tells this page from others. */
  constructor(address) {
    this.#prefix = `astarte ${address} `;
    const catchUp = () => this.#drafts.forEach((draft) => draft.catchUp());
    addEventListener("storage", catchUp);
    // A page that the Back button revives has missed those events.
    addEventListener("pageshow", catchUp);
    addEventListener("beforeunload", (event) => {
      if ([...this.#drafts.values()].some((draft) => draft.isAtRisk)) {
        event.preventDefault();
      }
    });
  }

  /**
   * An edit is kept under the text that it replaces, so it stays with its listing when others are added.
   *
   * @param {string} name That text, or whatever else tells the draft from the page's others.
   * @param {string} original
   * @param {string} [formerName] What an earlier release kept it under, if that differs.
   */
  draft(name, original, formerName = name) {
    let repeat = 1;
    while (this.#drafts.has(this.#key(repeat, name))) {
      repeat++;
    }
    const draft = new StoredText(this.#key(repeat, name), original);
    this.#drafts.set(this.#key(repeat, name), draft);
    if (formerName !== name) {
      const formerRepeat = (this.#formerRepeats.get(formerName) ?? 0) + 1;
      this.#formerRepeats.set(formerName, formerRepeat);
      draft.takeOver(this.#key(formerRepeat, formerName));
    }
    return draft;
  }

  /** The page's edits as they were when last saved to a file, or opened from one. */
  get inFile() {
    return this.#unstoredInFile ?? read(`in file: ${this.#prefix}`);
  }

  set inFile(edits) {
    const isStored = attempt(() => (write(`in file: ${this.#prefix}`, edits), true));
    this.#unstoredInFile = isStored ? null : edits;
  }

  /** The edits of listings that the author has since changed. Ask once every draft has been made. */
  orphans() {
    const keys = attempt(() => Object.keys(localStorage)) ?? [];
    return keys
      .filter((key) => key.startsWith(this.#prefix) && /^\d+\n/.test(key.slice(this.#prefix.length)))
      .filter((key) => !this.#drafts.has(key))
      .map((key) => ({ text: read(key) ?? "", discard: () => localStorage.removeItem(key) }));
  }

  /**
   * @param {number} repeat
   * @param {string} name
   */
  #key(repeat, name) {
    return `${this.#prefix}${repeat}\n${name}`;
  }
}

/** One text, with the edits of it that have been set aside. */
export class StoredText {
  original;
  text;
  /** Why the browser has not kept the latest change, or nothing if it has. */
  trouble = "";
  /** Whether there is a change that neither the browser nor a saved file has. */
  isAtRisk = false;
  /** Called when the text has been changed by anything but typing. */
  onReplaced = () => {};

  #key;
  #asideKey;
  /**
   * The newest is last.
   * @type {string[]}
   */
  #aside = [];
  /**
   * What the two keys held when this tab last looked.
   * @type {(string | null)[]}
   */
  #seen = [null, null];

  /**
   * @param {string} key
   * @param {string} original
   */
  constructor(key, original) {
    this.#key = key;
    this.#asideKey = `set aside: ${key}`;
    this.original = this.text = original;
    this.catchUp();
  }

  get isEdited() {
    return this.text !== this.original;
  }

  get hasAside() {
    return this.#aside.length > 0;
  }

  /** @param {string} text */
  type(text) {
    this.text = text;
    // Undo may have brought back an edit that was set aside.
    this.#setAside([]);
    this.#write();
  }

  /** @param {string} text */
  replace(text) {
    const replaced = this.text;
    this.text = text;
    this.#setAside([replaced]);
    this.#write();
    this.onReplaced();
  }

  /** Brings back the newest edit that was set aside. The present one goes last, so repeating reaches them all. */
  restore() {
    const [replaced, others] = [this.text, this.#aside.slice(0, -1)];
    this.text = this.#aside.at(-1) ?? this.text;
    this.#aside = [];
    this.#setAside([replaced, ...others]);
    this.#write();
    this.onReplaced();
  }

  /** @param {string} key Where an edit of this text was once kept. */
  takeOver(key) {
    const edit = read(key);
    if (edit !== null) {
      this.replace(edit);
      if (!this.trouble) {
        localStorage.removeItem(key);
      }
    }
  }

  /** Takes up what another tab has stored. */
  catchUp() {
    const [text, aside] = [read(this.#key), read(this.#asideKey)];
    if (text !== this.#seen[0] || aside !== this.#seen[1]) {
      const unkept = this.trouble ? [...this.#aside, this.text] : [];
      this.#seen = [text, aside];
      this.text = text ?? this.original;
      this.#aside = parse(aside);
      this.#setAside(unkept);
      this.onReplaced();
    }
  }

  /** @param {string[]} edits */
  #setAside(edits) {
    const others = this.#aside.filter((edit) => !edits.includes(edit));
    this.#aside = [...new Set([...others, ...edits])].filter((edit) => edit !== this.original && edit !== this.text);
  }

  #write() {
    // Another tab may have written, and its event not have come yet.
    const [text, aside] = [read(this.#key), read(this.#asideKey)];
    if (text !== this.#seen[0] || aside !== this.#seen[1]) {
      this.#setAside([...parse(aside), ...(text === null || text === this.#seen[0] ? [] : [text])]);
    }
    try {
      // In this order, so that if there is no room to set an edit aside, it stays where it is.
      write(this.#asideKey, this.hasAside ? JSON.stringify(this.#aside) : null);
      write(this.#key, this.isEdited ? this.text : null);
      this.trouble = "";
    } catch (error) {
      const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
      this.trouble = isFull ? "its storage is full" : "storage is forbidden";
    }
    this.isAtRisk = this.trouble !== "" && this.isEdited;
    this.#seen = [read(this.#key), read(this.#asideKey)];
  }
}

/**
 * The warning for a draft that the browser has not kept, or nothing.
 *
 * @param {StoredText} draft
 * @param {string} advice
 */
export function storageWarning({ trouble }, advice) {
  return trouble && `This browser will not keep your edit, because ${trouble}. ${advice}`;
}

/**
 * @template T
 * @param {() => T} action
 */
function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

/** @param {string} key */
function read(key) {
  return attempt(() => localStorage.getItem(key));
}

/**
 * @param {string} key
 * @param {string | null} value
 */
function write(key, value) {
  if (value === null) {
    localStorage.removeItem(key);
  } else {
    localStorage.setItem(key, value);
  }
}

/**
 * @param {string | null} json
 * @returns {string[]}
 */
function parse(json) {
  return attempt(() => JSON.parse(json ?? "[]").map(String)) ?? [];
}

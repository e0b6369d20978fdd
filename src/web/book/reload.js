// Reloads the page when the server has rebuilt the book, and shows why when it could not.

import { make } from "../dom.js";

const POLL_MILLISECONDS = 700;
const edition = document.currentScript?.dataset.edition;
const notice = make("pre", { className: "build-errors", role: "alert" });

async function poll() {
  /** @type {{edition: string, errors: string}} */
  const state = await (await fetch("/.astarte-state")).json();
  if (state.edition !== edition) {
    location.reload();
  } else if (!state.errors) {
    notice.remove();
  } else if (!notice.isConnected || !notice.textContent?.endsWith(state.errors)) {
    notice.textContent = `This page is out of date, because the book did not build.\n\n${state.errors}`;
    document.body.append(notice);
  }
}

// A server that has stopped may be started again.
setInterval(() => document.hidden || poll().catch(() => notice.remove()), POLL_MILLISECONDS);

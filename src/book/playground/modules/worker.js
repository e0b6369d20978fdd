// Answers requests with the WebAssembly module, away from the page's own thread.
"use strict";

/** @typedef {{memory: WebAssembly.Memory, reserve: (length: number) => number, answer: () => number}} Exports */

// Not streamed, since that needs a media type that not every host sends.
const loaded = fetch("astarte.wasm").then(async (response) => {
  if (!response.ok) {
    throw new Error(`astarte.wasm is not there (${response.status})`);
  }
  const { instance } = await WebAssembly.instantiate(await response.arrayBuffer());
  return /** @type {Exports} */ (instance.exports);
});

self.onmessage = async ({ data }) => {
  try {
    const { memory, reserve, answer } = await loaded;
    const request = new TextEncoder().encode(data);
    // Each call may move the memory, and gives an unsigned address as a signed number.
    const place = reserve(request.length) >>> 0;
    new Uint8Array(memory.buffer).set(request, place);
    const start = answer() >>> 0;
    const bytes = new Uint8Array(memory.buffer, start);
    self.postMessage(new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0))));
  } catch (error) {
    self.postMessage({ trouble: error instanceof Error ? error.message : String(error) });
  }
};

// Answers requests with the WebAssembly module, away from the page's own thread.

/** @typedef {{memory: WebAssembly.Memory, reserve: (length: number) => number, answer: () => number}} Exports */

/**
 * The whole of a worker's script, so it may use nothing from outside itself. Its first message is the
 * module, and each later one is a request.
 */
export function work() {
  /** @type {Promise<WebAssembly.Instance> | undefined} */
  let loaded;

  self.onmessage = async ({ data }) => {
    if (!loaded) {
      loaded = WebAssembly.instantiate(/** @type {WebAssembly.Module} */ (data));
      return;
    }
    try {
      const { memory, reserve, answer } = /** @type {Exports} */ ((await loaded).exports);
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
}

// Carries requests to `astarte_kit::playground` and back, by either route.
import { fromBase64, make } from "../dom.js";
import { work } from "./worker.js";

const SERVER_PATH = "/.astarte-run";

/** A page that is read from disk cannot start a worker from a file. */
const WORKER = URL.createObjectURL(new Blob([`(${work})();`], { type: "text/javascript" }));

/**
 * A browser compiles each function of a module when it is first called, and again once it has run for a while.
 * All the workers share one module, so that this is done once, and outlasts Stop.
 * @type {Promise<WebAssembly.Module> | undefined}
 */
let sharedModule;

/** A short search. It calls most of what a first Run or Check will, and for long enough that the loop counts as hot. */
const WARM_UP = 'Import "collect/sort". Execute Writeln[$(sort [: Let n = each(1 _upto_ 99999). {n * n < 9} n :])]. %Execute';

export class Engine {
  #route;
  #script;
  /** @type {Worker | undefined} */
  #worker;
  /**
   * The requests that the worker has yet to answer, the oldest first.
   * @type {{resolve: (answer: string) => void, reject: (why: Error) => void}[]}
   */
  #waiting = [];
  #job = new AbortController();
  #isWarm = false;

  /**
   * @param {"server" | "wasm"} route
   * @param {string} script The address of a book's script, beside which its module is.
   */
  constructor(route, script) {
    this.#route = route;
    this.#script = script;
  }

  /** Uses the time in which a reader reads or types, so that the first job does not wait for the browser's compiler. */
  warmUp() {
    if (this.#route === "wasm" && !this.#isWarm) {
      this.#isWarm = true;
      const [run, program] = ["warm-up", { listings: [WARM_UP], imports: {} }];
      const requests = [{ start: { run, program, arguments: [] } }, { resume: { run, input: "", ends_input: true } }, { forget: { run } }];
      // A job that meets the same trouble will report it.
      requests.forEach((request) => this.ask(request).catch(() => {}));
    }
  }

  /** Stops the page's job, since it has one at a time. The signal says when the next is stopped. */
  beginJob() {
    this.stopJob();
    this.#job = new AbortController();
    return this.#job.signal;
  }

  stopJob() {
    this.#job.abort();
  }

  /**
   * @param {object} request
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async ask(request, signal) {
    signal?.throwIfAborted();
    // JSON can spell half a surrogate pair, which is no text to Rust.
    const json = JSON.stringify(request, (_, it) => (typeof it === "string" ? it.replace(/\p{Cs}/gu, "\ufffd") : it));
    const text = await (this.#route === "server" ? askServer(json, signal) : this.#askWorker(json, signal));
    signal?.throwIfAborted();
    const answer = JSON.parse(text);
    if (answer?.refusal) {
      throw new Error(answer.refusal);
    }
    return answer;
  }

  /**
   * @param {string} json
   * @param {AbortSignal} [signal]
   * @returns {Promise<string>}
   */
  async #askWorker(json, signal) {
    const module = await (sharedModule ??= loadModule(this.#script));
    signal?.throwIfAborted();
    const interrupt = () => this.#endWorker("it was stopped");
    signal?.addEventListener("abort", interrupt);
    try {
      this.#worker ??= this.#startWorker(module);
      this.#worker.postMessage(json);
      return await new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
    } finally {
      signal?.removeEventListener("abort", interrupt);
    }
  }

  /** @param {WebAssembly.Module} module */
  #startWorker(module) {
    const worker = new Worker(WORKER);
    worker.postMessage(module);
    worker.onmessage = ({ data }) => (data.trouble ? this.#endWorker(data.trouble) : this.#waiting.shift()?.resolve(data));
    worker.onerror = () => this.#endWorker("its worker did not load");
    return worker;
  }

  /** @param {string} why */
  #endWorker(why) {
    if (this.#worker) {
      this.#worker.onmessage = this.#worker.onerror = null;
      this.#worker.terminate();
    }
    this.#worker = undefined;
    this.#waiting.splice(0).forEach(({ reject }) => reject(new Error(why)));
  }
}

/**
 * A page of its own holds the module. A book has it in a script, which is loaded when it is first needed.
 *
 * @param {string} script
 */
async function loadModule(script) {
  const page = /** @type {{astarteModule?: string}} */ (self);
  if (!page.astarteModule) {
    await new Promise((onload, failed) => {
      const onerror = () => {
        sharedModule = undefined;
        failed(new Error("the book's playground/module.js did not load"));
      };
      document.head.append(make("script", { src: new URL("module.js", script).href, onload, onerror }));
    });
  }
  // Not by way of a Blob, which Safari does not let a page on disk read.
  const packed = new Response(fromBase64(page.astarteModule ?? "")).body;
  return WebAssembly.compile(await new Response(packed?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

/**
 * @param {string} body
 * @param {AbortSignal} [signal]
 */
async function askServer(body, signal) {
  const response = await fetch(SERVER_PATH, { method: "POST", body, signal }).catch(() => {
    throw new Error("`astarte book serve` does not answer");
  });
  if (!response.ok) {
    throw new Error(`the server says ${response.status} ${response.statusText}`);
  }
  return response.text();
}

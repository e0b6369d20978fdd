// Drives WebKitGTK, which has Safari's engine. Playwright drives only its own build of that, so this speaks WebDriver.
import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";

import { onPath } from "./tools.js";

/** What WebDriver calls the keys that type nothing. The last lets go of those that are held. */
export const KEYS = { enter: "\ue006", tab: "\ue004", control: "\ue009", release: "\ue000" };

const PATIENCE_MILLISECONDS = 120_000;

/** Asks until the answer is not falsy, and gives that. */
export async function until(question, what = String(question)) {
  for (const start = Date.now(); Date.now() - start < PATIENCE_MILLISECONDS; await setTimeout(100)) {
    const answer = await question();
    if (answer) {
      return answer;
    }
  }
  throw new Error(`waited in vain for ${what}`);
}

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Opens a window on a screen of its own. Both go when the tests end. */
export async function launchWebKit() {
  const screen = spawn(onPath("Xvfb"), ["-displayfd", "1", "-screen", "0", "1280x1024x24"], { stdio: ["ignore", "pipe", "ignore"] });
  const env = { ...process.env, DISPLAY: `:${String(await once(screen.stdout, "data")).trim()}` };
  const port = await freePort();
  const driver = spawn(onPath("WebKitWebDriver"), [`--port=${port}`], { env, stdio: "ignore" });
  let path = "";
  const send = async (command, body, method = "POST") => {
    const response = await fetch(`http://127.0.0.1:${port}${path}${command}`, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) {
      throw new Error(`${command}: ${value.error}: ${value.message}`);
    }
    return value;
  };
  after(() => send("", undefined, "DELETE").finally(() => (driver.kill(), screen.kill())));
  await until(() => send("/status", undefined, "GET").catch(() => false));
  path = `/session/${(await send("/session", { capabilities: {} })).sessionId}`;

  const find = async (value) => Object.values(await send("/element", { using: "xpath", value }))[0];
  return {
    goTo: (url) => send("/url", { url }),
    /** Calls a function in the page. */
    evaluate: (work, ...args) => send("/execute/sync", { script: `return (${work})(...arguments);`, args }),
    click: async (xpath) => send(`/element/${await find(xpath)}/click`, {}),
    type: async (xpath, text) => send(`/element/${await find(xpath)}/value`, { text }),
  };
}

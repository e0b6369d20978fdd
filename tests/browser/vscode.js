// VS Code with our extension installed: code-server, driven through Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { setTimeout as pause } from "node:timers/promises";

import { launchChromium, root } from "./tools.js";

// The script bin/code-server would cut a path at its spaces.
const NODE = path.join(root, "target/code-server/bin/node");
const CODE_SERVER = path.join(root, "target/code-server/share/code-server/out/node/entry.js");

/** How long to wait for something that should come at once, before calling it a hang. */
const PATIENCE = 60_000;

/** For one try of several. */
export const GLANCE = { timeout: 5000 };

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "files.insertFinalNewline": true,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  // Only then is the terminal's text in the page.
  "terminal.integrated.gpuAcceleration": "off",
  "window.autoDetectColorScheme": true,
  "workbench.editor.enablePreview": false,
  "workbench.reduceMotion": "on",
  "workbench.preferredDarkColorTheme": "Dark Modern",
  "workbench.preferredLightColorTheme": "Light Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/**
 * Tries `check` until it does not throw.
 *
 * @param {() => unknown} check
 */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE; ; await pause(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
    }
  }
}

/**
 * Builds and installs the extension, and opens `folder`, which is not trusted yet.
 *
 * @param {string} home Where the editor keeps all its own files.
 * @param {string} folder
 */
export async function startEditor(home, folder) {
  assert(fs.existsSync(CODE_SERVER), "this test needs code-server in target/, as .ci/run installs it");
  execFileSync("node", ["src/vscode/build.js"], { cwd: root, stdio: "pipe" });
  fs.mkdirSync(path.join(home, "User"), { recursive: true });
  fs.writeFileSync(path.join(home, "User/settings.json"), JSON.stringify(SETTINGS));
  // There is no astarte on this PATH, and no marketplace.
  const env = { HOME: home, PATH: "/usr/bin:/bin", LANG: "C.UTF-8", EXTENSIONS_GALLERY: "{}" };
  const flags = [CODE_SERVER, "--user-data-dir", home, "--disable-telemetry", "--disable-update-check"];
  execFileSync(NODE, [...flags, "--install-extension", path.join(root, "target/astarte.vsix")], { env });

  const browser = await launchChromium("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
  const listening = ["--bind-addr", "127.0.0.1:0", "--disable-proxy"];
  // Given as it is, a password would be put through Argon2 for every request.
  const password = randomUUID();
  const server = spawn(NODE, [...flags, ...listening], {
    env: { ...env, HASHED_PASSWORD: createHash("sha256").update(password).digest("hex") },
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  const kill = () => server.exitCode === null && server.signalCode === null && process.kill(-server.pid, "SIGKILL");
  process.on("exit", kill);
  const close = async () => {
    await browser.close();
    kill();
    await exited;
  };
  try {
    const address = await addressOf(server);
    const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
    page.setDefaultTimeout(PATIENCE);
    await page.request.post(`${address}/login`, { form: { password }, maxRedirects: 0 });
    await page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
    await page.locator(".explorer-item").first().waitFor();
    return new Editor(page, close);
  } catch (error) {
    await close();
    throw error;
  }
}

/** @param {import("node:child_process").ChildProcess} server */
async function addressOf(server) {
  for await (const line of readline.createInterface({ input: server.stdout, signal: AbortSignal.timeout(PATIENCE) })) {
    const [address] = line.match(/http:\/\/127\.0\.0\.1:\d+/) ?? [];
    if (address) {
      server.stdout.resume();
      return address;
    }
  }
  assert.fail("code-server did not start");
}

class Editor {
  /**
   * @param {import("playwright-core").Page} page
   * @param {() => Promise<void>} close
   */
  constructor(page, close) {
    this.page = page;
    this.close = close;
    this.text = page.locator(".editor-group-container.active .editor-instance .view-lines").first();
  }

  /** @param {string[]} keys */
  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
  }

  /** @param {string} title As the palette shows it. */
  async command(title) {
    const entry = this.page.locator(".quick-input-list .label-name").getByText(title, { exact: true }).first();
    // The palette lists only what there was when it opened, and the editor may still be starting.
    await eventually(async () => {
      await this.press("Escape", "F1");
      await this.page.locator(".quick-input-box input").fill(`>${title}`, GLANCE);
      await entry.waitFor(GLANCE);
    });
    await entry.click();
  }

  /** @param {string} name A file at the top of the folder. */
  async open(name) {
    await this.page.locator(".explorer-item").getByText(name, { exact: true }).click();
    await this.page.locator(".tab.active").getByText(name, { exact: true }).waitFor();
    await this.text.click();
  }

  /**
   * Puts the cursor at a line and column, which count from 1.
   *
   * @param {number} line
   * @param {number} column
   */
  async goTo(line, column) {
    await this.press("Control+Home", ...Array(line - 1).fill("ArrowDown"), ...Array(column - 1).fill("ArrowRight"));
  }

  /** Each line that is shown, as its stretches of one colour. */
  colouredLines() {
    return this.text.evaluate((text) =>
      [...text.children]
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .map((line) =>
          [...line.querySelectorAll("span > span")].map((span) => ({
            text: span.textContent.replaceAll("\u00a0", " "),
            colour: getComputedStyle(span).color,
          })),
        ),
    );
  }

  /** @param {string} expected */
  shows(expected) {
    return eventually(async () => {
      const lines = (await this.colouredLines()).map((line) => line.map(({ text }) => text).join(""));
      assert.equal(lines.join("\n"), expected);
    });
  }

  /** @param {string} text */
  notifies(text) {
    return this.page.locator(".notifications-toasts").getByText(text).waitFor();
  }

  /** @param {string} text */
  prints(text) {
    return this.page.locator(".terminal-wrapper.active .xterm-rows").getByText(text).first().waitFor();
  }

  /** @param {number} count */
  hasErrors(count) {
    return eventually(async () => {
      const [errors] = (await this.page.locator('[id="status.problems"]').innerText()).match(/\d+/);
      assert.equal(Number(errors), count);
    });
  }

  /**
   * Keeps a picture for people to look at, in target/vscode/.
   *
   * @param {string} name
   */
  screenshot(name) {
    return this.page.screenshot({ path: path.join(root, `target/vscode/${name}.png`) });
  }
}

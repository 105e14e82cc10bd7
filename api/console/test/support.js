// The real binary on a throw-away database, and a real browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

export const VILLAGE = fileURLToPath(new URL("../../../examples/village", import.meta.url));
const SOURCE = fileURLToPath(new URL("../src", import.meta.url));
const BINARY = process.env.CALLBOARD_BINARY ?? assert.fail("set CALLBOARD_BINARY, or run api/console/check");
/** It only ends a test that has failed. */
const PATIENCE = Number(process.env.CONSOLE_PATIENCE ?? 90_000);

/** Runs a command to its end, and gives what it printed. @param {string[]} args */
export function callboard(...args) {
  return execFileSync(BINARY, args, { encoding: "utf8" });
}

/** A folder that lasts as long as the test. @param {TestContext} test */
export function scratch(test) {
  const folder = mkdtempSync(join(tmpdir(), "callboard-console-"));
  // A server that is still stopping may write in it.
  test.after(() => process.once("exit", () => rmSync(folder, { recursive: true, force: true })));
  return folder;
}

/** Starts a server. @param {TestContext} test @param {string[]} args */
export async function serve(test, args, database = join(scratch(test), "test.db")) {
  const flags = ["--listen", "127.0.0.1:0", "--db", database, "--exit-with-parent"];
  const server = spawn(BINARY, ["serve", ...flags, ...args], {
    stdio: ["pipe", "pipe", "inherit"],
    env: { ...process.env, CALLBOARD_LOG: "warn" },
  });
  const exited = once(server, "exit");
  const stop = () => (server.kill("SIGCONT"), server.kill(), exited);
  test.after(stop);
  for await (const line of createInterface({ input: server.stdout })) {
    const url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (!url) continue;
    /** @param {string} method @param {string} path Under /v1/worlds. @param {unknown} [body] */
    const call = async (method, path, body) => {
      const reply = await fetch(`${url}/v1/worlds${path}`, { method, body: JSON.stringify(body) });
      assert.ok(reply.ok, await reply.clone().text());
      return reply.json();
    };
    return { url, call, stop, process: server };
  }
  assert.fail("the server ended without saying where it listens");
}

/** Opens a tab. The test fails if a script throws, the policy is broken, or an alert opens. @param {TestContext} test */
export async function browse(test) {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath =
    process.env.CHROMIUM ?? onPath.find(existsSync) ?? assert.fail("install chromium, or set CHROMIUM");
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, colorScheme: "light" });
  context.setDefaultTimeout(PATIENCE);
  if (process.env.CONSOLE_FROM_DISK)
    await context.route(/\/console\/.*\.(js|css)$/, (route) =>
      route.fulfill({ path: join(SOURCE, route.request().url().split("/console/")[1]) }),
    );
  /** @type {string[]} */
  const faults = [];
  context.on("weberror", (error) => faults.push(String(error.error().stack)));
  // A refusal by the API is logged as an error too, and is no fault. Nor is a server that the test has stopped.
  const isFault = (message) => !message.location().url.includes("/v1/") && !message.text().includes("net::ERR_");
  context.on("console", (message) => message.type() === "error" && isFault(message) && faults.push(message.text()));
  context.on(
    "dialog",
    (dialog) => (dialog.type() === "confirm" || faults.push(`alert: ${dialog.message()}`), dialog.accept()),
  );
  test.after(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });
  return context.newPage();
}

/** Pastes over all that the editor holds. @param {Page} page @param {string} text */
export async function paste(page, text) {
  const box = page.getByLabel("Text, as YAML");
  await box.press("ControlOrMeta+a");
  await box.evaluate((element, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

/** What a text box holds, if that fits on the screen. @param {Page} page */
export function textOf(page, label = "Text, as YAML") {
  return page.getByLabel(label).evaluate((box) => [...box.children].map((line) => line.textContent).join("\n"));
}

/** @param {Page} page @param {string} name */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** Publishes what the editor holds. @param {Page} page */
export async function publish(page) {
  await press(page, "Publish");
  await page.getByText("published", { exact: true }).waitFor();
}

/** Starts a server with a world `w` that has this content. @param {TestContext} test @param {string} content @param {string[]} args */
export async function serveWorld(test, content, args = []) {
  const server = await serve(test, args);
  await server.call("POST", "", { id: "w", texts: [{ text: content }] });
  return server;
}

/** How many of the map's pixels have one of the theme's colours. @param {Page} page @param {string} name */
export function pixelsOf(page, name) {
  return page.locator("canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas, name) => {
    canvas.style.color = `var(--${name})`;
    const wanted = getComputedStyle(canvas).color.match(/\d+/g)?.map(Number) ?? [];
    const data = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let count = 0;
    for (let at = 0; at < data.length; at += 4)
      count += Number(wanted.every((part, index) => data[at + index] === part));
    return count;
  }, name);
}

/** Waits for something that happens in its own time. @param {string} what @param {() => Promise<boolean>} holds */
export async function eventually(what, holds) {
  for (const deadline = Date.now() + PATIENCE; !(await holds());) {
    assert.ok(Date.now() < deadline, `waited in vain until ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

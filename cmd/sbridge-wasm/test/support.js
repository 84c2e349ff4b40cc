// What the tests share. .ci/wasm runs them from a copy of this folder, beside a built web folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

export const browserName = process.env.SBRIDGE_BROWSER ?? "chromium";

const downloadsPath = mkdtempSync(join(tmpdir(), "sbridge-downloads-"));
process.on("exit", () => rmSync(downloadsPath, { recursive: true, force: true }));

/** @param {string} name */
export function setting(name) {
  return process.env[name] ?? assert.fail(`${name} is not set; run the tests with .ci/wasm`);
}

/**
 * Starts the browser that SBRIDGE_BROWSER names: chromium, by default, or firefox.
 * @param {boolean} [reducedMotion] For Firefox, which ignores that option of a context.
 */
export async function launchBrowser(reducedMotion = true) {
  const { chromium, firefox } = await import("playwright-core");
  if (browserName === "chromium") return chromium.launch({ executablePath: setting("CHROMIUM"), args: ["--disable-gpu", "--disable-quic"] });
  assert.equal(browserName, "firefox");
  // This channel drives a stock Firefox, over WebDriver BiDi.
  const firefoxUserPrefs = {
    "ui.prefersReducedMotion": Number(reducedMotion),
    // The panel of downloads would take the keyboard from the page.
    "browser.download.alwaysOpenPanel": false,
    "browser.download.panel.shown": true,
  };
  return firefox.launch({ channel: "moz-firefox", executablePath: setting("FIREFOX"), firefoxUserPrefs, downloadsPath });
}

/**
 * Does something that saves one file, and returns that file. Use this in place of Playwright's
 * download event, which Firefox does not raise for a file that a page has made.
 * @param {import("playwright-core").Page} page
 * @param {() => Promise<unknown>} action
 * @returns {Promise<{ name: string, bytes: Buffer }>}
 */
export async function downloaded(page, action) {
  if (browserName === "chromium") {
    const [download] = await Promise.all([page.waitForEvent("download"), action()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }
  await action();
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await pause(50)) {
    // Firefox reserves the name with an empty file, and writes to a .part file beside it.
    const [name, ...others] = readdirSync(downloadsPath);
    if (!name || others.length > 0 || name.endsWith(".part")) continue;
    const path = join(downloadsPath, name);
    if (!statSync(path, { throwIfNoEntry: false })?.size) continue;
    const bytes = readFileSync(path);
    rmSync(path);
    return { name, bytes };
  }
  assert.fail(`no single file was saved; the folder holds: ${readdirSync(downloadsPath)}`);
}

/** @param {string} path From the root of the repository. */
export function repositoryFile(path) {
  return readFileSync(join(setting("SBRIDGE_ROOT"), path), "utf8");
}

/**
 * Runs Node on an ES module beside the built files, and returns what it prints.
 * @param {string} source
 * @param {string[]} flags
 */
export function runScript(source, ...flags) {
  const cwd = new URL("../web", import.meta.url);
  return execFileSync(process.execPath, [...flags, "--input-type=module"], { cwd, input: source, encoding: "utf8", stdio: "pipe" });
}

/**
 * @param {ArrayLike<number>} got
 * @param {ArrayLike<number>} want
 * @param {number} tolerance
 */
export function assertNear(got, want, tolerance) {
  assert.equal(got.length, want.length);
  for (let i = 0; i < got.length; i++) {
    assert.ok(Math.abs(got[i] - want[i]) <= tolerance, `entry ${i} is ${got[i]}, want ${want[i]} ± ${tolerance}`);
  }
}

/**
 * Returns the mean of each column, then the standard deviation of each.
 * @param {Float64Array} rows
 * @param {number} width
 */
export function moments(rows, width = 2) {
  const columns = Array.from({ length: width }, (_, j) => rows.filter((_, k) => k % width === j));
  /** @param {Float64Array} values */
  const mean = (values) => values.reduce((sum, v) => sum + v) / values.length;
  const means = columns.map(mean);
  return [...means, ...columns.map((column, j) => Math.sqrt(mean(column.map((v) => (v - means[j]) ** 2))))];
}

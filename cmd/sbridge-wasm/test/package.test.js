// Packs the library, installs it in an empty project, and uses it there in Node, Vite and webpack.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import * as vite from "vite";
import webpack from "webpack";
import { launchBrowser } from "./support.js";

const project = mkdtempSync(join(tmpdir(), "sbridge-project-"));
const browser = await launchBrowser();
after(async () => {
  await browser.close();
  rmSync(project, { recursive: true });
});

/** @type {(program: string, ...args: string[]) => string} */
const run = (program, ...args) => execFileSync(program, args, { cwd: project, encoding: "utf8", stdio: "pipe" });

/** @type {(script: string) => string} */
const pageWith = (script) => `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><script type="module" src="${script}"></script>`;

const PRINTED = "20 numbers";
writeFileSync(join(project, "package.json"), '{"private": true, "type": "module"}');
writeFileSync(join(project, "index.html"), pageWith("main.js"));
writeFileSync(join(project, "main.js"), `
  import { open } from "sbridge";
  const sbridge = await open();
  const model = sbridge.fit(sbridge.shape("eight", 200), { components: 2 });
  console.log(model.sample(10).length + " numbers");
`);

/** @type {[{ filename: string, files: { path: string }[] }]} */
const [pack] = JSON.parse(run("npm", "pack", "--json", fileURLToPath(new URL("../web", import.meta.url))));
run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${pack.filename}`);

/**
 * Checks that the first thing a served page says, warnings and errors included, is the result.
 * @param {vite.PreviewServer | vite.ViteDevServer} server It is closed afterwards.
 */
async function assertPagePrints(server) {
  const page = await browser.newPage();
  try {
    const said = new Promise((resolve, reject) => {
      page.on("console", (message) => message.type() === "debug" || resolve(message.text())); // Vite's client logs at that level
      page.on("pageerror", reject);
    });
    const [text] = await Promise.all([said, page.goto(server.resolvedUrls?.local[0] ?? assert.fail("the server has no address"))]);
    assert.equal(text, PRINTED);
  } finally {
    await page.close();
    await server.close();
  }
}

/**
 * Returns settings for Vite, under which a warning is kept in a list.
 * @param {string[]} warnings
 * @returns {vite.InlineConfig}
 */
function viteSettings(warnings = []) {
  /** @param {string} message */
  const keep = (message) => void warnings.push(message);
  const customLogger = { ...vite.createLogger("error"), warn: keep, warnOnce: keep };
  const local = { host: "127.0.0.1", port: 0 };
  return { root: project, logLevel: "warn", customLogger, server: local, preview: local };
}

/**
 * Bundles the project with webpack, which must not complain, and returns the folder of the result.
 * @param {"node" | "web"} target
 * @param {string} filename
 */
async function bundle(target, filename) {
  const path = join(project, `webpack-${target}`);
  /** @type {webpack.Configuration} Its advice on sizes is off, since it objects to any file over 244 KiB. */
  const settings = { mode: "production", context: project, entry: "./main.js", target, output: { path, filename }, performance: false };
  /** @type {webpack.Stats} */
  const stats = await new Promise((resolve, reject) => webpack(settings, (error, stats) => (stats ? resolve(stats) : reject(error))));
  assert.deepEqual([...stats.compilation.errors, ...stats.compilation.warnings].map(String), []);
  return path;
}

const BOUNDED = { timeout: 120_000 };

test("the pack holds the library, and no page", () => {
  const names = pack.files.map(({ path }) => path).filter((name) => name !== "LICENSE-Go"); // which not every Go has
  assert.deepEqual(names.sort(), ["LICENSE", "package.json", "runtime.js", "sbridge.d.ts", "sbridge.js", "sbridge.wasm", "wasm_exec.js"]);
});

test("the pack runs in Node", () => {
  assert.equal(run(process.execPath, "main.js").trim(), PRINTED);
});

test("the pack runs under Vite's development server", BOUNDED, async () => {
  /** @type {string[]} */
  const warnings = [];
  await assertPagePrints(await (await vite.createServer(viteSettings(warnings))).listen());
  assert.deepEqual(warnings, []);
});

test("the pack runs in a build of Vite", BOUNDED, async () => {
  /** @type {string[]} */
  const warnings = [];
  await vite.build(viteSettings(warnings));
  await assertPagePrints(await vite.preview(viteSettings(warnings)));
  assert.deepEqual(warnings, []);
});

test("the pack runs in webpack's bundle for Node", BOUNDED, async () => {
  assert.equal(run(process.execPath, join(await bundle("node", "main.cjs"), "main.cjs")).trim(), PRINTED);
});

test("the pack runs in webpack's bundle for a browser", BOUNDED, async () => {
  const outDir = await bundle("web", "main.js");
  writeFileSync(join(outDir, "index.html"), pageWith("main.js"));
  await assertPagePrints(await vite.preview({ ...viteSettings(), build: { outDir } }));
});

// Drives the page in Chromium, as the serve command serves it, and saves screenshots.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { open } from "../web/sbridge.js";
import { assertNear, launchBrowser, moments, setting } from "./support.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

const sbridge = await open();
const server = spawn(setting("SBRIDGE_SERVE"), ["-port", "0"], { cwd: setting("SBRIDGE_ROOT"), stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => server.kill());
const [greeting] = await once(server.stdout, "data");
const address = /http:\S+/.exec(greeting)?.[0] ?? assert.fail(`the server said: ${greeting}`);
const browser = await launchBrowser(false);
after(async () => {
  server.kill();
  await browser.close();
});

const DESKTOP = { viewport: { width: 1280, height: 800 }, reducedMotion: /** @type {const} */ ("reduce") };
const PHONE = { ...DESKTOP, viewport: { width: 360, height: 740 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };

/**
 * Declares a test that begins once the first fit is shown. The page must log no error,
 * and ask for nothing that is not the server's.
 * @param {string} name
 * @param {BrowserContextOptions} device
 * @param {(page: Page) => Promise<void>} body
 */
function visit(name, device, body) {
  test(name, async (t) => {
    const context = await browser.newContext(device);
    t.after(() => context.close());
    context.setDefaultTimeout(120_000);
    const page = await context.newPage();
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    context.on("request", (request) => request.url().replace(/^blob:/, "").startsWith(address) || faults.push(request.url()));
    await page.goto(address);
    await fitted(page);
    await body(page);
    assert.deepEqual(faults, []);
  });
}

/** @param {Page} page */
async function fitted(page) {
  await page.locator('#screen[aria-busy="false"]').waitFor();
  assert.equal(await page.textContent("#error"), "");
}

/** @type {(page: Page, name: string) => Promise<unknown>} */
const photograph = (page, name) => page.screenshot({ path: `${setting("SBRIDGE_SCREENSHOTS")}/${name}.png`, fullPage: true });

/** @type {(page: Page) => Promise<string>} */
const picture = (page) => page.$eval("canvas#stage", (/** @type {HTMLCanvasElement} */ canvas) => canvas.toDataURL());

/**
 * @param {Page} page
 * @param {"model" | "samples"} what
 */
async function save(page, what) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: `Save ${what}` }).press("Enter")]);
  return readFileSync(await download.path(), "utf8");
}

/**
 * @param {Page} page
 * @param {string} name
 * @param {string} text
 */
async function drop(page, name, text) {
  await page.evaluate(([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, [name, text]);
}

visit("the first fit plays, and can be scrubbed and saved", { ...DESKTOP, reducedMotion: "no-preference" }, async (page) => {
  assert.match(await page.innerText("#status"), /Gaussians for 5,000 points/);
  await page.locator("#time-value", { hasText: /0\.[1-9]/ }).waitFor();
  const pictures = new Set();
  for (const time of ["0", "0.6", "1"]) {
    await page.getByLabel("Time").fill(time);
    pictures.add(await picture(page));
    await photograph(page, `desktop-${time}`);
  }
  assert.equal(pictures.size, 3);
  assert.equal(await page.innerText("#play"), "Play");
  const samples = sbridge.readTable(await save(page, "samples")).rows;
  assertNear(samples, sbridge.load(await save(page, "model")).sample(5000), 1e-9);
  assertNear(moments(samples), moments(sbridge.shape("standard", 5000).rows), 0.3);
});

visit("the keyboard chooses both clouds and the noise", DESKTOP, async (page) => {
  await page.getByRole("button", { name: "Two moons" }).press("Enter");
  await page.locator("#progress", { hasText: /component.*loss/ }).waitFor();
  await photograph(page, "fitting");
  await page.getByRole("radio", { name: /^End/ }).press("ArrowLeft");
  for (let i = 0; i < 5; i++) await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  assert.equal(await page.innerText("#start-title"), "Eight Gaussians");
  await fitted(page);
  await page.getByRole("slider", { name: "Noise" }).press("ArrowRight");
  await fitted(page);
  const { source, process } = JSON.parse(await save(page, "model"));
  assert.deepEqual([source, process.b, process.sigma], ["sample", 0, [0.063, 0.063]]);
  assertNear(moments(sbridge.readTable(await save(page, "samples")).rows), moments(sbridge.shape("moons", 5000).rows), 0.1);
  await page.getByLabel("Time").fill("0.7");
  await photograph(page, "two-clouds");
});

visit("a drawing becomes the target", DESKTOP, async (page) => {
  await page.getByRole("button", { name: "Draw one" }).press("Enter");
  assert.ok(await page.isDisabled("#sketch-done"));
  for (const key of ["Space", ...Array(10).fill("ArrowRight"), "Enter"]) await page.keyboard.press(key);
  await fitted(page);
  assertNear(moments(sbridge.readTable(await save(page, "samples")).rows), [1, 0, 0.59, 0.07], 0.05);

  await page.getByRole("button", { name: "Draw one" }).click();
  const box = (await page.locator("#sketch").boundingBox()) ?? assert.fail();
  for (let step = 0; step <= 40; step++) {
    const angle = (step * Math.PI) / 20;
    await page.mouse.move(box.x + box.width * (0.5 + 0.35 * Math.sin(angle)), box.y + box.height * (0.5 + 0.2 * Math.sin(2 * angle)));
    if (step === 0) await page.mouse.down();
  }
  await page.mouse.up();
  await photograph(page, "drawing");
  await page.click("#sketch-done");
  await fitted(page);
  assertNear(moments(sbridge.readTable(await save(page, "samples")).rows).slice(0, 2), [0, 0], 0.15);
  await photograph(page, "drawn");
});

visit("files are read, and a bad one is explained", DESKTOP, async (page) => {
  await drop(page, "bad.csv", "x,y\n1,2\n3,4\n5,six\n");
  assert.match(await page.getByRole("alert").innerText(), /bad\.csv, line 4/);
  assert.ok(await page.isDisabled("#save-model"));
  await photograph(page, "error");

  const { rows } = sbridge.shape("eight", 600);
  const lines = Array.from({ length: 600 }, (_, i) => ["<b>a</b>", 1000 + 50 * rows[2 * i], rows[2 * i + 1], Math.sin(i)].join(";").replaceAll(".", ","));
  await drop(page, "plant.csv", ["site;pressure;<i>flow;phase", ...lines, "b;;1;1"].join("\r\n"));
  await fitted(page);
  assert.match(await page.innerText("#notes"), /incomplete rows left out: 1/);
  assert.match(await save(page, "samples"), /^pressure,<i>flow,phase\n/);
  await photograph(page, "table");
  const before = await picture(page);
  await page.getByLabel("Up", { exact: true }).selectOption("phase");
  assert.notEqual(await picture(page), before);

  await page.getByLabel("Columns to leave out").fill("pressure");
  await page.keyboard.press("Enter");
  await fitted(page);
  assert.match(await save(page, "samples"), /^<i>flow,phase\n/);

  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByRole("button", { name: "Open a CSV" }).press("Enter")]);
  await chooser.setFiles({ name: "line.csv", mimeType: "text/csv", buffer: Buffer.from(sbridge.writeTable({ rows, width: 1 })) });
  await fitted(page);
  assert.equal(JSON.parse(await save(page, "model")).frame.center.length, 1);
  await page.getByLabel("Time", { exact: true }).fill("0.8");
  await photograph(page, "one-column");
});

visit("the page fits a phone", PHONE, async (page) => {
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - 360);
  await page.getByRole("button", { name: "Two rings" }).tap();
  await fitted(page);
  assert.equal(await overflow(), 0);
  await photograph(page, "phone");
  await page.getByRole("button", { name: "Draw one" }).tap();
  await page.tap("#sketch");
  assert.ok(await page.isEnabled("#sketch-done"));
  assert.equal(await overflow(), 0);
  await photograph(page, "phone-drawing");
});

// Drives the tables page, and compares the files that it saves with the command's.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { browserName, downloaded, launchBrowser, setting } from "./support.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

const folder = mkdtempSync(join(tmpdir(), "sbridge-tables-"));
const server = spawn(setting("SBRIDGE_SERVE"), ["-port", "0"], { cwd: setting("SBRIDGE_ROOT"), stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => server.kill());
const [greeting] = await once(server.stdout, "data");
const address = /http:\S+/.exec(greeting)?.[0] ?? assert.fail(`the server said: ${greeting}`);
const browser = await launchBrowser();
after(async () => {
  server.kill();
  await browser.close();
  rmSync(folder, { recursive: true });
});

const DESKTOP = { viewport: { width: 1280, height: 800 } };
const PHONE = { viewport: { width: 360, height: 740 }, deviceScaleFactor: 2, hasTouch: true };

let state = 1;
const uniform = () => (state = (state * 48271) % 2147483647) / 2147483647;
const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());

/** @type {(name: string, content: string | Uint8Array) => void} */
const write = (name, content) => writeFileSync(join(folder, name), content);

/** @type {(name: string, header: string, n: number, row: (i: number) => (string | number)[]) => void} */
const writeRows = (name, header, n, row) => write(name, [header, ...Array.from({ length: n }, (_, i) => row(i).join()), ""].join("\n"));

writeRows("pets.csv", "id,pet,kg,cm,legs", 300, (i) => {
  const [dog, size] = [i % 3 === 0, normal()];
  const kg = i === 41 ? 21 : dog ? 20 + 3 * size : 4 + 0.6 * size; // a cat with a dog's weight
  return [`p${1000 + i}`, i === 9 ? "" : dog ? "dog" : "cat", i === 7 ? "" : kg.toFixed(1), ((dog ? 55 : 25) + 2 * size + normal()).toFixed(1), i % 50 === 5 ? -999 : 3 + (i % 2)];
});
writeRows("before.csv", "id,label,a,b,c", 400, (i) => [`s${i}`, i % 2 ? '"odd, yes"' : "even", [3, 50, 399].includes(i) ? "" : normal().toFixed(4), normal().toFixed(4), normal().toFixed(4)]);
writeRows("after.csv", "a,b", 300, (i) => [i === 20 ? 1e9 : (4 + normal()).toFixed(4), (0.5 * normal() - 3).toFixed(4)]);
writeRows("cells.csv", "day,x,y,type", 450, (i) => [i % 3, (2 * (i % 3) + 0.4 * normal()).toFixed(4), ((i % 3) ** 2 + 0.4 * normal()).toFixed(4), i % 2 ? "A" : "B"]);

/** Runs the command among the files, and returns what it prints. @param {string} line */
const command = (line) => execFileSync(setting("SBRIDGE_COMMAND"), line.split(" "), { cwd: folder, encoding: "utf8", stdio: "pipe" });

/**
 * Two files must have the same text, but for the last digits of computed numbers, which depend on the processor.
 * @param {string} got
 * @param {string} want
 * @param {number} tolerance
 */
function assertSameFile(got, want, tolerance = 1e-9) {
  const computed = /-?\d+\.\d{9,}(?:e[-+]\d+)?|-?\d(?:\.\d+)?e-\d+/g;
  assert.equal(got.replace(computed, "#"), want.replace(computed, "#"));
  const [xs, ys] = [got, want].map((text) => text.match(computed)?.map(Number) ?? []);
  for (const [k, x] of xs.entries()) assert.ok(Math.abs(x - ys[k]) <= tolerance * (1 + Math.abs(x)), `got ${x}, want ${ys[k]}`);
}

/**
 * Declares a test of the page, which must log no error and ask for nothing that is not the server's.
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
    await page.goto(new URL("tables.html", address).href);
    await body(page);
    assert.deepEqual(faults, []);
  });
}

/** @param {Page} page */
const settled = (page) => page.locator('#files[aria-busy="false"]').waitFor();

/** @type {(page: Page, ...names: string[]) => Promise<void>} */
async function openFiles(page, ...names) {
  await page.setInputFiles("#chooser", names.map((name) => join(folder, name)));
  await settled(page);
}

/** @type {(page: Page, ...names: string[]) => Promise<void>} */
async function drop(page, ...names) {
  await page.locator("body").evaluate((body, files) => {
    const dataTransfer = new globalThis.DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    body.dispatchEvent(new globalThis.DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
  await settled(page);
}

/** @type {(page: Page, column: string, kind: string) => Promise<void>} */
async function setKind(page, column, kind) {
  await page.locator("#cards").getByLabel(column, { exact: true }).selectOption({ label: kind });
  await settled(page);
}

/** Runs a job, and returns its error, or "". @type {(page: Page, job: string) => Promise<string>} */
async function attempt(page, job) {
  await page.getByLabel(job).check();
  await page.click("#run");
  await page.locator('#form[aria-busy="false"]').waitFor();
  return text(page, "#failure");
}

/** @type {(page: Page, job: string) => Promise<void>} */
const run = async (page, job) => assert.equal(await attempt(page, job), "");

/** @type {(page: Page, selector: string) => Promise<string>} */
const text = async (page, selector) => (await page.locator(selector).allTextContents()).join("\n");

/** Clicks Save once, and returns the file. @type {(page: Page, what: "rows" | "model") => Promise<string>} */
async function save(page, what) {
  const { bytes } = await downloaded(page, () => page.click(`#save-${what}`));
  return bytes.toString();
}

/**
 * Saves a screenshot, in Chromium only. In Firefox, Playwright adds a style for it, which the page's policy refuses.
 * @param {Page} page
 * @param {string} name
 */
async function photograph(page, name) {
  if (browserName === "chromium") await page.screenshot({ path: `${setting("SBRIDGE_SCREENSHOTS")}/chromium-tables-${name}.png`, fullPage: true });
}

visit("one table is generated, filled and flagged as the command does it", DESKTOP, async (page) => {
  await openFiles(page, "pets.csv");
  const kinds = await page.locator("#cards option:checked").allTextContents();
  assert.deepEqual(kinds, ["Leave out", "Category", "Numbers", "Numbers", "Numbers"]);
  await page.fill("#missing", "-999");
  command("fit pets.csv -missing -999 -o pets.json");

  await run(page, "Generate rows");
  assert.equal(await save(page, "rows"), command("sample pets.json -n 1000"));
  assert.equal(await text(page, ".key li"), "Real\nGenerated");
  assert.match(await text(page, ".plot svg text"), /^10\n[^]*^kg\ncm$/m);
  await photograph(page, "generate");

  await run(page, "Fill the gaps");
  assert.equal(await save(page, "rows"), command("impute pets.json pets.csv"));
  assert.match(await text(page, "#remarks li"), /Filled 8 gaps/);
  assert.equal(await page.locator("#preview mark").count(), 8);
  await photograph(page, "fill");

  await run(page, "Find unusual rows");
  assertSameFile(await save(page, "rows"), command("score pets.json pets.csv -below 0.01 -explain"), 1e-4);
  assert.match(await text(page, "#preview tbody tr:first-child td"), /^43\nkg\n21\n[^]*\np1041$/);
  await photograph(page, "flag");
});

visit("a column's kind can be changed, and a column left out", DESKTOP, async (page) => {
  await openFiles(page, "pets.csv");
  await setKind(page, "legs", "Category");
  await setKind(page, "cm", "Leave out");
  await run(page, "Generate rows");
  command("fit pets.csv -categorical legs -ignore cm -o chosen.json");
  assert.equal(await save(page, "rows"), command("sample chosen.json -n 1000"));

  await setKind(page, "pet", "Numbers");
  assert.match(await text(page, ".card li"), /pet does not hold numbers/);
});

for (const order of [["before.csv", "after.csv"], ["after.csv", "before.csv"]]) {
  visit(`a carried table keeps every row and id, when ${order[0]} is dropped first`, DESKTOP, async (page) => {
    await drop(page, ...order);
    await page.getByLabel("Carry across").check();
    await page.selectOption("#table", { label: "before.csv" });
    await run(page, "Carry across");
    const notes = await text(page, "#remarks li");
    assert.match(notes, /397 of the 400 rows of before\.csv/);
    assert.match(notes, /299 of the 300 rows of after\.csv/);
    assert.match(notes, /1 wild row, far from all others: line 22/);
    assert.match(notes, /kept as they are.*: id, label, c\./);
    assert.match(notes, /results of 3 incomplete rows empty/);

    const rows = await save(page, "rows");
    assert.equal(rows.split("\n").length, 402);
    write("page.json", await save(page, "model"));
    assertSameFile(rows, command("transport page.json before.csv -skip-incomplete"));
    command("fit after.csv -from before.csv -skip-incomplete -o bridge.json");
    assertSameFile(rows, command("transport bridge.json before.csv -skip-incomplete"), 1e-6);
    await photograph(page, "carry");
  });
}

visit("a column that only the target has is noted", DESKTOP, async (page) => {
  await openFiles(page, "after.csv", "before.csv");
  await run(page, "Carry across");
  assert.match(await text(page, "#remarks li"), /before\.csv: these columns are not used.*: id, label, c\./);
});

visit("a time course plays, and its model opens again", DESKTOP, async (page) => {
  await openFiles(page, "cells.csv");
  await run(page, "Play a time course");
  const start = await page.getAttribute(".dots.made", "d");
  await page.getByRole("button", { name: "Play" }).click();
  await page.getByText("time 2", { exact: true }).waitFor();
  assert.notEqual(await page.getAttribute(".dots.made", "d"), start);
  await photograph(page, "course");
  const rows = await save(page, "rows");
  write("course.json", await save(page, "model"));
  assertSameFile(rows, command("sample course.json -n 1000 -time 2"));

  await page.selectOption("#clock", "type");
  assert.match(await attempt(page, "Play a time course"), /times holds text/);
  await page.reload();
  await openFiles(page, "course.json");
  await run(page, "Play a time course");
  assert.equal(await save(page, "rows"), rows);
});

visit("a table with no names is used by position", DESKTOP, async (page) => {
  write("bare.csv", readFileSync(join(folder, "cells.csv"), "utf8").replace(/^.*\n/, ""));
  await openFiles(page, "bare.csv");
  await run(page, "Play a time course");
  assert.equal(await page.locator(".dots").count(), 2);
  assert.equal(await text(page, "#preview th"), "x1\nx2");
});

visit("a saved model works with no table, and on another one", DESKTOP, async (page) => {
  command("fit pets.csv -o saved.json");
  write("new.csv", "cm;name;pet;legs;kg\n56,5;Rex;dog;4;\n");
  await openFiles(page, "saved.json");
  await run(page, "Generate rows");
  assert.equal(await save(page, "rows"), command("sample saved.json -n 1000"));
  assert.equal(await attempt(page, "Fill the gaps"), "Open a table first.");
  await openFiles(page, "new.csv");
  await run(page, "Fill the gaps");
  assert.equal(await save(page, "rows"), command("impute saved.json new.csv"));
});

visit("wrong files and changes on disk destroy nothing, and the first click on Save works", DESKTOP, async (page) => {
  write("mine.csv", readFileSync(join(folder, "after.csv")));
  await openFiles(page, "mine.csv");
  await run(page, "Generate rows");
  const rows = await save(page, "rows");

  write("photo.csv", Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"));
  write("package.json", '{"name": "x"}');
  write("empty.csv", "");
  await openFiles(page, "photo.csv", "package.json", "empty.csv");
  assert.match(await text(page, "#refusals li"), /^photo\.csv is an image.*\npackage\.json is neither a table nor a model.*\nempty\.csv: /);
  assert.equal(await text(page, "#cards h3"), "mine.csv");
  for (const field of ["#count", "#missing"]) {
    await page.locator(field).pressSequentially("7");
    await settled(page);
    assert.equal(await save(page, "rows"), rows);
  }

  write("mine.csv", "changed");
  await setKind(page, "b", "Leave out");
  await run(page, "Generate rows");
  assert.match(await save(page, "rows"), /^a\n/);
});

visit("errors advise only what the page has, and a choice of kind mends them", DESKTOP, async (page) => {
  writeRows("typo.csv", "x,y", 3000, (i) => [normal().toFixed(2), i === 2900 ? "oops" : normal().toFixed(2)]);
  await openFiles(page, "typo.csv");
  const error = await attempt(page, "Generate rows");
  assert.match(error, /line 2902.*list of columns$/);
  assert.doesNotMatch(await text(page, "main"), /the option| -[a-z]{4}/);
  assert.match(await attempt(page, "Carry across"), /Open a second table/);
  await setKind(page, "y", "Leave out");
  assert.equal(await text(page, ".card .alarm"), "");
  await run(page, "Generate rows");
});

visit("a fit can be stopped, and another started", DESKTOP, async (page) => {
  writeRows("long.csv", "a,b,c,d", 50_000, () => [normal() ** 3, normal(), uniform(), normal() * normal()]);
  await openFiles(page, "long.csv", "after.csv");
  await page.click("#run");
  await page.getByText("Learning:").waitFor();
  await page.click("#stop");
  await page.getByText("Stopped.").waitFor();
  await page.selectOption("#table", { label: "after.csv" });
  await run(page, "Generate rows");
});

visit("on a phone everything fits, and the user's text stays text", PHONE, async (page) => {
  const markup = "<img src=x onerror=alert(1)>";
  writeRows("<b>.csv", `${markup},y,${"long_name_".repeat(8)}`, 200, (i) => [i % 2 ? "<i>one</i>" : "two", normal().toFixed(2), normal().toFixed(2)]);
  await photograph(page, "phone-empty");
  await openFiles(page, "<b>.csv");
  await run(page, "Generate rows");
  assert.equal(await page.locator("main :is(img, b, i)").count(), 0);
  assert.equal(await text(page, "#preview th:first-child"), markup);
  assert.ok(await page.locator("html").evaluate((root) => root.scrollWidth <= root.clientWidth));
  const { y } = (await page.locator("#save-rows").boundingBox()) ?? assert.fail("Save is hidden");
  assert.ok(y >= 0 && y < PHONE.viewport.height, "the result is brought into view");
  await photograph(page, "phone");
});

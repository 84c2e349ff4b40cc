// Drives the shapes view in a browser, as the serve command serves it, and saves screenshots.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { open } from "../web/sbridge.js";
import { assertNear, browserName, downloaded, launchBrowser, moments, setting } from "./support.js";

/** @import { BrowserContextOptions, Page, Route } from "playwright-core" */

const sbridge = await open();
const server = spawn(setting("SBRIDGE_SERVE"), ["-port", "0"], { cwd: setting("SBRIDGE_ROOT"), stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => server.kill());
const [greeting] = await once(server.stdout, "data");
const address = /http:\S+/.exec(greeting)?.[0] ?? assert.fail(`the server said: ${greeting}`);
const browsers = { moving: await launchBrowser(false), still: await launchBrowser(true) };
after(async () => {
  server.kill();
  await Promise.all(Object.values(browsers).map((browser) => browser.close()));
});

const DESKTOP = { viewport: { width: 1280, height: 800 }, reducedMotion: /** @type {const} */ ("reduce") };
const PHONE = { ...DESKTOP, viewport: { width: 360, height: 740 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
const TURNED_PHONE = { ...PHONE, viewport: { width: 740, height: 360 } };

/**
 * Declares a test that is given a blank page. The page must log no error, and ask for
 * nothing that is not the server's.
 * @param {string} name
 * @param {BrowserContextOptions} device
 * @param {(page: Page) => Promise<void>} body
 */
function browse(name, device, body) {
  test(name, async (t) => {
    const context = await browsers[device.reducedMotion === "reduce" ? "still" : "moving"].newContext(device);
    t.after(() => context.close());
    context.setDefaultTimeout(120_000);
    const page = await context.newPage();
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    context.on("request", (request) => request.url().replace(/^blob:/, "").startsWith(address) || faults.push(request.url()));
    await body(page);
    assert.deepEqual(faults, []);
  });
}

/** @type {typeof browse} Declares a test that begins once the controls work. The first fit may still be running. */
const visit = (name, device, body) => browse(name, device, async (page) => {
  await page.goto(address);
  await page.locator("#panel:not([inert])").waitFor();
  await body(page);
});

/** @param {Page} page */
async function fitted(page) {
  await page.locator('#screen[aria-busy="false"]').waitFor();
  assert.equal(await page.textContent("#error"), "");
}

/**
 * Saves a screenshot, in Chromium only. In Firefox, Playwright adds a style for it, which the page's policy refuses.
 * @param {Page} page
 * @param {string} name
 */
async function photograph(page, name) {
  if (browserName === "chromium") await page.screenshot({ path: `${setting("SBRIDGE_SCREENSHOTS")}/chromium-${name}.png` });
}

/** @type {(page: Page, id?: string) => Promise<string>} */
const picture = (page, id = "stage") => page.$eval(`canvas#${id}`, (/** @type {HTMLCanvasElement} */ canvas) => canvas.toDataURL());

/** @type {(page: Page, ...keys: string[]) => Promise<void>} */
const type = async (page, ...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

/** @type {(page: Page) => Promise<number[]>} The means and standard deviations of the saved samples. */
const savedMoments = async (page) => moments(sbridge.readTable(await save(page, "samples")).rows);

/**
 * Checks that the whole of an element is on the screen, with nothing over its middle.
 * @param {Page} page
 * @param {string} selector
 */
async function assertInSight(page, selector) {
  const inSight = await page.$eval(selector, (element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const uppermost = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight + 1 && element.contains(uppermost);
  });
  assert.ok(inSight, `${selector} is out of sight`);
}

/**
 * @param {Page} page
 * @param {"model" | "samples"} what
 */
async function save(page, what) {
  const { bytes } = await downloaded(page, () => page.getByRole("button", { name: `Save ${what}` }).press("Enter"));
  return bytes.toString();
}

/**
 * Drops a table on the page, and returns whether the browser would go on to open it.
 * @param {Page} page
 */
function dropTable(page) {
  return page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["x,y\n1,2\n"], "table.csv"));
    return document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  });
}

visit("the first fit plays, and can be scrubbed and saved", { ...DESKTOP, reducedMotion: "no-preference" }, async (page) => {
  await fitted(page);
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
  await type(page, ...Array(5).fill("Tab"), "Space");
  assert.equal(await page.innerText("#start-title"), "Eight Gaussians");
  await fitted(page);
  await page.getByRole("slider", { name: "Noise" }).press("ArrowRight");
  await fitted(page);
  const { source, process } = JSON.parse(await save(page, "model"));
  assert.deepEqual([source, process.b, process.sigma], ["sample", 0, [0.063, 0.063]]);
  assertNear(await savedMoments(page), moments(sbridge.shape("moons", 5000).rows), 0.1);
  await page.getByLabel("Time").fill("0.7");
  await photograph(page, "two-clouds");
});

visit("the first click on Save after typing saves the new fit", DESKTOP, async (page) => {
  await page.getByRole("slider", { name: "Noise" }).press("ArrowRight");
  const { name, bytes } = await downloaded(page, async () => {
    await page.click("#save-model", { force: true }); // as a user does, with no wait for the button to be enabled
    assert.equal(await page.innerText("#save-model"), "Saving after the fit…");
  });
  assert.deepEqual([name, JSON.parse(bytes.toString()).process.sigma], ["model.json", [0.063, 0.063]]);
  assert.equal(await page.innerText("#save-model"), "Save model");
});

visit("the mouse draws the target", DESKTOP, async (page) => {
  await page.getByRole("button", { name: "Draw one" }).click();
  const box = (await page.locator("#sketch").boundingBox()) ?? assert.fail();
  for (let step = 0; step <= 40; step++) {
    const angle = (step * Math.PI) / 20;
    await page.mouse.move(box.x + box.width * (0.5 + 0.35 * Math.sin(angle)), box.y + box.height * (0.5 + 0.2 * Math.sin(2 * angle)));
    if (step === 0) await page.mouse.down();
  }
  await page.mouse.up();
  await page.mouse.move(box.x + 1, box.y + 1); // which draws nothing
  await photograph(page, "drawing");
  await page.click("#sketch-done");
  await fitted(page);
  assertNear((await savedMoments(page)).slice(0, 2), [0, 0], 0.15);
  await photograph(page, "drawn");
});

visit("a drawing can be amended and undone", DESKTOP, async (page) => {
  /** @param {string} arrow */
  const stroke = (arrow) => type(page, "Space", ...Array(10).fill(arrow), "Space");
  const edit = () => page.getByRole("button", { name: "Edit your drawing" }).press("Enter");
  await page.getByRole("button", { name: "Draw one" }).press("Enter");
  assert.ok((await page.isDisabled("#sketch-done")) && (await page.isDisabled("#sketch-undo")));
  await stroke("ArrowRight");
  await stroke("ArrowUp");
  await type(page, "Control+z", "Enter");
  assertNear(await savedMoments(page), [1, 0, 0.59, 0.07], 0.05);

  await edit();
  const oneStroke = await picture(page, "sketch");
  await page.getByRole("button", { name: "Clear" }).press("Enter");
  assert.ok(await page.isDisabled("#sketch-done"));
  await page.getByRole("button", { name: "Undo" }).press("Enter");
  assert.equal(await picture(page, "sketch"), oneStroke);
  await type(page, "Control+z");
  assert.ok(await page.isDisabled("#sketch-done"), "a stroke from before the fit is undone");
  await type(page, "Escape");

  // Neither cancelling nor a shape in its place loses the drawing.
  await page.getByRole("button", { name: "Two moons" }).press("Enter");
  await edit();
  await stroke("ArrowLeft");
  await type(page, "Enter");
  assertNear(await savedMoments(page), [0, 0, 1.17, 0.07], 0.05);
  await page.getByRole("radio", { name: /^Start/ }).check();
  assert.equal(await page.innerText("#draw"), "Draw one");
});

visit("a second finger draws nothing", PHONE, async (page) => {
  /** @param {number[]} fingers They go down side by side, and move down the canvas together. */
  const swipe = (fingers) => page.$eval("#sketch", (canvas, fingers) => {
    const { left, top } = canvas.getBoundingClientRect();
    ["pointerdown", ...Array(10).fill("pointermove"), "pointerup"].forEach((type, step) => {
      for (const pointerId of fingers) {
        const place = { clientX: left + 100 * pointerId, clientY: top + 50 + 15 * step };
        canvas.dispatchEvent(new PointerEvent(type, { ...place, pointerId, pointerType: "touch", isPrimary: pointerId === 1 }));
      }
    });
  }, fingers);
  await page.getByRole("button", { name: "Draw one" }).click();
  await swipe([1]);
  const oneFinger = await picture(page, "sketch");
  await page.getByRole("button", { name: "Undo" }).click();
  assert.notEqual(await picture(page, "sketch"), oneFinger);
  await swipe([1, 2]);
  assert.equal(await picture(page, "sketch"), oneFinger);
  for (const selector of ["#sketch", "#sketch-done"]) await assertInSight(page, selector);
  await photograph(page, "phone-drawing");
});

visit("a dropped file changes nothing, and is pointed to the other view", DESKTOP, async (page) => {
  await page.getByRole("button", { name: "Draw one" }).press("Enter");
  await type(page, "Space", "ArrowRight", "Enter");
  const model = await save(page, "model");
  assert.equal(await dropTable(page), false);
  assert.match(await page.getByRole("alert").innerText(), /Tables open under Your tables/);
  const links = await page.getByRole("link").evaluateAll((links) => links.map((link) => `${link.textContent}: ${link.getAttribute("href")}`));
  assert.deepEqual(links, ["Shapes: index.html", "Your tables: tables.html", "Your tables: tables.html"]);
  assert.equal(await page.innerText("#end-title"), "Your drawing");
  assert.equal(await save(page, "model"), model);
  await photograph(page, "dropped");
  await page.getByRole("button", { name: "Close" }).click();
  assert.ok(await page.isHidden("#dropped"));
});

for (const [name, device] of Object.entries({ phone: PHONE, "turned-phone": TURNED_PHONE })) {
  visit(`on a ${name.replace("-", " ")}, the picture and its legend stay in sight beside named controls`, device, async (page) => {
    await page.getByRole("button", { name: "Two rings" }).click();
    const names = await page.locator("#tiles button").allInnerTexts();
    assert.deepEqual(names.map((name) => name.trim()), sbridge.shapes().map(({ name, title }) => (name === "normal" ? "Normal cloud" : title)));
    assert.match(await page.innerText("#legend"), /Grey: the end cloud.*Trails: the paths/s);
    const scrolled = await page.evaluate(() => scrollY);
    await fitted(page);
    assert.equal(await page.evaluate(() => scrollY), scrolled);
    for (const control of ["#save-model", "#noise", "#tiles button:last-child"]) {
      await page.$eval(control, (element) => element.scrollIntoView({ block: "center" }));
      for (const selector of [control, "#screen", "#legend", "#time"]) await assertInSight(page, selector);
    }
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= device.viewport.width);
    await page.getByLabel("Time").fill("0.6");
    await photograph(page, name);
  });
}

browse("while the module loads, the first screen has a picture and says so", PHONE, async (page) => {
  /** @type {Promise<Route>} */
  const held = new Promise((resolve) => page.route("**/sbridge.wasm", resolve));
  await page.goto(address, { waitUntil: "commit" });
  const request = await held;
  await page.$eval("img#poster", (/** @type {HTMLImageElement} */ poster) => poster.decode());
  assert.ok((await page.isVisible("#poster")) && (await page.isVisible("#progress")));
  assert.match(await page.innerText("#progress"), /^Loading/);
  await assertInSight(page, "#screen");
  await photograph(page, "phone-loading");
  await request.continue();
  await fitted(page);
  assert.ok(await page.isHidden("#poster"));
});

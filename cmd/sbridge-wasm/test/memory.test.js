import assert from "node:assert/strict";
import { test } from "node:test";
import { runScript } from "./support.js";

const MB = 1 << 20;

const prelude = `
  import { open } from "./sbridge.js";
  const sbridge = await open();
  const table = sbridge.shape("eight", 5000);
  const model = sbridge.fit(table, { components: 8, covariance: "diag" });
  const wide = sbridge.fit({ rows: sbridge.shape("normal", 20000).rows, width: 100 }, { components: 1, covariance: "full" }).save();
`;

/**
 * Returns how much all memory grows over some rounds of work, after as many to warm up.
 * A round must be heavy enough that keeping any of its arrays or models would show.
 * @param {string} round
 */
function growth(round) {
  const script = `${prelude}
    async function used() {
      for (let i = 0; i < 150; i++) { ${round} }
      gc(), gc();
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      return heapUsed + arrayBuffers + sbridge.memoryBytes;
    }
    const before = await used();
    console.log(await used() - before);`;
  return Number(runScript(script, "--expose-gc"));
}

test("calls leave nothing behind, even if the event loop never runs", () => {
  const bytes = growth(`
    model.score(model.transport(model.sample(5000)));
    sbridge.fit(table, { components: 1, covariance: "diag", onProgress() {} }).free();
    sbridge.load(wide).free();
    try { model.mean(table.rows.with(9999, NaN)); } catch {}`);
  assert.ok(bytes < 4 * MB, `memory grew by ${bytes} bytes`);
});

test("models that are never freed are collected", () => {
  const bytes = growth(`
    sbridge.load(wide);
    if (i % 10 === 9) gc(), await new Promise((resolve) => setTimeout(resolve));`);
  assert.ok(bytes < 4 * MB, `memory grew by ${bytes} bytes`);
});

test("models outlive a lack of memory", () => {
  const script = `${prelude}
    const before = model.sample(5);
    try { model.simulate(3e6); } catch (error) { console.log(error.message); }
    await new Promise((resolve) => setTimeout(resolve, 50));
    console.log("same:", model.sample(5).join() === before.join());`;
  assert.match(runScript(script, "--wasm-max-mem-pages=2048"), /lack of memory.*\nsame: true\n$/);
});

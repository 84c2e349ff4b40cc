import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { open } from "../web/sbridge.js";
import { assertNear, moments, repositoryFile, runScript, setting } from "./support.js";

const sbridge = await open();
const eight = sbridge.shape("eight", 2000);
const stored = sbridge.load(repositoryFile("testdata/model-v1.json"));
const rows = Float64Array.of(9, -2, 12.5, -1.75, 10, -2.5);

test("a default fit finds the law of the target", () => {
  /** @type {Set<string>} */
  const stages = new Set();
  const model = sbridge.fit({ ...eight, columns: ["é", "y"] }, { onProgress: ({ stage }) => stages.add(stage) });
  assert.deepEqual([model.components, model.source, model.columns, model.report?.converged], [8, "normal", ["é", "y"], true]);
  assert.ok(stages.has("searching"));
  assertNear(moments(model.sample(20000)), moments(eight.rows), 0.04);
  const { logDensity, tail } = model.score(Float64Array.of(2, 0, 0, 0));
  assertNear([logDensity[0]], [-Math.log(8 * 2 * Math.PI * 0.03)], 0.25);
  assert.ok(tail && tail[0] > 0.5 && tail[1] < 1e-3);
});

test("a bridge carries one table to another", () => {
  const from = sbridge.shape("normal", 2000).rows.map((v) => v + 5);
  const model = sbridge.fit(eight, { from, components: 8, covariance: "diag", eps: 0.5 });
  assert.deepEqual([model.source, model.T, model.report?.noise?.length], ["sample", 1, 2]);
  assertNear(moments(model.transport(from)), moments(eight.rows), 0.1);
  assert.deepEqual(model.transport(from, { at: 0 }), from);
  assert.throws(() => model.sample(1), /no law of its own/);
});

test("options reach the model file", () => {
  const options = { components: 2, b: 0.5, m: [0.1, 0.2], sigma: [[2, 0.5], [0.5, 1]], T: 12 };
  const file = JSON.parse(sbridge.fit(eight, { ...options, covariance: "full", scale: "none", objective: "coupling" }).save());
  assert.deepEqual(file.process, { b: 0.5, m: options.m, sigma: options.sigma, T: 12 });
  assert.deepEqual([file.frame.scale, file.mixture.covariances.length, file.fit.objective], [[1, 1], 2, "coupling"]);
  assert.equal(JSON.parse(sbridge.fit(eight, { pca: 1, components: 1 }).save()).frame.basis.length, 1);
  assert.equal(sbridge.fit(eight, { init: stored, components: 3, optimizer: "nelder-mead" }).components, 3);
});

test("weights count rows", () => {
  const weights = new Float64Array(2000).map((_, i) => Number(eight.rows[2 * i] > 1.7));
  assertNear(moments(sbridge.fit({ ...eight, weights }, { components: 1 }).sample(2000)).slice(0, 1), [2], 0.05);
});

test("a table to pass through chooses the noise", () => {
  const [target, from] = [1, 2].map((seed) => sbridge.shape("normal", 400, { seed }));
  const via = sbridge.shape("normal", 400, { seed: 3 }).rows.map((v) => 1.5 * v);
  const model = sbridge.fit(target, { from, via, at: 0.5, b: 0, components: 1, covariance: "diag" });
  assertNear(moments(model.transport(from, { at: 0.5 })), moments(via), 0.25);
});

test("results are the command's", () => {
  const model = `${setting("SBRIDGE_ROOT")}/testdata/model-v1.json`;
  const input = sbridge.writeTable({ rows, width: 2, columns: stored.columns });
  /** @type {(got: Float64Array, args: string[], columns?: string[]) => void} */
  const agree = (got, [name, ...args], columns = ["x", "y"]) => {
    const output = execFileSync(setting("SBRIDGE_COMMAND"), [name, model, ...args], { input: args.includes("-") ? input : "", stdio: "pipe" });
    assertNear(got, sbridge.readTable(output, { columns }).rows, 1e-9);
  };
  agree(stored.sample(50, { seed: 7, skip: 3 }), ["sample", "-n", "50", "-seed", "7", "-skip", "3"]);
  agree(stored.transport(rows, { at: 0.5 }), ["transport", "-", "-at", "0.5"]);
  agree(stored.mean(rows), ["transport", "-", "-mean"]);
  agree(stored.score(rows).logDensity, ["score", "-"], ["log_density"]);
  agree(stored.simulate(4, { keep: 3, steps: 30 }).paths, ["simulate", "-n", "4", "-keep", "3", "-steps", "30"]);
  agree(stored.simulate(rows, { method: "exact" }).paths, ["simulate", "-from", "-", "-method", "exact"]);
  assertNear(stored.simulate(1, { keep: 4 }).times, [0.5, 1, 1.5, 2], 0);
});

test("a sample that is made in parts has the rows that skip gives", () => {
  assert.deepEqual(stored.sample(70000, { skip: 3 }).slice(-2 * 40000), stored.sample(40000, { skip: 30003 }));
});

test("the module names its kernels", () => {
  assert.match(sbridge.kernels, /^(SIMD128|portable)$/);
});

test("the drift is the first velocity of the mean", () => {
  const at = 1e-7;
  assertNear(stored.drift(rows), stored.mean(rows, { at }).map((v, k) => (v - rows[k]) / (at * stored.T)), 1e-4);
});

test("the density given a start has mass 1", () => {
  const step = 0.1;
  const grid = new Float64Array(2 * 200 * 200).map((_, k) => step * (k % 2 ? ((k >> 1) % 200) - 120 : Math.floor(k / 400)));
  const { logDensity, tail } = stored.score(grid, { given: grid.map((_, k) => rows[k % 2]) });
  assertNear([logDensity.reduce((sum, v) => sum + Math.exp(v) * step ** 2, 0)], [1], 1e-6);
  assert.equal(tail, undefined);
});

test("a saved model gives the same draws in another instance", async () => {
  const other = await open(readFileSync(new URL("../web/sbridge.wasm", import.meta.url)));
  assert.deepEqual(other.load(Buffer.from(stored.save())).sample(20), stored.sample(20));
  assert.throws(() => other.fit(eight, { init: stored }), /same open/);
});

test("views and empty arrays are taken as they are", () => {
  assert.deepEqual(stored.mean(rows.subarray(2, 4)), stored.mean(rows.slice(2, 4)));
  const none = new Float64Array(0);
  assert.deepEqual([stored.sample(0), stored.transport(none), stored.simulate(none).paths, stored.score(none).logDensity], [none, none, none, none]);
});

test("tables are read as the command reads them", () => {
  const text = "label;y;x;w\r\na;1,5;2;1\r\nb;NA;3;1\r\nc;2,5;4;3\r\n";
  const table = sbridge.readTable(text, { name: "a.csv", like: stored, weights: "w", skipIncomplete: true });
  assert.deepEqual([table.rows, table.weights, table.columns], [Float64Array.of(2, 1.5, 4, 2.5), Float64Array.of(1, 3), ["x", "y"]]);
  assert.match(table.notes.join(), /incomplete rows left out: 1/);
  assert.equal(sbridge.writeTable(table), "label,w,x,y\na,1,2,1.5\nb,1,,\nc,3,4,2.5\n");
  assert.throws(() => sbridge.readTable(text, { name: "a.csv", plain: true }), /a\.csv, line 3.*the option skipIncomplete/);
});

test("the manual's examples run as written", () => {
  const examples = [...repositoryFile("docs/wasm.md").matchAll(/```js\n(.*?)```/gs)].map((match) => match[1]);
  const promised = examples.flatMap((example) => [...example.matchAll(/console\.log.*\/\/ (.*)/g)].map((match) => match[1]));
  assert.ok(promised.length > 0);
  assert.deepEqual(runScript(examples.join("\n")).trim().split("\n"), promised);
});

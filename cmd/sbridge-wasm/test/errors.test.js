import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "../web/sbridge.js";
import { repositoryFile } from "./support.js";

/** @type {any} The calls below break the declared types on purpose. */
const sbridge = await open();
const file = repositoryFile("testdata/model-v1.json");
const model = sbridge.load(file);
const table = sbridge.shape("eight", 200);
const row = Float64Array.of(10, -2);
const expected = model.sample(3);
const mixed = sbridge.load(repositoryFile("testdata/model-v2.json"));
const freed = sbridge.load(file);
freed.free();

/** @type {[() => unknown, RegExp][]} */
const mistakes = [
  [() => sbridge.fit(), /target must be a table/],
  [() => sbridge.fit(table.rows), /target must be a table/],
  [() => sbridge.fit({ rows: [1, 2], width: 2 }), /rows must be a Float64Array/],
  [() => sbridge.fit({ rows: new Float32Array(4), width: 2 }), /Float32Array/],
  [() => sbridge.fit({ ...table, width: 3 }), /whole rows of 3/],
  [() => sbridge.fit({ ...table, width: 0 }), /width 1 to/],
  [() => sbridge.fit({ ...table, width: 1.5 }), /width must be a whole number/],
  [() => sbridge.fit({ ...table, columns: ["x"] }), /1 names for 2 columns/],
  [() => sbridge.fit({ ...table, weights: row }), /2 weights for 200 rows/],
  [() => sbridge.fit({ rows: new Float64Array(0), width: 2 }), /no rows/],
  [() => sbridge.fit({ ...table, rows: table.rows.with(7, NaN) }, { plain: true }), /row 4/],
  [() => sbridge.fit(table, 3), /options must be an object/],
  [() => sbridge.fit(table, { k: 3 }), /no option or property "k"/],
  [() => sbridge.fit(table, { eps: NaN }), /eps cannot be NaN/],
  [() => sbridge.fit(table, { eps: 0 }), /must be positive/],
  [() => sbridge.fit(table, { eps: "1" }), /eps must be a number/],
  [() => sbridge.fit(table, { eps: null }), /eps cannot be null/],
  [() => sbridge.fit(table, { m: [0, undefined] }), /entry 1 of an array/],
  [() => sbridge.fit(table, { components: 1e9 }), /components must number/],
  [() => sbridge.fit(table, { covariance: "round" }), /choose from diag, full/],
  [() => sbridge.fit(table, { sigma: [[1, 0], [0]] }), /square matrix/],
  [() => sbridge.fit(table, { from: { ...table, width: 1 } }), /from: the width is 1 where 2/],
  [() => sbridge.fit({ ...table, columns: ["x", "y"] }, { from: { ...table, columns: ["y", "x"] } }), /from: the columns are/],
  [() => sbridge.fit(table, { init: freed }), /freed/],
  [() => sbridge.fit(table, { init: 1 }), /init must be a model/],
  [() => sbridge.fit(table, { onProgress: 1 }), /must be a function/],
  [() => sbridge.fit(table, { onProgress: () => assert.fail("enough") }), /enough/],
  [() => sbridge.fit(table, { onProgress: () => model.sample(1) }), /from onProgress/],
  [() => sbridge.load(), /string or a Uint8Array/],
  [() => sbridge.load(file.replace('"T": 2', '"T": -2')), /process/],
  [() => sbridge.readTable(""), /^Error: the table/],
  [() => sbridge.readTable("1,2\n", { like: { width: 3 } }), /width is 2 where 3/],
  [() => sbridge.shape("cube", 1), /no shape "cube"/],
  [() => sbridge.shape("moons", 4e9), /the limit is/],
  [() => model.sample(), /n is missing/],
  [() => model.sample(-1), /n must be a whole number/],
  [() => model.sample(1n), /BigInt/],
  [() => model.sample(Infinity), /n cannot be Infinity/],
  [() => model.sample(1e9), /the limit is/],
  [() => model.sample(1e300), /n must be a whole number/],
  [() => model.sample(1, { seed: -1 }), /seed must be a whole number/],
  [() => model.sample(1, { at: 2 }), /outside \[0, 1\]/],
  [() => model.transport(), /rows must be a table/],
  [() => model.transport("rows"), /rows must be a Float64Array/],
  [() => model.transport(new Float64Array(3)), /whole rows of 2/],
  [() => model.transport(Float64Array.of(1, NaN)), /row 1, column 2/],
  [() => model.transport({ rows: row, width: 2, columns: ["y", "x"] }), /the columns are/],
  [() => model.mean(row, { seed: 1 }), /no option or property "seed"/],
  [() => model.drift(new Float64Array(2 ** 26 + 2)), /the limit is/],
  [() => model.simulate(1, { keep: 0 }), /keep must be/],
  [() => model.simulate(4e9, { keep: 1e7 }), /the limit is/],
  [() => model.simulate(1, { method: "exact", steps: 5 }), /take no steps/],
  [() => model.score(Float64Array.of(1e300, 0)), /row 1, column 1/],
  [() => model.score(row, { given: table }), /must pair up/],
  [() => sbridge.fit(table, { categorical: ["3"] }), /categorical: there is no column "3"/],
  [() => sbridge.fit({ ...table, levels: [["a"]] }), /1 lists of levels for 2 columns/],
  [() => sbridge.readTable("1,2\n", { like: { width: 2, levels: [["a"]] } }), /1 lists of levels for 2 columns/],
  [() => sbridge.readTable("1,2\n", { plain: true, categorical: ["1"] }), /does not go with plain/],
  [() => model.score({ rows: row, width: 2, levels: [["a"], []] }), /column 1 has levels where numbers are wanted/],
  [() => model.impute(row), /horizon is too short/],
  [() => mixed.score({ rows: mixed.sample(1), width: 6 }), /column 2 has numbers where levels are wanted/],
  [() => mixed.sample(1, { where: { size: 1 } }), /no column "size"; choose from \["x" "name"/],
  [() => mixed.sample(1, { where: { name: 0 } }), /"name" has no level "0"; choose from/],
  [() => mixed.sample(1, { where: { name: "" } }), /has no level ""/],
  [() => mixed.sample(1, { where: { count: "2" } }), /"count" must be a number/],
  [() => mixed.sample(1, { where: { count: 2, COUNT: 3 } }), /given twice/],
  [() => mixed.sample(1, { where: { count: undefined } }), /where.count is missing/],
  [() => mixed.sample(1, { where: { code: 2 } }), /column "code".*1 7/],
  [() => mixed.sample(1, { where: "code=1" }), /where must be an object/],
  [() => mixed.sample(1, { where: { code: 1 }, at: 0.5 }), /does not go with at/],
  [() => mixed.drift(mixed.sample(1)), /a category has no drift/],
  [() => mixed.impute(mixed.sample(1), { draws: 0 }), /draws must be/],
  [() => mixed.impute(mixed.sample(1), { draws: 6e7 }), /the limit is/],
  [() => mixed.impute(mixed.sample(1), { seed: 2 }), /no effect without draws/],
  [() => mixed.impute(mixed.sample(2).with(6, 1e300), { draws: 3 }), /row 2, column 1/],
  [() => freed.sample(1), /freed/],
  [() => freed.save(), /freed/],
];

for (const [call, message] of mistakes) {
  test(String(call).replace("() => ", ""), () => {
    assert.throws(call, (error) => error instanceof Error && (assert.match(String(error), message), true));
    assert.deepEqual(model.sample(3), expected);
  });
}

test("freeing twice harms no other model", () => {
  freed.free();
  assert.deepEqual(model.sample(3), expected);
});

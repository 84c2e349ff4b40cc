import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { open } from "../web/sbridge.js";
import { assertNear, repositoryFile, setting } from "./support.js";

const sbridge = await open();
const model = sbridge.load(repositoryFile("testdata/model-v2.json"));
const { width, columns, levels } = model;
const holes = "x,name,count,price,code,total\n8.5,Möller,,3.25,7,\n-999,,2,0,1,4.5\n12,Müller,1,,,\n,Möller,4,1.5,7,10\n";
writeFileSync("kinds.json", model.save().replace('"latin1": true,', "")); // so that the command's text is UTF-8 too

/**
 * Returns what the command prints.
 * @param {string} line
 * @param {string} input
 */
function command(line, input = "") {
  return execFileSync(setting("SBRIDGE_COMMAND"), line.split(" "), { input, encoding: "utf8", stdio: "pipe" });
}

test("a model describes its columns", () => {
  assert.deepEqual([model.latent, model.missing, levels], [true, ["-999"], [[], ["Müller", "", "Möller"], [], [], [], []]]);
  assert.deepEqual(model.kinds.slice(0, 3), ["real numbers", "category of 2 levels", "whole numbers; at least 0; at most 6"]);
});

test("results with categories and gaps are the command's", () => {
  const table = sbridge.readTable(holes, { like: model });
  /** @type {(got: Float64Array | undefined, line: string, options?: import("../web/sbridge.js").ReadOptions) => void} */
  const agree = (got, line, options = { like: model }) => {
    assertNear(got ?? [], sbridge.readTable(command(line, line.split(" ").includes("-") ? holes : ""), options).rows, 1e-9);
  };
  agree(model.sample(50, { seed: 7, skip: 3 }), "sample kinds.json -n 50 -seed 7 -skip 3");
  agree(model.sample(50, { where: { Name: "möller", count: 2 } }), "sample kinds.json -n 50 -where name=Möller,count=2");
  agree(model.score(table).logDensity, "score kinds.json -", { columns: ["log_density"] });
  agree(model.score(table).tail, "score kinds.json -", { columns: ["tail"] });
  agree(model.impute(table).rows, "impute kinds.json -");
  agree(model.impute(table, { draws: 3, seed: 5 }).rows, "impute kinds.json - -draws 3 -seed 5");
  const inner = { columns: ["x", "count", "price"] };
  const paths = model.simulate(4, { keep: 2, method: "exact" });
  assert.deepEqual([paths.width, paths.columns, paths.notes.length], [3, inner.columns, 1]);
  agree(paths.paths, "simulate kinds.json -n 4 -keep 2 -method exact", inner);
  assert.equal(model.simulate(table, { keep: 2 }).paths.filter(Number.isFinite).length, 4 * 2 * 3);
});

test("tables keep their labels and gaps", () => {
  const text = "size,colour,code\n1.5,red,3\n4,blue,3\n2.25,,4\n0.5,red,4\n7,red,3\n";
  const table = sbridge.readTable(text, { categorical: ["code"] });
  assert.deepEqual([table.levels, [...table.rows.subarray(3, 9)]], [[[], ["red", "blue"], ["3", "4"]], [4, 1, 0, 2.25, NaN, 1]]);
  assert.equal(sbridge.writeTable(table), text);
  assert.deepEqual(sbridge.readTable(text, { missing: ["7"], skipIncomplete: true, plain: true }).rows, Float64Array.of(1.5, 3, 4, 3, 2.25, 4, 0.5, 4));
});

test("levels are matched by their labels", () => {
  /** @type {(name: number) => Float64Array} */
  const row = (name) => Float64Array.of(NaN, name, 2, 0, 1, 4.5);
  /** @type {(name: number) => import("../web/sbridge.js").Table} */
  const other = (name) => ({ rows: row(name), width, columns, levels: [[], ["Möller", "Meier", "Müller"], [], [], [], []] });
  for (const [theirs, ours] of [[0, 2], [2, 0], [1, -1], [3, -1], [NaN, NaN]]) {
    assert.deepEqual(model.score(other(theirs)), model.score(row(ours)));
  }
  assert.match(sbridge.writeTable(model.impute(other(1))), /\d,Meier,2,0,1,4.5\n$/);
});

test("a fit finds the kinds that the command finds", () => {
  const text = sbridge.writeTable({ rows: model.sample(600), width, columns, levels }) + holes.slice(holes.indexOf("\n") + 1);
  const table = sbridge.readTable(text, { missing: ["-999"], categorical: ["count"] });
  const fitted = sbridge.fit(table, { components: 2 });
  command("fit - -k 2 -missing -999 -categorical count -o fitted.json", text);
  assert.deepEqual(fitted.kinds, sbridge.load(readFileSync("fitted.json")).kinds);
  assert.deepEqual([fitted.levels, fitted.missing, fitted.report?.gapRows], [table.levels, ["-999"], 4]);
  const numbers = sbridge.readTable(text, { plain: true, skipIncomplete: true, columns: ["x", "count"] });
  assert.match(sbridge.fit(numbers, { components: 2, categorical: ["count"] }).kinds[1], /^category/);
  assert.deepEqual(sbridge.fit(numbers, { components: 2, plain: true }).kinds, ["real numbers", "real numbers"]);
});

test("explanations are the command's", () => {
  const { suspect, expected, shares } = model.explain(sbridge.readTable(holes, { like: model }));
  const lines = command("score kinds.json - -explain", holes).trim().split("\n").slice(1);
  assert.equal(lines.length, suspect.length);
  lines.forEach((line, i) => {
    const [name, cell] = line.split(",").slice(-2);
    const own = shares.subarray(i * width, (i + 1) * width);
    assert.deepEqual([columns?.[suspect[i]], own.indexOf(Math.max(...own))], [name, suspect[i]]);
    assertNear([expected[i]], [name === "name" ? (levels?.[1].indexOf(cell) ?? NaN) : Number(cell)], 1e-9);
  });
});

test("the levels of a Windows-1252 file match those of like", () => {
  const read = (/** @type {string | Uint8Array} */ file) => sbridge.readTable(file, { like: model }).rows;
  assert.deepEqual(read(Buffer.from(holes, "latin1")), read(holes));
});

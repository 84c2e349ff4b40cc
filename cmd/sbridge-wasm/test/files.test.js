// The calls that keep a file's ids, labels and incomplete rows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "../web/sbridge.js";

const sbridge = await open();
const text = 'id,x,label,y\na,1.5,"one, two",2\nb,,three,4\nc,2.5,four,7\n';

test("a table is written back with a row for each row of its file", () => {
  const table = sbridge.readTable(text, { columns: ["x", "y"], skipIncomplete: true });
  const { carried, places, lines, skipped } = table.origin;
  assert.deepEqual([carried, places, [...lines], skipped], [["id", "label"], [1, 3], [2, 4], 1]);
  assert.equal(sbridge.writeTable({ ...table, rows: table.rows.map((x) => 2 * x) }), 'id,label,x,y\na,"one, two",3,4\nb,three,,\nc,four,5,14\n');
  assert.throws(() => sbridge.writeTable({ ...table, rows: new Float64Array(2) }), /leave out origin/);
  assert.equal(sbridge.writeTable({ ...table, origin: undefined }), "x,y\n1.5,2\n2.5,7\n");
});

test("a row with a gap keeps its other cells", () => {
  assert.equal(sbridge.writeTable(sbridge.readTable(text, { ignore: ["id", "label"] })).split("\n")[2], "b,three,,4");
});

test("readHeader names every column", () => {
  assert.deepEqual(sbridge.readHeader(text), ["id", "x", "label", "y"]);
  assert.deepEqual(sbridge.readHeader("1,2\n3,4\n"), ["", ""]);
});

test("the calls on files refuse what the command does", () => {
  const model = sbridge.fit({ ...sbridge.shape("moons", 200), columns: ["x", "y"] }, { components: 2, covariance: "diag", plain: true });
  assert.throws(() => model.transportFile(text, { name: "a.csv" }), /a\.csv, line 3.*skipIncomplete/);
  assert.deepEqual(model.transportFile(text, { skipIncomplete: true }).notes, ["left the results of 1 incomplete row empty"]);
  assert.throws(() => model.scoreFile(text, { below: 0.01 }), /no tail/);
  assert.throws(() => model.scoreFile(text, { below: 2 }), /between 0 and 1/);
  assert.throws(() => model.imputeFile("u,v\n1,2\n"), /no column is named/);
});

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { open } from "../web/sbridge.js";
import { assertNear, setting } from "./support.js";

const sbridge = await open();

// Two kinds move right over four days, and the upper one grows.
const noise = sbridge.shape("moons", 800).rows;
const lines = Array.from({ length: 800 }, (_, i) => {
  const day = Math.floor(i / 200);
  const high = i % 200 < 100 + 20 * day;
  return `${day},${day + 0.3 * noise[2 * i]},${(high ? 3 : -3) + 0.3 * noise[2 * i + 1]},${high ? "high" : "low"}\n`;
});
const cells = `day,x,y,kind\n${lines.join("")}`;
const course = sbridge.fitCourse(sbridge.readTable(cells, { group: "day", plain: true }), { relax: "source", scale: "uniform", bend: 0.5 });
const starts = Float64Array.of(1, 3, 1, -3);
writeFileSync("cells.csv", cells);
writeFileSync("starts.csv", "x,y\n1,3\n1,-3\n");
writeFileSync("course.json", course.save());

test("a course describes itself, and loads again", () => {
  const copy = sbridge.loadCourse(course.save());
  assert.deepEqual([copy.times, copy.bend, copy.columns], [[0, 1, 2, 3], 0.5, ["x", "y"]]);
  assert.deepEqual([course.report?.steps.length, course.report?.leftOut.map((left) => left.time)], [3, [1, 2]]);
  assert.ok(course.report?.steps[0].parts.length);
});

test("results of a course are the command's", () => {
  const fates = course.fates(starts, sbridge.readTable(cells, { like: course, group: "kind" }), { start: 1, time: 2 });
  assert.deepEqual(fates.columns, ["high", "low"]);
  for (const [line, got] of Object.entries({
    "transport course.json starts.csv -start 1 -time 1.5 -seed 3": course.transport(starts, { start: 1, time: 1.5, seed: 3 }),
    "transport course.json starts.csv -start 1 -time 0 -mean": course.mean(starts, { start: 1, time: 0 }),
    "transport course.json starts.csv -start 1 -time 2 -growth": course.growth(starts, { start: 1, time: 2 }),
    "transport course.json starts.csv -start 1 -time 2 -fates cells.csv -by kind": fates.rows,
    "sample course.json -n 5 -time 2": course.sample(5, { time: 2 }),
    "simulate course.json -from starts.csv -start 1 -time 2 -keep 3": course.simulate(starts, { start: 1, time: 2, keep: 3 }).paths,
  })) {
    execFileSync(setting("SBRIDGE_COMMAND"), `${line} -o out.npy`.split(" "), { stdio: "pipe" });
    assertNear(got, sbridge.readTable(readFileSync("out.npy")).rows, 1e-9);
  }
});

test("a wrong call to a course says what is wrong", () => {
  assert.throws(() => course.transport(starts, { time: 9 }), /runs from 0 to 3/);
  assert.throws(() => sbridge.load(course.save()), /loadCourse/);
  assert.throws(() => sbridge.fitCourse(sbridge.shape("moons", 50)), /groups/);
  assert.throws(() => sbridge.fitCourse(sbridge.readTable(cells, { group: "kind" })), /as a number/);
});

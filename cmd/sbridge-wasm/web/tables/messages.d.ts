// What the page and its workers send each other.

import type { Progress, Table } from "../sbridge.js";

/** A file's bytes are read once, when it is opened, so a later change on disk does no harm. */
export interface OpenFile {
  name: string;
  bytes: Uint8Array;
}

export type Kind = "number" | "category" | "out";

export interface Column {
  /** What the library's options call it: its name or, if that will not do, its number. */
  key: string;
  name: string;
  kind: Kind;
  /** A few words on what it holds. */
  detail: string;
}

/** What a table holds, when it is read as the user has chosen. */
export interface Survey {
  named: boolean;
  columns: Column[];
  rows: number;
  notes: string[];
  /** Why it cannot be read so. Another choice of kinds may help. */
  fault?: string;
}

/** A table, and the user's choices for reading it. */
export interface Source extends OpenFile {
  /** The kinds that the user has set, by the column's key. */
  chosen: Map<string, Kind>;
  missing: string[];
}

export interface OpenTable extends Source {
  /** Differs for each opening of a file. */
  id: number;
  survey: Survey;
}

/** A model of one table, a bridge between two, or a time course. */
export type ModelKind = "table" | "bridge" | "course";

export interface SavedModel {
  kind: ModelKind;
  text: string;
  /** How it was learnt, or where it is from. */
  notes: string[];
}

export interface OpenModel extends SavedModel {
  name: string;
  columns: readonly string[];
}

export type JobName = "generate" | "fill" | "flag" | "carry" | "course";

export interface Job {
  name: JobName;
  /** The table to work on. With an opened model, some jobs need none. */
  table?: OpenTable;
  /** What `table` is carried to. */
  target?: OpenTable;
  /** The key of the column of times. */
  clock: string;
  count: number;
  /** When in a course to generate rows. The default is its last time. */
  time?: number;
  below: number;
  /** A model to use in place of a new fit. */
  model?: SavedModel;
}

export interface Series {
  label: string;
  /** Its colour, as a class of style.css. */
  look: "given" | "made" | "faint";
  table: Table;
}

export interface Outcome {
  title: string;
  model: SavedModel;
  /** The CSV to save, and its name. */
  text: string;
  fileName: string;
  notes: string[];
  preview: Preview;
  series: Series[];
  /** For a time course, the paths' points at each time. */
  frames?: { time: number; table: Table }[];
}

export interface Preview {
  title: string;
  header: string[];
  rows: { text: string; marked?: boolean }[][];
}

export interface Tasks {
  survey(source: Source): Survey;
  openModel(file: OpenFile): OpenModel;
  run(job: Job): Outcome;
}

export type Reply = { progress: Progress } | { result: unknown } | { error: string };

/** Where sbridge.wasm is, its bytes, or the compiled module. */
export type ModuleSource = URL | BufferSource | WebAssembly.Module;

/**
 * Starts the module, by default from the sbridge.wasm beside this file. Every later call
 * is synchronous. Bad input throws an Error, and leaves the module and its models usable.
 */
export function open(source?: ModuleSource): Promise<Sbridge>;

export interface Sbridge {
  /** Learns a model whose end points have the law of the target. */
  fit(target: Table, options?: FitOptions): Model;
  /** Reads a model file, as `Model.save` and `sbridge fit` write it. */
  load(file: string | Uint8Array): Model;
  /** Learns a chain of bridges through the snapshots of a table of numbers, whose `groups` are its times. */
  fitCourse(table: Table, options?: CourseOptions): Course;
  /** Reads the model file of a time course, as `Course.save` and `sbridge fit -time` write it. */
  loadCourse(file: string | Uint8Array): Course;
  /** Reads delimited text or a .npy, as the command does. */
  readTable(file: string | Uint8Array, options?: ReadOptions): Table & { notes: string[]; origin: Origin };
  /** Returns the name of every column of a file, from its first lines. A column with no name has "". */
  readHeader(file: string | Uint8Array, options?: { name?: string }): string[];
  /**
   * Returns a table as CSV, with the labels of its levels. With an `origin`, it has a row for each row
   * of that file: first the carried cells, and then the table's row, or nothing for a skipped one.
   */
  writeTable(table: Table): string;
  /** Lists the built-in laws in the plane. */
  shapes(): { name: string; title: string }[];
  /** Draws n rows from a built-in law. */
  shape(name: string, n: number, options?: { seed?: number }): Table;
  /** The module's numeric kernels: vector ones if Go 1.27 or later built it, and otherwise portable ones. */
  readonly kernels: "SIMD128" | "portable";
  /** The size of the module's memory, which is reused but never shrinks. */
  readonly memoryBytes: number;
}

export interface Table {
  /** One row after another. A gap is NaN, and a category is the index of its level, or −1 for an unknown one. */
  rows: Float64Array;
  width: number;
  columns?: readonly string[];
  levels?: Levels;
  /** The codes that were read as gaps. A model that is fitted to the table remembers them. */
  missing?: readonly string[];
  /** One for each row. Only a fit uses them. */
  weights?: Float64Array;
  /** One for each row: its time, for `fitCourse`, or its label, for `fates`. With `groupLevels`, they are indexes into those. */
  groups?: Float64Array;
  groupLevels?: readonly string[];
  /** The file that `readTable` read. Only `writeTable` uses it. */
  origin?: Origin;
}

/** Where a table came from, and what its rows leave out. */
export interface Origin {
  /** The names of the file's other columns, such as ids and labels. */
  carried: readonly string[];
  /** For each column of the table, its place in the file, from 0. */
  places: readonly number[];
  /** For each row of the table, its line in the file, from 1. */
  lines: Float64Array;
  /** How many incomplete rows `skipIncomplete` left out. */
  skipped: number;
  /** A copy of the file, if anything is carried or skipped. */
  file?: Uint8Array;
}

/** How to read a file whose columns must be a model's. */
export type FileOptions = Pick<ReadOptions, "name" | "columns" | "ignore" | "missing">;

export interface TransportFileOptions extends FileOptions {
  /** Give a row with a gap an empty result. */
  skipIncomplete?: boolean;
  seed?: number;
}

export interface ScoreFileOptions extends FileOptions {
  /** Write only the rows whose tail is below this, each after its number from 0. */
  below?: number;
  /** Add the columns suspect and expected. */
  explain?: boolean;
}

/** What a command writes: its CSV, and its notes. */
export interface Written {
  text: string;
  notes: string[];
}

/** For each column, the labels of its levels, or an empty list if it holds numbers. */
export type Levels = readonly (readonly string[])[];

/**
 * Rows of a known width. A table's own width and names are checked against it, and its levels
 * are matched by their labels. A bare array must already number them as the model does.
 */
export type Rows = Float64Array | Table;

export interface FitOptions {
  /** A sample of the starts. Without it they are normal. */
  from?: Rows;
  /** A sample at the time `at`·T, from which the fit chooses eps and b. It needs `from`. */
  via?: Rows;
  at?: number;
  /** Let the proportions of one side change. It needs `from`, or a course. */
  relax?: "source" | "target";
  /** About the scaled distance beyond which changing a proportion is cheaper than moving rows. The default is 1. */
  reach?: number;
  /** Hold rows out for tail probabilities, although `components` and `covariance` are both given. */
  tail?: boolean;
  /** Take every column as real numbers, and refuse gaps and levels. By default the fit finds the kind of each column. */
  plain?: boolean;
  /** Columns whose numbers are codes, however many there are: names, or numbers from "1". */
  categorical?: string[];
  /** By default the number and the kind of components are chosen on held-out rows. */
  components?: number;
  covariance?: "diag" | "full";
  /** How rows become the coordinates of the process. The default is "columns". */
  scale?: "columns" | "uniform" | "none";
  /** Model only this many principal components. */
  pca?: number;
  /** The rate of the base process dX = b(m − X)dt + Σ^½ dW: 1, or 0 with `from`. */
  b?: number;
  /** Its level: one number for all coordinates, or one for each. The default is [0]. */
  m?: number[];
  /** Σ = eps·I. By default Σ is chosen from the data. */
  eps?: number;
  /** Σ in place of eps: its rows, or one row with its diagonal. */
  sigma?: number[][];
  /** The horizon. It is chosen from the data, or is 1 with `from`. */
  T?: number;
  objective?: "likelihood" | "stationary" | "coupling";
  optimizer?: "lbfgs" | "nelder-mead";
  /** A model of like data, whose components the fit starts from. */
  init?: Model;
  seed?: number;
  /** Called often. It must not call the module. If it throws, the fit stops and throws the same. */
  onProgress?: (progress: Progress) => void;
}

export interface Progress {
  /** "searching", "tuning" or "finishing". */
  stage: string;
  components: number;
  /** Comparable only within one stage. */
  loss: number;
}

export interface ReadOptions {
  /** The file's name, for messages. */
  name?: string;
  /** The only columns to use, those to leave out, and that of the weights: names, or numbers from "1". */
  columns?: string[];
  ignore?: string[];
  weights?: string;
  /** The column of times or labels, which becomes the table's `groups` and is not among its rows. */
  group?: string;
  /** Read only the columns of numbers, and refuse gaps. By default text becomes levels, and a gap NaN. */
  plain?: boolean;
  /** Columns of a text table to read as levels, whatever they hold. */
  categorical?: string[];
  /** More values that stand for a gap, such as "-999". */
  missing?: string[];
  /** Leave out rows with a gap. */
  skipIncomplete?: boolean;
  /** A model or table whose columns, levels and missing codes to take. Columns are matched by name where both have names. */
  like?: Pick<Table, "width" | "columns" | "levels" | "missing">;
}

export interface Description {
  readonly width: number;
  readonly columns?: readonly string[];
  /** The kind of each column in words, such as "whole numbers; at least 0". The model file has the details. */
  readonly kinds: readonly string[];
  /** What the numbers of a category stand for in the model's rows. An empty label is not in use. */
  readonly levels?: Levels;
  readonly missing?: readonly string[];
  /** Whether it has categories, spikes, maps or relations. It then has no `mean`, `drift`, `given`, or `at` before 1. */
  readonly latent: boolean;
  readonly components: number;
  readonly covariance: "diag" | "full";
  /** A model fitted with `from` has a "sample" start, and so no law of its own. */
  readonly source: "normal" | "sample";
  /** The horizon. */
  readonly T: number;
}

export interface Model extends Description {
  /** How the fit went. A loaded model has no report. */
  readonly report?: Report;
  /** Draws n exact rows, from the normal start. */
  sample(n: number, options?: SampleOptions): Float64Array;
  /** Draws where each row goes. */
  transport(rows: Rows, options?: TimeOptions & StreamOptions): Float64Array;
  /** Returns the mean of what `transport` draws. */
  mean(rows: Rows, options?: TimeOptions): Float64Array;
  /** Returns the factor by which the population at each row grows, with the mean 1 over the source. It needs `relax: "source"`. */
  growth(rows: Rows): Float64Array;
  /** Returns a table with each row's probability of ending among each label of `ends`, which are its `groups`. */
  fates(rows: Rows, ends: Table): Table;
  /** Returns the drift at each row, in the data's units per unit of time. */
  drift(rows: Rows, options?: TimeOptions): Float64Array;
  /** Follows a number of paths from the normal start, or one path from each row. */
  simulate(starts: number | Rows, options?: SimulateOptions): Paths;
  /** Scores the cells that each row has; with `given`, as the end point from the same row of those starts. */
  score(rows: Rows, options?: { given?: Rows }): Scores;
  /** Finds the cell of each row that fits the others worst. An ordinary row has one too, so look at its tail first. */
  explain(rows: Rows): Explanations;
  /** Fills the gaps. The levels of the result are the model's, and then any others of the table. */
  impute(rows: Rows, options?: ImputeOptions): Table;
  /** Returns what `sbridge transport` writes for a file: a row for each row, with ids and labels kept. */
  transportFile(file: string | Uint8Array, options?: TransportFileOptions & TimeOptions): Written;
  /** Returns what `sbridge impute` writes for a file: every cell as it was, but for the gaps. */
  imputeFile(file: string | Uint8Array, options?: FileOptions): Written;
  /** Returns what `sbridge score` writes for a file. */
  scoreFile(file: string | Uint8Array, options?: ScoreFileOptions): Written;
  /** Returns the model file. */
  save(): string;
  /** Releases the model now, which the garbage collector otherwise does in time. */
  free(): void;
}

export interface CourseOptions extends Omit<FitOptions, "from" | "via" | "at" | "init" | "categorical" | "tail"> {
  /** How far paths curve: 0 is straight, and 1 follows a spline. By default it is chosen by leaving snapshots out. */
  bend?: number;
}

/** The model of a time course. Its methods are those of a Model, in the course's own time. */
export interface Course extends Pick<Model, "width" | "columns" | "missing" | "save" | "free"> {
  /** The times of the snapshots. */
  readonly times: readonly number[];
  readonly bend: number;
  readonly report?: CourseReport;
  /** Draws n rows of the population at a time. */
  sample(n: number, options: { time: number } & StreamOptions): Float64Array;
  transport(rows: Rows, options?: PeriodOptions & StreamOptions): Float64Array;
  transportFile(file: string | Uint8Array, options?: TransportFileOptions & PeriodOptions): Written;
  mean(rows: Rows, options?: PeriodOptions): Float64Array;
  growth(rows: Rows, options?: PeriodOptions): Float64Array;
  /** The rows of `ends` are seen at `time`. */
  fates(rows: Rows, ends: Table, options?: PeriodOptions): Table;
  /** Keeps evenly spaced times from `start` to `time`, with both: by default ten for each step, and the first. */
  simulate(starts: number | Rows, options?: PeriodOptions & StreamOptions & { keep?: number }): Paths;
}

export interface PeriodOptions {
  /** When the rows are seen. The default is the first time of the course. */
  start?: number;
  /** When to stop, which may be before `start`. The default is the last time. */
  time?: number;
}

export interface CourseReport extends Pick<Report, "notes" | "noteKinds"> {
  /** The fit from each snapshot to the next. */
  steps: Report[];
  /** Energy distances to each inner snapshot, left out: from its prediction, from one with no bend, and from the snapshot before. */
  leftOut: { time: number; distance: number; straight: number; unmoved: number }[];
}

export interface Report {
  /** In nats a row. */
  loss: number;
  heldOutLoss?: number;
  iterations: number;
  converged: boolean;
  /** How many rows of the target have gaps, and how many gaps they have. */
  gapRows: number;
  gapCells: number;
  /** The rows of the target and of `from`, from 0, that were too far out to use. */
  wild: number[];
  wildSource: number[];
  /** With `from`: the standard deviation that a draw adds to each column. */
  noise?: number[];
  /** With `from`: the energy distance from the moved source to the target, in noise floors. Up to 5 is a match. */
  mismatch?: number;
  /** With `relax`: the main clusters of that side, from the one that grew most, each with its mean row and its share of the rows. */
  parts: { center: number[]; share: number; growth: number }[];
  /** Sentences about anything that was dropped, changed or left unfinished. */
  notes: string[];
  /** What each note is about, such as "misses-target", for a program to test. */
  noteKinds: string[];
}

export interface TimeOptions {
  /** The time, as a fraction of T. The default is 1, but 0 for `drift`. */
  at?: number;
}

export interface StreamOptions {
  /** The default is 1, as in the command. The same seed gives the same draw. */
  seed?: number;
  /** Start at this row of the seed's draw, to continue or split it. */
  skip?: number;
}

export interface SampleOptions extends TimeOptions, StreamOptions {
  /** Draw only rows that have these cells: a number, or the label of a level. Columns with no names are x1, x2, … */
  where?: Record<string, number | string | boolean>;
}

export interface ImputeOptions {
  /** Give each row this many times, with its gaps drawn. By default a gap gets its median, or its likeliest level. */
  draws?: number;
  seed?: number;
}

export interface SimulateOptions extends StreamOptions {
  /** The number of evenly spaced times to keep, of which the last is T. The default is 10. */
  keep?: number;
  /** "euler", the default, takes steps. "exact" draws the end point and the path to it. */
  method?: "euler" | "exact";
  /** The default leaves no visible bias. */
  steps?: number;
}

export interface Paths {
  times: Float64Array;
  /** Column j of path i at times[k] is at (i·times.length + k)·width + j. */
  paths: Float64Array;
  /** The paths of a latent model are in its own coordinates, and have only the columns with one. A note says so. */
  width: number;
  columns?: readonly string[];
  notes: string[];
}

export interface Scores {
  /** In the data's units. */
  logDensity: Float64Array;
  /** An estimate of the numerical error of logDensity. */
  error: Float64Array;
  /** The share of rows like the fitted ones that would score lower, if the model knows it. */
  tail?: Float64Array;
}

export interface Explanations {
  /** The number of the column that is most to blame, from 0, or −1 for a row of nothing but gaps. */
  suspect: Float64Array;
  /** That column's median given the other cells, or the number of its likeliest level. */
  expected: Float64Array;
  /** Each cell's share of the blame, laid out as the rows are. */
  shares: Float64Array;
}

// Schrödinger bridges in a browser or in Node. sbridge.d.ts documents every call.

import { Runtime, typeName } from "./runtime.js";

/** @import * as api from "./sbridge.js" */
/** @typedef {{ handle: number, generation: number }} Ticket Where the Go program holds a model. */

/** @type {typeof api.open} */
export async function open(source = new URL("./sbridge.wasm", import.meta.url)) {
  const runtime = new Runtime(await compile(source));
  return {
    fit: (target, options) => new Model(runtime, fit(runtime, target, options, false)),
    fitCourse: (table, options) => new Course(runtime, fit(runtime, table, options, true)),
    load: (file) => new Model(runtime, runtime.call("load", { file: asBytes(file) })),
    loadCourse: (file) => new Course(runtime, runtime.call("load", { file: asBytes(file), course: true })),
    readTable(file, options) {
      const { like, ...rest } = checked(options);
      const layout = like && { width: required("like.width", like.width), columns: like.columns, levels: like.levels, missing: like.missing };
      const bytes = asBytes(file);
      const table = runtime.call("readTable", { file: bytes, options: { ...rest, like: layout } });
      table.origin.file = table.origin.carried.length + table.origin.skipped > 0 ? bytes.slice() : undefined;
      return table;
    },
    readHeader: (file, options) => runtime.call("readHeader", { file: asBytes(file), options }),
    writeTable: (table) => runtime.call("writeTable", { table: asTable(table) }),
    shapes: () => runtime.call("shapes", {}),
    shape: (name, n, options) => runtime.call("shape", { name, n: required("n", n), options }),
    kernels: runtime.call("kernels", {}),
    get memoryBytes() {
      return runtime.memoryBytes;
    },
  };
}

/**
 * @param {Runtime} runtime
 * @param {api.Table} target
 * @param {api.FitOptions | undefined} options
 * @param {boolean} course
 */
function fit(runtime, target, options, course) {
  const { onProgress, init, from, via, ...rest } = checked(options);
  if (onProgress !== undefined && typeof onProgress !== "function") throw new TypeError("onProgress must be a function");
  if (init instanceof Course) throw new TypeError("init must not be a time course");
  const handle = init === undefined ? undefined : Fitted.handleOf(init, runtime);
  const settings = { ...rest, from: asTable(from), via: asTable(via), init: handle };
  return runtime.call("fit", { target: asTable(target), course, options: settings }, onProgress);
}

/** @param {api.ModuleSource} source */
async function compile(source) {
  if (source instanceof WebAssembly.Module) return source;
  if (!(source instanceof URL)) return WebAssembly.compile(source);
  if (source.protocol === "file:") {
    const files = "node:fs/promises"; // only Node comes here, so bundlers are told to leave the import alone
    const { readFile } = await import(/* webpackIgnore: true */ /* @vite-ignore */ files);
    return WebAssembly.compile(await readFile(source));
  }
  const response = await fetch(source);
  if (!response.ok) throw new Error(`cannot fetch ${source}: status ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** What a model and a course share. */
class Fitted {
  /** @type {FinalizationRegistry<[Runtime, Ticket]>} */
  static #forgotten = new FinalizationRegistry(([runtime, ticket]) => release(runtime, ticket));
  #runtime;
  /** @type {Ticket} */
  #ticket;
  /** @type {string | undefined} */
  #file;

  /**
   * @param {Runtime} runtime
   * @param {{ handle: number, file: string, about: Pick<api.Description, "width" | "columns" | "missing"> }} kept
   */
  constructor(runtime, { handle, file, about }) {
    this.#runtime = runtime;
    this.#ticket = { handle, generation: runtime.generation };
    this.#file = file;
    this.width = about.width;
    this.columns = about.columns;
    this.missing = about.missing;
    Fitted.#forgotten.register(this, [runtime, this.#ticket], this);
  }

  /**
   * Returns a model's handle, and first loads it again if the Go program has been restarted.
   * @param {unknown} model
   * @param {Runtime} runtime
   */
  static handleOf(model, runtime) {
    if (!(model instanceof Fitted) || model.#runtime !== runtime) throw new TypeError("init must be a model from the same open()");
    const file = model.save();
    if (model.#ticket.generation !== runtime.generation) {
      model.#ticket.handle = runtime.call("load", { file: asBytes(file), course: model instanceof Course }).handle;
      model.#ticket.generation = runtime.generation;
    }
    return model.#ticket.handle;
  }

  /**
   * @protected
   * @param {string} name
   * @param {{ n: unknown } | { rows: unknown } | { file: Uint8Array }} input
   * @param {object} [options]
   */
  call(name, input, options) {
    return this.#runtime.call(name, { model: Fitted.handleOf(this, this.#runtime), ...input, options });
  }

  /** @type {(rows: api.Rows, options?: api.TimeOptions & api.PeriodOptions & api.StreamOptions) => Float64Array} */
  transport(rows, options) {
    return this.call("transport", { rows: asTable(rows) }, options);
  }

  /** @type {(rows: api.Rows, options?: api.TimeOptions & api.PeriodOptions) => Float64Array} */
  mean(rows, options) {
    return this.call("mean", { rows: asTable(rows) }, options);
  }

  /** @type {(file: string | Uint8Array, options?: api.TransportFileOptions & api.TimeOptions & api.PeriodOptions) => api.Written} */
  transportFile(file, options) {
    return this.call("transportFile", { file: asBytes(file) }, options);
  }

  /** @type {api.Course["growth"]} */
  growth(rows, options) {
    return this.call("growth", { rows: asTable(rows) }, options);
  }

  /** @type {api.Course["fates"]} */
  fates(rows, ends, options) {
    return this.call("fates", { rows: asTable(rows) }, { ...checked(options), ends: asTable(ends) });
  }

  save() {
    if (this.#file === undefined) throw new Error("the model has been freed");
    return this.#file;
  }

  free() {
    release(this.#runtime, this.#ticket);
    Fitted.#forgotten.unregister(this);
    this.#file = undefined;
  }
}

/** @implements {api.Model} */
class Model extends Fitted {
  /**
   * @param {Runtime} runtime
   * @param {{ handle: number, file: string, about: api.Description, report?: api.Report }} kept
   */
  constructor(runtime, kept) {
    super(runtime, kept);
    const { about, report } = kept;
    this.kinds = about.kinds;
    this.levels = about.levels;
    this.latent = about.latent;
    this.components = about.components;
    this.covariance = about.covariance;
    this.source = about.source;
    this.T = about.T;
    this.report = report;
  }

  /** @type {api.Model["sample"]} */
  sample(n, options) {
    for (const [name, cell] of Object.entries(checked(options).where ?? {})) required(`where.${name}`, cell);
    return this.call("sample", { n: required("n", n) }, options);
  }

  /** @type {api.Model["drift"]} */
  drift(rows, options) {
    return this.call("drift", { rows: asTable(rows) }, options);
  }

  /** @type {api.Model["simulate"]} */
  simulate(starts, options) {
    return this.call("simulate", typeof starts === "number" ? { n: starts } : { rows: asTable(starts) }, options);
  }

  /** @type {api.Model["score"]} */
  score(rows, options) {
    const { given, ...rest } = checked(options);
    return this.call("score", { rows: asTable(rows) }, { ...rest, given: asTable(given) });
  }

  /** @type {api.Model["explain"]} */
  explain(rows) {
    return this.call("explain", { rows: asTable(rows) });
  }

  /** @type {api.Model["scoreFile"]} */
  scoreFile(file, options) {
    return this.call("scoreFile", { file: asBytes(file) }, options);
  }

  /** @type {api.Model["imputeFile"]} */
  imputeFile(file, options) {
    return this.call("imputeFile", { file: asBytes(file) }, options);
  }

  /** @type {api.Model["impute"]} */
  impute(rows, options) {
    return this.call("impute", { rows: asTable(rows) }, options);
  }
}

/** @implements {api.Course} */
class Course extends Fitted {
  /**
   * @param {Runtime} runtime
   * @param {{ handle: number, file: string, about: api.Course, report?: api.CourseReport }} kept
   */
  constructor(runtime, kept) {
    super(runtime, kept);
    this.times = kept.about.times;
    this.bend = kept.about.bend;
    this.report = kept.report;
  }

  /** @type {api.Course["sample"]} */
  sample(n, options) {
    return this.call("sampleCourse", { n: required("n", n) }, options);
  }

  /** @type {api.Course["simulate"]} */
  simulate(starts, options) {
    return this.call("simulateCourse", typeof starts === "number" ? { n: starts } : { rows: asTable(starts) }, options);
  }
}

/**
 * @param {Runtime} runtime
 * @param {Ticket} ticket
 */
function release(runtime, { handle, generation }) {
  if (generation === runtime.generation) runtime.call("free", { model: handle });
}

/**
 * Makes a table of bare rows. Go checks the rest.
 * @param {api.Rows | undefined} rows
 */
function asTable(rows) {
  return rows === undefined || typeName(rows) === "Object" ? rows : { rows };
}

/** @param {string | Uint8Array} file */
function asBytes(file) {
  if (typeof file === "string") return new TextEncoder().encode(file);
  if (typeName(file) !== "Uint8Array") throw new TypeError("the file must be a string or a Uint8Array");
  return new Uint8Array(file.buffer, file.byteOffset, file.length); // Node's Buffer would turn itself into JSON
}

/**
 * @template {object} Options
 * @param {Options | undefined} options
 * @returns {Partial<Options>}
 */
function checked(options) {
  if (options !== undefined && typeName(options) !== "Object") throw new TypeError("options must be an object");
  return options ?? {};
}

/**
 * @template Value
 * @param {string} name
 * @param {Value} value
 */
function required(name, value) {
  if (value === undefined) throw new TypeError(`${name} is missing`);
  return value;
}

// Runs the Go program, and carries calls to it. internal/api describes their form.

import "./wasm_exec.js";

/** @typedef {import("./sbridge.js").Progress} Progress */
/** @typedef {Float64Array | Uint8Array | string} Bulk What travels beside the JSON. */

/**
 * @typedef {object} Call
 * @property {Bulk[]} slots Numbered from 1, so that a missing slot is 0 to Go.
 * @property {(progress: Progress) => void} [onProgress]
 * @property {{ cause: unknown }} [thrown] What onProgress threw.
 */

const decoder = new TextDecoder();

export class Runtime {
  /** Counts the starts of the program. A model's handle is good for only one. */
  generation = 0;
  #module;
  /** @type {{ go: Go, memory: WebAssembly.Memory, serve: (name: string, json: string) => string } | undefined} */
  #program;
  /** @type {Call | undefined} */
  #call;

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    this.#module = module;
    this.#start();
  }

  get memoryBytes() {
    return this.#program?.memory.buffer.byteLength ?? 0;
  }

  /**
   * Carries out an operation, and returns its result or throws its error.
   * @param {string} name
   * @param {object} args
   * @param {Call["onProgress"]} [onProgress]
   * @returns {any}
   */
  call(name, args, onProgress) {
    if (this.#call) throw new Error("sbridge cannot be called from onProgress");
    /** @type {Call} */
    const call = { slots: [""], onProgress };
    const text = this.#exchange(name, encode(args, call.slots), call);
    if (call.thrown) throw call.thrown.cause;
    const reply = JSON.parse(text, (_, value) => (value?.$slot ? call.slots[value.$slot] : (value ?? undefined)));
    if (reply.error) throw new Error(reply.error);
    return reply.result;
  }

  /**
   * Go recovers from a panic, but not from a lack of memory. The program is then
   * dropped, and the next call starts another.
   * @param {string} name
   * @param {string} json
   * @param {Call} call
   */
  #exchange(name, json, call) {
    const { go, serve } = this.#program ?? this.#start();
    this.#call = call;
    try {
      const text = serve(name, json);
      if (go.exited) throw new Error("the Go program exited");
      return text;
    } catch (cause) {
      for (const timer of go._scheduledTimeouts.values()) clearTimeout(timer);
      this.#program = undefined;
      this.generation++;
      throw new Error("the call was abandoned, most likely for lack of memory; try fewer rows", { cause });
    } finally {
      this.#call = undefined;
    }
  }

  #start() {
    const go = new Go();
    go.exit = () => {};
    const instance = new WebAssembly.Instance(this.#module, { ...go.importObject, sbridge: this.#imports() });
    /** @type {((name: string, json: string) => string) | undefined} */
    let serve;
    // main runs at once, up to the point where it waits for calls.
    Reflect.set(globalThis, "sbridgeStarted", (/** @type {typeof serve} */ entry) => void (serve = entry));
    go.run(instance);
    Reflect.deleteProperty(globalThis, "sbridgeStarted");
    if (!serve) throw new Error("the WebAssembly module is not sbridge.wasm");
    return (this.#program = { go, serve, memory: /** @type {WebAssembly.Memory} */ (instance.exports.mem) });
  }

  /**
   * The functions that main.go imports. Addresses arrive signed, and `>>> 0` mends that.
   * @returns {Record<string, (...args: number[]) => number | void>}
   */
  #imports() {
    const call = () => /** @type {Call} */ (this.#call);
    const heap = () => /** @type {ArrayBuffer} */ (this.#program?.memory.buffer);
    /** @type {(address: number, length: number) => Uint8Array} */
    const bytes = (address, length) => new Uint8Array(heap(), address >>> 0, length);
    return {
      read(address, slot) {
        const array = /** @type {Float64Array | Uint8Array} */ (call().slots[slot]);
        if (array.length > 0) bytes(address, array.byteLength).set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
      },
      newFloats: (n) => call().slots.push(new Float64Array(n)) - 1,
      writeFloats: (slot, at, address, n) => /** @type {Float64Array} */ (call().slots[slot]).set(new Float64Array(heap(), address >>> 0, n), at),
      writeText: (address, n) => call().slots.push(decoder.decode(bytes(address, n))) - 1,
      progress(address, n, components, loss) {
        try {
          call().onProgress?.({ stage: decoder.decode(bytes(address, n)), components, loss });
          return 1;
        } catch (cause) {
          call().thrown = { cause }; // an exception must not unwind through Go
          return 0;
        }
      },
    };
  }
}

/**
 * Returns arguments as JSON, and moves their arrays to slots. It refuses whatever JSON
 * would drop or turn into null, which Go would take for a request for the default.
 * @param {object} args
 * @param {Bulk[]} slots
 */
function encode(args, slots) {
  return JSON.stringify(args, function (key, value) {
    const listed = Array.isArray(this);
    const kind = typeName(value);
    if (kind === "Float64Array") return { $floats: slots.push(value) - 1, $length: value.length };
    if (kind === "Uint8Array" && key === "file") return { $bytes: slots.push(value) - 1, $length: value.length };
    const plain = kind === "Number" ? Number.isFinite(value) : ["Object", "Array", "String", "Boolean"].includes(kind);
    if (plain || (value === undefined && !listed)) return value;
    const name = listed ? `entry ${key} of an array` : key;
    throw new TypeError(`${name} cannot be ${kind === "Number" || value == null ? value : `of the type ${kind}`}`);
  });
}

/**
 * Unlike instanceof, this also knows the arrays of another frame or context.
 * @param {unknown} value
 */
export function typeName(value) {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** @import { Progress } from "../sbridge.js" */
/** @import { Reply, Tasks } from "./messages.js" */

/** Asks a worker to do tasks, which it does in order. */
export class Client {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {{ resolve: (result: any) => void, reject: (error: Error) => void, onProgress?: (progress: Progress) => void }[]} */
  #waiting = [];

  /**
   * @template {keyof Tasks} Name
   * @param {Name} task
   * @param {Parameters<Tasks[Name]>[0]} input
   * @param {(progress: Progress) => void} [onProgress]
   * @returns {Promise<ReturnType<Tasks[Name]>>}
   */
  ask(task, input, onProgress) {
    (this.#worker ??= this.#start()).postMessage({ task, input });
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject, onProgress }));
  }

  /**
   * Ends the worker, since a fit does not read its messages. Every waiting task fails.
   * @param {Error} reason
   */
  stop(reason) {
    if (this.#worker) this.#worker.onmessage = null;
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const { reject } of this.#waiting.splice(0)) reject(reason);
  }

  #start() {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onmessage = (/** @type {MessageEvent<Reply>} */ { data }) => {
      if ("progress" in data) this.#waiting[0].onProgress?.(data.progress);
      else if ("error" in data) this.#waiting.shift()?.reject(new Error(data.error));
      else this.#waiting.shift()?.resolve(data.result);
    };
    worker.onerror = () => this.stop(new Error("The page could not load its program. Check that it is still being served, and try again."));
    return worker;
  }
}

/** @import { Job, Reply } from "./messages.js" */

/** Runs one job at a time in a worker. A new job ends the one before. */
export class Fitter {
  /** @type {Worker | undefined} */
  #worker;
  #busy = false;

  /**
   * @param {Job} job
   * @param {(reply: Reply) => void} listen
   */
  run(job, listen) {
    if (this.#busy) this.#stop(); // a fit does not read its messages
    const worker = (this.#worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
    worker.onmessage = (/** @type {MessageEvent<Reply>} */ { data }) => {
      this.#busy = "progress" in data;
      listen(data);
    };
    worker.onerror = () => {
      this.#stop();
      listen({ error: "The fit could not start. Check that the page is still being served, and reload it." });
    };
    this.#busy = true;
    worker.postMessage(job);
  }

  #stop() {
    if (!this.#worker) return;
    this.#worker.onmessage = null;
    this.#worker.terminate();
    this.#worker = undefined;
  }
}

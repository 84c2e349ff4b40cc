// The clock of the animation, with its button and its slider.

import { element } from "./dom.js";

const CROSSING = 4000; // milliseconds from start to end
const FIRST = -0.1; // the clock runs from FIRST to LAST, so the particles rest at each end
const LAST = 1.35;

export class Player {
  #button = element("play");
  #slider = element("time", HTMLInputElement);
  #readout = element("time-value");
  #draw;
  #clock = 0;
  #frame = 0; // of the animation, or 0 when paused
  #held = matchMedia("(prefers-reduced-motion: reduce)").matches; // by the user's wish

  /** @param {(time: number) => void} draw */
  constructor(draw) {
    this.#draw = draw;
    this.#button.addEventListener("click", () => this.#hold(this.#frame !== 0));
    this.#slider.addEventListener("input", () => {
      this.#hold(true);
      this.#set(this.#slider.valueAsNumber);
    });
    this.#set(this.#held ? 1 : 0);
  }

  /** Plays from the start. If the user has paused, it stays at the time that they chose. */
  restart() {
    if (this.#held) return;
    this.#set(FIRST);
    this.#hold(false);
  }

  /** Stops until the next restart. */
  suspend() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    this.#button.textContent = "Play";
  }

  /** @param {boolean} held */
  #hold(held) {
    this.suspend();
    this.#held = held;
    if (held) return;
    this.#button.textContent = "Pause";
    /** @type {number | undefined} */
    let before;
    /** @param {number} now */
    const tick = (now) => {
      const clock = this.#clock + Math.min(now - (before ?? now), 200) / CROSSING;
      this.#set(clock > LAST ? FIRST : clock);
      before = now;
      this.#frame = requestAnimationFrame(tick);
    };
    this.#frame = requestAnimationFrame(tick);
  }

  /** @param {number} clock */
  #set(clock) {
    const time = Math.max(0, Math.min(1, (this.#clock = clock)));
    this.#slider.valueAsNumber = time;
    this.#readout.textContent = time.toFixed(2);
    this.#draw(time);
  }
}

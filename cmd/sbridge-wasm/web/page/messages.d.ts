// What the page and its worker say to each other.

import type { Progress } from "../sbridge.js";

/** The points at one end of the bridge. They lie in the plane. */
export type Cloud = { title: string } & ({ shape: string } | { drawing: Float64Array });

export interface Job {
  module: WebAssembly.Module;
  start: Cloud;
  end: Cloud;
  eps: number;
  /** The guide of an earlier outcome for the same clouds. */
  guide?: string;
}

/** Paths of particles, at evenly spaced times from 0 to 1. */
export interface Scene {
  /** Column j of particle i at time k is at 2·(i·times + k) + j. */
  paths: Float64Array;
  particles: number;
  times: number;
  /** Some rows of the end cloud. */
  target: Float64Array;
}

export interface Outcome {
  scene: Scene;
  model: Blob;
  samples: Blob;
  /** A model file whose components later fits of the same clouds start from. */
  guide: string;
  rows: number;
  components: number;
  seconds: number;
  notes: string[];
}

export type Reply = { progress: Progress } | { outcome: Outcome } | { error: string };

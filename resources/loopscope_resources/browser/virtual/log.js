// How far a run has got.

export const log = {
  /** The number of the frame that is under way. Loading is frame 0. */
  frame: 0,
  /** Milliseconds since the game began. */
  time: 0,
  /** Counts draw calls, and changes to the styles of elements. */
  shown: 0,
  /** @type {Set<string>} */
  engines: new Set(),
  /** @type {Set<string>} */
  notes: new Set(),
};

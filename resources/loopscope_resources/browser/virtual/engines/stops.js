// An engine's smoothing and cap would hide a stopped clock from the game, so they are set aside.

/** @type {[object: any, values: (ms: number) => object][]} */
const settings = [];

/**
 * @param {any} object
 * @param {(ms: number) => object} values Its fields for a stopped frame of this length.
 */
export function whileStopped(object, values) {
  settings.push([object, values]);
}

/**
 * Returns the function that puts the settings back.
 * @param {number} ms
 */
export function setAside(ms) {
  const saved = settings.map(([object, values]) => {
    const changes = Object.entries(values(ms)).filter(([name]) => name in object);
    const before = Object.fromEntries(changes.map(([name]) => [name, object[name]]));
    Object.assign(object, Object.fromEntries(changes));
    return () => Object.assign(object, before);
  });
  return () => saved.reverse().forEach((restore) => restore());
}

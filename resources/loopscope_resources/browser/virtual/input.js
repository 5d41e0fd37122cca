// Presses keys and buttons. The page makes the events itself, so each falls on an exact frame.

/** @typedef {{ key: string, code: string, keyCode: number }} Key */
/** @typedef {{ at: number, type: string, down: boolean, repeat: boolean, key: Key | null, button: number, x: number | null, y: number | null }} Input */

const START = /^\W*(click to |tap to )?(start|play|begin|new game|run game|go)\b.{0,12}$/i;
const BUTTON_BITS = [1, 4, 2];
/** @type {{ x: number, y: number } | undefined} */
let pointer;
let buttons = 0;
/** @type {Set<string>} */
const held = new Set();

/** @param {Element} element */
export function area(element) {
  const { width, height } = element.getBoundingClientRect();
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true })
    ? width * height
    : 0;
}

/** The canvases that can be seen, largest first. */
export function visibleCanvases() {
  return [...document.querySelectorAll("canvas")].filter(area).sort((a, b) => area(b) - area(a));
}

/** @param {string} label */
export function isStart(label) {
  return START.test(label.trim());
}

/**
 * Beside a canvas, a link such as "Play more" leads away from the game.
 * @param {Element} element
 */
export function leavesGame(element) {
  const isLink = element.matches('a[href]:not([href^="#"], [href^="javascript"])');
  return isLink && visibleCanvases().length > 0;
}

/** Where a player would click: a button that starts the game, or else somewhere on the game. */
function aim() {
  const buttonsShown = [
    ...document.querySelectorAll(
      "button, input[type=button], a, [onclick], [role=button], [class*=btn], [class*=button], [id*=start i], [id*=play i]",
    ),
  ];
  const start = buttonsShown
    .filter((each) => !leavesGame(each))
    .find((each) => isStart(each.textContent || each.getAttribute("value") || "") && area(each));
  const target = start ?? visibleCanvases()[0];
  if (!target) return pointer ?? { x: innerWidth / 2, y: innerHeight / 2 };
  if (pointer && document.elementFromPoint(pointer.x, pointer.y) === target) return pointer;
  target.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { left, top, width, height } = target.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

/** @type {(key: Key, down: boolean, repeat: boolean) => void} */
function pressKey(key, down, repeat) {
  if (down) held.add(key.key);
  else held.delete(key.key);
  const focused = document.activeElement ?? document.documentElement;
  // A canvas that takes the focus would have got it from the player's click.
  const focusable = visibleCanvases().find((canvas) => canvas.hasAttribute("tabindex"));
  const target = focused === document.body ? (focusable ?? focused) : focused;
  const modifiers = {
    shiftKey: held.has("Shift"),
    ctrlKey: held.has("Control"),
    altKey: held.has("Alt"),
  };
  const options = {
    ...key,
    ...modifiers,
    which: key.keyCode,
    repeat,
    bubbles: true,
    cancelable: true,
    composed: true,
    view: window,
  };
  const allowed = target.dispatchEvent(new KeyboardEvent(down ? "keydown" : "keyup", options));
  const typed = key.key === "Enter" ? key.keyCode : key.key.length === 1 && key.key.charCodeAt(0);
  if (down && allowed && typed) {
    target.dispatchEvent(
      new KeyboardEvent("keypress", { ...options, keyCode: typed, which: typed, charCode: typed }),
    );
  }
}

/** @param {Input} input */
function usePointer({ type, down, button, x, y }) {
  const from = pointer;
  if (x !== null && y !== null) pointer = { x, y };
  else if (down) pointer = aim();
  const to = pointer ?? aim();
  const target = document.elementFromPoint(to.x, to.y) ?? document.documentElement;
  const fire = (/** @type {string} */ action) => {
    const options = {
      ...{ clientX: to.x, clientY: to.y, screenX: to.x, screenY: to.y, button, buttons },
      ...{ movementX: to.x - (from ?? to).x, movementY: to.y - (from ?? to).y, detail: 1 },
      ...{ bubbles: true, cancelable: true, composed: true, view: window },
      ...{ pointerId: 1, pointerType: "mouse", isPrimary: true },
    };
    if (action === "click") return void target.dispatchEvent(new PointerEvent(action, options));
    target.dispatchEvent(new PointerEvent(`pointer${action}`, options));
    target.dispatchEvent(new MouseEvent(`mouse${action}`, options));
  };
  if (type === "move" || down) fire("move");
  if (type === "move") return;
  buttons = down ? buttons | BUTTON_BITS[button] : buttons & ~BUTTON_BITS[button];
  fire(down ? "down" : "up");
  if (!down && button === 0) fire("click");
}

/** @param {Input} input */
export function deliver(input) {
  if (input.key) pressKey(input.key, input.down, input.repeat);
  else usePointer(input);
}

export function installInput() {
  // These need a real click, and would fail where a player's would not.
  Element.prototype.setPointerCapture = Element.prototype.releasePointerCapture = () => {};
  Element.prototype.requestFullscreen = async () => {};
  /** @type {Element | null} */
  let locked = null;
  const lock = async (/** @type {Element | null} */ element) => {
    locked = await element;
    document.dispatchEvent(new Event("pointerlockchange"));
  };
  Object.defineProperty(Document.prototype, "pointerLockElement", { get: () => locked });
  Element.prototype.requestPointerLock = function () {
    return lock(this);
  };
  Document.prototype.exitPointerLock = () => void lock(null);
  Object.assign(globalThis, {
    open: () => null,
    alert() {},
    confirm: () => true,
    prompt: () => "",
  });
}

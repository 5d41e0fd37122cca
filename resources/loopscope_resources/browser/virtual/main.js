// Runs a page on a virtual clock, for `loopscope check`. It is driven by hosts/browser/virtual/tab.py.

/** @import { Plan } from "./player.js" */
import { onCommand, send } from "../common/link.js";
import { wrap } from "../common/wrap.js";
import { buttons, installButtons } from "./buttons.js";
import { installMatter } from "./engines/matter.js";
import { installOthers } from "./engines/others.js";
import { installP5 } from "./engines/p5.js";
import { installPhaser } from "./engines/phaser.js";
import { installInput } from "./input.js";
import { log } from "./log.js";
import { goOffline } from "./offline.js";
import { hidePage, installPainting, painting } from "./painting.js";
import { Player } from "./player.js";
import { installAnimations } from "./time/animations.js";
import { installClock, real } from "./time/clock.js";
import { hold, installLoads } from "./time/loads.js";
import { installOutside, outsideClocks } from "./time/outside.js";
import { installRandom } from "./time/random.js";
import { installSounds } from "./time/sounds.js";
import { installRecorder } from "./watch/calls.js";
import { report, takeRows } from "./watch/tracks.js";

const LAYOUT_PATIENCE_MS = 200; // a frame that is out of sight is never laid out
const { stringify } = JSON;

/** Observers of size and visibility first report in a real frame, and some games wait for them. */
function holdForLayout() {
  const release = hold(window === top ? undefined : LAYOUT_PATIENCE_MS);
  real.requestAnimationFrame(() => real.setTimeout(release));
}

/** Nobody reads it, and a game that logs on each frame would be many times slower to check. */
function silenceConsole() {
  for (const name of Object.keys(console)) wrap(console, name, () => () => {});
}

/** One would answer the page's requests itself, with scripts that are not watched. */
function refuseServiceWorkers() {
  const never = () => new Promise(() => {});
  wrap(globalThis.ServiceWorkerContainer?.prototype, "register", () => never);
}

/** @param {Plan & { held: number[], network: boolean }} plan */
export function start(plan) {
  const player = new Player(plan);
  /** @type {string[]} */
  const refused = [];
  painting.flat = painting.webgl = plan.paintUntil >= 0;
  silenceConsole();
  refuseServiceWorkers();
  if (!plan.network) goOffline((target) => refused.push(target));
  installClock();
  installRandom();
  installLoads();
  installSounds();
  installAnimations();
  installOutside(plan.network);
  installInput();
  installPainting();
  if (!plan.pictureGap) hidePage();
  installButtons();
  installMatter();
  installPhaser();
  installP5();
  installOthers();
  installRecorder(plan.held);
  addEventListener("load", holdForLayout);
  addEventListener("error", (event) => player.noteError(event.error ?? event.message));
  addEventListener("unhandledrejection", ({ reason }) => {
    if (!(reason instanceof DOMException)) player.noteError(reason); // such as a refusal to play sound
  });

  // Many games reload the page when they are over. That waits until we have its tracks.
  let destination = "";
  let mayLeave = false;
  Reflect.get(globalThis, "navigation")?.addEventListener(
    "navigate",
    (/** @type {any} */ event) => {
      const { url, sameDocument } = event.destination;
      if (sameDocument || !log.frame || mayLeave) return;
      event.preventDefault();
      if (new URL(url).origin !== location.origin) return;
      player.isLeaving = true;
      destination = url;
    },
  );

  /** @type {Record<string, (command: any) => unknown>} */
  const commands = {
    async advance({ from, until }) {
      const arrived = await player.advance(from, until);
      const { isLeaving, awaitsDownloads } = player;
      const [time, pictures] = [log.frame ? log.time : null, player.pictures.splice(0)];
      return stringify({ time, arrived, isLeaving, awaitsDownloads, pictures });
    },
    async finish() {
      const { times, stopped, shownAt, error } = player;
      return stringify({
        ...{ times, stopped, shownAt, error, buttons, refused },
        statements: report(),
        uncontrolled: await outsideClocks(),
        missedAt: painting.missedAt,
        engines: [...log.engines],
        notes: [...log.notes],
      });
    },
    rows: () => stringify(takeRows()),
    leave() {
      mayLeave = true;
      const page = (/** @type {string} */ url) => url.split("#")[0];
      if (page(destination) === page(location.href)) location.reload();
      else location.assign(destination);
    },
  };
  onCommand((command) => commands[command.name](command));
  if (!/^(about:blank|chrome-error:)/.test(location.href)) send("ready");
}

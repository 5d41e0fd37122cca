// Loopscope's browser recorder. Paste all of this into the page's console, then run one of:
//
//   loopscope.record()                    any page: ten seconds of animation frames
//   loopscope.record({ runner, engine })  a Matter 0.20 game: also its settings and updates
//   loopscope.record({ seconds: 60 })     loopscope.stop() ends it sooner
//
// It downloads a tape for `loopscope open`, and sends nothing anywhere.
globalThis.loopscope?.stop?.();
globalThis.loopscope = (() => {
  "use strict";
  const SETTINGS = [
    "delta", "maxFrameTime", "maxUpdates",
    "frameDeltaSmoothing", "frameDeltaSnapping", "frameDeltaHistorySize",
  ];
  const CHUNK_FRAMES = 2048;
  const MOST_STATES = 5000; // a tape may store only so many
  const LONGEST = 86400000;

  class Tape {
    constructor(header) {
      this.lines = [{ format: "loopscope-tape", version: 1, ...header }];
      this.frames = 0;
    }

    addFrame(row) {
      if (this.lines.at(-1).type !== "frames" || this.frames % CHUNK_FRAMES === 0) {
        this.lines.push({ type: "frames" });
      }
      for (const [name, value] of Object.entries(row)) {
        (this.lines.at(-1)[name] ??= []).push(...[value].flat());
      }
      this.frames += 1;
    }

    download(name) {
      const text = this.lines.map((line) => JSON.stringify(line) + "\n");
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob(text, { type: "application/octet-stream" }));
      link.download = name;
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    }
  }

  const between = (from, to) => Math.min(Math.max(to - from, 0), LONGEST);

  // Each watcher fills a tape, and returns the function that stops it.
  function watchPage(tape) {
    let last;
    let request = requestAnimationFrame(function onFrame(time) {
      request = requestAnimationFrame(onFrame);
      if (last !== undefined) tape.addFrame({ raw_delta: between(last, time) });
      last = time;
    });
    return () => cancelAnimationFrame(request);
  }

  function watchMatter(tape, runner, engine) {
    let last, written, mark, row;
    let states = 0;

    function beforeTick() {
      if (!last) return; // the first tick only supplies the state that the tape starts from
      const settings = Object.fromEntries(SETTINGS.map((name) => [name, runner[name]]));
      const { state } = last;
      // The buffer jumps if the game restarts its runner, or sets the buffer itself.
      const ceiling = runner.frameDelta + runner.delta * 1.5;
      const jumped = runner.timeBuffer !== Math.min(state.time_buffer + runner.frameDelta, ceiling);
      if (jumped) state.time_buffer = runner.timeBuffer - runner.frameDelta;
      const store = !written || (jumped && ++states < MOST_STATES);
      if (store || written !== JSON.stringify(settings)) {
        tape.lines.push({ type: "loop", policy: "matter", settings, state: store ? state : null });
        written = JSON.stringify(settings);
      }
      const raw_delta = between(last.time, runner.timeLastTick);
      row = { raw_delta, step: runner.delta, lead: 0, update_costs: [] };
      mark = performance.now();
    }

    function lap() {
      const previous = mark;
      mark = performance.now();
      return Math.round((mark - previous) * 1000) / 1000;
    }

    function afterTick() {
      if (row) {
        tape.addFrame({
          ...row,
          updates: row.update_costs.length,
          deferred: runner.lastUpdatesDeferred,
          frame_delta: runner.frameDelta,
          time_buffer: runner.timeBuffer,
        });
      }
      const history = [...runner.frameDeltaHistory];
      const simulated = last
        ? last.state.simulated + row.step * row.update_costs.length
        : (engine?.timing.timestamp ?? 0);
      const state = {
        time_buffer: runner.timeBuffer,
        frame_delta: runner.frameDelta,
        history,
        history_end: history.length,
        history_count: history.length,
        simulated,
        shown: simulated,
        ticks: tape.frames + 2, // more than one marks a state from the middle of a run
      };
      last = { time: runner.timeLastTick, state };
    }

    // A bundled game has no global Matter, so these go straight into the runner's lists. The
    // game's own listeners count towards the time that a tick takes, as they do for Matter.
    const events = (runner.events ??= {});
    const listeners = {
      tick: () => row && (row.lead = lap()),
      afterUpdate: () => row?.update_costs.push(lap()),
      afterTick,
    };
    events.beforeTick = [beforeTick, ...(events.beforeTick ?? [])];
    for (const [name, listener] of Object.entries(listeners)) {
      events[name] = [...(events[name] ?? []), listener];
    }
    return () => {
      for (const [name, ours] of Object.entries({ beforeTick, ...listeners })) {
        events[name] = (events[name] ?? []).filter((listener) => listener !== ours);
      }
    };
  }

  let finish;

  function record({ runner, engine, seconds = 10, file = "game.tape" } = {}) {
    if (runner !== undefined && typeof runner?.timeBuffer !== "number") {
      throw new TypeError("loopscope: runner must be a Runner of Matter 0.20; or leave it out");
    }
    if (!(seconds > 0)) throw new RangeError("loopscope: seconds must be a number above 0");
    stop();
    const tape = new Tape({ name: document.title, source: runner ? "" : "browser" });
    const unwatch = runner ? watchMatter(tape, runner, engine) : watchPage(tape);
    const timer = setTimeout(stop, Math.min(seconds * 1000, LONGEST));
    finish = () => {
      clearTimeout(timer);
      unwatch();
      if (tape.frames === 0) {
        console.error("loopscope: no frames came. Is the page visible, and the game running?");
        return;
      }
      tape.download(file);
      console.log(`loopscope: ${tape.frames} frames are in ${file}`);
    };
    return `loopscope: recording for ${seconds} s`;
  }

  function stop() {
    finish?.();
    finish = undefined;
  }

  console.log("loopscope: ready. Run loopscope.record() or loopscope.record({ runner, engine })");
  return { record, stop };
})();

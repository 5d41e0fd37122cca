"""The code that a fixed step adds to a game."""

import re

from tree_sitter import Node

from loopscope.source.javascript.edit import Editor, number

_STEPS_DUE = """\
// The game is written for {rate} steps a second, whatever the rate of the display.
const STEP_MS = 1000 / {rate};
const MAX_STEPS = 5; // in one frame, so that a slow machine cannot fall ever further behind
const PAUSE_MS = 500; // a longer gap between frames is not caught up
let lastFrameTime = -Infinity;
let stepsOwed = 0;{variables}

function stepsDue() {{
  const now = performance.now();
  const elapsed = now - lastFrameTime;
  lastFrameTime = now;
  stepsOwed += elapsed > PAUSE_MS ? 1 : elapsed / STEP_MS;
  const steps = Math.max(Math.round(stepsOwed), 0);
  // Let the remainder fade, so that a display at nearly this rate gets one step in every frame.
  stepsOwed = (stepsOwed - steps) * 0.99;
  return Math.min(steps, MAX_STEPS);
}}"""
_HAS_TIME_LEFT = """

// Each step draws too, so on a machine that draws slowly a catch-up would only lose frames.
function hasTimeLeft() {
  return performance.now() - lastFrameTime < STEP_MS;
}"""
_REQUEST_STEP = """

// Like requestAnimationFrame, but it calls back at that fixed rate.
const stepRequests = new Map{map_type}();
let lastStepRequest = 0;

function requestStep(callback{callback_type}) {{
  stepRequests.set(++lastStepRequest, callback);
  return lastStepRequest;
}}

function runSteps() {{
  requestAnimationFrame(runSteps);
  for (let steps = stepsDue(); steps > 0 && hasTimeLeft(); steps--) {{
    const time = lastFrameTime - (stepsOwed + steps - 1) * STEP_MS;
    new Map(stepRequests).forEach((callback, id) => stepRequests.delete(id) && callback(time));
  }}
}}
requestAnimationFrame(runSteps);"""
_NAMES = re.compile(
    r"\b(STEP_MS|MAX_STEPS|PAUSE_MS|lastFrameTime|stepsOwed|stepsDue|stepRequests|lastStepRequest"
    r"|requestStep|runSteps|stepCount|stepsLeft|hasTimeLeft)\b"
)


class StepCode:
    """For one loop."""

    def __init__(self, editor: Editor, rate: float) -> None:
        self._editor, self._rate = editor, number(rate)
        self._names: dict[str, str] = {}

    def named(self, code: str) -> str:
        """With names that neither the game nor the patch of another loop has."""

        def rename(found: re.Match[str]) -> str:
            if found[0] not in self._names:
                self._names[found[0]] = self._editor.reserve(found[0])
            return self._names[found[0]]

        return _NAMES.sub(rename, code)

    def declare_steps_due(self, user: Node, variables: list[str], draws: bool) -> None:
        more = "".join(f"\n{each}" for each in variables)
        code = _STEPS_DUE.format(rate=self._rate, variables=more)
        self._editor.declare(user, self.named(code + _HAS_TIME_LEFT if draws else code))

    def declare_request_step(self, user: Node) -> None:
        is_typed = self._editor.is_typescript(user)
        code = _STEPS_DUE.format(rate=self._rate, variables="") + _HAS_TIME_LEFT
        code += _REQUEST_STEP.format(
            map_type="<number, FrameRequestCallback>" if is_typed else "",
            callback_type=": FrameRequestCallback" if is_typed else "",
        )
        self._editor.declare(user, self.named(code))

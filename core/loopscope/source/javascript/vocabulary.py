"""What the names of the browser and of game engines mean."""

import re


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


CLOCK_CALLS = _names(
    "now Date getTime getDelta getElapsedTime getElapsed getDeltaTime dt time millis"
)
CLOCK_FIELDS = _names(
    "deltaTime deltaMS elapsedMS elapsedTime timeStamp currentTime delta rawDelta now elapsed"
)
TIMED_CALLBACKS = _names(
    "update preUpdate postUpdate onPreUpdate onPostUpdate onUpdate fixedUpdate tick"
)
"""An engine calls these with the time, if the game does not call them itself."""
SCHEDULERS = _names(
    "requestAnimationFrame webkitRequestAnimationFrame setAnimationLoop useFrame useTick"
)
TIMERS = SCHEDULERS | _names("setTimeout setInterval requestIdleCallback")
"""What these return goes up with each call, and is only a ticket."""
RANDOM_CALL = re.compile(r"rand(om.*|i|n|Int|Float.*)?|(Float)?Between|chance", re.IGNORECASE)
LIMITS = _names(
    "min max clamp Clamp constrain wrap Wrap floor ceil round trunc parseFloat parseInt Number"
)
"""A sum is still a sum inside these."""
LIST_METHODS = _names("filter map slice concat splice sort flatMap")
PURE_CALLS = (
    LIMITS
    | LIST_METHODS
    | _names(
        "abs sign sqrt pow exp hypot sin cos tan atan atan2 asin acos lerp Linear isNaN isFinite "
        "String toString toFixed padStart join includes indexOf at forEach some every find reduce "
        "cancelAnimationFrame clearTimeout clearInterval setTimeout setInterval"
    )
)
"""These only work out a value from their arguments, or move nothing with them."""
TEXT_CALLS = _names("fillText strokeText text setText alert")
"""The first argument is the text."""
LOOK_CALLS = _names(
    "fill stroke tint background color rgb rgba hsl Color setAlpha setTint setFrame setTexture "
    "setHSL setRGB setHex fillStyle lineStyle beginFill addColorStop clearColor"
)
PICTURE_CALLS = _names("drawImage image")
"""The first argument is the picture, and of nine, the next four choose a part of it."""
DRAWING_CALLS = _names(
    "fillRect strokeRect clearRect rect arc ellipse circle line moveTo lineTo translate rotate "
    "scale setTransform drawImage image fillText text setProperty setAttribute set add"
)
"""These reach the engine even if the game has a function of the same name."""

TEXT_FIELDS = _names("textContent innerText innerHTML outerHTML nodeValue text")
CANVAS_STYLES = _names(
    "fillStyle strokeStyle globalAlpha shadowColor shadowBlur filter font lineWidth textAlign "
    "textBaseline lineCap lineJoin globalCompositeOperation lineDashOffset"
)
LOOK_FIELDS = CANVAS_STYLES | _names(
    "alpha opacity tint color backgroundColor background src texture className intensity"
)
COMPONENTS = _names("x y z")
VECTOR_FIELDS = _names("position pos velocity vel rotation scale acceleration quaternion")
ENGINE_FIELDS = (
    COMPONENTS
    | VECTOR_FIELDS
    | _names(
        "angle width height radius scaleX scaleY tilePositionX tilePositionY scrollX scrollY zoom "
        "left top right bottom transform translate rotate marginLeft marginTop backgroundPosition "
        "backgroundPositionX backgroundPositionY scrollLeft scrollTop angularVelocity value"
    )
)
"""An engine, or the browser, reads these from an object by itself."""
STYLE_READS = {"left": "offsetLeft", "top": "offsetTop"}

MOVING_METHODS = _names(
    "translateX translateY translateZ translateOnAxis rotateX rotateY rotateZ rotateOnAxis "
    "rotateOnWorldAxis moveBy rotateBy addInPlace scaleInPlace addEqual scaleEqual"
)
VECTOR_METHODS = _names(
    "add sub subtract scale mult multiply div divide multiplyScalar divideScalar addScalar "
    "addScaledVector lerp slerp rotate translate move applyAxisAngle applyQuaternion "
    "moveForward moveRight"
)
"""These move a vector or an engine's object, but other things have methods of the same names."""
RESETTING_METHODS = _names("set copy setTo copyFrom subVectors addVectors")
ADDING_METHODS = _names("push unshift")
STEPPING_METHODS = _names("step Step stepSimulation fixedStep")

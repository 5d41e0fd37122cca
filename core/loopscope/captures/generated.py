"""Generated images are not passes of the loop: these find the real frame that each row is part of.

Rows whose real frame is outside the file get -1.
"""

import numpy as np

from loopscope.tapes.columns import Floats, Ints, Mask


def by_type(real: Mask) -> Ints:
    """Groups begin or end with their real row, whichever leaves the first one whole."""
    frames = np.cumsum(real)
    if real[0]:
        return frames - 1
    frames -= real
    return np.where(frames < real.sum(), frames, -1)


def by_multiplier(deltas: Floats, multiplier: Floats) -> Ints:
    """A group is `multiplier` rows, of which the first is by far the longest if any is."""
    frames, frame, rows, first, size = [], -1, 0, 0.0, 0.0
    for delta, multiple in zip(deltas.tolist(), multiplier.tolist(), strict=True):
        if frame < 0 or rows >= size or multiple != size or delta > 4 * first:
            if frame == 0 and rows < size == multiple and frames[0] == 0:
                frames, frame = [-1] * rows, -1  # the file began in the middle of a group
            frame, rows, first, size = frame + 1, 0, delta, multiple
        rows += 1
        frames.append(frame)
    return np.array(frames)

"""Small pictures of what a game has drawn."""

from __future__ import annotations

import struct
import zlib

WIDTH = 320


def small_png(pixels: bytes, width: int, height: int) -> bytes:
    """From rows of RGBA, bottom first."""
    stride = max(width // WIDTH, 1)
    view = memoryview(pixels).cast("I")
    rows = []
    for y in range(height - 1, -1, -stride):
        row = bytearray(view[y * width : (y + 1) * width : stride].tobytes())
        del row[3::4]
        rows.append(b"\0" + row)
    header = struct.pack(">IIBBBBB", len(rows[0]) // 3, len(rows), 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(rows), 3), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )

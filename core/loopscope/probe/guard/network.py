"""Refuses connections, packets and name look-ups, as if the machine were offline."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .refusals import REQUEST, Refusals

LOOPBACK = ("localhost", "127.0.0.1", "::1")
NUMERIC = re.compile(r"[\d.]*|.*:.*")


class NetworkGuard:
    def __init__(self, folder: Path, refusals: Refusals) -> None:
        self._folder, self._refusals = folder, refusals

    def checks(self) -> dict[str, Callable[..., None]]:
        sending = ("socket.connect", "socket.sendto", "socket.sendmsg")
        naming = ("socket.getaddrinfo", "socket.gethostbyname")
        return {
            **dict.fromkeys(sending, self._send),
            **dict.fromkeys(naming, self._look_up),
            "socket.gethostbyaddr": self._look_up_address,
            "socket.getnameinfo": lambda address: self._look_up_address(address[0]),
            "socket.bind": self._bind,
        }

    def _send(self, socket: Any, address: Any) -> None:
        if address is not None and not self._is_within_the_run(address):
            raise self._refusals.error(REQUEST, _named(address))

    def _bind(self, socket: Any, address: Any) -> None:
        is_a_test = isinstance(address, tuple) and address[0] in LOOPBACK and not address[1]
        if not (is_a_test or self._is_within_the_run(address)):
            raise self._refusals.error(REQUEST, f"listening on {_named(address)}")

    def _look_up(self, host: Any, port: object = None, *_: object) -> None:
        name = os.fsdecode(host or "")
        if not (NUMERIC.fullmatch(name) or _is_this_machine(name)):
            raise self._refusals.error(REQUEST, f"{name}:{port}" if port else name)

    def _look_up_address(self, host: str) -> None:
        if not _is_this_machine(host):
            raise self._refusals.error(REQUEST, host)

    def _is_within_the_run(self, address: Any) -> bool:
        if isinstance(address, tuple):
            # Windows makes a pair of sockets, which asyncio needs, by connecting to itself.
            caller = sys._getframe(3)
            return caller.f_globals.get("__name__") == "socket" and (
                caller.f_code.co_name.endswith("socketpair")
            )
        name = os.fsdecode(address)
        return name.startswith("\0listener-") or Path(name).is_relative_to(self._folder)


def _is_this_machine(name: str) -> bool:
    return name in LOOPBACK or name == sys.modules["_socket"].gethostname()


def _named(address: Any) -> str:
    return ":".join(map(str, address[:2])) if isinstance(address, tuple) else os.fsdecode(address)

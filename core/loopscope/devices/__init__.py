"""Devices: described machines, and the frames that they would deliver."""

from loopscope.devices.device import Device, library, presets

__all__ = ["Device", "library", "presets"]

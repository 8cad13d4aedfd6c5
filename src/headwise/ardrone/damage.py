"""Packets that cannot be used. They are dropped and counted, never shown to the user."""

from dataclasses import dataclass


class MalformedPacket(Exception):
    """The bytes break the protocol."""


class OversizedPacket(MalformedPacket):
    """The packet is, or claims to be, larger than any that a drone sends."""


@dataclass
class DamageCount:
    malformed: int = 0
    oversized: int = 0

    def add(self, damage: MalformedPacket) -> None:
        if isinstance(damage, OversizedPacket):
            self.oversized += 1
        else:
            self.malformed += 1

"""What the parser knows about the names in the function that it is inside."""

from __future__ import annotations

from enum import Enum, auto

from functions import RECEIVER
from variables import Captured, CellPlace, Local


class Role(Enum):
    SCRIPT = auto()
    FUNCTION = auto()
    METHOD = auto()
    INITIALIZER = auto()


class Scope:
    def __init__(self, role: Role, outer: Scope | None) -> None:
        self.role = role
        self.outer = outer
        self.blocks: list[dict[str, Local]] = []
        self.frame_size = RECEIVER
        # Where the function around this one has each cell that this one uses.
        self.captures: list[CellPlace] = []
        self.captured: dict[str, Captured] = {}

    def add_local(self, name: str) -> Local:
        local = self.blocks[-1][name] = Local(self.frame_size)
        self.frame_size += 1
        return local

    def find(self, name: str) -> CellPlace | None:
        """None for a global."""
        for block in reversed(self.blocks):
            if name in block:
                return block[name]
        if name not in self.captured:
            place = self.outer.find(name) if self.outer else None
            if place is None:
                return None
            if isinstance(place, Local):
                place.is_captured = True
            self.captured[name] = Captured(len(self.captures))
            self.captures.append(place)
        return self.captured[name]

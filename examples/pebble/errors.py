"""The one way in which a Pebble program fails."""


class PebbleError(Exception):
    def __init__(self, reason: str, line: int = 0) -> None:
        self.reason = reason
        self.line = line

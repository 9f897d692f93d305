"""Programs set `option` to choose the original's viewer of traces. Nothing reads it."""

option = None  # type: object

"""Tables of the instructions of a bytecode like CPython's."""

from __future__ import absolute_import

import opcode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class OpcodeDesc(object):
    def __init__(self, bytecode_spec, name, index):
        # type: (BytecodeSpec, str, int) -> None
        self.bytecode_spec = bytecode_spec
        self.name = name
        self.methodname = name.replace("+", "_")
        self.index = index
        self.hasarg = index >= bytecode_spec.HAVE_ARGUMENT

    def _freeze_(self):
        # type: () -> bool
        return True


class BytecodeSpec(object):
    def __init__(self, name, opmap, HAVE_ARGUMENT):
        # type: (str, dict[str, int], int) -> None
        self.name = name
        self.opmap = opmap
        self.HAVE_ARGUMENT = HAVE_ARGUMENT
        self.OpcodeDesc = OpcodeDesc
        self.opdescmap = {index: OpcodeDesc(self, name, index) for name, index in opmap.items()}
        self.ordered_opdescs = [self.opdescmap[index] for index in sorted(self.opdescmap)]
        self.opcodedesc = type("opcodedesc", (), {it.methodname: it for it in self.ordered_opdescs})
        self.method_names = [
            self.opdescmap[index].methodname if index in self.opdescmap else "MISSING_OPCODE"
            for index in range(256)
        ]

    def to_globals(self, namespace):
        # type: (dict[str, Any]) -> None
        """Of a family such as `SLICE+0` to `SLICE+3`, the first goes in as `SLICE`."""
        for name, index in self.opmap.items():
            family, _, member = name.partition("+")
            if member in ("", "0"):
                namespace[family] = index


host_bytecode_spec = BytecodeSpec("host", opcode.opmap, opcode.HAVE_ARGUMENT)

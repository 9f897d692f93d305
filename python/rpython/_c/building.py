"""Compiles all the C of a program that is being built."""

from __future__ import absolute_import

import struct

from rpython._c import glue, memory, statics
from rpython._c.compiler import Workshop, linker_arguments
from rpython.translator.platform import CompilationError
from rpython.translator.tool.cbuild import ExternalCompilationInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
# A jump is `jmp *2(%rip)`, then the address. Nothing is ever both writable and executable.
_STARTUP = r"""
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
__asm__(".pushsection .rodata\nkb_image: .incbin \"image\"\n.popsection");
extern const char kb_image[] __attribute__((visibility("hidden")));
%(callbacks)s
__attribute__((constructor)) static void kb_map_prebuilt_memory(void) {
    static const struct { long offset, start, size; } runs[] = {%(runs)s {0}};
    void *const targets[] = {%(targets)s 0};
    char *jumps = (char *)%(jumps)dL, *data = (char *)%(data)dL;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
    if (mmap(jumps, %(size)dL, PROT_READ | PROT_WRITE, flags, -1, 0) != jumps) {
        perror("cannot map the program's prebuilt raw memory");
        _exit(1);
    }
    for (long i = 0; runs[i].size; i++)
        memcpy(data + runs[i].offset, kb_image + runs[i].start, runs[i].size);
    for (long i = 0; i < %(count)d; i++) {
        memcpy(jumps + %(jump_size)d * i, "\xff\x25\x02\x00\x00\x00\xcc\xcc", 8);
        memcpy(jumps + %(jump_size)d * i + 8, &targets[i], 8);
    }
    mprotect(jumps, data - jumps, PROT_READ | PROT_EXEC);
}
"""


def _contents(block):
    # type: (statics.Block) -> bytes
    data = bytearray(memory.read_bytes(block.start, block.size))
    for offset, value in block.pointers():
        final = statics.final_address(value)
        if final is None:
            raise CompilationError("", "in a prebuilt %s, %s" % (block.layout, statics.FOREIGN))
        struct.pack_into("q", data, offset, final)
    return bytes(data).rstrip(b"\0")


def _startup(workshop, adapters):
    # type: (Workshop, tuple[Any, ...]) -> str
    image, runs = bytearray(), []
    # Each block may add those that it points to.
    for block in statics.placed_blocks:
        data = _contents(block)
        if data:
            runs.append(
                "{%d, %d, %d}," % (block.final_address - statics.DATA, len(image), len(data))
            )
            image += data
    workshop.write("image", bytes(image))
    definitions, targets = [], []
    for callback in statics.placed_callbacks:
        if callback.adapter not in adapters:
            targets.append("0,")
            continue
        number = adapters.index(callback.adapter)
        symbol = "kb_callback_%d" % number
        definitions.append(glue.callback_definition(callback.type, symbol, number))
        targets.append(symbol + ",")
    return _STARTUP % {
        "callbacks": "".join(definitions),
        "runs": "".join(runs),
        "targets": "".join(targets),
        "count": len(targets),
        "jumps": statics.JUMPS,
        "jump_size": statics.JUMP_SIZE,
        "data": statics.DATA,
        "size": statics.end_of_data() - statics.JUMPS,
    }


def compile_program(functions, adapters):
    # type: (tuple[Any, ...], tuple[Any, ...]) -> tuple[list[bytes], list[bytes]]
    """Takes the C functions and the callbacks in the order of their numbers. Gives object files and
    the linker's arguments."""
    eci = ExternalCompilationInfo().merge(*[function.eci for function in functions])
    try:
        with Workshop(eci) as workshop:
            objects = workshop.compile_modules()
            if functions:
                symbols = {"kb_c_%d" % number: it for number, it in enumerate(functions)}
                objects.append(workshop.compile_wrappers(symbols))
            if statics.placed_blocks or statics.placed_callbacks:
                text = '#include "src/precommondefs.h"\n' + _startup(workshop, adapters)
                objects.append(workshop.compile(workshop.write("startup.c", text)))
            contents = [workshop.read(name) for name in objects]
    except CompilationError as error:
        raise CompilationError("", "the program's C does not compile:\n" + error.err)
    return contents, [memory.encoded(argument) for argument in linker_arguments(eci)]

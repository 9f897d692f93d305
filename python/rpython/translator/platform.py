"""The machine that programs are built for."""


class CompilationError(Exception):
    def __init__(self, out, err):
        # type: (str, str) -> None
        Exception.__init__(self, err)
        self.out = out
        self.err = err


class Platform(object):
    name = "linux"
    cc = "cc"
    exe_ext = ""
    so_ext = "so"
    so_prefixes = ("lib",)
    cflags = link_flags = extra_libs = ()  # type: tuple[str, ...]

    def _freeze_(self):
        # type: () -> bool
        return True

    def include_dirs_for_libffi(self):
        # type: () -> list[str]
        return []

    library_dirs_for_libffi = include_dirs_for_libffi

    def preprocess_include_dirs(self, folders):
        # type: (list[str]) -> list[str]
        return list(folders)

    preprocess_library_dirs = preprocess_include_dirs


host_factory = Platform
platform = host = Platform()


def is_host_build():
    # type: () -> bool
    return True

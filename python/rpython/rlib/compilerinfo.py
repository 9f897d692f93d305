"""What built the program."""


def get_compiler_info():
    # type: () -> str
    return "keelback"

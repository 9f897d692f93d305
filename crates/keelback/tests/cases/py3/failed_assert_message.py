"""A failed assert shows its computed message."""


def main(argv):
    assert len(argv) > 5, f"only {len(argv)}"  # stops: AssertionError: only 1
    return 0

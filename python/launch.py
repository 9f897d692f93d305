"""What the host Python runs: `launch.py CACHE serve` or `launch.py CACHE script ...`."""

import os
import sys

from keelback_agent import importer


def main():
    # type: () -> None
    cache, command = sys.argv[1:3]
    importer.install(cache)

    # Once imported, our `rpython` wins over any other on the path.
    import rpython

    sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), "fallback"))

    if command == "serve":
        from keelback_agent import server

        server.serve()
    else:
        from keelback_agent import script

        script.run(sys.argv[3:])


if __name__ == "__main__":
    main()

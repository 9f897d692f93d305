"""`rpython --help TARGET`: what the target says of its own options."""

from __future__ import absolute_import

import os
import sys

from keelback_agent import importer, protocol
from rpython.config.config import to_optparse


def show(path):
    # type: (str) -> None
    sys.argv[:] = ["rpython", path]
    sys.path[0] = os.path.dirname(os.path.abspath(path))
    scope = vars(importer.run_module("__target__", os.path.abspath(path)))
    config = protocol.Build("target", False).configure(scope).config
    if "print_help" in scope:
        sys.stdout.write("\nThe target's own help:\n")
        scope["print_help"](config)
    elif "get_additional_config_options" in scope:
        sys.stdout.write("\nThe target's own options:\n")
        group = scope["get_additional_config_options"]()._name
        to_optparse(config, useoptions=[group + ".*"]).print_help()


if __name__ == "__main__":
    show(sys.argv[1])

"""A page of the viewer."""


class GraphPage(object):
    def __init__(self, *args):
        # type: (*object) -> None
        self.args = args

    def display(self):
        # type: () -> None
        raise NotImplementedError("to show a graph, install the `dotviewer` package")

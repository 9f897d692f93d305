"""A log of the strategies that collections start with and switch to."""


class Logger(object):
    _immutable_fields_ = ["active?", "aggregate?"]

    def __init__(self):
        # type: () -> None
        self.active = self.aggregate = False
        # For each kind of event: the slots, the collections, and the types of element involved.
        self.logs = {}  # type: dict[tuple[str, str, str, str], tuple[int, int, list[str]]]

    def activate(self, aggregate=False):
        # type: (bool) -> None
        self.active = True
        self.aggregate = self.aggregate or aggregate

    def log(self, new_strategy, size, cause="", old_strategy="", typename="", element_typename=""):
        # type: (str, int, str, str, str, str) -> None
        event = cause, old_strategy, new_strategy, typename
        slots, objects, elements = self.logs[event] if event in self.logs else (0, 0, [])
        if element_typename and element_typename not in elements:
            elements.append(element_typename)
        if self.aggregate:
            self.logs[event] = slots + size, objects + 1, elements
        else:
            self.output(cause, old_strategy, new_strategy, typename, size, 1, elements)

    def print_aggregated_log(self):
        # type: () -> None
        for (cause, old, new, typename), (slots, objects, elements) in self.logs.items():
            self.output(cause, old, new, typename, slots, objects, elements)

    def output(self, cause, old_strategy, new_strategy, typename, slots, objects, elements):
        # type: (str, str, str, str, int, int, list[str]) -> None
        change = old_strategy + " -> " + new_strategy if old_strategy else new_strategy
        line = "%s (%s)%s" % (cause, change, " of " + typename if typename else "")
        line += " size %d objects %d" % (slots, objects)
        self.do_print(line + " elements: " + " ".join(elements) if elements else line)

    def do_print(self, line):
        # type: (str) -> None
        print(line)

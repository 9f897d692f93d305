"""The default of `names` and the dict's values cannot meet, so `__init__` is never typed."""
# dialect: 3
from dataclasses import dataclass, field


@dataclass
class Scope:
    depth: int
    names: list = field(default_factory=list)


def main(argv):
    print(Scope(**{"depth": len(argv)}))  # error

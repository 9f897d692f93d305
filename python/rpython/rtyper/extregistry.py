"""The original lets a program teach its compiler new primitives. Such an entry can be defined
here, but a build that reaches what it is about stops with an error."""

from rpython._prelude import refuse_calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Registering(type):
    def __init__(cls, name, bases, members):
        # type: (str, tuple[type, ...], dict[str, Any]) -> None
        type.__init__(cls, name, bases, members)
        subjects = members.get("_about_", members.get("_type_", ()))
        for subject in subjects if isinstance(subjects, tuple) else [subjects]:
            refuse_calls(
                subject, "`ExtRegistryEntry`, which `%s` needs, is not supported yet" % name
            )


ExtRegistryEntry = _Registering("ExtRegistryEntry", (object,), {})  # type: Any

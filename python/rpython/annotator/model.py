"""Descriptions of types, for `signature` and `enforceargs`. Inference does not read them."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class AnnotatorError(Exception):
    pass


class SomeObject(object):
    def __init__(self, *details, **named):
        # type: (*Any, **Any) -> None
        self.details = details
        vars(self).update(named)


class SomeBool(SomeObject):
    pass


class SomeByteArray(SomeObject):
    pass


class SomeChar(SomeObject):
    pass


class SomeDict(SomeObject):
    pass


class SomeFloat(SomeObject):
    pass


class SomeImpossibleValue(SomeObject):
    pass


class SomeInstance(SomeObject):
    pass


class SomeInteger(SomeObject):
    pass


class SomeList(SomeObject):
    pass


class SomeNone(SomeObject):
    pass


class SomePBC(SomeObject):
    pass


class SomeString(SomeObject):
    pass


class SomeTuple(SomeObject):
    pass


class SomeUnicodeString(SomeObject):
    pass

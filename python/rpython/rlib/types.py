"""The names of types in a `signature`."""

from rpython.annotator import model

none = model.SomeNone
impossible = model.SomeImpossibleValue
float = singlefloat = longfloat = model.SomeFloat
int = int_nonneg = model.SomeInteger
bool = model.SomeBool
unicode = unicode0 = model.SomeUnicodeString
str = str0 = model.SomeString
bytearray = model.SomeByteArray
char = model.SomeChar
list = array = model.SomeList
dict = model.SomeDict
instance = self = model.SomeInstance
any = ptr = model.SomeObject

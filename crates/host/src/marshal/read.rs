//! Reads an answer, as a `serde` deserializer.

use std::fmt;

use serde::de::value::{BytesDeserializer, Error};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Error as _, Visitor};
use serde::{Deserialize, Deserializer};

use crate::{Handle, Value};

type Result<T> = std::result::Result<T, Error>;

pub(crate) fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    T::deserialize(&mut Reader { rest: bytes, interned: Vec::new() })
}

struct Reader<'de> {
    rest: &'de [u8],
    /// Python 2 writes an interned string once, and then refers to it.
    interned: Vec<&'de [u8]>,
}

impl<'de> Reader<'de> {
    fn take(&mut self, count: usize) -> Result<&'de [u8]> {
        self.rest.split_off(..count).ok_or_else(|| Error::custom("the message ends early"))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into().expect("it has N bytes"))
    }

    fn length(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    fn string(&mut self) -> Result<&'de [u8]> {
        let [tag] = self.array()?;
        let length = self.length()?;
        match tag {
            b's' | b'u' => self.take(length),
            b't' => self.take(length).inspect(|string| self.interned.push(string)),
            b'R' if length < self.interned.len() => Ok(self.interned[length]),
            _ => Err(Error::custom("expected a string")),
        }
    }

    /// Sign and magnitude, in digits of 15 bits. The agent sends none that is too large.
    fn long(&mut self) -> Result<i64> {
        let count = i32::from_le_bytes(self.array()?);
        let digits = self.take(count.unsigned_abs() as usize * 2)?.as_chunks().0.iter();
        let magnitude =
            digits.rfold(0, |high: i64, &digit| high << 15 | i64::from(u16::from_le_bytes(digit)));
        Ok(if count < 0 { magnitude.wrapping_neg() } else { magnitude })
    }
}

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.rest.first() {
            Some(b's' | b't' | b'R') => return visitor.visit_bytes(self.string()?),
            // Not a `str`, because it may hold surrogates.
            Some(b'u') => {
                return visitor.visit_newtype_struct(BytesDeserializer::new(self.string()?));
            }
            _ => {}
        }
        match self.array()? {
            [b'N'] => visitor.visit_unit(),
            [b'T'] => visitor.visit_bool(true),
            [b'F'] => visitor.visit_bool(false),
            [b'i'] => visitor.visit_i64(i32::from_le_bytes(self.array()?).into()),
            [b'I'] => visitor.visit_i64(i64::from_le_bytes(self.array()?)),
            [b'l'] => visitor.visit_i64(self.long()?),
            [b'g'] => visitor.visit_f64(f64::from_le_bytes(self.array()?)),
            [b'(' | b'['] => visitor.visit_seq(Items { left: self.length()?, reader: self }),
            [tag] => Err(Error::custom(format_args!("unknown tag {tag}"))),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(&String::from_utf8_lossy(self.string()?))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    /// The agent sends the upper half as negative numbers.
    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_u64(i64::deserialize(self)? as u64)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.rest.strip_prefix(b"N") {
            Some(rest) => {
                self.rest = rest;
                visitor.visit_none()
            }
            None => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        let mut left = 0;
        if let Some(rest) = self.rest.strip_prefix(b"(") {
            self.rest = rest;
            left = self.length()?.saturating_sub(1);
        }
        visitor.visit_enum(Items { reader: self, left })
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 f32 f64 bytes byte_buf unit unit_struct seq tuple
        tuple_struct map struct ignored_any
    }
}

/// The items of a tuple or list, or the fields of a variant.
struct Items<'a, 'de> {
    reader: &'a mut Reader<'de>,
    left: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.reader).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'de> de::EnumAccess<'de> for Items<'_, 'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self)> {
        Ok((seed.deserialize(&mut *self.reader)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value> {
        seed.deserialize(self.reader)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Value, D::Error> {
        deserializer.deserialize_any(ValueVisitor { is_text: false })
    }
}

struct ValueVisitor {
    is_text: bool,
}

type Visited<E> = std::result::Result<Value, E>;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E>(self) -> Visited<E> {
        Ok(Value::None)
    }

    fn visit_bool<E>(self, value: bool) -> Visited<E> {
        Ok(Value::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Visited<E> {
        Ok(Value::Int(value))
    }

    fn visit_f64<E>(self, value: f64) -> Visited<E> {
        Ok(Value::Float(value.to_bits()))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Visited<E> {
        Ok(if self.is_text {
            Value::Text(code_points(bytes).into())
        } else {
            Value::Bytes(bytes.into())
        })
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, text: D) -> Visited<D::Error> {
        text.deserialize_any(ValueVisitor { is_text: true })
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Visited<A::Error> {
        let value: i64 = items.next_element()?.ok_or_else(|| de::Error::missing_field("value"))?;
        Ok(match (items.next_element()?, items.next_element()?) {
            (Some(bits), Some(signed)) => Value::Sized { value, bits, signed },
            _ => Value::Object(Handle(value as u32)),
        })
    }
}

/// Decodes UTF-8 that may hold surrogates.
fn code_points(bytes: &[u8]) -> Vec<u32> {
    let mut points: Vec<u32> = Vec::with_capacity(bytes.len());
    for &byte in bytes {
        match (byte.leading_ones(), points.last_mut()) {
            (1, Some(point)) => *point = *point << 6 | u32::from(byte & 0x3f),
            (ones, _) => points.push(u32::from(byte) & (0x7f >> ones)),
        }
    }
    points
}

//! Writes a question.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::{Dialect, Value};

pub(crate) fn question(dialect: Dialect, name: &str, args: &[&dyn Encode]) -> Vec<u8> {
    let mut writer = Writer { dialect, bytes: Vec::new() };
    writer.header(b'(', args.len() as i32 + 1);
    name.encode(&mut writer);
    args.iter().for_each(|arg| arg.encode(&mut writer));
    writer.bytes
}

pub(crate) struct Writer {
    dialect: Dialect,
    bytes: Vec<u8>,
}

impl Writer {
    fn header(&mut self, tag: u8, number: i32) {
        self.bytes.push(tag);
        self.bytes.extend(number.to_le_bytes());
    }

    fn string(&mut self, tag: u8, bytes: &[u8]) {
        self.header(tag, bytes.len() as i32);
        self.bytes.extend(bytes);
    }
}

pub(crate) trait Encode {
    fn encode(&self, writer: &mut Writer);
}

impl Encode for bool {
    fn encode(&self, writer: &mut Writer) {
        writer.bytes.push(if *self { b'T' } else { b'F' });
    }
}

impl Encode for i64 {
    fn encode(&self, writer: &mut Writer) {
        if let Ok(small) = i32::try_from(*self) {
            return writer.header(b'i', small);
        }
        let magnitude = self.unsigned_abs();
        let digits = magnitude.ilog2() / 15 + 1;
        writer.header(b'l', digits as i32 * self.signum() as i32);
        for digit in 0..digits {
            writer.bytes.extend(((magnitude >> (15 * digit)) as u16 & 0x7fff).to_le_bytes());
        }
    }
}

impl Encode for u32 {
    fn encode(&self, writer: &mut Writer) {
        i64::from(*self).encode(writer);
    }
}

/// As the dialect's `str`.
impl Encode for &str {
    fn encode(&self, writer: &mut Writer) {
        let tag = if writer.dialect == Dialect::Python2 { b's' } else { b'u' };
        writer.string(tag, self.as_bytes());
    }
}

/// As bytes.
impl Encode for &OsStr {
    fn encode(&self, writer: &mut Writer) {
        writer.string(b's', self.as_bytes());
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, writer: &mut Writer) {
        match self {
            Some(value) => value.encode(writer),
            None => writer.bytes.push(b'N'),
        }
    }
}

impl<T: Encode> Encode for &[T] {
    fn encode(&self, writer: &mut Writer) {
        writer.header(b'[', self.len() as i32);
        self.iter().for_each(|item| item.encode(writer));
    }
}

impl Encode for Value {
    fn encode(&self, writer: &mut Writer) {
        match self {
            Value::None => writer.bytes.push(b'N'),
            Value::Bool(value) => value.encode(writer),
            Value::Int(value) => value.encode(writer),
            Value::Sized { value, bits, signed } => {
                writer.header(b'(', 3);
                value.encode(writer);
                i64::from(*bits).encode(writer);
                signed.encode(writer);
            }
            Value::Float(bits) => {
                writer.bytes.push(b'g');
                writer.bytes.extend(bits.to_le_bytes());
            }
            Value::Bytes(bytes) => writer.string(b's', bytes),
            Value::Text(points) => writer.string(b'u', &utf8_with_surrogates(points)),
            Value::Object(handle) => {
                writer.header(b'(', 1);
                handle.0.encode(writer);
            }
        }
    }
}

fn utf8_with_surrogates(points: &[u32]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(points.len());
    for &point in points {
        match char::from_u32(point) {
            Some(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            None => {
                bytes.extend([0xed, 0x80 | (point >> 6) as u8 & 0x3f, 0x80 | point as u8 & 0x3f])
            }
        }
    }
    bytes
}

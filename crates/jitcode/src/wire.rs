//! A compact encoding: integers take seven bits a byte, and all else is a sequence of integers.

use keelback_ir::{CheckedOp, Failure, FieldId, Hint, Kind, Scalar, Storage, TypeId};
use keelback_trace::CallId;

pub trait Wire: Sized {
    fn write(&self, out: &mut Vec<u8>);

    /// Takes a value from the front of the input.
    fn read(input: &mut &[u8]) -> Self;
}

impl Wire for u64 {
    fn write(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    #[inline]
    fn read(input: &mut &[u8]) -> u64 {
        let (mut value, mut shift) = (0, 0);
        loop {
            let byte = input[0];
            *input = &input[1..];
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value;
            }
            shift += 7;
        }
    }
}

/// Encodes each type as the integer that the first function gives and the second takes back.
macro_rules! as_integer {
    ($($type:ty: $to:expr, $from:expr;)*) => {$(
        impl $crate::Wire for $type {
            fn write(&self, out: &mut Vec<u8>) {
                let to: fn($type) -> u64 = $to;
                to(*self).write(out);
            }

            fn read(input: &mut &[u8]) -> $type {
                let from: fn(u64) -> $type = $from;
                from(u64::read(input))
            }
        }
    )*};
}

/// Encodes a struct as its fields, in the order given.
macro_rules! wire_struct {
    ($type:path { $($field:ident),* }) => {
        impl $crate::Wire for $type {
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$field.write(out);)*
            }

            fn read(input: &mut &[u8]) -> Self {
                Self { $($field: $crate::Wire::read(input)),* }
            }
        }
    };
}

/// Encodes an enum as the position of its variant in the list, then the variant's fields.
macro_rules! wire_enum {
    ($type:path { $($variant:ident $(($($item:ident),*))? $({$($field:ident),*})?),* $(,)? }) => {
        const _: () = {
            enum Tag { $($variant),* }

            impl $crate::Wire for $type {
                fn write(&self, out: &mut Vec<u8>) {
                    match self {
                        $(Self::$variant $(($($item),*))? $({$($field),*})? => {
                            (Tag::$variant as u64).write(out);
                            $($($item.write(out);)*)? $($($field.write(out);)*)?
                        })*
                        #[allow(unreachable_patterns)]
                        _ => unreachable!("{self:?} has no place in a blob"),
                    }
                }

                fn read(input: &mut &[u8]) -> Self {
                    let tag = u64::read(input);
                    $(if tag == Tag::$variant as u64 {
                        $($(let $item = $crate::Wire::read(input);)*)?
                        $($(let $field = $crate::Wire::read(input);)*)?
                        return Self::$variant $(($($item),*))? $({$($field),*})?;
                    })*
                    unreachable!("the blob is damaged")
                }
            }
        };
    };
}

pub(crate) use {as_integer, wire_enum, wire_struct};

as_integer! {
    u32: u64::from, |it| it as u32;
    bool: u64::from, |it| it != 0;
    i64: |it| (it << 1 ^ it >> 63) as u64, |it| (it >> 1) as i64 ^ -((it & 1) as i64);
    TypeId: |it| it.as_u32().into(), |it| TypeId::from_u32(it as u32);
    FieldId: |it| it.as_u32().into(), |it| FieldId::from_u32(it as u32);
    CallId: |it| it.as_u32().into(), |it| CallId::from_u32(it as u32);
    Scalar: |it| it as u64, |it| Scalar::ALL[it as usize];
    Failure: |it| it as u64, |it| Failure::ALL[it as usize];
    Hint: |it| it as u64, |it| Hint::ALL[it as usize];
}

wire_enum!(Kind { Int, Float, Ref });
wire_enum!(CheckedOp { Add, Sub, Mul });
wire_enum!(Storage { I8, U8, I16, U16, I32, U32, I64, F64, Ref });

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u64).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> Vec<T> {
        (0..u64::read(input)).map(|_| T::read(input)).collect()
    }
}

impl<T: Wire, const N: usize> Wire for [T; N] {
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> [T; N] {
        std::array::from_fn(|_| T::read(input))
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> Option<T> {
        bool::read(input).then(|| T::read(input))
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(input: &mut &[u8]) -> (A, B) {
        (A::read(input), B::read(input))
    }
}

impl Wire for String {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u64).write(out);
        out.extend(self.as_bytes());
    }

    fn read(input: &mut &[u8]) -> String {
        let length = u64::read(input) as usize;
        let (text, rest) = input.split_at(length);
        *input = rest;
        String::from_utf8_lossy(text).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_as_they_were_written() {
        let integers = vec![0, -1, 63, -64, 64, i64::MIN, i64::MAX];
        let value = (integers, (Some(String::from("naïve")), [Storage::U16, Storage::Ref]));
        let mut bytes = Vec::new();
        value.write(&mut bytes);
        let mut input = &bytes[..];
        assert_eq!(value, Wire::read(&mut input));
        assert!(input.is_empty());
    }
}

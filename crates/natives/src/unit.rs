//! The item of a string: a byte or a code point.

use crate::Buffer;

pub trait Unit: bytemuck::Pod + Ord + Into<u32> + From<u8> + TryFrom<u32> {
    const IS_TEXT: bool = size_of::<Self>() > 1;

    #[inline]
    fn code(self) -> u32 {
        self.into()
    }

    /// The character, if Unicode's rules apply to it. Bytes past ASCII and surrogates have none.
    #[inline]
    fn character(self) -> Option<char> {
        char::from_u32(self.code()).filter(|character| Self::IS_TEXT || character.is_ascii())
    }
}

impl Unit for u8 {}
impl Unit for u32 {}

/// ASCII as a string of either type.
pub fn widen<T: Unit>(ascii: &[u8]) -> Buffer<T> {
    ascii.iter().map(|&byte| T::from(byte)).collect()
}

#[cfg(test)]
pub fn text(string: &str) -> Vec<u32> {
    string.chars().map(u32::from).collect()
}

#[cfg(test)]
pub fn shown<T: Unit>(string: &[T]) -> String {
    string.iter().filter_map(|unit| char::from_u32(unit.code())).collect()
}

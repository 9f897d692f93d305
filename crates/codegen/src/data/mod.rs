//! All of a program that is not code: prebuilt objects, tables, and its description for the
//! runtime.

mod description;
mod objects;

pub use objects::Addresses;

use keelback_abi::object::WORD;

use crate::explicit::Program;
use crate::lir::{Operand, Storage, Symbol};

/// The symbol at the start of the data.
pub const SYMBOL: &str = "kb_data";

/// An address that the data holds.
#[derive(Clone, Copy)]
pub enum Target {
    Symbol(Symbol),
    CodeStart,
    CodeEnd,
    SitesStart,
    SitesEnd,
}

#[derive(Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    /// The words that the linker fills in.
    pub pointers: Vec<(usize, Target)>,
    /// The places that the runtime knows by name.
    pub symbols: Vec<(&'static str, usize)>,
}

impl Data {
    pub fn of(program: &Program) -> Data {
        let mut data = Data::default();
        data.write_objects_and_tables(program);
        data.describe(program);
        data
    }

    /// Adds zeroes at the next aligned offset, and gives that.
    fn reserve(&mut self, size: usize) -> usize {
        let start = self.bytes.len().next_multiple_of(WORD);
        self.bytes.resize(start + size, 0);
        start
    }

    fn set_bytes(&mut self, at: usize, bytes: &[u8]) {
        self.bytes[at..][..bytes.len()].copy_from_slice(bytes);
    }

    fn set_int(&mut self, at: usize, size: usize, value: impl Into<u64>) {
        self.set_bytes(at, &value.into().to_le_bytes()[..size]);
    }

    fn set(&mut self, at: usize, storage: Storage, value: Operand) {
        match value {
            Operand::Int(value) => self.set_int(at, storage.size(), value as u64),
            Operand::Float(bits) => self.set_int(at, storage.size(), bits),
            Operand::Symbol(symbol) => self.pointers.push((at, Target::Symbol(symbol))),
            Operand::Var(_) | Operand::Frame => unreachable!("{value} is not a constant"),
        }
    }
}

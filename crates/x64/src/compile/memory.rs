//! Loads and stores, with their addressing modes.

use keelback_abi::heap::Helper;
use keelback_abi::object::{ITEMS_OFFSET, LENGTH_OFFSET};
use keelback_trace::{FieldId, Kind, Op, Storage, TypeId, Val};
use smallvec::SmallVec;

use super::Compiler;
use super::calls::Function;
use super::moves::Argument;
use crate::operands::Mem;
use crate::registers::Reg;
use crate::unit::Waiver;

/// The most items that are copied, and filled, without a call.
const INLINE_COPY: u64 = 8;
const INLINE_FILL: u64 = 32;

impl Compiler<'_> {
    pub(super) fn field(&mut self, object: Val, offset: i32) -> Mem {
        match self.trace.constant(object).map(|base| base.wrapping_add(offset as u64) as usize) {
            Some(address) if self.code.reaches(address) => Mem::at(address),
            _ => Mem::Base(self.reg(object), offset),
        }
    }

    /// The address `base + index * size + offset`.
    fn element(&mut self, base: Val, index: Val, size: usize, offset: i32) -> Mem {
        match self.immediate(index).filter(|index| index.unsigned_abs() < 1 << 27) {
            Some(index) => self.field(base, offset + index * size as i32),
            None => {
                let (base, index) = (self.reg(base), self.reg(index));
                Mem::Indexed { base, index, shift: size.ilog2() as u8, offset }
            }
        }
    }

    pub(super) fn storage_of_load(&self, load: Val) -> Storage {
        match self.definition(load).0 {
            Op::GetField(field) => self.program.fields[field].storage,
            Op::GetItem(ty) | Op::GetFrozenItem(ty) => self.program.item_storage(ty),
            Op::RawLoad(storage) => storage,
            Op::TypeOf => Storage::U32,
            _ => Storage::I64,
        }
    }

    pub(super) fn address_of_load(&mut self, load: Val) -> (Mem, Storage) {
        let storage = self.storage_of_load(load);
        let (op, args) = self.definition(load);
        let address = match op {
            Op::GetField(field) => self.field(args[0], self.program.fields[field].offset as i32),
            Op::Length => self.field(args[0], LENGTH_OFFSET as i32),
            Op::TypeOf => self.field(args[0], 0),
            Op::GetItem(_) | Op::GetFrozenItem(_) => {
                self.element(args[0], args[1], storage.size(), ITEMS_OFFSET as i32)
            }
            Op::Lookup => self.element(args[0], args[1], 8, 0),
            Op::RawLoad(_) => self.element(args[0], args[1], 1, 0),
            _ => unreachable!("{op:?} is no load"),
        };
        (address, storage)
    }

    pub(super) fn load(&mut self) {
        let (address, storage) = self.address_of_load(self.result());
        let result = self.define_over_operands();
        self.code.load(storage, result, address);
    }

    fn store(&mut self, storage: Storage, address: Mem, value: Val) {
        match self.trace.constant(value) {
            Some(bits) if storage.size() == 8 => self.code.store_bits(address, bits),
            Some(bits) => self.code.store_immediate(storage.size(), address, bits as i32),
            None => {
                let value = self.reg(value);
                self.code.store_sized(storage.size(), address, value);
            }
        }
    }

    pub(super) fn raw_store(&mut self, storage: Storage, base: Val, offset: Val, value: Val) {
        let address = self.element(base, offset, 1, 0);
        self.store(storage, address, value);
    }

    pub(super) fn set_field(&mut self, field: FieldId, object: Val, value: Val) {
        let info = &self.program.fields[field];
        let address = self.field(object, info.offset as i32);
        self.store(info.storage, address, value);
        self.field_barrier(object, address, value);
    }

    pub(super) fn set_item(&mut self, ty: TypeId, array: Val, index: Val, value: Val) {
        let storage = self.program.item_storage(ty);
        let address = self.element(array, index, storage.size(), ITEMS_OFFSET as i32);
        self.store(storage, address, value);
        self.item_barrier(array, index, address, value);
    }

    pub(super) fn copy_items(&mut self, ty: TypeId, args: &[Val]) {
        let &[source, source_start, target, target_start, count] = args else {
            unreachable!("a copy has five operands")
        };
        let storage = self.program.item_storage(ty);
        let needs_barrier = storage == Storage::Ref && self.waiver(target) < Waiver::All;
        let mut arguments: SmallVec<[Argument; 6]> = args.iter().map(|&arg| arg.into()).collect();
        match self.trace.constant(count) {
            _ if needs_barrier => self.call_function(self.helper(Helper::CopyRefs), &arguments),
            Some(count @ ..=INLINE_COPY) if storage.size() == 8 => {
                let from = self.element(source, source_start, 8, ITEMS_OFFSET as i32);
                let to = self.element(target, target_start, 8, ITEMS_OFFSET as i32);
                // Every item is read first, as the two ranges may overlap.
                let items: SmallVec<[Reg; 8]> =
                    (0..count).map(|_| self.temporary(Kind::Float)).collect();
                for (index, &item) in items.iter().enumerate() {
                    self.code.mov(item, from.plus(8 * index));
                }
                for (index, &item) in items.iter().enumerate() {
                    self.code.store(to.plus(8 * index), item);
                }
            }
            _ => {
                arguments.push(Argument::Bits(storage.size() as u64));
                self.call_function(Function::leaf(copy_bytes as *const () as usize), &arguments);
            }
        }
    }

    pub(super) fn fill_items(&mut self, ty: TypeId, args: &[Val]) {
        let &[array, start, count, value] = args else { unreachable!("a fill has four operands") };
        let size = self.program.item_storage(ty).size();
        match self.trace.constant(count) {
            Some(count @ ..=INLINE_FILL) if !self.needs_barrier(array, Waiver::All, value) => {
                let first = self.element(array, start, size, ITEMS_OFFSET as i32);
                let value = self.reg(value);
                for index in 0..count as usize {
                    self.code.store_sized(size, first.plus(size * index), value);
                }
            }
            _ => {
                let arguments = [array, start, count, value].map(Argument::Value);
                self.call_function(self.helper(Helper::FillItems), &arguments);
            }
        }
    }
}

/// `CopyItems` where no barrier is needed.
unsafe extern "C" fn copy_bytes(
    source: *const u8,
    source_start: usize,
    target: *mut u8,
    target_start: usize,
    count: usize,
    size: usize,
) {
    // SAFETY: the trace has checked both ranges.
    unsafe {
        let from = source.add(ITEMS_OFFSET + source_start * size);
        from.copy_to(target.add(ITEMS_OFFSET + target_start * size), count * size);
    }
}

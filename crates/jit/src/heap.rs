//! The program's memory, by address.
//!
//! Every address and index here is one that the program itself computed and checked, for the same
//! operation: the JIT does to memory only what the compiled interpreter would have done. That is
//! why these functions are not marked unsafe, and why they stay private to this crate.

use keelback_abi::jit::WATCHED;
use keelback_abi::object::{FLAGS_OFFSET, ITEMS_OFFSET, LENGTH_OFFSET, type_ids};
use keelback_gc::Ref;
use keelback_trace::{FieldInfo, Storage, TypeId};

pub fn object(address: u64) -> Ref {
    Ref::from_address(address as usize)
}

pub fn can_move(address: u64) -> bool {
    keelback_gc::can_move(object(address))
}

#[inline]
pub fn load(address: u64, storage: Storage) -> u64 {
    fn read<T>(address: u64) -> T {
        // SAFETY: see the module's comment.
        unsafe { (address as *const T).read_unaligned() }
    }
    match storage {
        Storage::I8 => read::<i8>(address) as u64,
        Storage::U8 => read::<u8>(address).into(),
        Storage::I16 => read::<i16>(address) as u64,
        Storage::U16 => read::<u16>(address).into(),
        Storage::I32 => read::<i32>(address) as u64,
        Storage::U32 => read::<u32>(address).into(),
        Storage::I64 | Storage::F64 | Storage::Ref => read(address),
    }
}

/// It has no write barrier.
#[inline]
pub fn store(address: u64, storage: Storage, bits: u64) {
    fn write<T>(address: u64, value: T) {
        // SAFETY: see the module's comment.
        unsafe { (address as *mut T).write_unaligned(value) }
    }
    match storage.size() {
        1 => write(address, bits as u8),
        2 => write(address, bits as u16),
        4 => write(address, bits as u32),
        _ => write(address, bits),
    }
}

pub fn type_of(object: u64) -> TypeId {
    TypeId::from_u32(load(object, Storage::U32) as u32)
}

pub fn length(array: u64) -> u64 {
    load(array + LENGTH_OFFSET as u64, Storage::I64)
}

pub fn field(object: u64, field: &FieldInfo) -> u64 {
    load(object + u64::from(field.offset), field.storage)
}

pub fn set_field(owner: u64, field: &FieldInfo, bits: u64) {
    if field.storage == Storage::Ref {
        // SAFETY: see the module's comment.
        unsafe { keelback_gc::field_barrier(object(owner)) };
    }
    store(owner + u64::from(field.offset), field.storage, bits);
}

fn item_address(array: u64, index: u64, storage: Storage) -> u64 {
    array + ITEMS_OFFSET as u64 + index * storage.size() as u64
}

pub fn item(array: u64, index: u64, storage: Storage) -> u64 {
    load(item_address(array, index, storage), storage)
}

pub fn set_item(array: u64, index: u64, storage: Storage, bits: u64) {
    if storage == Storage::Ref {
        // SAFETY: see the module's comment.
        unsafe { keelback_gc::item_barrier(object(array), index as usize) };
    }
    store(item_address(array, index, storage), storage, bits);
}

pub fn copy_items([source, from, target, to, count]: [u64; 5]) {
    let [from, to, count] = [from, to, count].map(|it| it as usize);
    // SAFETY: see the module's comment.
    unsafe { keelback_gc::copy_items(object(source), from, object(target), to, count) }
}

pub fn fill_items([array, start, count, bits]: [u64; 4]) {
    // SAFETY: see the module's comment.
    unsafe { keelback_gc::fill_items(object(array), start as usize, count as usize, bits) }
}

pub fn is_watched(object: u64) -> bool {
    load(object + FLAGS_OFFSET as u64, Storage::U32) as u32 & WATCHED != 0
}

pub fn set_watched(object: u64, watched: bool) {
    let address = object + FLAGS_OFFSET as u64;
    let others = load(address, Storage::U32) as u32 & !WATCHED;
    store(address, Storage::U32, (others | if watched { WATCHED } else { 0 }).into());
}

/// What [`keelback_jitcode::protocol::hash`] takes of a string.
pub fn sample_string(string: u64) -> u64 {
    if string == 0 {
        return 0;
    }
    let middle = string + LENGTH_OFFSET as u64 + length(string) / 2;
    load(middle, Storage::I64).wrapping_add(length(string))
}

/// They have the same type, unless one is null.
pub fn are_equal_strings(a: u64, b: u64) -> bool {
    let bytes = |string: u64| {
        let item_size = if type_of(string).as_u32() == type_ids::BYTES { 1 } else { 4 };
        let (items, size) = (string + ITEMS_OFFSET as u64, length(string) * item_size);
        // SAFETY: see the module's comment.
        unsafe { std::slice::from_raw_parts(items as *const u8, size as usize) }
    };
    a != 0 && b != 0 && bytes(a) == bytes(b)
}

/// The text of a string of either type, or of null.
pub fn string(string: u64) -> String {
    if string == 0 {
        return "None".into();
    }
    let items = |storage| (0..length(string)).map(move |index| item(string, index, storage));
    if type_of(string).as_u32() == type_ids::BYTES {
        return String::from_utf8_lossy(&Vec::from_iter(items(Storage::U8).map(|it| it as u8)))
            .into();
    }
    let decode = |code| char::from_u32(code as u32).unwrap_or(char::REPLACEMENT_CHARACTER);
    items(Storage::U32).map(decode).collect()
}

//! The program that the traces belong to: its types, its prebuilt objects and its functions.

use std::cell::{Cell, RefCell};

use keelback_abi::heap::flags;
use keelback_abi::jit::WATCHED;
use keelback_abi::object::{ITEMS_OFFSET, LENGTH_OFFSET};
use keelback_abi::program::TypeInfo;
use keelback_gc::{Ref, Root, Types};
use keelback_trace::{EntityRef, FieldId, Kind, Outcome, Program, Shape, Storage, TypeId};

const DECLARATIONS: &str = "
    array Bytes of u8
    array Text of u32
    array Words of i64
    struct Weak { target: i64 }
    struct Node { next: ref, other: ref, a: i64, x: f64, b: i32, c: u32, d: i16, e: u16, f: i8, g: u8 }
    struct Leaf: Node { h: i64 }
    array Nodes of ref
    array Floats of f64
    array Shorts of i16
    call observe(int, ref, float) -> int
    call collect(ref, int) -> ref raises collects
    call halve(float, int) -> float raises
    call note(int) raises collects
    call many(int, float, int, int, float, float, ref, int, int, int, float, float, float, float, float, float, ref) -> int
";

pub fn node_type() -> TypeId {
    TypeId::from_u32(5)
}

pub fn leaf_type() -> TypeId {
    TypeId::from_u32(6)
}

pub fn nodes_type() -> TypeId {
    TypeId::from_u32(7)
}
pub const ARRAYS: [u32; 6] = [1, 2, 3, 7, 8, 9];
pub const TABLE: [u64; 8] = [3, 1 << 40, 4, u64::MAX, 5, 9, 2, 6];
pub const RAW_SIZE: usize = 64;

thread_local! {
    pub static PROGRAM: &'static Program = Box::leak(Box::new(program()));
    /// What the functions and the callbacks have seen.
    pub static LOG: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
    /// Compiled code is running, and not the model.
    pub static NATIVE: Cell<bool> = const { Cell::new(false) };
}

fn program() -> Program {
    let mut program = Program::parse(DECLARATIONS).unwrap();
    let functions = [observe as *const (), collect as _, halve as _, note as _, many as _];
    for (call, function) in program.calls.values_mut().zip(functions) {
        call.address = function as usize;
    }
    program
}

pub fn fields(program: &Program, ty: TypeId) -> impl Iterator<Item = FieldId> {
    program.fields.keys().filter(move |&field| program.is_subtype(ty, program.fields[field].owner))
}

pub fn types(program: &Program) -> Types {
    let describe = |info: &keelback_trace::TypeInfo| match info.shape {
        Shape::Struct { size } => TypeInfo::of_struct(size, 0, 2),
        Shape::Array { item, .. } => TypeInfo::of_array(item.size() as u16, item == Storage::Ref),
    };
    let own = program.types.values().skip(TypeInfo::BUILT_IN.len()).map(describe);
    let references = program.fields.values().filter(|field| field.storage == Storage::Ref);
    let infos = TypeInfo::BUILT_IN.into_iter().chain(own).collect();
    Types::leak(infos, references.map(|field| field.offset).collect())
}

pub fn load(address: u64, storage: Storage) -> u64 {
    let mut bytes = [0; 8];
    unsafe { (address as *const u8).copy_to(bytes.as_mut_ptr(), storage.size()) };
    let (bits, unused) = (u64::from_le_bytes(bytes), 64 - 8 * storage.size());
    match storage {
        Storage::I8 | Storage::I16 | Storage::I32 => ((bits << unused) as i64 >> unused) as u64,
        _ => bits,
    }
}

pub fn store(address: u64, storage: Storage, bits: u64) {
    let bytes = bits.to_le_bytes();
    unsafe { bytes.as_ptr().copy_to(address as *mut u8, storage.size()) };
}

pub fn type_of(object: u64) -> TypeId {
    TypeId::from_u32(load(object, Storage::U32) as u32)
}

pub fn length(array: u64) -> u64 {
    load(array + LENGTH_OFFSET as u64, Storage::I64)
}

pub fn item(array: u64, index: u64, storage: Storage) -> u64 {
    array + ITEMS_OFFSET as u64 + index * storage.size() as u64
}

/// Two nodes and some raw memory. Code names them by address, near it or far as the seed has it.
pub struct Prebuilt {
    words: *mut [u64; 32],
}

impl Prebuilt {
    pub fn new(near: bool) -> Prebuilt {
        static mut NEAR: [u64; 32] = [0; 32];
        thread_local!(static FAR: *mut [u64; 32] = Box::into_raw(Box::new([0; 32])));
        Prebuilt { words: if near { &raw mut NEAR } else { FAR.with(|far| *far) } }
    }

    pub fn reset(&self) {
        unsafe { self.words.write([0; 32]) };
        for (node, ty, watched) in
            [(self.node(0), node_type(), 0), (self.node(1), leaf_type(), WATCHED)]
        {
            store(
                node,
                Storage::I64,
                ty.index() as u64 | u64::from(flags::PREBUILT | watched) << 32,
            );
        }
    }

    pub fn node(&self, index: usize) -> u64 {
        self.words as u64 + 96 * index as u64
    }

    pub fn raw(&self) -> u64 {
        self.node(2)
    }
}

pub fn mix(digest: u64, word: u64) -> u64 {
    (digest.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1)
}

/// A number that stands for a value, whatever its address or the payload of its NaN.
pub fn digest(kind: Kind, bits: u64) -> u64 {
    PROGRAM.with(|program| digest_to_depth(program, kind, bits, 3))
}

fn digest_to_depth(program: &Program, kind: Kind, bits: u64, depth: u32) -> u64 {
    if kind == Kind::Float && f64::from_bits(bits).is_nan() {
        return 1;
    }
    if kind != Kind::Ref || bits == 0 {
        return bits;
    }
    let ty = type_of(bits);
    let part = |address, storage: Storage| match depth {
        0 => 0,
        _ => digest_to_depth(program, storage.kind(), load(address, storage), depth - 1),
    };
    let start = ty.index() as u64;
    match program.types[ty].shape {
        Shape::Struct { .. } => fields(program, ty)
            .map(|field| &program.fields[field])
            .map(|field| part(bits + u64::from(field.offset), field.storage))
            .fold(start, mix),
        Shape::Array { item: storage, .. } => (0..length(bits))
            .filter(|index| index % 200 < 20)
            .map(|index| part(item(bits, index, storage), storage))
            .fold(mix(start, length(bits)), mix),
    }
}

pub fn log(values: impl IntoIterator<Item = (Kind, u64)>) -> u64 {
    let seen = values.into_iter().map(|(kind, bits)| digest(kind, bits)).fold(0, mix);
    LOG.with_borrow_mut(|log| log.push(seen));
    seen
}

/// Moves every young object, if compiled code is running.
pub fn move_objects(kept: u64) -> u64 {
    if !NATIVE.get() {
        return kept;
    }
    let root = Root::new(Ref::from_address(kept as usize));
    keelback_gc::collect_young();
    root.get().address() as u64
}

/// Stands for an exception, which the back end only passes on.
fn exception_if(raises: bool) -> u64 {
    if raises { Prebuilt::new(true).node(0) } else { 0 }
}

/// Overwrites every register that a C function may change.
fn clobber() {
    unsafe {
        std::arch::asm!(
            ".irp reg, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
            "mov \\reg, -3",
            ".endr",
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
            "movq xmm\\n, rax",
            ".endr",
            clobber_abi("C"),
        );
    }
}

pub extern "C" fn observe(a: u64, node: u64, x: f64) -> u64 {
    clobber();
    log([(Kind::Int, a), (Kind::Ref, node), (Kind::Float, x.to_bits())])
}

pub extern "C" fn collect(node: u64, a: u64) -> Outcome {
    clobber();
    log([(Kind::Ref, node), (Kind::Int, a)]);
    let (node, exception) = (move_objects(node), exception_if(a % 5 == 1));
    Outcome { result: if exception == 0 { node } else { 0 }, exception }
}

#[repr(C)]
pub struct FloatOutcome(pub f64, pub u64);

pub extern "C" fn halve(x: f64, a: u64) -> FloatOutcome {
    clobber();
    FloatOutcome(if a % 5 == 1 { 0.0 } else { x / 2.0 }, exception_if(a % 5 == 1))
}

pub extern "C" fn note(a: u64) -> u64 {
    clobber();
    log([(Kind::Int, a)]);
    move_objects(0);
    exception_if(a % 5 == 1)
}

/// Has more arguments of each class than there are registers for.
#[rustfmt::skip]
pub extern "C" fn many(
    a: u64, b: f64, c: u64, d: u64, e: f64, f: f64, g: u64, h: u64, i: u64, j: u64,
    k: f64, l: f64, m: f64, n: f64, o: f64, p: f64, q: u64,
) -> u64 {
    let ints = [a, c, d, h, i, j].map(|bits| (Kind::Int, bits));
    let floats = [b, e, f, k, l, m, n, o, p].map(|x| (Kind::Float, x.to_bits()));
    log(ints.into_iter().chain(floats).chain([(Kind::Ref, g), (Kind::Ref, q)]))
}

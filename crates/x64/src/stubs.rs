//! The code that all units share: the ways from Rust into traces, and from traces to Rust.

use std::mem::offset_of;

use keelback_abi::heap::Helper;
use keelback_abi::state::State;
use keelback_trace::{Caller, ExitId, Outcome};
use smallvec::SmallVec;

use crate::Runtime;
use crate::buffer::{Buffer, Label};
use crate::frames::{Frame, OUTER_FRAME_OFFSET};
use crate::instructions::{Alu, Cond};
use crate::operands::{Mem, Src};
use crate::registers::Reg::*;
use crate::registers::{LOOP_ARGS, Reg, RegSet, SCRATCH};
use crate::shared::{LoopCell, Shared};
use crate::unit::{Exits, Place};

/// `P` is a label, and then an address.
#[derive(Clone, Copy, Debug)]
pub struct Stubs<P> {
    /// A C function of a [`LoopCell`], which runs the loop on [`Shared::args`].
    pub enter: P,
    pub entered: P,
    /// Jumped to with the exit's number pushed, and the unit's [`Exits`] in the scratch register.
    pub exit: P,
    /// The two entries of a loop that has no code.
    pub interpret_call: P,
    pub interpret_jump: P,
    /// Jumped to from the entry of a loop, before it has a frame.
    pub stack_overflow: P,
    /// These three take their operand in the scratch register, and change no other.
    pub reserve: P,
    pub field_barrier: P,
    /// The index is pushed before the call.
    pub item_barrier: P,
}

impl Stubs<Label> {
    pub fn assemble(code: &mut Buffer, addresses: Addresses, runtime: &Runtime) -> Stubs<Label> {
        let helper = runtime.helper_address;
        let (enter, entered) = enter_stub(code, addresses);
        let stack_overflow = stack_overflow_stub(code, addresses);
        let (interpret_call, interpret_jump) = interpret_stub(code, addresses, stack_overflow);
        Stubs {
            enter,
            entered,
            exit: exit_stub(code, addresses),
            interpret_call,
            interpret_jump,
            stack_overflow,
            reserve: reserve_stub(code, addresses, helper(Helper::Reserve)),
            field_barrier: field_barrier_stub(code, helper(Helper::FieldBarrier)),
            item_barrier: item_barrier_stub(code, helper(Helper::ItemBarrier)),
        }
    }

    pub fn resolve(self, address: impl Fn(Label) -> usize) -> Stubs<usize> {
        Stubs {
            enter: address(self.enter),
            entered: address(self.entered),
            exit: address(self.exit),
            interpret_call: address(self.interpret_call),
            interpret_jump: address(self.interpret_jump),
            stack_overflow: address(self.stack_overflow),
            reserve: address(self.reserve),
            field_barrier: address(self.field_barrier),
            item_barrier: address(self.item_barrier),
        }
    }
}

/// Where the data is that code names.
#[derive(Clone, Copy, Debug)]
pub struct Addresses {
    pub shared: usize,
    pub state: usize,
}

macro_rules! fields {
    ($($name:ident: $base:ident $type:ty, $($field:ident).+;)*) => {
        impl Addresses {$(
            pub fn $name(self) -> Mem {
                Mem::at(self.$base + offset_of!($type, $($field).+))
            }
        )*}
    };
}

fields! {
    sign_mask: shared Shared, sign_mask;
    magnitude_mask: shared Shared, magnitude_mask;
    top_base: shared Shared, top.base;
    top_end: shared Shared, top.end;
    countdown: shared Shared, countdown;
    nursery_free: state State, nursery_free;
    nursery_limit: state State, nursery_limit;
    nursery_end: state State, nursery_end;
    stack_limit: state State, stack_limit;
}

impl Addresses {
    pub fn argument(self, index: usize) -> Mem {
        Mem::at(self.shared + offset_of!(Shared, args) + 8 * index)
    }
}

pub const CALL_ENTRY: Mem = Mem::Base(SCRATCH, offset_of!(LoopCell, entry.call) as i32);
pub const JUMP_ENTRY: Mem = Mem::Base(SCRATCH, offset_of!(LoopCell, entry.jump) as i32);

fn enter_stub(code: &mut Buffer, addresses: Addresses) -> (Label, Label) {
    let start = code.here();
    code.open_frame();
    const { assert!(OUTER_FRAME_OFFSET == -16 && offset_of!(Frame, base) == 0) };
    code.push(addresses.top_end());
    code.push(addresses.top_base());
    // Five registers and a word more keep the stack aligned.
    let saved: SmallVec<[Reg; 6]> = RegSet::CALLEE_SAVED.iter().chain([SCRATCH]).collect();
    saved.iter().for_each(|&reg| code.push(reg));
    code.mov(SCRATCH, Rdi);
    for (index, &reg) in LOOP_ARGS.iter().enumerate() {
        code.mov(reg, addresses.argument(index));
    }
    code.call_through(CALL_ENTRY);
    let entered = code.here();
    saved.iter().rev().for_each(|&reg| code.pop(reg));
    code.pop(addresses.top_base());
    code.pop(addresses.top_end());
    code.close_frame_and_return();
    (start, entered)
}

/// The registers at an exit, and below them what the guard pushed.
#[repr(C)]
struct ExitFrame {
    regs: [u64; Reg::COUNT],
    alignment: u64,
    exit: usize,
}

fn exit_stub(code: &mut Buffer, addresses: Addresses) -> Label {
    let start = code.here();
    code.alu(Alu::Sub, Rsp, Src::Imm(offset_of!(ExitFrame, exit) as i32));
    for reg in RegSet::ALLOCATABLE.iter() {
        code.store(Mem::Base(Rsp, 8 * reg as i32), reg);
    }
    code.mov(Rdx, Rsp);
    code.mov_bits(Rcx, addresses.shared as u64);
    finish_in_rust(code, on_exit as *const ());
    start
}

fn interpret_stub(code: &mut Buffer, addresses: Addresses, overflow: Label) -> (Label, Label) {
    let call = code.here();
    code.alu(Alu::Cmp, Rsp, addresses.stack_limit());
    code.jump_if(Cond::Below, overflow);
    code.open_frame();
    let jump = code.here();
    code.mov(Rsp, Rbp);
    store_arguments(code, addresses);
    finish_in_rust(code, on_interpret as *const ());
    (call, jump)
}

fn store_arguments(code: &mut Buffer, addresses: Addresses) {
    for (index, &reg) in LOOP_ARGS.iter().enumerate() {
        code.store(addresses.argument(index), reg);
    }
}

fn stack_overflow_stub(code: &mut Buffer, addresses: Addresses) -> Label {
    let start = code.here();
    code.open_frame();
    store_arguments(code, addresses);
    finish_in_rust(code, on_stack_overflow as *const ());
    start
}

/// Returns from the frame with what a function of the frame pointer and the scratch register gives.
fn finish_in_rust(code: &mut Buffer, function: *const ()) {
    code.mov(Rdi, Rbp);
    code.mov(Rsi, SCRATCH);
    code.call(function as usize);
    code.close_frame_and_return();
}

fn reserve_stub(code: &mut Buffer, addresses: Addresses, helper: usize) -> Label {
    const SAVED_SIZE: i32 = 8 * 16;
    let saved = |reg: Reg| Mem::Base(Rsp, SAVED_SIZE - 8 - 8 * reg as i32);
    let start = code.here();
    code.alu(Alu::Sub, Rsp, Src::Imm(SAVED_SIZE));
    RegSet::WORDS.iter().for_each(|reg| code.store(saved(reg), reg));
    code.lea(Rdi, Mem::Base(Rsp, SAVED_SIZE + 8));
    code.store(addresses.top_end(), Rdi);
    code.store(addresses.top_base(), Rbp);
    code.mov(Rdi, SCRATCH);
    code.call(helper);
    RegSet::WORDS.iter().for_each(|reg| code.mov(reg, saved(reg)));
    code.alu(Alu::Add, Rsp, Src::Imm(SAVED_SIZE));
    code.ret();
    start
}

fn field_barrier_stub(code: &mut Buffer, helper: usize) -> Label {
    let start = code.here();
    code.push(Rdi);
    code.mov(Rdi, SCRATCH);
    code.call(helper);
    code.pop(Rdi);
    code.ret();
    start
}

fn item_barrier_stub(code: &mut Buffer, helper: usize) -> Label {
    let start = code.here();
    code.push(Rdi);
    code.push(Rsi);
    code.mov(Rdi, SCRATCH);
    code.mov(Rsi, Mem::Base(Rsp, 24));
    code.call(helper);
    code.pop(Rsi);
    code.pop(Rdi);
    code.ret();
    start
}

/// The back end's [`keelback_trace::Runner`].
///
/// # Safety
/// `address` is a loop's cell, and the arguments suit the loop.
pub unsafe fn run(address: usize, args: &[u64]) -> Outcome {
    let cell = address as *const LoopCell;
    // SAFETY: a cell points to the shared data, where `enter` is the stub of that name.
    unsafe {
        let shared = (*cell).shared;
        let buffer = &mut (*shared).args;
        buffer[..args.len()].copy_from_slice(args);
        let enter: extern "C" fn(*const LoopCell) -> Outcome = std::mem::transmute((*shared).enter);
        enter(cell)
    }
}

type Words = SmallVec<[u64; 32]>;

/// Takes the frame at `base` off the chain that the collector walks.
///
/// # Safety
/// It is the innermost frame of a trace.
unsafe fn abandon_frame(shared: *mut Shared, base: *mut u64) -> Caller {
    // SAFETY: the frame's caller is live, and waits for it.
    unsafe {
        let caller = Frame::calling(base);
        (*shared).top = caller;
        if caller.return_address() == (*shared).entered { Caller::Jit } else { Caller::Trace }
    }
}

/// The value at a place of the frame at `base`.
///
/// # Safety
/// The frame is live, and is at the point of its code that the place is for.
unsafe fn read_place(place: Place, base: *mut u64, regs: &[u64]) -> u64 {
    match place {
        Place { reg: Some(reg), .. } => regs[reg as usize],
        // SAFETY: the slot is in the frame, and holds the value.
        Place { slot: Some(slot), .. } => unsafe { slot.address(base).read() },
        Place { known, .. } => known.into(),
    }
}

unsafe extern "C" fn on_exit(
    base: *mut u64,
    exits: *const Exits,
    frame: &ExitFrame,
    shared: *mut Shared,
) -> Outcome {
    // SAFETY: the stub passes these. The callback may free `exits`, which is not read after it.
    unsafe {
        let exit = &(&(*exits).exits)[frame.exit];
        let places = (*exits).places(exit).iter();
        let values: Words = places.map(|&place| read_place(place, base, &frame.regs)).collect();
        let id = ExitId { unit: (*exits).unit, snapshot: exit.snapshot };
        let caller = abandon_frame(shared, base);
        ((*shared).callbacks.exit)(id, &values, caller, exit.spurious)
    }
}

unsafe extern "C" fn on_interpret(base: *mut u64, cell: *const LoopCell) -> Outcome {
    // SAFETY: the stub passes these, and has stored the arguments that were in registers.
    unsafe {
        let LoopCell { shared, id, params, .. } = cell.read();
        let args = Words::from_slice(&(&(*shared).args)[..params as usize]);
        let caller = abandon_frame(shared, base);
        ((*shared).callbacks.interpret)(id, &args, caller)
    }
}

unsafe extern "C" fn on_stack_overflow(base: *mut u64, cell: *const LoopCell) -> Outcome {
    // SAFETY: the stub passes these, and has stored the arguments that were in registers.
    unsafe {
        let LoopCell { shared, id, params, .. } = cell.read();
        let args = Words::from_slice(&(&(*shared).args)[..params as usize]);
        abandon_frame(shared, base);
        ((*shared).callbacks.stack_overflow)(id, &args)
    }
}

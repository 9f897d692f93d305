//! The interpreter of jitcodes. With a recorder it is the tracer, and without one the blackhole
//! interpreter: then every value counts as a constant, so that everything folds.

mod calls;
mod following;
mod guards;
mod memory;
mod portals;
mod recording;
mod resume;
mod sites;
mod standard;
mod traceback;

use keelback_abi::failure::Failure;
use keelback_ir::Hint;
use keelback_jitcode::{EXCEPTION, Instr, Pc, Reg, SCRATCH, Src};
use keelback_trace::*;

use crate::control::Step;
use crate::heap;
use crate::loaded::{Function, Loaded};
use crate::recorder::Recorder;
use crate::roots::{self, Holder};
use crate::slot::{Slot, Slots, gather};
use crate::state::Engine;

pub struct Machine {
    engine: &'static Engine,
    loaded: &'static Loaded,
    /// The registers of all frames, outermost first.
    slots: Vec<Slot>,
    frames: Vec<Frame>,
    /// Where the registers of the innermost frame start.
    base: usize,
    recorder: Option<Box<Recorder>>,
    /// The driver whose next merge point may be the head of a loop.
    header: Option<u32>,
    /// How many frames have been entered.
    serial: u32,
}

struct Frame {
    function: &'static Function,
    /// The next instruction, which in a caller is the `Catch` of its call.
    pc: usize,
    base: usize,
    serial: u32,
    /// How many guards the trace had when it called this frame, unless it began inside it.
    entered_at: Option<usize>,

    /// The snapshots of this frame as it waits for its callee: in full, and for a fatal guard.
    waiting: [Option<SnapshotId>; 2],
}

/// Machines and recorders that are not in use, kept for their memory.
#[derive(Default)]
pub struct Spares {
    machines: Vec<Machine>,
    recorder: Option<Box<Recorder>>,
}

impl Holder for Machine {
    fn for_each_reference(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        self.slots.for_each_reference(visit);
        if let Some(recorder) = &mut self.recorder {
            recorder.for_each_reference(visit);
        }
    }
}

impl Machine {
    /// Lends an empty machine.
    pub fn with(engine: &'static Engine, action: impl FnOnce(&mut Machine) -> Step) -> Step {
        const MAX_SPARES: usize = 8;
        let spare = engine.spares.borrow_mut().machines.pop();
        let mut machine = spare.unwrap_or_else(|| Machine {
            engine,
            loaded: engine.loaded,
            slots: Vec::new(),
            frames: Vec::new(),
            base: 0,
            recorder: None,
            header: None,
            serial: 0,
        });
        let step = action(&mut machine);
        machine.slots.clear();
        machine.frames.clear();
        machine.header = None;
        let spares = &mut engine.spares.borrow_mut().machines;
        spares.extend((spares.len() < MAX_SPARES).then_some(machine));
        step
    }

    /// Does something that can collect.
    fn protect<R>(&mut self, action: impl FnOnce() -> R) -> R {
        roots::protect(self, action)
    }

    fn frame(&self) -> &Frame {
        self.frames.last().expect("a running machine has a frame")
    }

    fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a running machine has a frame")
    }

    #[inline(always)]
    fn push_frame(&mut self, function: &'static Function, pc: usize) {
        self.base = self.slots.len();
        self.slots.resize(self.base + function.code.registers as usize, Slot::ZERO);
        self.serial = self.serial.wrapping_add(1);
        let entered_at = self.recorder.as_ref().map(|recorder| recorder.guards);
        let (base, serial) = (self.base, self.serial);
        self.frames.push(Frame { function, pc, base, serial, entered_at, waiting: [None; 2] });
    }

    #[inline(always)]
    fn register(&self, register: Reg) -> Slot {
        let slot = self.slots[self.base + register as usize];
        if slot.is_constant() {
            slot
        } else {
            self.recorder.as_ref().map_or(slot, |it| it.refresh(slot))
        }
    }

    #[inline(always)]
    fn read(&self, function: &Function, src: Src) -> Slot {
        if src.is_literal() {
            function.literals[src.index()]
        } else {
            self.register(src.index() as Reg)
        }
    }

    #[inline(always)]
    fn read_all(&self, function: &Function, args: &[Src]) -> Slots {
        gather(args, |&src| self.read(function, src))
    }

    #[inline]
    fn write(&mut self, register: Reg, slot: Slot) {
        self.slots[self.base + register as usize] = slot;
    }

    /// Runs until the outermost portal ends, or something else can take over.
    fn run(&mut self) -> Step {
        match self.engine.logs.profile {
            true => self.run_frames::<true>(),
            false => self.run_frames::<false>(),
        }
    }

    #[inline(never)]
    fn run_frames<const IS_PROFILED: bool>(&mut self) -> Step {
        loop {
            if let Some(step) = self.run_frame::<IS_PROFILED>() {
                return step;
            }
        }
    }

    /// Gives the target, for a frame that is at `pc`.
    #[inline(always)]
    fn go(&mut self, pc: usize, target: Pc) -> usize {
        if (target as usize) < pc {
            self.check_length();
        }
        target as usize
    }

    /// Runs the innermost frame until it calls, ends or reaches a merge point.
    #[inline(always)]
    fn run_frame<const IS_PROFILED: bool>(&mut self) -> Option<Step> {
        let &Frame { function, mut pc, .. } = self.frame();
        let instrs = &function.code.instrs[..];
        loop {
            if IS_PROFILED {
                self.note_site(function, pc);
            }
            let instr = &instrs[pc];
            pc += 1;
            match *instr {
                Instr::Move { dst, src } => self.write(dst, self.read(function, src)),
                Instr::Scalar { op, dst, args: [a, b, c] } => {
                    let (a, b) = (self.read(function, a), self.read(function, b));
                    let c = if op == Scalar::IntSelect { self.read(function, c) } else { a };
                    let result = self.scalar(op, a, b, c);
                    // Most are tests that fold, and then their decisions are taken at once.
                    match instrs[pc] {
                        _ if dst != SCRATCH || !result.is_constant() => self.write(dst, result),
                        Instr::Check { .. } if result.bits != 0 => pc += 1,
                        Instr::Branch { then, otherwise, .. } => {
                            pc = self.go(pc, if result.bits != 0 { then } else { otherwise });
                        }
                        _ => self.write(dst, result),
                    }
                }
                Instr::Memory { op, dst, ref args, place } => {
                    let result = self.memory(
                        op,
                        #[inline(always)]
                        |this, index| this.read(function, args[index]),
                        place,
                    );
                    if let Some(dst) = dst {
                        self.write(dst, result);
                    }
                }
                Instr::Lookup { table, dst, key } => {
                    let result = self.lookup(table, self.read(function, key));
                    self.write(dst, result);
                }
                Instr::Call { callee, ref args, .. } => {
                    self.frame_mut().pc = pc;
                    self.call(callee, args);
                    return None;
                }
                Instr::Dispatch { table, key, ref args, .. } => {
                    let table = &self.loaded.dispatch_tables[table as usize];
                    let index = self.read(function, key).bits as i64 - table.first;
                    let callee = table.entries[index as usize].expect("the key has a function");
                    self.frame_mut().pc = pc;
                    self.call(callee, args);
                    return None;
                }
                Instr::Catch { raised, place, .. } => {
                    if self.is_non_null(self.register(EXCEPTION), place) {
                        traceback::passed(function.code.places[place as usize].position);
                        pc = self.go(pc, raised);
                    }
                }
                Instr::Promote { value, place } => self.promote(self.read(function, value), place),
                Instr::Hint { hint, dst, ref args } => {
                    let result = self.hint(hint, &self.read_all(function, args));
                    if let Some(dst) = dst {
                        self.write(dst, result);
                    }
                }
                Instr::Check { condition, failure, place } => {
                    self.check(self.read(function, condition), failure, place);
                }
                Instr::MergePoint { .. } => {
                    self.frame_mut().pc = pc;
                    self.check_length();
                    return self.merge_point();
                }
                Instr::LoopHeader { driver } => self.header = Some(driver),
                Instr::Jump { target } => pc = self.go(pc, target),
                Instr::Branch { condition, then, otherwise, place } => {
                    let holds = self.decide(self.read(function, condition), place);
                    pc = self.go(pc, if holds { then } else { otherwise });
                }
                Instr::Switch { value, ref cases, default, place } => {
                    let case = self.switch(self.read(function, value), cases, place);
                    pc = self.go(pc, case.unwrap_or(default));
                }
                Instr::Checked { op, dst, args, overflows, place } => {
                    let (result, fits) =
                        self.checked(op, args.map(|src| self.read(function, src)), place);
                    self.write(dst, result);
                    pc = if fits { pc } else { self.go(pc, overflows) };
                }
                Instr::Return { value } => {
                    let result = value.map(|src| self.read(function, src));
                    if function.code.driver.is_some() {
                        return self.leave(result, Slot::NULL);
                    }
                    self.return_from_helper(result);
                    return None;
                }
                Instr::Raise { exception, position } => {
                    traceback::raised_at(position);
                    return self.leave(None, self.read(function, exception));
                }
                Instr::Raised { position } => traceback::raised_at(position),
                Instr::Trap { failure, operand, position } => {
                    self.stop(failure, self.read(function, operand), position)
                }
            }
        }
    }

    /// Operands past the arity repeat the first.
    #[inline(always)]
    fn scalar(&mut self, op: Scalar, a: Slot, b: Slot, c: Slot) -> Slot {
        let bits = op.eval([a.bits, b.bits, c.bits]).expect("divisors are checked first");
        let result = Slot::constant(op.result(), bits);
        if a.is_constant() && b.is_constant() && c.is_constant() {
            return result;
        }
        self.recorder().scalar(op, &[a, b, c][..op.params().len()], result)
    }

    fn lookup(&mut self, table: u32, key: Slot) -> Slot {
        let table = &self.loaded.lookup_tables[table as usize];
        let result = Slot::constant(table.kind, table.get(key.bits));
        match &mut self.recorder {
            Some(recorder) if !key.is_constant() => {
                recorder.value(Op::Lookup, &[Slot::int(table.base()), key], result)
            }
            _ => result,
        }
    }

    fn hint(&mut self, hint: Hint, args: &[Slot]) -> Slot {
        let first = args.first().copied().unwrap_or(Slot::ZERO);
        let Some(recorder) = &mut self.recorder else {
            return if hint.result() == keelback_ir::HintResult::FirstOperand {
                first
            } else {
                Slot::ZERO
            };
        };
        match hint {
            Hint::IsConstant => return Slot::int(first.is_constant().into()),
            Hint::IsVirtual => return Slot::int(recorder.is_virtual(first).into()),
            Hint::Observe => return first.as_constant(),
            Hint::TraceLength => return Slot::int(recorder.length() as u64),
            Hint::RecordExactClass
                if args[1].is_constant() && !recorder.facts(first).known_type =>
            {
                let ty = TypeId::from_u32(args[1].bits as u32);
                if first.bits != 0 && heap::type_of(first.bits) == ty {
                    recorder.effect(Op::AssumeType(ty), &[first]);
                    recorder.learn_type(first);
                }
            }
            Hint::Remark if self.engine.logs.recorded => {
                let numbers: Vec<i64> = args[1..].iter().map(|arg| arg.bits as i64).collect();
                let remark = format!("{} {numbers:?}", heap::string(first.bits));
                recorder.remarks.push((recorder.length(), remark));
            }
            _ => {}
        }
        Slot::ZERO
    }

    /// Stops the program, with the machine's frames in the traceback.
    fn stop(&self, failure: Failure, operand: Slot, position: u32) -> ! {
        let callers = self.frames[..self.frames.len() - 1].iter();
        let waiting_at = |it: &Frame| it.function.code.places[it.waiting_place() as usize].position;
        let positions: Vec<u32> = callers.map(waiting_at).chain([position]).collect();
        keelback_runtime::stop_at(failure, heap::object(operand.bits), &positions)
    }
}

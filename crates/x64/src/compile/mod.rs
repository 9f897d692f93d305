//! The pass from a trace to machine code. Each module adds the methods for one kind of operation.

mod allocation;
mod barriers;
mod calls;
#[cfg(test)]
mod checker;
mod conditions;
mod control;
mod division;
mod folding;
mod groups;
mod guards;
mod memory;
mod moves;
mod places;
mod plan;
mod scalars;

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use keelback_abi::heap::Helper;
use keelback_trace::{EntityRef, Inst, LoopId, Op, Origin, Program, TooLarge, Trace, UnitId, Val};

use crate::Options;
use crate::buffer::{Buffer, Label, Section, Target};
use crate::frames::{Site, Slot};
use crate::instructions::Alu;
use crate::operands::{Mem, Src};
use crate::registers::SCRATCH;
use crate::shared::{Entry, LoopCell, MAX_ARGS};
use crate::stubs::{Addresses, Stubs};
use crate::unit::{Exits, GuardJump, Invalidation, LoopHead, Unit, Waiver};
use places::Places;
use plan::Plan;

/// What is the same for every unit.
pub struct Environment {
    pub addresses: Addresses,
    pub stubs: Stubs<usize>,
    pub helper_address: fn(Helper) -> usize,
    pub options: Options,
    pub reach: Range<usize>,
    pub cells: Range<usize>,
}

impl Environment {
    /// The address of the loop's cell, unless there are too many loops.
    pub fn cell(&self, target: LoopId) -> Option<usize> {
        let address = self.cells.start + target.index() * size_of::<LoopCell>();
        (address + size_of::<LoopCell>() <= self.cells.end).then_some(address)
    }
}

/// What the unit's tables will say, with labels for addresses.
struct Tables {
    frame_size: usize,
    guard_jumps: Vec<GuardJump<Label>>,
    invalidations: Vec<Invalidation<Label>>,
    head: Option<LoopHead<Label>>,
    sites: Vec<(Label, Site)>,
    root_slots: Vec<Slot>,
    counts: Option<Rc<[Cell<u64>; 2]>>,
}

pub struct Compiled {
    pub code: Buffer,
    /// Where a jump to the unit lands. A call lands at its start.
    jump_entry: Label,
    exits: Rc<Exits>,
    tables: Tables,
}

impl Compiled {
    pub fn entry_at(&self, start: usize) -> Entry {
        Entry { call: start, jump: start + self.code.offset_of(self.jump_entry) }
    }

    pub fn place_at(self, block: Range<usize>) -> Unit {
        let Compiled { code, exits, tables, .. } = self;
        let offset = |label| code.offset_of(label) as u32;

        let guard_jumps = tables.guard_jumps.into_iter();
        let invalidations = tables.invalidations.into_iter();
        Unit {
            code: block,
            frame_size: tables.frame_size,
            exits,
            guard_jumps: guard_jumps
                .map(|GuardJump { exit, end }| GuardJump { exit, end: offset(end) })
                .collect(),
            invalidations: invalidations
                .map(|Invalidation { start, exit }| Invalidation {
                    start: offset(start),
                    exit: offset(exit),
                })
                .collect(),
            head: tables
                .head
                .map(|head| LoopHead { start: offset(head.start), places: head.places }),
            sites: tables.sites.into_iter().map(|(label, site)| (offset(label), site)).collect(),
            root_slots: tables.root_slots,
            counts: tables.counts,
        }
    }
}

struct Compiler<'a> {
    environment: &'a Environment,
    units: &'a [Option<Unit>],
    program: &'a Program,
    trace: &'a Trace,
    plan: Plan,
    code: Buffer,
    places: Places,
    /// The index of the instruction being compiled.
    at: usize,
    /// Goes up at each operation that can collect.
    epoch: u32,
    /// For each object, the stores that need no barrier, and the epoch in which that holds.
    waivers: Vec<(Waiver, u32)>,
    /// The offset up to which invalidation overwrites the hot code. Nothing may jump in before it.
    overwritten_until: usize,
    /// The bytes of stack arguments that a call needs, at most.
    outgoing: usize,
    /// The cold code that each exit jumps to with its number pushed.
    exit_tail: Label,
    /// Floats to be put in the cold section.
    pool: Vec<(u64, Label)>,
    exits: Exits,
    tables: Tables,
    #[cfg(test)]
    claims: Vec<checker::Claim>,
}

pub fn compile(
    environment: &Environment,
    units: &[Option<Unit>],
    program: &Program,
    trace: &Trace,
    unit: UnitId,
    origin: Origin,
) -> Result<Compiled, TooLarge> {
    let count = trace.insts.len();
    let mut code = Buffer::new(environment.reach.clone(), 256 + 12 * count);
    let mut compiler = Compiler {
        environment,
        units,
        program,
        trace,
        plan: Plan::of(program, trace, environment.options.deopt_every.is_some()),
        exit_tail: code.label(),
        code,
        places: Places::new(count),
        at: 0,
        epoch: 1,
        waivers: vec![(Waiver::None, 0); count + trace.constants.len()],
        overwritten_until: 0,
        outgoing: 0,
        pool: Vec::new(),
        #[cfg(test)]
        claims: Vec::new(),
        exits: Exits { unit, exits: Vec::with_capacity(trace.snapshots.len()), places: Vec::new() },
        tables: Tables {
            frame_size: 0,
            guard_jumps: Vec::with_capacity(trace.snapshots.len()),
            invalidations: Vec::new(),
            head: None,
            sites: Vec::new(),
            root_slots: Vec::new(),
            counts: environment.options.count.then(Rc::default),
        },
    };
    let prologue = compiler.prologue(origin)?;
    compiler.suggest_registers();
    #[cfg(test)]
    compiler.claim_places();
    for (at, inst) in trace.insts.iter().enumerate() {
        compiler.at = at;
        if !compiler.plan.is_folded(Val::of_inst(at)) {
            compiler.instruction(inst)?;
            compiler.finish_instruction();
            #[cfg(test)]
            compiler.claim_places();
        }
    }
    let jump_entry = compiler.size_frame(prologue)?;
    Ok(compiler.finish(jump_entry))
}

impl<'a> Compiler<'a> {
    fn instruction(&mut self, inst: &Inst) -> Result<(), TooLarge> {
        let args = self.trace.values(inst.args);
        let float = plan::stored_float(self.program, self.trace, inst);
        match inst.op {
            // Prologues, labels and calls place the values of these that follow them.
            Op::Input | Op::Caught => {}
            Op::KeepAlive | Op::AssumeType(_) => {}
            Op::Scalar(op) => self.scalar(op, args),
            Op::IsInstance(_) | Op::IsWatched => self.boolean(),
            Op::New(_) | Op::NewArray(_) => self.allocate(inst.op, args),
            Op::GetField(_) | Op::GetItem(_) | Op::GetFrozenItem(_) | Op::RawLoad(_) => self.load(),
            Op::Length | Op::TypeOf | Op::Lookup => self.load(),
            Op::SetField(field) => self.set_field(field, args[0], float.unwrap_or(args[1])),
            Op::SetItem(ty) => self.set_item(ty, args[0], args[1], float.unwrap_or(args[2])),
            Op::RawStore(storage) => self.raw_store(storage, args[0], args[1], args[2]),
            Op::CopyItems { target, .. } => self.copy_items(target, args),
            Op::FillItems(ty) => self.fill_items(ty, args),
            Op::Call(call) => self.call(call, args),
            Op::CallIf(call) => self.call_if(call, args[0], &args[1..]),
            Op::CallIfZero(call) => self.call_if_zero(call, args[0], &args[1..]),
            Op::CallLoop(target) => self.call_loop(target, args)?,
            Op::Guard(test) => self.guard(test, args),
            Op::Checked(op) => self.checked(op, args[0], args[1]),
            Op::Label => self.label(args),
            Op::Goto(unit) => self.goto(unit, args),
            Op::Jump(target) => self.jump(target, args)?,
            Op::Return => self.leave(args.first().copied(), None),
            Op::Raise => self.leave(None, Some(args[0])),
        }
        Ok(())
    }

    fn finish(mut self, jump_entry: Label) -> Compiled {
        self.exits.places.shrink_to_fit();
        self.code.switch_to(Section::Cold);
        self.code.nop(if self.pool.is_empty() { 0 } else { self.code.size().wrapping_neg() % 8 });
        for &(bits, label) in &self.pool {
            self.code.bind(label);
            self.code.data(bits);
        }
        self.code.bind(self.exit_tail);
        #[cfg(test)]
        self.check_claims();
        let exits = Rc::new(self.exits);
        self.code.mov_bits(SCRATCH, Rc::as_ptr(&exits) as u64);
        self.code.jump(Target::Address(self.environment.stubs.exit));
        self.code.switch_to(Section::Hot);
        Compiled { code: self.code, jump_entry, exits, tables: self.tables }
    }

    /// The cell of a loop that the trace is, calls or jumps to.
    fn cell(&self, target: LoopId, arguments: usize) -> Result<usize, TooLarge> {
        self.environment.cell(target).filter(|_| arguments <= MAX_ARGS).ok_or(TooLarge)
    }

    /// The result of the instruction being compiled.
    fn result(&self) -> Val {
        Val::of_inst(self.at)
    }

    /// The operation that gives a variable, and its operands.
    fn definition(&self, value: Val) -> (Op, &'a [Val]) {
        let inst = &self.trace.insts[value.index()];
        (inst.op, self.trace.values(inst.args))
    }

    /// Writes code in the cold section, from `start`.
    fn cold(&mut self, start: Label, write: impl FnOnce(&mut Self)) {
        self.code.switch_to(Section::Cold);
        self.code.bind(start);
        write(self);
        self.code.switch_to(Section::Hot);
    }

    /// A constant in memory.
    fn pooled(&mut self, bits: u64) -> Mem {
        const SEARCHED: usize = 16;
        let known = self.pool.iter().rev().take(SEARCHED).find(|entry| entry.0 == bits);
        let label = known.map(|entry| entry.1).unwrap_or_else(|| {
            let label = self.code.label();
            self.pool.push((bits, label));
            label
        });
        Mem::At(label.into())
    }

    fn count(&mut self, counter: usize) {
        if let Some(counts) = &self.tables.counts {
            self.code.mov_bits(SCRATCH, counts[counter].as_ptr() as u64);
            self.code.alu(Alu::Add, Mem::Base(SCRATCH, 0), Src::Imm(1));
        }
    }
}

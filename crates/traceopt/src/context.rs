//! The trace being built: its values, their order, and the sweep over the recorded trace.
//!
//! A value's identity is apart from its place. It is made first and *scheduled* later, or never:
//! a virtual object when it escapes, and a value that a bridge has only heard of when the bridge
//! computes it again.

use cranelift_entity::packed_option::PackedOption;
use keelback_trace::{
    Constant, Heap, Inst, Kind, Op, Program, SnapshotId, Span, Trace, UnitId, Val,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::facts::Facts;
use crate::loops::Peeled;
use crate::passes::{HeapCache, MemoIndex, Orders, Passes};
use crate::resume::{Exits, History, Life, MemoId, Time};
use crate::variants::Variants;
use crate::{Outcome, Request};

pub const ZERO: Val = Val::of_constant(0);
pub const ONE: Val = Val::of_constant(1);
pub const NULL: Val = Val::of_constant(2);
const FLOAT_ZERO: Val = Val::of_constant(3);
/// What an operation with no result gives.
pub const NOTHING: Val = ZERO;

pub type Vals = SmallVec<[Val; 8]>;

/// An operation on its way through the passes. Its operands are constants if they are known to be.
#[derive(Clone, Copy)]
pub struct Ins<'a> {
    pub op: Op,
    pub args: &'a [Val],
    pub result: Option<Kind>,
    /// Of the recorded trace.
    pub snapshot: Option<SnapshotId>,
    /// The truth value that a guard was recorded on, if it now tests something simpler.
    pub condition: Option<Val>,
}

pub struct Node {
    pub op: Op,
    pub args: Span,
    pub facts: Facts,
    /// Its place in the schedule, counted from 1, or 0.
    pub position: u32,
    pub exit: Option<SnapshotId>,
    /// The guard that last tested this object; of a guard, the one before it.
    pub tested_by: Option<Val>,
    /// The memo of a promoted field of this object.
    pub tag: PackedOption<MemoId>,
    /// Code at the end of the schedule may use it.
    pub available: bool,
    /// `op` and `args` describe it for code at the end of the schedule.
    pub transparent: bool,
    /// It is the same in every iteration. Before the label, only inputs are marked.
    pub invariant: bool,
    /// The memo by which an invariant that is no input comes from others.
    pub source: PackedOption<MemoId>,
    /// What it was while the trace was recorded, or zero.
    pub observed: u64,
    /// The recorded instructions at which it was made and scheduled.
    pub stems_from: [u32; 2],
    /// The history does not have its latest facts yet.
    pub unlogged: bool,
}

pub struct Context<'a> {
    pub program: &'a Program,
    pub heap: &'a mut dyn Heap,
    pub variants: &'a mut Variants,
    pub passes: Passes,
    pub unit: UnitId,
    pub recorded: &'a Trace,
    observed: &'a [u64],
    /// The trace ends where it began.
    pub is_loop: bool,
    /// What each recorded instruction became in this sweep.
    pub results: Vec<Val>,
    recorded_constants: Vec<Option<Val>>,
    /// For each recorded instruction the last that names it, once that has been asked.
    pub last_uses: Vec<u32>,
    interned: FxHashMap<Constant, Val>,

    pub nodes: Vec<Node>,
    pub operands: Vec<Val>,
    pub schedule: Vec<Val>,
    pub history: History,
    pub now: Time,

    pub memos: MemoIndex,
    pub cache: HeapCache,
    pub orders: Orders,
    pub exits: Exits,
    pub peeled: Option<Peeled>,
    /// No call that can invalidate code follows the last `NotInvalidated` guard.
    pub validity_checked: bool,
    pub guesses: usize,
    pub virtuals_forced: usize,
}

impl<'a> Context<'a> {
    /// A context that holds the trace's inputs.
    pub fn new(
        program: &'a Program,
        heap: &'a mut dyn Heap,
        variants: &'a mut Variants,
        request: Request<'a>,
    ) -> Context<'a> {
        let (recorded, size) = (request.trace, request.trace.insts.len());
        let mut context = Context {
            program,
            heap,
            variants,
            passes: request.passes,
            unit: request.unit,
            recorded,
            observed: request.observed,
            is_loop: false,
            last_uses: Vec::new(),
            results: Vec::with_capacity(size),
            recorded_constants: vec![None; recorded.constants.len()],
            interned: FxHashMap::with_capacity_and_hasher(size / 4, Default::default()),
            nodes: Vec::with_capacity(size),
            operands: Vec::with_capacity(2 * size),
            schedule: Vec::with_capacity(size),
            history: History::default(),
            now: 0,
            memos: MemoIndex::with_capacity(size / 4),
            cache: HeapCache::default(),
            orders: Orders::default(),
            exits: Exits::new(recorded),
            peeled: None,
            validity_checked: false,
            guesses: 0,
            virtuals_forced: 0,
        };
        for (kind, bits) in [(Kind::Int, 0), (Kind::Int, 1), (Kind::Ref, 0), (Kind::Float, 0)] {
            context.constant(kind, bits);
        }
        for inst in &recorded.insts[..recorded.input_count()] {
            let input = context.create(Op::Input, &[], inst.result);
            context.place(input);
            context.add_result(input);
        }
        context
    }

    /// Takes what this trace jumps with as the inputs of the next.
    pub fn go_on_with(&mut self, next: Request<'a>) {
        let inputs = self.end_operands();
        (self.recorded, self.observed) = (next.trace, next.observed);
        self.recorded_constants = vec![None; next.trace.constants.len()];
        self.exits.start_sweep(next.trace);
        self.results.clear();
        inputs.into_iter().for_each(|input| self.add_result(input));
    }

    /// Feeds the passes what lies between the recorded inputs and the end.
    pub fn sweep(&mut self) -> Outcome<()> {
        let recorded = self.recorded;
        let mut args = Vals::new();
        for inst in &recorded.insts[self.results.len()..recorded.insts.len() - 1] {
            args.clear();
            for &arg in recorded.values(inst.args) {
                args.push(self.translate(arg));
            }
            let Inst { op, result, snapshot, .. } = *inst;
            let result = self.feed(Ins { op, args: &args, result, snapshot, condition: None })?;
            self.add_result(result);
        }
        Ok(())
    }

    fn add_result(&mut self, result: Val) {
        if let Some(&observed) =
            self.observed.get(self.results.len()).filter(|_| !result.is_constant())
        {
            self.node_mut(result).observed = observed;
        }
        self.results.push(result);
    }

    pub fn recorded_end(&self) -> Inst {
        self.recorded.insts[self.recorded.insts.len() - 1]
    }

    pub fn end_operands(&mut self) -> Vals {
        let recorded = self.recorded.values(self.recorded_end().args);
        recorded.iter().map(|&arg| self.translate(arg)).collect()
    }

    pub fn end_as_recorded(&mut self) {
        self.flush_all_stores();
        let args = self.end_operands();
        self.push(self.recorded_end().op, &args);
    }

    /// What an operand of the recorded trace has become.
    #[inline]
    pub fn translate(&mut self, recorded: Val) -> Val {
        if !recorded.is_constant() {
            return self.resolve(self.results[recorded.index()]);
        }
        self.recorded_constants[recorded.index()].unwrap_or_else(|| {
            let Constant { kind, bits } = self.recorded.constants[recorded.index()];
            let constant = self.constant(kind, bits);
            self.recorded_constants[recorded.index()] = Some(constant);
            constant
        })
    }

    /// Equal constants are the same value.
    pub fn constant(&mut self, kind: Kind, bits: u64) -> Val {
        let constants = &mut self.history.constants;
        *self.interned.entry(Constant { kind, bits }).or_insert_with(|| {
            constants.push(Constant { kind, bits });
            Val::of_constant(constants.len() - 1)
        })
    }

    pub fn int(&mut self, value: i64) -> Val {
        self.constant(Kind::Int, value.cast_unsigned())
    }

    #[inline]
    pub fn bits(&self, value: Val) -> Option<u64> {
        value.is_constant().then(|| self.history.constants[value.index()].bits)
    }

    #[inline]
    pub fn as_int(&self, value: Val) -> Option<i64> {
        self.bits(value).map(u64::cast_signed)
    }

    #[inline]
    pub fn resolve(&self, value: Val) -> Val {
        self.history.resolve(value, self.now)
    }

    #[inline]
    pub fn node(&self, value: Val) -> &Node {
        &self.nodes[value.index()]
    }

    #[inline]
    pub fn node_mut(&mut self, value: Val) -> &mut Node {
        &mut self.nodes[value.index()]
    }

    #[inline]
    pub fn args_of(&self, value: Val) -> &[Val] {
        &self.operands[self.node(value).args.range()]
    }

    /// The operation that gave a variable and its first two operands, if they still count.
    #[inline]
    pub fn definition(&self, value: Val) -> Option<(Op, [Val; 2])> {
        if value.is_constant() || !self.node(value).transparent {
            return None;
        }
        let args = self.args_of(value);
        let operand = |index| args.get(index).map_or(NOTHING, |&arg| self.resolve(arg));
        Some((self.node(value).op, [operand(0), operand(1)]))
    }

    /// Makes a value without scheduling it.
    pub fn create(&mut self, op: Op, args: &[Val], kind: Option<Kind>) -> Val {
        let args = extend(&mut self.operands, args.iter().copied());
        self.nodes.push(Node {
            op,
            args,
            facts: Facts::of_result(op, kind, self.program),
            position: 0,
            exit: None,
            tested_by: None,
            tag: None.into(),
            available: false,
            transparent: true,
            invariant: false,
            source: None.into(),
            observed: 0,
            stems_from: [self.results.len() as u32; 2],
            unlogged: false,
        });
        self.history.lives.push(Life::new(kind));
        Val::of_inst(self.nodes.len() - 1)
    }

    pub fn place(&mut self, value: Val) {
        self.schedule.push(value);
        let node = &mut self.nodes[value.index()];
        (node.position, node.available) = (self.schedule.len() as u32, true);
        node.stems_from[1] = self.results.len() as u32;
        self.history.lives[value.index()].real_since = self.now;
    }

    /// The end of the chain: the operation is kept, and its operands escape.
    pub fn append(&mut self, ins: Ins) -> Val {
        for &arg in ins.args {
            self.force(arg);
        }
        let exit = ins.snapshot.map(|snapshot| self.add_exit(ins, snapshot));
        let value = self.create(ins.op, ins.args, ins.result);
        self.node_mut(value).exit = exit;
        self.place(value);
        value
    }

    /// Appends an operation that no pass should see.
    pub fn push(&mut self, op: Op, args: &[Val]) -> Val {
        self.append(self.ins(op, args))
    }

    /// Sends a new operation through all the passes.
    pub fn emit(&mut self, op: Op, args: &[Val]) -> Outcome {
        let args: Vals = args.iter().map(|&arg| self.resolve(arg)).collect();
        self.feed(self.ins(op, &args))
    }

    pub fn ins<'b>(&self, op: Op, args: &'b [Val]) -> Ins<'b> {
        Ins { op, args, result: op.result(self.program), snapshot: None, condition: None }
    }
}

pub fn zero(kind: Kind) -> Val {
    match kind {
        Kind::Int => ZERO,
        Kind::Float => FLOAT_ZERO,
        Kind::Ref => NULL,
    }
}

pub fn is_zero(value: Val) -> bool {
    matches!(value, ZERO | NULL | FLOAT_ZERO)
}

pub fn truth(holds: bool) -> Val {
    if holds { ONE } else { ZERO }
}

/// Adds items to a pool and says where they are.
#[inline]
pub fn extend<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Span {
    let start = pool.len();
    pool.extend(items);
    Span { start: start as u32, len: (pool.len() - start) as u32 }
}

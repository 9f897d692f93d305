//! Writes random traces as a tracer would: running each operation, so that most guards hold.
//!
//! The first value of every loop, label and snapshot is fuel, which makes all runs end. This
//! file shapes the trace and chooses operands, and [`operations`] fills it.

mod operations;

use fastrand::Rng;
use keelback_trace::Scalar::*;
use keelback_trace::*;

use super::model::{Model, read};
use super::world::{self, Prebuilt, leaf_type, node_type};

/// What may be done with a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Int,
    Float,
    Node,
    NodeOrNull,
    /// It is never empty.
    Array(TypeId),
}

impl Sort {
    pub fn kind(self) -> Kind {
        match self {
            Sort::Int => Kind::Int,
            Sort::Float => Kind::Float,
            _ => Kind::Ref,
        }
    }

    fn of(kind: Kind) -> Sort {
        match kind {
            Kind::Int => Sort::Int,
            Kind::Float => Sort::Float,
            Kind::Ref => Sort::NodeOrNull,
        }
    }
}

/// Where a trace may go.
#[derive(Default)]
pub struct Targets {
    pub loops: PrimaryMap<LoopId, Vec<Sort>>,
    pub labels: Vec<(UnitId, Vec<Sort>)>,
}

pub struct Generator<'a, 'm> {
    pub rng: &'a mut Rng,
    pub model: &'a mut Model<'m>,
    pub prebuilt: &'a Prebuilt,
    pub targets: &'a mut Targets,
    pub draft: Draft,
}

#[derive(Default)]
pub struct Draft {
    pub trace: Trace,
    /// By instruction.
    pub sorts: Vec<Option<Sort>>,
    bits: Vec<u64>,
    /// The variables in scope, fuel first.
    scope: Vec<Val>,
}

pub fn random_bits(rng: &mut Rng, sort: Sort, prebuilt: &Prebuilt) -> u64 {
    const FLOATS: [f64; 8] = [0.0, -0.0, 1.0, -2.5, 1e300, 9.3e18, f64::INFINITY, f64::NAN];
    match (sort, rng.u8(..8)) {
        (Sort::Int, 0) => (1u64 << rng.u32(..64)).wrapping_add(rng.i64(-1..=1) as u64),
        (Sort::Int, 1) => {
            rng.choice([i64::MIN, i64::MAX, -1, i32::MIN.into(), 255]).unwrap() as u64
        }
        (Sort::Int, 2) => (rng.i64(..) >> rng.u32(..64)) as u64,
        (Sort::Int, 3) | (Sort::NodeOrNull, ..4) => 0,
        (Sort::Int, _) => rng.i64(-3..12) as u64,
        (Sort::Float, ..3) => rng.choice(FLOATS).unwrap().to_bits(),
        (Sort::Float, _) => (rng.f64() * 100.0 - 50.0).to_bits(),
        _ => prebuilt.node(rng.usize(..2)),
    }
}

impl Generator<'_, '_> {
    pub fn trace(&mut self, unit: UnitId, inputs: &[Sort], values: &[u64]) {
        let length = self.rng.choice([3, 15, 50, 120]).unwrap();
        self.inputs(inputs, values);
        self.body(length);
        if self.rng.u8(..3) == 0 {
            let sorts = self.signature();
            let args = self.arguments(&sorts, &[]);
            let label = self.push(Op::Label, &args, None, None, 0);
            let values = read(
                &self.draft.trace,
                &self.draft.bits,
                self.draft.trace.insts[label.index()].args,
            );
            self.inputs(&sorts, &values);
            let parameters = self.draft.scope.clone();
            self.body(length);
            let args = self.arguments(&sorts, &parameters);
            self.push(Op::Goto(unit), &args, None, None, 0);
            return self.targets.labels.push((unit, sorts));
        }
        let (end, args) = match (self.rng.u8(..8), self.rng.choice(self.targets.labels.clone())) {
            (..4, Some((unit, sorts))) => (Op::Goto(unit), self.arguments(&sorts, &[])),
            (..6, _) => {
                let (target, sorts) = self.some_loop();
                (Op::Jump(target), self.arguments(&sorts, &[]))
            }
            (6, _) => (Op::Return, vec![self.pick(Sort::Int)]),
            _ => (Op::Raise, vec![self.constant(Sort::Node)]),
        };
        self.push(end, &args, None, None, 0);
    }

    fn signature(&mut self) -> Vec<Sort> {
        let most = self.rng.choice([4, 12, 40]).unwrap();
        let scope = &self.draft.scope;
        let sort = |rng: &mut Rng| self.draft.sorts[rng.choice(scope).unwrap().index()].unwrap();
        let count = self.rng.usize(..most);
        [Sort::Int].into_iter().chain((0..count).map(|_| sort(self.rng))).collect()
    }

    fn some_loop(&mut self) -> (LoopId, Vec<Sort>) {
        let target = LoopId::new(self.rng.usize(..self.targets.loops.len()));
        (target, self.targets.loops[target].clone())
    }

    fn inputs(&mut self, sorts: &[Sort], values: &[u64]) {
        self.draft.scope.clear();
        for (&sort, &bits) in sorts.iter().zip(values) {
            self.push(Op::Input, &[], Some(sort), None, bits);
        }
    }

    /// Less fuel, then values of the sorts, some of them `unchanged`.
    fn arguments(&mut self, sorts: &[Sort], unchanged: &[Val]) -> Vec<Val> {
        let one = self.int(1);
        let mut args = vec![self.scalar(IntSub, &[self.draft.scope[0], one])];
        for (index, &sort) in sorts.iter().enumerate().skip(1) {
            let kept = unchanged.get(index).filter(|_| self.rng.bool());
            args.push(kept.copied().unwrap_or_else(|| self.pick(sort)));
        }
        args
    }

    fn body(&mut self, length: usize) {
        let zero = self.int(0);
        let has_fuel = self.scalar(IntLt, &[zero, self.draft.scope[0]]);
        self.guard(Op::Guard(Test::True), &[has_fuel]);
        let calls = self.rng.u8(..3);
        keelback_testkit::parts(self, |it| it.rng, length, |it| it.operation(calls));
    }

    fn push(
        &mut self,
        op: Op,
        args: &[Val],
        sort: Option<Sort>,
        snapshot: Option<SnapshotId>,
        bits: u64,
    ) -> Val {
        let value = self.draft.trace.push(op, args, sort.map(Sort::kind), snapshot);
        self.draft.sorts.push(sort);
        self.draft.bits.push(bits);
        self.draft.scope.extend(sort.map(|_| value));
        value
    }

    fn bits(&self, value: Val) -> u64 {
        self.draft.trace.constant(value).unwrap_or_else(|| self.draft.bits[value.index()])
    }

    fn emit(&mut self, op: Op, args: &[Val], sort: Option<Sort>) -> Val {
        let bits: Vec<u64> = args.iter().map(|&arg| self.bits(arg)).collect();
        let result = self.model.execute(op, &bits).unwrap_or(0);
        let snapshot = op.is_guard().then(|| self.snapshot(args));
        self.push(op, args, sort, snapshot, result)
    }

    fn guard(&mut self, op: Op, args: &[Val]) {
        self.emit(op, args, None);
    }

    fn snapshot(&mut self, operands: &[Val]) -> SnapshotId {
        let (rng, scope) = (&mut *self.rng, &self.draft.scope);
        let share = rng.choice([0.02, 0.1, 0.5]).unwrap();
        let mut is_kept =
            |value: &Val| rng.f64() < if operands.contains(value) { 0.5 } else { share };
        let kept: Vec<Val> = scope[1..].iter().copied().filter(|value| is_kept(value)).collect();
        let values = self.draft.trace.add_span([scope[0]].into_iter().chain(kept));
        self.draft.trace.snapshots.push(Snapshot { parent: None, place: 0, values, fatal: false })
    }

    /// Keeps later operations from using the value, so that it can fold into its one user.
    fn used_once(&mut self, value: Val) {
        if self.rng.u8(..4) != 0 && value != self.draft.scope[0] {
            self.draft.scope.retain(|&other| other != value);
        }
    }

    fn int(&mut self, bits: u64) -> Val {
        self.draft.trace.add_constant(Kind::Int, bits)
    }

    fn constant(&mut self, sort: Sort) -> Val {
        let bits = random_bits(self.rng, sort, self.prebuilt);
        self.draft.trace.add_constant(sort.kind(), bits)
    }

    fn scalar(&mut self, op: Scalar, args: &[Val]) -> Val {
        self.emit(Op::Scalar(op), args, Some(Sort::of(op.result())))
    }

    fn pick(&mut self, sort: Sort) -> Val {
        let suits = |value: &&Val| {
            let found = self.draft.sorts[value.index()].unwrap();
            found == sort || (found, sort) == (Sort::Node, Sort::NodeOrNull)
        };
        let candidates: Vec<Val> = self.draft.scope.iter().filter(suits).copied().collect();
        match (self.rng.u8(..8), sort) {
            (0, Sort::Array(_)) => self.fresh(sort),
            (0, _) => self.constant(sort),
            _ if candidates.is_empty() => self.fresh(sort),
            (..4, _) => candidates[candidates.len() - 1],
            _ => self.rng.choice(candidates).unwrap(),
        }
    }

    /// An operand that is often a load made for the occasion.
    fn operand(&mut self, kind: Kind) -> Val {
        let program = self.model.program;
        let fields = world::fields(program, node_type());
        let fields: Vec<_> =
            fields.filter(|&field| program.fields[field].storage.kind() == kind).collect();
        match self.rng.u8(..6) {
            0 => self.constant(Sort::of(kind)),
            1 => {
                let (node, field) = (self.pick(Sort::Node), self.rng.choice(fields).unwrap());
                let value = self.emit(Op::GetField(field), &[node], Some(Sort::of(kind)));
                self.used_once(value);
                if self.rng.u8(..4) == 0 {
                    let other = self.constant(Sort::of(kind));
                    self.emit(Op::SetField(field), &[node, other], None);
                }
                value
            }
            _ => self.pick(Sort::of(kind)),
        }
    }

    fn fresh(&mut self, sort: Sort) -> Val {
        match sort {
            Sort::Int | Sort::Float => self.constant(sort),
            Sort::Node | Sort::NodeOrNull => {
                let ty = self.rng.choice([node_type(), leaf_type()]).unwrap();
                self.emit(Op::New(ty), &[], Some(Sort::Node))
            }
            Sort::Array(ty) => {
                let most = if self.rng.u8(..12) == 0 { 5000 } else { 20 };
                let (most, one) = (self.int(most), self.int(1));
                let below = self.below(most);
                let length = match self.draft.trace.constant(below) {
                    Some(below) => self.int(below + 1),
                    None => self.scalar(IntAdd, &[below, one]),
                };
                self.emit(Op::NewArray(ty), &[length], Some(sort))
            }
        }
    }

    /// An integer from zero up to the limit, which is not zero.
    fn below(&mut self, limit: Val) -> Val {
        if self.rng.u8(..3) == 0 {
            let bits = self.rng.u64(..self.draft.trace.constant(limit).unwrap_or(1));
            return self.int(bits);
        }
        let value = self.pick(Sort::Int);
        self.scalar(UintMod, &[value, limit])
    }
}

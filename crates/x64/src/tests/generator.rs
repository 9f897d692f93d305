//! Writes random traces as a tracer would: running each operation, so that most guards hold.
//!
//! The first value of every loop, label and snapshot is fuel, which makes all runs end.

use fastrand::Rng;
use keelback_trace::Scalar::*;
use keelback_trace::*;

use super::model::{Model, holds, read};
use super::world::{self, ARRAYS, Prebuilt, RAW_SIZE, TABLE, leaf_type, node_type, nodes_type};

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

    fn operation(&mut self, calls: u8) {
        match self.rng.u8(..22 + calls) {
            ..7 => _ = self.arithmetic(Scalar::ALL),
            7..10 => self.test(),
            10..14 => self.field(),
            14..17 => self.array(),
            17 => self.structure(),
            18 => self.raw(),
            19..22 => self.checked(),
            _ => self.call(),
        }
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

    fn arithmetic(&mut self, choices: &[Scalar]) -> Val {
        let op = *self.rng.choice(choices).unwrap();
        let mut args: Vec<Val> = op.params().iter().map(|&kind| self.operand(kind)).collect();
        match op {
            _ if op.divides() && (!args[1].is_constant() || self.bits(args[1]) == 0) => {
                let bit = self.rng.choice([1, 2]).map(|bit| self.int(bit)).unwrap();
                args[1] = self.scalar(IntOr, &[args[1], bit]);
            }
            IntSelect => args[0] = self.condition(),
            // Which of two NaNs an operation gives is not fixed, so they differ in sign at most.
            FloatToBits => args[0] = self.scalar(FloatAbs, &args),
            BitsToFloat => {
                let mask = self.int(!(1 << 62));
                args[0] = self.scalar(IntAnd, &[args[0], mask]);
            }
            _ => {}
        }
        self.scalar(op, &args)
    }

    fn condition(&mut self) -> Val {
        const TESTS: [Scalar; 13] = [
            IntEq, IntNe, IntLt, IntLe, UintLt, UintLe, RefEq, RefNe, FloatEq, FloatNe, FloatLt,
            FloatLe, IntAnd,
        ];
        let condition = match self.rng.u8(..8) {
            0 => self.operand(Kind::Int),
            1 => {
                let ops = [
                    Op::IsInstance(node_type()),
                    Op::IsInstance(leaf_type()),
                    Op::IsWatched,
                    Op::TypeOf,
                ];
                let (op, node) = (self.rng.choice(ops).unwrap(), self.pick(Sort::Node));
                self.emit(op, &[node], Some(Sort::Int))
            }
            2 => {
                let (value, one) = (self.pick(Sort::Int), self.int(1));
                let bit = self.scalar(IntAnd, &[value, one]);
                self.used_once(bit);
                self.scalar(IntXor, &[bit, one])
            }
            _ => self.arithmetic(&TESTS),
        };
        if self.rng.bool() {
            self.used_once(condition);
        }
        condition
    }

    fn test(&mut self) {
        let types = [node_type(), leaf_type()];
        let (tests, args) = match self.rng.u8(..10) {
            0 => ([Test::Null, Test::NonNull], vec![self.operand(Kind::Ref)]),
            1 => (types.map(Test::Type), vec![self.pick(Sort::Node)]),
            2 => (types.map(Test::NonNullType), vec![self.pick(Sort::NodeOrNull)]),
            3 => ([Test::NotInvalidated; 2], vec![]),
            4 => {
                let kind = self.rng.choice([Kind::Int, Kind::Float]).unwrap();
                let value = self.operand(kind);
                let bits = self.bits(value);
                let bits =
                    if kind == Kind::Float && f64::from_bits(bits).is_nan() { 0 } else { bits };
                ([Test::Value; 2], vec![value, self.draft.trace.add_constant(kind, bits)])
            }
            5 => return self.test_beside_opposite(),
            _ => ([Test::True, Test::False], vec![self.condition()]),
        };
        let [a, b] = [0, 1].map(|index| args.get(index).map_or(0, |&arg| self.bits(arg)));
        let Some(test) = tests.into_iter().find(|&test| holds(test, a, b)) else { return };
        self.guard(Op::Guard(test), &args);
        args.iter().for_each(|&arg| self.used_once(arg));
    }

    /// A guard whose snapshot may be all that needs the opposite of its condition.
    fn test_beside_opposite(&mut self) {
        let (a, b, one) = (self.operand(Kind::Int), self.pick(Sort::Int), self.int(1));
        let pair = if self.rng.bool() {
            let bit = self.scalar(IntAnd, &[a, one]);
            [bit, self.scalar(IntXor, &[bit, one])]
        } else {
            [self.scalar(IntLt, &[a, b]), self.scalar(IntLe, &[b, a])]
        };
        let test = if self.bits(pair[0]) != 0 { Test::True } else { Test::False };
        let snapshot = self.snapshot(&pair);
        self.push(Op::Guard(test), &pair[..1], None, Some(snapshot), 0);
        pair.into_iter().for_each(|value| self.used_once(value));
    }

    fn checked(&mut self) {
        let op = self.rng.choice([CheckedOp::Add, CheckedOp::Sub, CheckedOp::Mul]).unwrap();
        let args = [self.operand(Kind::Int), self.operand(Kind::Int)];
        let overflows = holds(Test::Overflows(op), self.bits(args[0]), self.bits(args[1]));
        if overflows && self.rng.bool() {
            self.guard(Op::Guard(Test::Overflows(op)), &args);
        } else {
            self.emit(Op::Checked(op), &args, Some(Sort::Int));
            self.used_once(args[0]);
        }
    }

    fn field(&mut self) {
        let fields: Vec<_> = world::fields(self.model.program, node_type()).collect();
        let field = fields[self.rng.usize(..fields.len() + 3) % fields.len()];
        let sort = Sort::of(self.model.program.fields[field].storage.kind());
        let (node, mut value) = (self.pick(Sort::Node), self.pick(sort));
        if sort == Sort::Int && self.rng.u8(..4) == 0 {
            value = self.arithmetic(&[FloatToBits]);
            self.used_once(value);
        }
        match self.rng.u8(..8) {
            0 => self.emit(Op::KeepAlive, &[node], None),
            1..3 => self.emit(Op::GetField(field), &[node], Some(sort)),
            _ => self.emit(Op::SetField(field), &[node, value], None),
        };
    }

    /// New objects and stores into them, as where virtual objects escape.
    fn structure(&mut self) {
        let (length, ty) = (self.rng.choice([1, 5, 62, 70]).unwrap(), nodes_type());
        let count = self.int(length);
        let array = self.emit(Op::NewArray(ty), &[count], Some(Sort::Array(ty)));
        let node = self.fresh(Sort::Node);
        for _ in 0..self.rng.u8(..8) {
            let start = self.rng.u64(..length);
            let [index, rest] = [start, length - start].map(|bits| self.int(bits));
            match self.rng.u8(..6) {
                0 => _ = self.emit(Op::GetItem(ty), &[array, index], Some(Sort::NodeOrNull)),
                1 => _ = self.emit(Op::FillItems(ty), &[array, index, rest, node], None),
                2 => _ = self.emit(Op::SetItem(ty), &[array, index, node], None),
                _ => self.field(),
            }
        }
    }

    fn array(&mut self) {
        let ty = if self.rng.bool() {
            nodes_type()
        } else {
            TypeId::from_u32(self.rng.choice(ARRAYS).unwrap())
        };
        let sort = Sort::of(self.model.program.item_storage(ty).kind());
        let (array, value) = (self.pick(Sort::Array(ty)), self.pick(sort));
        let length = self.emit(Op::Length, &[array], Some(Sort::Int));
        let index = self.below(length);
        match self.rng.u8(..6) {
            0 => {
                let count = self.count(&[(length, index)]);
                self.emit(Op::FillItems(ty), &[array, index, count, value], None)
            }
            1 => {
                let other = self.pick(Sort::Array(ty));
                let other_length = self.emit(Op::Length, &[other], Some(Sort::Int));
                let start = self.below(other_length);
                let count = self.count(&[(length, index), (other_length, start)]);
                let copy = Op::CopyItems { source: ty, target: ty };
                self.emit(copy, &[array, index, other, start, count], None)
            }
            2 => self.emit(Op::GetItem(ty), &[array, index], Some(sort)),
            _ => self.emit(Op::SetItem(ty), &[array, index, value], None),
        };
    }

    /// A number of items that each of the arrays, given by length and start, has room for.
    fn count(&mut self, ranges: &[(Val, Val)]) -> Val {
        let rooms: Vec<Val> =
            ranges.iter().map(|&(end, start)| self.scalar(IntSub, &[end, start])).collect();
        let least = rooms.iter().map(|&room| self.bits(room)).min().unwrap();
        let count = self.rng.u64(..=least.min(40));
        let mut count = self.int(count);
        if self.rng.bool() {
            count = self.scalar(IntOr, &[count, count]);
        }
        for room in rooms {
            let fits = self.scalar(IntLe, &[count, room]);
            self.guard(Op::Guard(Test::True), &[fits]);
        }
        count
    }

    fn raw(&mut self) {
        let storage =
            self.rng.choice([Storage::I8, Storage::U16, Storage::I32, Storage::I64]).unwrap();
        let (base, limit) = (self.int(self.prebuilt.raw()), self.int(RAW_SIZE as u64 - 8));
        let (offset, value) = (self.below(limit), self.pick(Sort::Int));
        match self.rng.u8(..3) {
            0 => self.emit(Op::RawLoad(storage), &[base, offset], Some(Sort::Int)),
            1 => self.emit(Op::RawStore(storage), &[base, offset, value], None),
            _ => {
                let (table, limit) =
                    (self.int(TABLE.as_ptr() as u64), self.int(TABLE.len() as u64));
                let key = self.below(limit);
                self.emit(Op::Lookup, &[table, key], Some(Sort::Int))
            }
        };
    }

    fn call(&mut self) {
        let program = self.model.program;
        let call = CallId::new(self.rng.usize(..program.calls.len()));
        let info = &program.calls[call];
        let mut args: Vec<Val> =
            info.params.iter().map(|&kind| self.pick(Sort::of(kind))).collect();
        let (op, sort) = match (self.rng.u8(..5), info.result) {
            (0, _) => {
                let (target, sorts) = self.some_loop();
                args = self.arguments(&sorts, &[]);
                let two = self.int(2);
                args[0] = self.scalar(IntShr, &[args[0], two]);
                (Op::CallLoop(target), Some(Sort::Int))
            }
            (1 | 2, None) => {
                args.insert(0, self.condition());
                (Op::CallIf(call), None)
            }
            (1 | 2, Some(kind @ (Kind::Int | Kind::Ref))) => {
                args.insert(0, self.pick(Sort::of(kind)));
                (Op::CallIfZero(call), Some(Sort::of(kind)))
            }
            (_, result) => (Op::Call(call), result.map(Sort::of)),
        };
        self.emit(op, &args, sort);
        if op.can_raise(program) {
            self.emit(Op::Caught, &[], Some(Sort::NodeOrNull));
        }
    }
}

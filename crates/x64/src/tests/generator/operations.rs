//! Each kind of operation, with operands that make it safe to run.

use keelback_trace::Scalar::*;
use keelback_trace::*;

use super::{Generator, Sort};
use crate::tests::model::holds;
use crate::tests::world::{self, ARRAYS, RAW_SIZE, TABLE, leaf_type, node_type, nodes_type};

impl Generator<'_, '_> {
    pub(super) fn operation(&mut self, calls: u8) {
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

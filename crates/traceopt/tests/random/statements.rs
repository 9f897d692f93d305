//! Random statements. A statement is its seed, from which it draws its choices as it runs. It does
//! nothing if one of its checks fails, and all its guards come before its effects.

use keelback_trace::Scalar::*;
use keelback_trace::*;

use crate::machine::{Machine, REGISTERS, Value};

#[derive(Clone, Copy)]
pub struct Random(pub u64);

impl Random {
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 11
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.word() as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

pub const KINDS_OF_STATEMENT: usize = 35;
/// The kind that goes both ways whatever the other statements do.
pub const COUNTER_BRANCH: usize = 1;
const INTEGERS: &[i64] = &[0, 0, 1, 1, 2, 3, 4, 5, 7, 8, -1, -2, 63, 255, 300, i64::MAX, i64::MIN];
const COMPARISONS: &[Scalar] = &[IntEq, IntNe, IntLt, IntLe, UintLt, UintLe];
const ARITHMETIC: &[Scalar] = &[
    IntAdd,
    IntAdd,
    IntAdd,
    IntSub,
    IntSub,
    IntMul,
    IntAnd,
    IntAnd,
    IntOr,
    IntXor,
    IntShl,
    IntShr,
    UintShr,
    IntFloorDiv,
    IntMod,
    IntMod,
    IntTruncDiv,
    IntRem,
    UintDiv,
    UintMod,
];

pub struct Statement<'m, 'p> {
    pub machine: &'m mut Machine<'p>,
    pub random: Random,
}

impl Statement<'_, '_> {
    /// Gives how many statements to skip.
    pub fn run(&mut self, kind: usize) -> usize {
        if kind < 4 {
            let distance = 1 + self.random.below(3);
            return self.branch(kind).map_or(distance, |()| 0);
        }
        let result = match kind {
            4..=7 => self.arithmetic(),
            8 => self.checked(),
            9 => self.comparison(),
            10 => self.floats(),
            11 => Some(self.operand_of_any_kind()),
            12..=14 => self.allocate(),
            15..=20 => self.field(),
            21..=23 => self.item(),
            24 => self.bulk(),
            25 => self.string(),
            26 => self.raw(),
            27 => self.promote(),
            28 => self.promote_field(),
            29 => self.check(),
            30 => self.push_and_pop(),
            31 | 32 => self.order(),
            _ => self.call(),
        };
        if let Some(result) = result {
            let register = self.register(self.machine.trace.kind(result.name), 1);
            self.machine.registers[register] = result;
        }
        0
    }

    fn register(&mut self, kind: Kind, first: usize) -> usize {
        let fitting: Vec<_> =
            (first..REGISTERS.len()).filter(|&it| REGISTERS[it] == kind).collect();
        self.random.pick(&fitting)
    }

    fn operand(&mut self, kind: Kind) -> Value {
        if self.random.below(4) != 0 {
            let register = self.register(kind, 0);
            return self.machine.registers[register];
        }
        let bits = match kind {
            Kind::Int => self.random.pick(INTEGERS) as u64,
            Kind::Float => self.random.pick(&[0.0, -0.0, 1.0, 2.0, 0.3f64]).to_bits(),
            Kind::Ref if self.random.below(4) == 0 => 0,
            Kind::Ref => self.random.pick(&self.machine.world.globals),
        };
        self.machine.constant(kind, bits)
    }

    fn operand_of_any_kind(&mut self) -> Value {
        let kind = self.random.pick(&REGISTERS);
        self.operand(kind)
    }

    /// Mostly below 4.
    fn small(&mut self) -> Value {
        let [constant, mask] = [self.random.below(4) as i64, 3].map(|it| self.machine.int(it));
        let any = self.operand(Kind::Int);
        match self.random.below(6) {
            0..=2 => constant,
            3 => self.machine.scalar(IntAnd, &[any, mask]),
            4 => {
                let low = self.machine.scalar(IntAnd, &[any, mask]);
                self.machine.scalar(IntSub, &[low, constant])
            }
            _ => any,
        }
    }

    fn ty(&mut self, names: &[&str]) -> TypeId {
        let (name, types) = (self.random.pick(names), &self.machine.world.program.types);
        types.keys().find(|&ty| types[ty].name == name).unwrap()
    }

    fn function(&self, name: &str) -> CallId {
        let calls = &self.machine.world.program.calls;
        calls.keys().find(|&call| calls[call].name == name).unwrap()
    }

    /// An object, with its type or a base of that.
    fn object(&mut self, base: Option<TypeId>) -> Option<(Value, TypeId)> {
        let (object, style) = (self.operand(Kind::Ref), self.random.below(4));
        let machine = &mut *self.machine;
        if style == 0 {
            let null = machine.constant(Kind::Ref, 0);
            machine.compare(RefNe, object, null)?;
        } else {
            machine.run(
                Op::Guard(if object.bits == 0 { Test::Null } else { Test::NonNull }),
                &[object],
            );
        }
        let ty = (object.bits != 0).then(|| machine.world.type_of(object.bits))?;
        if let Some(base) = base.filter(|_| style < 3) {
            let is_instance = machine.run(Op::IsInstance(base), &[object]);
            return machine.require(is_instance).map(|()| (object, base));
        }
        machine.run(Op::Guard(Test::Type(ty)), &[object]);
        base.is_none_or(|base| machine.world.program.is_subtype(ty, base)).then_some((object, ty))
    }

    fn instance(&mut self, names: &[&str]) -> Option<Value> {
        let ty = self.ty(names);
        Some(self.object(Some(ty))?.0)
    }

    fn branch(&mut self, kind: usize) -> Option<()> {
        let condition = match kind {
            0 => self.operand(Kind::Int),
            COUNTER_BRANCH => {
                let (counter, mask) =
                    (self.machine.registers[0], self.random.pick(&[1, 2, 3, 7, 24]));
                let mask = self.machine.int(mask);
                self.machine.scalar(IntAnd, &[counter, mask])
            }
            _ => self.comparison()?,
        };
        self.machine.require(condition)
    }

    fn comparison(&mut self) -> Option<Value> {
        let scalar = match self.random.below(8) {
            0 => self.random.pick(&[RefEq, RefNe]),
            1 => self.random.pick(&[FloatEq, FloatNe, FloatLt, FloatLe]),
            2 => {
                let (object, ty) = (self.instance(&["Node"])?, self.ty(&["Pair", "Triple"]));
                let op = self.random.pick(&[Op::IsInstance(ty), Op::TypeOf]);
                return Some(self.machine.run(op, &[object]));
            }
            _ => self.random.pick(COMPARISONS),
        };
        Some(self.apply(scalar))
    }

    fn apply(&mut self, scalar: Scalar) -> Value {
        let args: Vec<_> = scalar.params().iter().map(|&kind| self.operand(kind)).collect();
        self.machine.scalar(scalar, &args)
    }

    fn arithmetic(&mut self) -> Option<Value> {
        let (scalar, a) = (self.random.pick(ARITHMETIC), self.operand(Kind::Int));
        let b = if self.random.below(2) == 0 { self.operand(Kind::Int) } else { self.small() };
        if scalar.divides() {
            self.machine.require(b)?;
        }
        Some(self.machine.scalar(scalar, &[a, b]))
    }

    fn checked(&mut self) -> Option<Value> {
        let op = self.random.pick(&[CheckedOp::Add, CheckedOp::Sub, CheckedOp::Mul]);
        let args = [self.operand(Kind::Int), self.operand(Kind::Int)];
        let fits = op.eval(args[0].bits as i64, args[1].bits as i64).is_some();
        let op = if fits { Op::Checked(op) } else { Op::Guard(Test::Overflows(op)) };
        Some(self.machine.run(op, &args)).filter(|_| fits)
    }

    fn floats(&mut self) -> Option<Value> {
        let scalars =
            [FloatAdd, FloatMul, FloatDiv, FloatNeg, FloatAbs, IntToFloat, FloatToInt, IntSelect];
        let scalar = self.random.pick(&scalars);
        Some(self.apply(scalar))
    }

    fn promote(&mut self) -> Option<Value> {
        self.machine.run(Op::Guard(Test::NotInvalidated), &[]);
        let value = match self.random.below(3) {
            0 => self.small(),
            1 => self.comparison()?,
            _ => self.operand(Kind::Ref),
        };
        let kind = self.machine.trace.kind(value.name);
        let is_stable = match kind {
            Kind::Ref => self.machine.world.globals.contains(&value.bits),
            _ => value.bits < 8,
        };
        if is_stable {
            let constant = self.machine.constant(kind, value.bits);
            self.machine.run(Op::Guard(Test::Value), &[value, constant]);
        }
        None
    }

    /// Tests two registers against each other, or one against constants, at several offsets.
    fn order(&mut self) -> Option<Value> {
        let bases = [self.operand(Kind::Int), self.operand(Kind::Int)];
        let mut last = bases[0];
        for _ in 0..3 {
            let [a, b] = bases.map(|base| {
                let offset = self.machine.int(self.random.below(7) as i64 - 3);
                self.machine.scalar(IntAdd, &[base, offset])
            });
            let condition = self.machine.scalar(self.random.pick(COMPARISONS), &[a, b]);
            last = self.machine.require(condition).map_or(last, |()| b);
        }
        Some(last)
    }

    fn promote_field(&mut self) -> Option<Value> {
        let object = self.instance(&["Node"])?;
        let value = self.machine.run(Op::GetField(FieldId::new(1)), &[object]);
        if value.bits == 0 || self.machine.world.globals.contains(&value.bits) {
            let constant = self.machine.constant(Kind::Ref, value.bits);
            self.machine.run(Op::Guard(Test::Value), &[value, constant]);
        }
        None
    }

    fn check(&mut self) -> Option<Value> {
        let condition = if self.random.below(3) == 0 {
            let (object, ty) = (self.object(None)?.0, self.ty(&["Node"]));
            self.machine.run(Op::IsInstance(ty), &[object])
        } else {
            let ((_, _, length), index) = (self.array(None)?, self.random.below(3));
            let index = self.machine.int(index as i64);
            self.machine.scalar(UintLt, &[index, length])
        };
        self.machine.check(condition);
        None
    }

    /// Stores to a few fixed places, as an interpreter does to its stack.
    fn push_and_pop(&mut self) -> Option<Value> {
        let (stack, field) = (self.machine.world.globals[0], FieldId::new(self.random.below(2)));
        let stack = self.machine.constant(Kind::Ref, stack);
        let old = self.machine.run(Op::GetField(field), &[stack]);
        let choices = [old, self.machine.constant(Kind::Ref, 0), self.operand(Kind::Ref)];
        self.machine.run(Op::SetField(field), &[stack, self.random.pick(&choices)]);
        (self.random.below(3) == 0).then_some(old)
    }

    fn up_to(&mut self, limit: Value) -> Option<Value> {
        let value = self.small();
        self.machine.compare(UintLe, value, limit).map(|()| value)
    }

    fn allocate(&mut self) -> Option<Value> {
        let ty = self.ty(&["Node", "Node", "Pair", "Triple", "Box", "Box", "Refs", "Ints"]);
        let program = self.machine.world.program;
        if let Shape::Array { .. } = program.types[ty].shape {
            let limit = self.machine.int(6);
            let length = self.up_to(limit)?;
            return Some(self.machine.run(Op::NewArray(ty), &[length]));
        }
        let object = self.machine.run(Op::New(ty), &[]);
        for (field, info) in program.fields.iter().filter(|it| program.is_subtype(ty, it.1.owner)) {
            if info.immutable || self.random.below(3) == 0 {
                let value = self.operand(info.storage.kind());
                self.machine.run(Op::SetField(field), &[object, value]);
            }
        }
        Some(object)
    }

    /// What a load gave, or the number in it if it is a box.
    fn unbox(&mut self, value: Value) -> Option<Value> {
        if self.machine.trace.kind(value.name) != Kind::Ref || self.random.below(2) == 0 {
            return Some(value);
        }
        let (ty, machine) = (self.ty(&["Box"]), &mut *self.machine);
        let null = machine.constant(Kind::Ref, 0);
        machine.compare(RefNe, value, null)?;
        let is_box = machine.run(Op::IsInstance(ty), &[value]);
        machine.require(is_box)?;
        let field = machine.world.program.fields.keys().next_back().unwrap();
        Some(machine.run(Op::GetField(field), &[value]))
    }

    fn storable(&mut self, kind: Kind) -> Option<Value> {
        if kind == Kind::Ref && self.random.below(2) == 0 {
            self.allocate()
        } else {
            Some(self.operand(kind))
        }
    }

    fn field(&mut self) -> Option<Value> {
        let fields = &self.machine.world.program.fields;
        let field = FieldId::new(self.random.pick(&[0, 0, 0, 1, 2, 2, 3, 4, 5, 6]));
        let (object, _) = self.object(Some(fields[field].owner))?;
        if fields[field].immutable || self.random.below(2) == 0 {
            let value = self.machine.run(Op::GetField(field), &[object]);
            return self.unbox(value);
        }
        let value = self.storable(fields[field].storage.kind())?;
        self.machine.run(Op::SetField(field), &[object, value]);
        None
    }

    /// An array with its type and its length.
    fn array(&mut self, base: Option<TypeId>) -> Option<(Value, TypeId, Value)> {
        let (array, ty) = self.object(base)?;
        let is_array = matches!(self.machine.world.program.types[ty].shape, Shape::Array { .. });
        is_array.then(|| (array, ty, self.machine.run(Op::Length, &[array])))
    }

    fn item(&mut self) -> Option<Value> {
        let ((array, ty, length), index) = (self.array(None)?, self.small());
        self.machine.compare(UintLt, index, length)?;
        if ty == self.ty(&["Bytes"]) || self.random.below(2) == 0 {
            let value = self.machine.run(Op::GetItem(ty), &[array, index]);
            return self.unbox(value);
        }
        let value = self.storable(self.machine.world.program.item_storage(ty).kind())?;
        self.machine.run(Op::SetItem(ty), &[array, index, value]);
        None
    }

    /// A start from which an array has this many items.
    fn start(&mut self, length: Value, count: Value) -> Option<Value> {
        self.machine.compare(UintLe, count, length)?;
        let room = self.machine.scalar(IntSub, &[length, count]);
        self.up_to(room)
    }

    fn bulk(&mut self) -> Option<Value> {
        let ty = self.ty(&["Refs", "Ints"]);
        let ((target, _, length), count) = (self.array(Some(ty))?, self.small());
        let at = self.start(length, count)?;
        if self.random.below(2) == 0 {
            let value = self.operand(self.machine.world.program.item_storage(ty).kind());
            self.machine.run(Op::FillItems(ty), &[target, at, count, value]);
        } else {
            let (source, _, length) = self.array(Some(ty))?;
            let from = self.start(length, count)?;
            let copy = Op::CopyItems { source: ty, target: ty };
            self.machine.run(copy, &[source, from, target, at, count]);
        }
        None
    }

    fn string(&mut self) -> Option<Value> {
        let ty = self.ty(&["Bytes"]);
        let copy = Op::CopyItems { source: ty, target: ty };
        let ((mut left, _, mut length), [zero, one, limit]) =
            (self.array(Some(ty))?, [0, 1, 40].map(|it| self.machine.int(it)));
        if self.random.below(4) == 0 {
            (left, length) = self.spelt_string(ty);
        }
        self.machine.compare(IntLt, length, limit)?;
        let (mut from, mut count, mut extra) = (zero, length, zero);
        let (choice, mut right) = (self.random.below(4), left);
        match choice {
            0 => {
                count = self.small();
                from = self.start(length, count)?;
            }
            1 => extra = one,
            _ => (right, _, extra) = self.array(Some(ty))?,
        }
        if choice == 3 {
            return Some(self.machine.run(Op::Call(self.function("str_eq")), &[left, right]));
        }
        let character = self.operand(Kind::Int);
        let total = self.machine.scalar(IntAdd, &[count, extra]);
        let string = self.machine.run(Op::NewArray(ty), &[total]);
        self.machine.run(copy, &[left, from, string, zero, count]);
        match choice {
            0 => string,
            1 => self.machine.run(Op::SetItem(ty), &[string, count, character]),
            _ => self.machine.run(copy, &[right, zero, string, count, extra]),
        };
        Some(string)
    }

    /// A string and its length. Its characters are stored at indices that are not constants.
    fn spelt_string(&mut self, ty: TypeId) -> (Value, Value) {
        let [one, length] = [1, 2].map(|it| self.machine.int(it));
        let string = self.machine.run(Op::NewArray(ty), &[length]);
        let number = self.operand(Kind::Int);
        let first = self.machine.scalar(IntAnd, &[number, one]);
        for index in [first, self.machine.scalar(IntXor, &[first, one])] {
            let character = self.operand(Kind::Int);
            self.machine.run(Op::SetItem(ty), &[string, index, character]);
        }
        (string, length)
    }

    fn raw(&mut self) -> Option<Value> {
        let args = [16, 1].map(|it| self.machine.int(it));
        let buffer = self.machine.run(Op::Call(self.function("malloc")), &args);
        let places = [(0, Storage::I64), (8, Storage::U8), (8, Storage::I16), (10, Storage::U16)];
        for _ in 0..2 {
            let ((offset, storage), value) = (self.random.pick(&places), self.operand(Kind::Int));
            let offset = self.machine.int(offset);
            self.machine.run(Op::RawStore(storage), &[buffer, offset, value]);
        }
        let (offset, storage) = self.random.pick(&places);
        let offset = self.machine.int(offset);
        let result = self.machine.run(Op::RawLoad(storage), &[buffer, offset]);
        self.machine.run(Op::Call(self.function("free")), &[buffer]);
        Some(result)
    }

    fn call(&mut self) -> Option<Value> {
        let name = self.random.pick(&[
            "observe", "poke", "unlink", "peek", "peek", "hash", "hash", "context", "", "", "",
        ]);
        let (any, number) = (self.operand(Kind::Ref), self.operand(Kind::Int));
        let (op, args) = match name {
            "" if self.random.below(2) == 0 => (Op::KeepAlive, vec![any]),
            "" => (Op::CallLoop(LoopId::new(1)), vec![self.storable(Kind::Ref)?, any]),
            "observe" => (Op::CallIf(self.function(name)), vec![number, any]),
            "context" => (Op::Call(self.function(name)), vec![]),
            "hash" => (Op::Call(self.function(name)), vec![number]),
            "poke" => (Op::Call(self.function(name)), vec![self.instance(&["Node"])?, number]),
            _ => (Op::Call(self.function(name)), vec![self.instance(&["Node"])?]),
        };
        let (result, program) = (self.machine.run(op, &args), self.machine.world.program);
        let error = op.can_raise(program).then(|| self.machine.run(Op::Caught, &[]));
        if let Some(error) = error.filter(|_| name == "hash") {
            self.machine
                .run(Op::Guard(if error.bits == 0 { Test::Null } else { Test::NonNull }), &[error]);
        }
        op.result(program).map(|_| result)
    }
}

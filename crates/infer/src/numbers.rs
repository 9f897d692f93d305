//! Arithmetic and comparison of numbers.

use keelback_flow::{Overflow, UnaryOp};
use keelback_host::Value;
use keelback_host::syntax::{BinaryOp, CompareOp};
use keelback_ir::{Failure, Scalar};

use crate::engine::{Engine, Typed, refuse, settled};
use crate::*;

/// The type that arithmetic is done in. Those narrower than 32 bits widen, as in C.
fn arithmetic_type(left: Type, right: Type) -> Int {
    let unsigned_bits = |ty: Type| match ty.shape {
        Shape::Int(Int { bits, signed: false, .. }) if bits >= 32 => Some(bits),
        _ => None,
    };
    let is_wide =
        ![left, right].iter().any(|ty| matches!(ty.shape, Shape::Int(int) if int.wraps()));
    let unsigned = |bits| Int { is_wide, ..Int::sized(bits, false) };
    unsigned_bits(left).max(unsigned_bits(right)).map_or(Int::WORD, unsigned)
}

fn fold(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        _ => None,
    }
}

impl Engine<'_> {
    /// Types something once for each thing that a [`Shape::Number`] can be.
    pub fn int_or_float(
        &mut self,
        number: Term,
        each: &mut dyn FnMut(&mut Self, Term) -> Typed,
    ) -> Typed {
        let value = number.unchecked();
        let as_int = settled(each(self, value.clone().converted(Type::INT)))?;
        let as_float = settled(each(self, value.converted(Type::FLOAT)))?;
        self.choose(Term::prim(Prim::HoldsInt, Type::BOOL, [number]), as_int, as_float)
    }

    /// `None` for what the prelude does.
    pub fn arithmetic(
        &mut self,
        op: BinaryOp,
        left: &Term,
        right: &Term,
        overflow: Overflow,
    ) -> Option<Term> {
        use BinaryOp::*;
        let (left, right) = (left.clone(), right.clone());
        let has_float = left.ty.shape == Shape::Float || right.ty.shape == Shape::Float;
        if has_float || (op == Div && !self.world.is_python3()) {
            return self.float_arithmetic(op, left, right);
        }
        if overflow == Overflow::Raises {
            self.can_raise(Failure::Overflow);
        }
        let is_shift = matches!(op, LShift | RShift);
        let mut int = arithmetic_type(left.ty, if is_shift { left.ty } else { right.ty });
        let are_bools = left.ty.shape == Shape::Bool && right.ty.shape == Shape::Bool;
        int.may_be_bool = matches!(op, And | Or | Xor)
            && left.ty.shape.may_be_bool()
            && right.ty.shape.may_be_bool();
        let (a, b) = (left.ty.is_natural(), right.ty.is_natural());
        int.natural |= match op {
            Add | Mul | FloorDiv | Or | Xor => a && b,
            And => a || b,
            Mod => b,
            RShift => a,
            Sub | LShift => false,
            Pow | Div => return None,
        };
        // A mask that fits a signed word brings a wide value back.
        if int.is_wide
            && op == And
            && [&left, &right]
                .iter()
                .any(|x| x.ty.constant.is_some() && self.constant_int(x) >= Some(0))
        {
            int = Int { natural: true, ..Int::WORD };
        }
        let ty = match op {
            And | Or | Xor if are_bools => Type::BOOL,
            _ if int.signed
                && let (Some(a), Some(b)) =
                    (self.constant_int(&left), self.constant_int(&right))
                && let Some(result) = fold(op, a, b) =>
            {
                return Some(left.then(right.then(self.int(result))));
            }
            _ => Type::of(Shape::Int(int)),
        };
        Some(Term::prim(Prim::Arithmetic(op, overflow), ty, [left, right]))
    }

    fn float_arithmetic(&mut self, op: BinaryOp, left: Term, right: Term) -> Option<Term> {
        let scalar = match op {
            BinaryOp::Add => Scalar::FloatAdd,
            BinaryOp::Sub => Scalar::FloatSub,
            BinaryOp::Mul => Scalar::FloatMul,
            BinaryOp::Div => Scalar::FloatDiv,
            _ => return None,
        };
        let args = [left.converted(Type::FLOAT), right.clone().converted(Type::FLOAT)];
        let result = Term::prim(Prim::Scalar(scalar), Type::FLOAT, args);
        if op != BinaryOp::Div || !self.world.is_python3() {
            return Some(result);
        }
        let zero = self.int(0);
        let is_nonzero = self.compare_scalars(CompareOp::Ne, right, zero);
        Some(self.check(is_nonzero, Failure::ZeroDivision).then(result))
    }

    pub fn unary(&mut self, op: UnaryOp, operand: Term, overflow: Overflow) -> Typed {
        let name = format!("{op:?}").to_lowercase();
        if self.has_method(operand.ty, &format!("__{name}__")) {
            return self.prelude_operator(&name, vec![operand]);
        }
        let operand = self.plain(operand)?;
        if operand.ty.shape == Shape::Number {
            return self
                .int_or_float(operand, &mut |this, operand| this.unary(op, operand, overflow));
        }
        let scalar = |scalar, operand| Ok(Term::prim(Prim::Scalar(scalar), Type::FLOAT, [operand]));
        let mut with = |op, constant, operand: &Term| {
            let constant = self.int(constant);
            self.arithmetic(op, &constant, operand, overflow).expect("these are integers")
        };
        match (op, operand.ty.shape) {
            (UnaryOp::Pos, Shape::Float) => Ok(operand),
            (UnaryOp::Neg, Shape::Float) => scalar(Scalar::FloatNeg, operand),
            (UnaryOp::Abs, Shape::Float) => scalar(Scalar::FloatAbs, operand),
            (UnaryOp::Pos, Shape::Bool | Shape::Int(_)) => Ok(with(BinaryOp::Or, 0, &operand)),
            (UnaryOp::Neg, Shape::Bool | Shape::Int(_)) => Ok(with(BinaryOp::Sub, 0, &operand)),
            (UnaryOp::Invert, Shape::Bool | Shape::Int(_)) => Ok(with(BinaryOp::Xor, -1, &operand)),
            (UnaryOp::Abs, Shape::Int(Int { signed: false, .. })) => Ok(operand),
            (UnaryOp::Abs, Shape::Bool | Shape::Int(_)) => {
                let (negated, zero) = (with(BinaryOp::Sub, 0, &operand), self.int(0));
                let is_negative = self.compare_scalars(CompareOp::Lt, operand.clone(), zero);
                self.choose(
                    is_negative,
                    negated.converted(Type::NATURAL),
                    operand.converted(Type::NATURAL),
                )
            }
            _ => self.prelude_operator(&name, vec![operand]),
        }
    }

    /// Compares two numbers, or two characters.
    pub fn compare_scalars(&mut self, op: CompareOp, left: Term, right: Term) -> Term {
        let is_unsigned =
            |term: &Term| matches!(term.ty.shape, Shape::Int(int) if int.is_unsigned_word());
        if let (Some(a), Some(b)) = (self.constant_int(&left), self.constant_int(&right)) {
            let exact = |term, value: i64| match is_unsigned(term) {
                true => i128::from(value.cast_unsigned()),
                false => i128::from(value),
            };
            let result = self.bool(holds(op, exact(&left, a).cmp(&exact(&right, b))));
            return left.then(right.then(result));
        }
        let mut args = [left, right];
        if args.iter().any(|arg| matches!(arg.ty.shape, Shape::Float | Shape::Number)) {
            args = args.map(|arg| arg.converted(Type::FLOAT));
        }
        Term::prim(Prim::Compare(op), Type::BOOL, args)
    }

    /// Wraps a number or a character to a sized integer.
    pub fn truncate(&mut self, value: Term, int: Int) -> Typed {
        let (value, ty) = (self.plain(value)?, Type::of(Shape::Int(int)));
        if let Some(known) = self.constant_int(&value) {
            let spare = 64 - int.bits;
            let wrapped = match int.signed {
                true => known << spare >> spare,
                false => (known.cast_unsigned() << spare >> spare).cast_signed(),
            };
            let constant = match int {
                Int::WORD => Value::Int(wrapped),
                Int { bits, signed, .. } => Value::Sized { value: wrapped, bits, signed },
            };
            return Ok(value.then(self.constant(&constant)?));
        }
        match value.ty.shape {
            Shape::Float if int.is_unsigned_word() => {
                let word = self.call_prelude("numbers", "truncate_to_word", vec![value])?;
                Ok(Term::prim(Prim::Truncate, ty, [word]))
            }
            Shape::Float | Shape::Number => {
                let whole = Term::prim(
                    Prim::Scalar(Scalar::FloatToInt),
                    Type::INT,
                    [value.converted(Type::FLOAT)],
                );
                Ok(Term::prim(Prim::Truncate, ty, [whole]))
            }
            Shape::Bool | Shape::Char(_) | Shape::Int(Int { bits: ..64, signed: false, .. })
                if int == Int::WORD =>
            {
                Ok(Term::prim(Prim::Truncate, Type::NATURAL, [value]))
            }
            Shape::Bool | Shape::Int(_) | Shape::Char(_) => {
                Ok(Term::prim(Prim::Truncate, ty, [value]))
            }
            Shape::Instance(_) if self.is_mixed(value.ty) => {
                let index = self.index(value)?;
                self.truncate(index, int)
            }
            _ => refuse("operand", format!("{} is not a number", self.describe(value.ty))),
        }
    }

    /// An integer that is used as an index or a count.
    pub fn index(&mut self, value: Term) -> Typed {
        let value = self.plain(value)?;
        match value.ty.shape {
            Shape::Number => {
                let is_int = Term::prim(Prim::HoldsInt, Type::BOOL, [value.clone()]);
                Ok(self.check(is_int, Failure::BadValue).then(value.converted(Type::INT)))
            }
            Shape::Int(Int { bits: 64, signed: true, .. }) => Ok(value),
            Shape::Bool | Shape::Int(_) => self.truncate(value, Int::WORD),
            Shape::Instance(_) if self.has_method(value.ty, "__index__") => {
                let index = self.call_method(&"__index__".into(), vec![value.into()])?.alive()?;
                self.index(index)
            }
            _ => {
                refuse("operand", format!("an integer is needed, not {}", self.describe(value.ty)))
            }
        }
    }
}

pub fn holds(op: CompareOp, order: std::cmp::Ordering) -> bool {
    match op {
        CompareOp::Lt => order.is_lt(),
        CompareOp::Le => order.is_le(),
        CompareOp::Gt => order.is_gt(),
        CompareOp::Ge => order.is_ge(),
        CompareOp::Ne => order.is_ne(),
        _ => order.is_eq(),
    }
}

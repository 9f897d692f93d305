//! Operators: those that are lowered directly, and the way to the prelude for the rest.

use keelback_flow::Overflow;
use keelback_host::Value;
use keelback_host::syntax::BinaryOp;

use crate::engine::{Engine, Typed, refuse};
use crate::*;

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div => "/",
        BinaryOp::FloorDiv => "//",
        BinaryOp::Mod => "%",
        BinaryOp::Pow => "**",
        BinaryOp::LShift => "<<",
        BinaryOp::RShift => ">>",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
    }
}

/// Without its underscores.
fn method_name(op: BinaryOp) -> &'static str {
    keelback_flow::operator_name(op).trim_end_matches('_')
}

impl Engine<'_> {
    pub fn find_operator(&mut self, ty: Type, name: &str) -> Option<Value> {
        self.world.prelude(&self.prelude_module(ty), &format!("op_{name}"))
    }

    /// The method of a built-in type.
    pub fn find_method(&mut self, ty: Type, name: &str) -> Option<Value> {
        self.world.prelude(&self.prelude_module(ty), &format!("method_{name}"))
    }

    pub fn apply(&mut self, function: &Value, args: Vec<Term>) -> Typed {
        self.call_constant(function, args.into_iter().map(Into::into).collect())
    }

    pub fn prelude_operator(&mut self, name: &str, mut args: Vec<Term>) -> Typed {
        args[0] = self.not_none(args[0].clone())?;
        let Some(function) = self.find_operator(args[0].ty, name) else {
            let what = match name {
                "len" => "has no `len`",
                "getitem" => "cannot be indexed",
                "setitem" | "delitem" | "setslice" | "delslice" => "does not let its items change",
                "getslice" => "cannot be sliced",
                "contains" => "does not support `in`",
                _ if name.starts_with("iter") => "cannot be looped over",
                _ => &format!("does not support the operator `{name}`"),
            };
            return refuse("operand", format!("{} {what}", self.describe(args[0].ty)));
        };
        self.apply(&function, args)
    }

    pub fn binary(
        &mut self,
        op: BinaryOp,
        left: Term,
        right: Term,
        in_place: bool,
        overflow: Overflow,
    ) -> Typed {
        let name = method_name(op);
        let (left, right) = (self.not_none(left)?, self.not_none(right)?);
        let reflected = format!("__r{name}__");
        let is_in_place = in_place && self.has_method(left.ty, &format!("__i{name}__"));
        let is_own = is_in_place || self.has_method(left.ty, &format!("__{name}__"));
        let usual = |this: &mut Self, left, right| {
            this.binary_of_objects(op, left, right, in_place, overflow)
        };
        if is_own
            && !is_in_place
            && let Some(result) = self.subclass_first(&reflected, [&left, &right], usual)
        {
            return result;
        }
        let extends_list = in_place
            && self.is_mixed(right.ty)
            && matches!(left.ty.shape, Shape::List(_))
            && op == BinaryOp::Add;
        if !is_own && !extends_list && self.has_method(right.ty, &reflected) {
            return self.call_method(&reflected.into(), vec![right.into(), left.into()]);
        }
        let (mut left, mut right) = match is_own {
            true => (left, right),
            false => (self.plain(left)?, self.plain(right)?),
        };
        let has_float = !is_own
            && ([left.ty.shape, right.ty.shape].contains(&Shape::Float) || op == BinaryOp::Div);
        for side in [&mut left, &mut right]
            .into_iter()
            .filter(|side| has_float && side.ty.shape == Shape::Number)
        {
            *side = side.clone().converted(Type::FLOAT);
        }
        if left.ty.shape == Shape::Number {
            return self.int_or_float(left, &mut |this, left| {
                this.binary(op, left, right.clone(), in_place, overflow)
            });
        }
        if right.ty.shape == Shape::Number && left.ty.is_number() {
            return self.int_or_float(right, &mut |this, right| {
                this.binary(op, left.clone(), right, in_place, overflow)
            });
        }
        if op == BinaryOp::Div && self.world.is_python3() && left.ty.is_word() && right.ty.is_word()
        {
            return self.call_prelude("numbers", "divide_ints", vec![left, right]);
        }
        let are_numbers = left.ty.is_number() && right.ty.is_number();
        let has_negative_exponent = op == BinaryOp::Pow
            && left.ty.is_integer()
            && right.ty.shape != Shape::Float
            && self.constant_int(&right).is_some_and(i64::is_negative);
        if has_negative_exponent && self.world.is_python3() {
            left = left.converted(Type::FLOAT);
        }
        if are_numbers && let Some(result) = self.arithmetic(op, &left, &right, overflow) {
            return Ok(result);
        }
        self.binary_of_objects(op, left, right, in_place, overflow)
    }

    /// What is not plain arithmetic.
    fn binary_of_objects(
        &mut self,
        op: BinaryOp,
        mut left: Term,
        mut right: Term,
        in_place: bool,
        overflow: Overflow,
    ) -> Typed {
        let are_numbers = left.ty.is_number() && right.ty.is_number();
        if op == BinaryOp::Mul && left.ty.is_integer() && !right.ty.is_number() {
            std::mem::swap(&mut left, &mut right);
        }
        match (op, left.ty.shape, right.ty.shape) {
            (BinaryOp::Add, Shape::Tuple(_), Shape::Tuple(_)) => {
                let items = [self.tuple_items(left)?, self.tuple_items(right)?].concat();
                return self.tuple(items);
            }
            (BinaryOp::Add, ..)
                if let Some(values) = self.constant_strings(&left, &right)
                    && !self.world.is_too_large(op, &values[0], &values[1]) =>
            {
                let joined = self.world.operate("add", &values);
                return self.constant(&joined.expect("strings of one type can be added"));
            }
            (BinaryOp::Mod, Shape::Char(_) | Shape::Str(_), _) if left.ty.constant.is_none() => {
                return refuse("not-constant", "the format on the left of `%` must be a constant");
            }
            _ => {}
        }
        let name = method_name(op);
        let in_place = in_place.then(|| self.find_operator(left.ty, &format!("i{name}"))).flatten();
        let is_mismatch = overflow == Overflow::Raises
            || (left.ty.is_number() && !are_numbers)
            || (op == BinaryOp::Add && left.ty.alphabet().is_some() && right.ty.is_number());
        match in_place.or_else(|| self.find_operator(left.ty, name)) {
            Some(function) if !is_mismatch => self.apply(&function, vec![left, right]),
            _ => self.mismatch(symbol(op), &left, &right),
        }
    }

    pub fn mismatch(&self, symbol: &str, left: &Term, right: &Term) -> Typed {
        let (left, right) = (self.describe(left.ty), self.describe(right.ty));
        refuse("operand", format!("`{symbol}` does not work on {left} and {right}"))
    }

    pub fn constant_strings(&self, left: &Term, right: &Term) -> Option<[Value; 2]> {
        (left.ty.alphabet()? == right.ty.alphabet()?).then_some(())?;
        Some([self.types.constant(left.ty)?.clone(), self.types.constant(right.ty)?.clone()])
    }

    /// An operation that the flow graph names.
    pub fn operator(&mut self, name: &str, mut args: Vec<Term>) -> Typed {
        match name {
            "index" => self.index(args.remove(0)),
            // What a class method is given, when it is called through this.
            "class_for" => match args[0].ty.shape {
                Shape::Instance(_) => self.get_attribute(args.remove(0), &"__class__".into()),
                _ => Ok(args.remove(0)),
            },
            "classic_div" => {
                let are_ints = args.iter().all(|arg| arg.ty.is_integer());
                let op = if are_ints { BinaryOp::FloorDiv } else { BinaryOp::Div };
                self.binary(op, args.remove(0), args.remove(0), false, Overflow::Wraps)
            }
            _ => {
                args[0] = self.container(args[0].clone(), name)?;
                self.container_operator(name, args)
            }
        }
    }
}

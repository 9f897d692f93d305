//! Comparison, identity and truth.

use keelback_host::Value;
use keelback_host::syntax::CompareOp;
use keelback_ir::Scalar;

use crate::engine::{Engine, Typed, refuse};
use crate::*;

fn symbol(op: CompareOp) -> &'static str {
    match op {
        CompareOp::Lt => "<",
        CompareOp::Le => "<=",
        CompareOp::Gt => ">",
        CompareOp::Ge => ">=",
        CompareOp::Ne => "!=",
        _ => "==",
    }
}

impl Engine<'_> {
    pub fn compare(&mut self, op: CompareOp, left: Term, right: Term) -> Typed {
        use CompareOp::*;
        let is_equality = matches!(op, Eq | Ne);
        let by_identity =
            |ty: Type| matches!(ty.shape, Shape::Never | Shape::Classes(_) | Shape::Constants(_));
        let is_string = |term: &Term| term.ty.alphabet().is_some();
        match (op, left.ty.shape, right.ty.shape) {
            (Is, ..) => return self.is(left, right),
            (In, ..) => {
                let container = self.container(right, "contains")?;
                return self.prelude_operator("contains", vec![container, left]);
            }
            (Eq | Ne, ..) if self.are_unlike(left.ty, right.ty) => {
                return self.compare_identities(op, left, right);
            }
            // The instance that stands for a bound method knows what that equals.
            (Eq | Ne, Shape::Method(_), Shape::Method(_) | Shape::Instance(_))
                if self.world.is_python3()
                    && let Some(class) = self.closure_class(left.ty) =>
            {
                let wrapper = Type { shape: Shape::Instance(class), constant: None, ..left.ty };
                return self.compare(op, right, left.converted(wrapper));
            }
            (Eq | Ne, Shape::Instance(_), Shape::Method(_)) if self.world.is_python3() => {
                return self.compare(op, right, left);
            }
            _ if let Some(result) = self.compare_wrapped(op, &left, &right)? => return Ok(result),
            _ if let Some([a, b]) = self.constant_strings(&left, &right) => {
                return Ok(self.bool(numbers::holds(op, a.cmp(&b))));
            }
            (_, Shape::Char(_), Shape::Char(_)) => return Ok(self.compare_scalars(op, left, right)),
            (_, Shape::Float, _) if self.may_round(&right, &left) => {
                return self.compare(keelback_flow::mirrored(op), right, left);
            }
            (_, _, Shape::Float) if self.may_round(&left, &right) => {
                let args = vec![left, right.unchecked()];
                let left =
                    right.clone().then(self.call_prelude("numbers", "as_float_beside", args)?);
                return Ok(self.compare_scalars(op, left.alive()?, right.unchecked()));
            }
            _ if left.ty.is_number() && right.ty.is_number() => {
                return Ok(self.compare_scalars(op, left, right));
            }
            _ if is_equality
                && (by_identity(left.ty) || by_identity(right.ty))
                && !self.has_own_equality(left.ty)
                && !self.has_own_equality(right.ty) =>
            {
                return self.compare_identities(op, left, right);
            }
            (Eq | Ne, _, Shape::Instance(_)) if !matches!(left.ty.shape, Shape::Instance(_)) => {
                return self.compare(op, right, left);
            }
            (Lt | Le | Gt | Ge, _, Shape::Instance(_))
                if left.ty.is_number()
                    || self.is_mixed(right.ty) && self.types.box_kind(left.ty).is_some() =>
            {
                return self.compare(keelback_flow::mirrored(op), right, left);
            }
            (Eq | Ne, ..)
                if self.world.is_python3()
                    && left.ty.is_number() != right.ty.is_number()
                    && self.is_in_copy()
                    && !matches!(left.ty.shape, Shape::Instance(_)) =>
            {
                return Ok(left.then(right.then(self.bool(op == Ne))));
            }
            _ if left.ty.is_number() || (is_string(&left) && right.ty.is_number()) => {
                return self.mismatch(symbol(op), &left, &right);
            }
            _ => {}
        }
        let (left, right) = match is_equality {
            true => (left, right),
            false => (self.not_none(left)?, self.not_none(right)?),
        };
        let are_equal = |this: &mut Self, left, right| this.compare_objects(Eq, left, right);
        if op == Ne
            && ![left.ty, right.ty].into_iter().any(|ty| self.has_method(ty, "__ne__"))
            && let Some(equal) = self.subclass_first("__eq__", [&left, &right], are_equal)
        {
            // What `__eq__` gives need not be a bool.
            return self.call_prelude("objects", "is_false", vec![equal?]);
        }
        let reflected = format!("__{:?}__", keelback_flow::mirrored(op)).to_lowercase();
        let usual = |this: &mut Self, left, right| this.compare_objects(op, left, right);
        let special = self.subclass_first(&reflected, [&left, &right], usual);
        special.unwrap_or_else(|| self.compare_objects(op, left, right))
    }

    fn compare_objects(&mut self, op: CompareOp, left: Term, right: Term) -> Typed {
        use CompareOp::*;
        let name = format!("{op:?}").to_lowercase();
        match (self.find_operator(left.ty, &name), op) {
            (Some(function), _) => self.apply(&function, vec![left, right]),
            (None, Ne) => self.compare(Eq, left, right).map(|equal| self.not(equal)),
            (None, Gt) => self.compare(Lt, right, left),
            (None, Ge) => self.compare(Le, right, left),
            (None, _) => self.mismatch(symbol(op), &left, &right),
        }
    }

    fn compare_identities(&mut self, op: CompareOp, left: Term, right: Term) -> Typed {
        let same = self.is(left, right)?;
        Ok(if op == CompareOp::Eq { same } else { self.not(same) })
    }

    /// Whether turning an int into a float could change how it compares with that one.
    fn may_round(&self, int: &Term, float: &Term) -> bool {
        let is_small = |term: &Term| match self.types.constant(term.ty) {
            Some(&Value::Int(value)) => value.unsigned_abs() < 1 << 53,
            Some(&Value::Float(bits)) => f64::from_bits(bits).abs() < 2f64.powi(53),
            _ => false,
        };
        self.world.is_python3() && int.ty.is_word() && !is_small(int) && !is_small(float)
    }

    /// A function that serves several types may well compare two that are never equal. Elsewhere
    /// that is a mistake.
    fn is_in_copy(&self) -> bool {
        self.site.is_some_and(|site| self.instances[site.instance].depth > 0) && !self.in_library()
    }

    /// Compares an optional number, or an instance that stands for a plain value.
    fn compare_wrapped(&mut self, op: CompareOp, left: &Term, right: &Term) -> Typed<Option<Term>> {
        let mut is_wrapped =
            |term: &Term| term.ty.is_optional_number() || self.is_plain_value(term.ty);
        if left.ty == Type::NONE
            || right.ty == Type::NONE
            || !(is_wrapped(left) || is_wrapped(right))
        {
            return Ok(None);
        }
        if self.has_method(left.ty, &format!("__{op:?}__").to_lowercase()) {
            return Ok(None);
        }
        let (a, b) = (self.plain(left.clone())?, self.plain(right.clone())?);
        let result = self.compare(op, a, b)?;
        if !matches!(op, CompareOp::Eq | CompareOp::Ne) {
            return Ok(Some(result));
        }
        let (first, second, no) = (
            self.is_none(left.clone()),
            self.is_none(right.clone()),
            self.bool(op == CompareOp::Ne),
        );
        let both = if op == CompareOp::Eq { second.clone() } else { self.not(second.clone()) };
        let otherwise = self.choose(second, no, result)?;
        self.choose(first, both, otherwise).map(Some)
    }

    pub fn is_none(&mut self, value: Term) -> Term {
        match value.ty.nullable && value.ty != Type::NONE {
            true => Term::prim(Prim::IsNone, Type::BOOL, [value]),
            false => {
                let answer = self.bool(value.ty.nullable);
                value.then(answer)
            }
        }
    }

    pub fn is(&mut self, left: Term, right: Term) -> Typed {
        use Shape::*;
        let is_comparable = match (left.ty.shape, right.ty.shape) {
            // Two prebuilt pointers may hold one address.
            (Pointer(_), Pointer(_)) => true,
            _ if left.ty.constant.is_some() && right.ty.constant.is_some() => {
                return Ok(self.bool(left.ty.constant == right.ty.constant));
            }
            (Bool, other) | (other, Bool) if other.is_blurred() => {
                return refuse("operand", builtins::BLURRED);
            }
            (Never, _) => return Ok(self.is_none(right)),
            (_, Never) => return Ok(self.is_none(left)),
            _ if self.is_mixed(left.ty) => return self.is_boxed(left, right),
            _ if self.is_mixed(right.ty) => return self.is_boxed(right, left),
            (Classes(_), Constants(_)) => return self.is(right, left),
            // What `type` gives for a mixed value.
            (Constants(set), Classes(_))
                if self.types.members(set).iter().any(|&it| self.classes.id(it).is_some()) =>
            {
                return self.split(vec![left, right], 0, &mut |this, _, mut args| {
                    this.is(args.remove(0), args.remove(0))
                });
            }
            (Float | Number, Int(_) | Float | Number) | (Int(_), Number)
                if self.world.is_python3() =>
            {
                return self.is_same_number(left, right);
            }
            (Bool, Bool) | (Int(_), Int(_)) | (Float | Number, Float | Number) => {
                return self.compare(CompareOp::Eq, left, right);
            }
            (Instance(_), Classes(_) | Constants(_)) | (Classes(_) | Constants(_), Instance(_))
                if self.closure_class(left.ty).is_some()
                    && self.closure_class(right.ty).is_some() =>
            {
                let ty = self.join_all([left.ty, right.ty], "these functions")?;
                return Ok(Term::prim(
                    Prim::Is,
                    Type::BOOL,
                    [left.converted(ty), right.converted(ty)],
                ));
            }
            (Char(_), Str(_)) | (Str(_), Char(_)) => {
                return self.compare(CompareOp::Eq, left, right);
            }
            (Method(_), Method(_)) => return self.mismatch("is", &left, &right),
            (a, b) => std::mem::discriminant(&a) == std::mem::discriminant(&b),
        };
        if is_comparable {
            return Ok(Term::prim(Prim::Is, Type::BOOL, [left, right]));
        }
        let (first, second, no) = (self.is_none(left), self.is_none(right), self.bool(false));
        self.choose(first, second, no)
    }

    /// A number has no identity but its type and its bits.
    fn is_same_number(&mut self, left: Term, right: Term) -> Typed {
        if left.ty.nullable {
            let for_none = |this: &mut Self| Ok(this.is_none(right.clone()));
            return self.none_or_else(left, for_none, |this, left| {
                this.is_same_number(left, right.clone())
            });
        }
        let bits = |float| Term::prim(Prim::Scalar(Scalar::FloatToBits), Type::INT, [float]);
        match (left.ty.shape, right.ty.shape) {
            (Shape::Number, _) => {
                self.int_or_float(left, &mut |this, left| this.is_same_number(left, right.clone()))
            }
            (_, shape) if shape == Shape::Number || right.ty.nullable => {
                self.is_same_number(right, left)
            }
            (Shape::Float, Shape::Float) => {
                Ok(self.compare_scalars(CompareOp::Eq, bits(left), bits(right)))
            }
            (Shape::Int(_), Shape::Int(_)) => self.compare(CompareOp::Eq, left, right),
            _ => Ok(left.then(right.then(self.bool(false)))),
        }
    }

    pub fn not(&mut self, value: Term) -> Term {
        let no = self.bool(false);
        self.compare_scalars(CompareOp::Eq, value, no)
    }

    pub fn truth(&mut self, value: Term) -> Typed {
        let known = self.types.constant(value.ty).cloned().and_then(|x| self.world.truth(&x));
        if let Some(known) = known {
            return Ok(value.then(self.bool(known)));
        }
        if value.ty.nullable {
            let present = value.clone().converted(self.types.not_none(value.ty));
            let (is_none, no, truth) =
                (self.is_none(value), self.bool(false), self.truth(present)?);
            return match self.constant_int(&truth) {
                Some(1) => Ok(self.not(is_none)),
                _ => self.choose(is_none, no, truth),
            };
        }
        let size = match value.ty.shape {
            Shape::Bool => return Ok(value),
            Shape::Int(_) | Shape::Float | Shape::Number => value,
            Shape::Instance(_) if self.is_plain_value(value.ty) => {
                let value = self.plain(value)?;
                return self.truth(value);
            }
            Shape::Record(_) | Shape::Pointer(_)
                if let Some(function) = self.find_operator(value.ty, "bool") =>
            {
                return self.apply(&function, vec![value]);
            }
            Shape::Record(_) if self.find_operator(value.ty, "len").is_none() => self.int(1),
            Shape::Instance(_) if self.has_own_truth(value.ty) => {
                return self.prelude_operator("bool", vec![value]);
            }
            Shape::Str(_) | Shape::List(_) | Shape::Tuple(_) | Shape::Record(_) => {
                self.length(value)?
            }
            _ => value.then(self.int(1)),
        };
        let zero = self.int(0);
        Ok(self.compare_scalars(CompareOp::Ne, size, zero))
    }

    /// The original takes every instance as true, and its programs rely on that.
    pub fn has_own_truth(&mut self, ty: Type) -> bool {
        self.world.is_python3()
            && ["__bool__", "__len__", "_keelback_plain_"]
                .iter()
                .any(|name| self.has_method(ty, name))
    }

    /// Whether a method decides what it equals, which may then be even `None`.
    pub fn has_own_equality(&mut self, ty: Type) -> bool {
        self.world.is_python3()
            && matches!(ty.shape, Shape::Instance(_))
            && (self.has_method(ty, "__eq__") || self.has_method(ty, "__ne__"))
    }

    pub fn has_method(&mut self, ty: Type, name: &str) -> bool {
        let name = name.into();
        self.population(ty).into_iter().any(|class| self.member(class, &name).is_some())
    }
}

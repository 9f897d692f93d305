//! Lowers a term.

use keelback_infer::{Form, InstanceId, Prim, Shape, Term, Type};
use keelback_ir::*;

use crate::builder::{Builder, Lowered};
use crate::prebuilt::VOID;

impl Builder<'_, '_, '_> {
    /// The term's value in the representation of its own type.
    pub fn value(&mut self, term: &Term) -> Lowered {
        self.value_as(term, term.ty)
    }

    /// The term's value in the representation of another type that holds it.
    pub fn value_as(&mut self, term: &Term, ty: Type) -> Lowered {
        if let Some(index) = param_index(term)
            && self.lowering.same_representation(self.params[index].1, ty)
        {
            return Some(self.params[index].0);
        }
        let value = self.evaluate(term)?;
        if term.ty.is_never() {
            return self.exit(Exit::Trap(Failure::Unreachable, Operand::Null));
        }
        Some(self.convert(value, term.ty, ty))
    }

    pub fn values(&mut self, terms: &[Term]) -> Lowered<Vec<Operand>> {
        terms.iter().map(|term| self.value(term)).collect()
    }

    /// Like [`Self::value`], but a class or constant has its number even if it is the only one.
    pub fn word(&mut self, term: &Term) -> Lowered {
        match term.ty.shape {
            Shape::Classes(_) | Shape::Constants(_) => {
                self.value_as(term, Type { constant: None, ..term.ty })
            }
            _ => self.value(term),
        }
    }

    /// A string for a trap to show, or null.
    pub fn message(&mut self, term: &Term) -> Lowered {
        match term.ty.alphabet() {
            Some(alphabet) => self.value_as(term, Type::of(Shape::Str(alphabet))),
            None => Some(Operand::Null),
        }
    }

    /// The result means nothing if the term's type is a constant.
    fn evaluate(&mut self, term: &Term) -> Lowered {
        match &term.form {
            Form::Constant => Some(VOID),
            Form::Var(var) => Some(self.vars[*var]),
            Form::Param(index) => {
                Some(self.convert(self.params[*index].0, self.params[*index].1, term.ty))
            }
            Form::Constructed => Some(self.constructed),
            Form::Call(callee, args) => self.call_instance(*callee, args),
            Form::Dispatch(args, targets) => self.dispatch(args, targets, term.ty),
            Form::Prim(prim, args) => match args.iter().position(|arg| arg.ty.is_never()) {
                Some(last) if !matches!(prim, Prim::If | Prim::Construct(_)) => {
                    self.values(&args[..=last]).and(None)
                }
                _ => self.prim(prim, args, term.ty),
            },
        }
    }

    fn call_instance(&mut self, callee: InstanceId, args: &[Term]) -> Lowered {
        let mut operands = Vec::new();
        for (arg, ty) in args.iter().zip(self.lowering.param_types(callee)) {
            let value = self.value_as(arg, ty)?;
            operands.extend(self.lowering.kind(ty).map(|_| value));
        }
        let result = self.lowering.kind(self.lowering.result_type(callee));
        Some(self.call(Op::Call(self.lowering.functions[&callee]), &operands, result))
    }

    fn prim(&mut self, prim: &Prim, args: &[Term], ty: Type) -> Lowered {
        let kind = self.lowering.kind(ty);
        let mut simple = |op: Op| {
            let operands = args.iter().map(|arg| self.word(arg)).collect::<Lowered<Vec<_>>>()?;
            Some(self.emit(op, &operands, kind))
        };
        match (prim, args) {
            (&Prim::Scalar(scalar), _) => simple(Op::Scalar(scalar)),
            (&Prim::CallC { function, calls_back }, _) => {
                let operands = self.values(args)?;
                let op = self.lowering.call_c(function, calls_back);
                self.function.attributes.dont_look_inside |= matches!(op, Op::CallCReentrant(_));
                Some(self.emit(op, &operands, kind))
            }
            (&Prim::RawLoad(storage), _) => simple(Op::RawLoad(storage)),
            (&Prim::RawStore(storage), _) => simple(Op::RawStore(storage)),
            (&Prim::MergePoint(driver), _) => {
                let operands = self.values(args)?;
                Some(self.effect(Op::MergePoint(DriverId::new(driver)), &operands))
            }
            (&Prim::CanEnterJit(driver), _) => self.can_enter_jit(driver, args),
            (&Prim::Hint(hint), [first, ..])
                if hint.result() == HintResult::FirstOperand && kind.is_none() =>
            {
                self.value(first)
            }
            (&Prim::Hint(hint), _) => simple(Op::Hint(hint)),
            (&Prim::Native(native), _) => {
                let operand = |arg: &Term| match self.lowering.kind(arg.ty) {
                    None => self.value(arg).map(|_| Operand::Null),
                    Some(_) => self.value(arg),
                };
                let operands = args.iter().map(operand).collect::<Lowered<Vec<_>>>()?;
                Some(self.emit(Op::Native(native), &operands, kind))
            }

            (Prim::Convert, [value]) => self.value_as(value, ty),
            (Prim::Reinterpret, [value]) if ty == Type::INT => self.word(value),
            (Prim::Reinterpret, [value]) => self.value(value),
            (Prim::Sequence, [first, last]) => {
                self.value_as(first, Type::NONE)?;
                self.value(last)
            }
            (Prim::If, [condition, then, otherwise]) => {
                let condition = self.value(condition)?;
                self.choose(
                    condition,
                    kind,
                    |this| this.value_as(then, ty),
                    |this| this.value_as(otherwise, ty),
                )
            }
            (&Prim::Check(failure), [condition]) => {
                let condition = self.value(condition)?;
                self.check(condition, failure)
            }
            (&Prim::Stop(failure), [message]) => {
                let message = self.message(message)?;
                self.exit(Exit::Trap(failure, message))
            }
            (Prim::IsNone, [value]) => {
                let value = self.word(value)?;
                Some(self.identical(value, Operand::zero(self.function.kind_of(value))))
            }
            (Prim::Is, [left, right]) => {
                let (left, right) = (self.word(left)?, self.word(right)?);
                Some(self.identical(left, right))
            }
            (&Prim::Arithmetic(op, overflow), [left, right]) => {
                self.arithmetic(op, overflow, left, right, ty)
            }
            (&Prim::Compare(op), [left, right]) => self.compare(op, left, right),
            (Prim::Truncate, [value]) => {
                let value = self.value(value)?;
                Some(self.truncate(value, ty))
            }
            (Prim::Lookup(entries), [key]) => {
                self.word(key).map(|value| self.lookup(entries, value, key.ty, ty))
            }
            (Prim::HoldsInt, [number]) => self.value(number).map(|number| self.holds_int(number)),
            (Prim::Resume(_) | Prim::Yielded | Prim::Yield, [operand]) => {
                self.generator_prim(prim, operand, ty)
            }
            _ => self.object_prim(prim, args, ty),
        }
    }

    pub fn identical(&mut self, left: Operand, right: Operand) -> Operand {
        let is_reference = self.function.kind_of(left) == Kind::Ref;
        self.scalar(if is_reference { Scalar::RefEq } else { Scalar::IntEq }, &[left, right])
    }

    /// Passes each variable as the merge point takes it.
    fn can_enter_jit(&mut self, driver: usize, args: &[Term]) -> Lowered {
        let wanted = &self.lowering.program.drivers[driver].variables;
        let operand = |(index, arg): (usize, &Term)| {
            self.value_as(arg, wanted.get(index).copied().unwrap_or(arg.ty))
        };
        let operands = args.iter().enumerate().map(operand).collect::<Lowered<Vec<_>>>()?;
        Some(self.effect(Op::CanEnterJit(DriverId::new(driver)), &operands))
    }
}

/// The parameter that a term just passes on.
pub fn param_index(term: &Term) -> Option<usize> {
    match &term.form {
        Form::Param(index) => Some(*index),
        Form::Prim(Prim::Convert, args) if matches!(term.ty.shape, Shape::Instance(_)) => {
            param_index(&args[0])
        }
        _ => None,
    }
}

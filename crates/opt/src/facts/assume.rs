//! What passing a check or taking an edge teaches about the values that were tested.

use keelback_ir::*;

use super::order::Bound;
use super::solver::MAX_DEPTH;
use super::{Facts, RefFacts, Solver, TypeSet};

impl Solver<'_> {
    /// Learns from a run getting past an instruction. `None` if none can.
    pub fn pass(&mut self, inst: &Inst) -> Option<()> {
        match inst.op {
            Op::Check(_) => {
                let holds = self.get(inst.args[0]).int().unwrap_or_default().without(0)?;
                self.narrow(inst.args[0], holds, MAX_DEPTH)
            }
            _ => Some(()),
        }
    }

    /// Learns from a run taking an edge. `None` if none can.
    pub fn assume_edge(&mut self, source: BlockId, index: usize) -> Option<()> {
        let block = &self.function.blocks[source];
        match block.exit {
            Exit::Branch { condition, .. } => {
                return self.narrow(condition, IntFacts::constant((index == 0).into()), MAX_DEPTH);
            }
            Exit::Switch { value, ref cases, .. } => {
                let Some(allows) = self.keys(value) else { return Some(()) };
                if let Some(&(case, _)) = cases.get(index) {
                    return allows(case)
                        .then(|| self.narrow(value, IntFacts::constant(case), MAX_DEPTH))?;
                }
                let rest = cases
                    .iter()
                    .try_fold(self.get(value).int()?, |rest, case| rest.without(case.0))?;
                return self.narrow(value, rest, MAX_DEPTH);
            }
            Exit::Checked { op, result, args, .. } => {
                let facts = match args.map(|arg| self.get(arg).int()) {
                    [Some(a), Some(b)] if index == 0 => Facts::Int(IntFacts::checked(op, a, b)?),
                    [Some(a), Some(b)] => {
                        IntFacts::can_overflow(op, a, b).then(|| Facts::any(Kind::Int))?
                    }
                    _ => Facts::Nothing,
                };
                self.set(result, facts);
            }
            Exit::Catch { exception, .. } if index == 0 => {
                self.set(exception, Facts::Ref(RefFacts::NULL))
            }
            Exit::Catch { exception, .. } => {
                self.set(exception, Facts::Ref(RefFacts::ANY.among(TypeSet::ALL)?));
                if let Some(result) = block.insts.last()?.result {
                    self.set(
                        result,
                        Facts::of_constant(
                            self.module,
                            Operand::zero(self.function.values[result]),
                        ),
                    );
                }
            }
            _ => {}
        }
        Some(())
    }

    /// Narrows an integer, and then the operands that it was made from.
    fn narrow(&mut self, operand: Operand, to: IntFacts, depth: u32) -> Option<()> {
        let Some(old) = self.get(operand).int() else { return Some(()) };
        let new = old.meet(to)?;
        let Some(value) = operand.var().filter(|_| new != old) else { return Some(()) };
        self.set(value, Facts::Int(new));
        let Some(inst) = self.definition(operand).filter(|_| depth > 0) else { return Some(()) };
        let truth = new.as_constant().map(|constant| constant != 0);
        let module = self.module;
        match (inst.op, &inst.args[..], truth) {
            (Op::TypeOf, &[object], _) => {
                self.narrow_object(object, |it| it.among(TypeSet::of_int(new)))
            }
            (Op::Length, &[array], _) => self.narrow_object(array, |it| Some(it.with_length(new))),
            (Op::IsInstance(ty), &[object], Some(holds)) => self.narrow_object(object, |it| {
                let range = module.subtypes(ty);
                it.among(if holds { TypeSet::range(range) } else { it.types.without(range) })
            }),
            (Op::Scalar(op @ (Scalar::RefEq | Scalar::RefNe)), &[a, b], Some(holds)) => {
                let relate =
                    if holds == (op == Scalar::RefEq) { RefFacts::meet } else { RefFacts::unlike };
                let [Some(left), Some(right)] = [a, b].map(|it| self.get(it).object()) else {
                    return Some(());
                };
                self.narrow_object(a, |it| relate(it, right))?;
                self.narrow_object(b, |it| relate(it, left))
            }
            // An index is at least minus the length before it wraps, and no more than after.
            (Op::Scalar(Scalar::IntSelect), ..) if new.is_non_negative() => {
                let Some((index, length)) = self.wrapping(&inst.args) else { return Some(()) };
                let Some(length) = self.get(length).int().filter(|it| it.is_non_negative()) else {
                    return Some(());
                };
                self.narrow(index, IntFacts::range(-length.max(), new.max()), depth - 1)
            }
            (Op::Scalar(op), &[a, b], _) => self.narrow_operands(op, [a, b], new, depth - 1),
            _ => Some(()),
        }
    }

    fn narrow_operands(
        &mut self,
        op: Scalar,
        [a, b]: [Operand; 2],
        result: IntFacts,
        depth: u32,
    ) -> Option<()> {
        use Scalar::*;
        let [Some(left), Some(right)] = [a, b].map(|it| self.get(it).int()) else {
            return Some(());
        };
        if !matches!(op, IntEq | IntNe | IntLt | IntLe | UintLt | UintLe) {
            self.narrow(a, IntFacts::first_operand(op, result, right), depth)?;
            let commutes = matches!(op, IntAnd | IntOr);
            return self.narrow(
                b,
                if commutes { IntFacts::first_operand(op, result, left) } else { IntFacts::ANY },
                depth,
            );
        }
        let holds = !result.contains(0);
        let (left, right) = IntFacts::assume(op, left, right, holds)?;
        self.narrow(a, left, depth)?;
        self.narrow(b, right, depth)?;
        let is_equal = holds == (op == IntEq);
        match (op, a, b) {
            (IntEq | IntNe, _, Operand::Int(key)) if !is_equal => {
                if let (Some(object), Ok(key)) = (self.typed_object(a), u32::try_from(key)) {
                    self.narrow_object(object, |it| {
                        it.among(it.types.without(key..key.saturating_add(1)))
                    })?;
                }
            }
            (IntEq | IntNe, Operand::Var(a), Operand::Var(b)) if is_equal => {
                self.order.push(a, Bound { limit: b, is_strict: false, is_unsigned: false });
                self.order.push(b, Bound { limit: a, is_strict: false, is_unsigned: false });
            }
            (IntLt | IntLe | UintLt | UintLe, Operand::Var(a), Operand::Var(b)) => {
                let (value, limit) = if holds { (a, b) } else { (b, a) };
                let is_strict = holds == matches!(op, IntLt | UintLt);
                self.order.push(
                    value,
                    Bound { limit, is_strict, is_unsigned: matches!(op, UintLt | UintLe) },
                );
            }
            _ => {}
        }
        Some(())
    }

    fn narrow_object(
        &mut self,
        operand: Operand,
        narrow: impl Fn(RefFacts) -> Option<RefFacts>,
    ) -> Option<()> {
        if let Some(old) = self.get(operand).object() {
            let new = Facts::Ref(narrow(old)?);
            operand.var().into_iter().for_each(|value| self.set(value, new));
        }
        Some(())
    }
}

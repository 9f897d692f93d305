//! Simplifies scalar operations: by the IR's identities, and by what is known of new objects.

use keelback_ir::Operand::{Float, Int, Null, Object};
use keelback_ir::Scalar::*;
use keelback_ir::integers::{Atom, Graph, Rewritten};
use keelback_ir::*;

pub enum Rewrite {
    Is(Operand),
    Into(Op, Operands),
}

pub fn by_rules(
    graph: &impl Graph<Value = Operand>,
    op: Scalar,
    args: &[Operand],
) -> Option<Rewrite> {
    let operand = |atom| match atom {
        Atom::Value(operand) => operand,
        Atom::Constant(int) => Int(int),
        Atom::Float(bits) => Float(bits),
    };
    match algebra::simplify(graph, op, args)? {
        Rewritten::Is(atom) => is(operand(atom)),
        Rewritten::Into(op, [a, b]) => into(op, operand(a), operand(b)),
    }
}

/// The operation and the first two operands that made each value.
pub struct Definitions {
    known: Vec<Option<(Op, [Operand; 2])>>,
    /// Values before this one are not looked into.
    horizon: usize,
    latest: usize,
}

impl Graph for Definitions {
    type Value = Operand;

    fn constant(&self, operand: Operand) -> Option<i64> {
        match operand {
            Float(bits) => Some(bits.cast_signed()),
            _ => operand.int(),
        }
    }

    fn definition(&self, operand: Operand) -> Option<(Scalar, [Operand; 2])> {
        match self.get(operand)? {
            (Op::Scalar(scalar), operands) => Some((scalar, operands)),
            _ => None,
        }
    }

    /// Only what one operation shows; `bounds-checks` applies the rules again, knowing more.
    fn facts(&self, operand: Operand) -> IntFacts {
        let plain = |operand: Operand| operand.int().map_or(IntFacts::ANY, IntFacts::constant);
        match self.get(operand) {
            Some((Op::IsInstance(_), _)) => IntFacts::BOOL,
            Some((Op::Scalar(IntXor), [inner, Int(1)])) if self.facts(inner) == IntFacts::BOOL => {
                IntFacts::BOOL
            }
            Some((Op::Scalar(op), _)) if op.compares() => IntFacts::BOOL,
            Some((Op::Scalar(op @ (IntAnd | IntShr)), operands)) => {
                IntFacts::apply(op, &operands.map(plain))
            }
            _ => plain(operand),
        }
    }
}

impl Definitions {
    pub fn new(values: usize) -> Definitions {
        Definitions { known: vec![None; values], horizon: 0, latest: 0 }
    }

    pub fn record(&mut self, inst: &Inst) {
        if let Some(index) = inst.result.map(Value::index).filter(|&it| it < self.known.len()) {
            let operand = |index: usize| inst.args.get(index).copied().unwrap_or(Null);
            self.known[index] = Some((inst.op, [operand(0), operand(1)]));
            self.latest = self.latest.max(index + 1);
        }
    }

    /// Forgets all that has been recorded.
    pub fn forget(&mut self) {
        self.horizon = self.latest;
    }

    pub fn get(&self, operand: Operand) -> Option<(Op, [Operand; 2])> {
        *self.known.get(operand.var().filter(|value| value.index() >= self.horizon)?.index())?
    }

    /// The condition of which a condition is the negation.
    pub fn negated(&self, condition: Operand) -> Option<Operand> {
        match self.definition(condition)? {
            (IntXor, [inner, Int(1)]) => Some(inner),
            _ => None,
        }
    }

    pub fn simplify(&self, op: Scalar, args: &[Operand]) -> Option<Rewrite> {
        if args.iter().all(|arg| arg.var().is_none()) {
            return evaluate(op, args).map(Rewrite::Is);
        }
        let is_fresh =
            |operand| matches!(self.get(operand), Some((Op::New(_) | Op::NewArray(_), _)));
        match (op, args) {
            (_, &[a, b]) if a.var().is_none() && op.commutes() => into(op, b, a),
            (RefEq | RefNe, &[a, Null | Object(_)]) if is_fresh(a) => is(Int((op == RefNe).into())),
            _ => by_rules(self, op, args),
        }
    }
}

fn is(operand: Operand) -> Option<Rewrite> {
    Some(Rewrite::Is(operand))
}

fn into(op: Scalar, a: Operand, b: Operand) -> Option<Rewrite> {
    Some(Rewrite::Into(Op::Scalar(op), [a, b][..].into()))
}

/// `None` for a zero divisor.
fn evaluate(op: Scalar, constants: &[Operand]) -> Option<Operand> {
    let mut words = [0; 3];
    for (word, constant) in words.iter_mut().zip(constants) {
        *word = match *constant {
            Int(int) => int.cast_unsigned(),
            Float(bits) => bits,
            Null => 0,
            Object(object) => u64::from(object.as_u32()) + 1,
            Operand::Var(_) => return None,
        };
    }
    let word = op.eval(words)?;
    Some(if op.result() == Kind::Float { Float(word) } else { Int(word.cast_signed()) })
}

//! The identities of scalar operations, for the ahead-of-time optimiser and the trace optimiser
//! alike: the proved rules on [`integers`], and those on floats, references and tests here.

use crate::Scalar::{self, *};
use crate::integers::{self, Atom, Graph, Rewritten};

/// Something simpler that has the same result. It expects a constant operand on the right.
pub fn simplify<G: Graph>(
    graph: &G,
    op: Scalar,
    operands: &[G::Value],
) -> Option<Rewritten<G::Value>> {
    let is = |value| Some(Rewritten::Is(Atom::Value(value)));
    let float = |value| graph.constant(value).map(|bits| f64::from_bits(bits.cast_unsigned()));
    match (op, operands) {
        (IntSelect, &[_, a, b]) if a == b => is(a),
        (IntSelect, &[test, a, b]) => is(if graph.constant(test)? != 0 { a } else { b }),
        (_, &[a]) => match (op, graph.definition(a)?) {
            (FloatNeg, (FloatNeg, [original, _]))
            | (FloatToBits, (BitsToFloat, [original, _]))
            | (BitsToFloat, (FloatToBits, [original, _])) => is(original),
            (FloatAbs, (FloatAbs, _)) => is(a),
            _ => None,
        },
        (RefEq | RefNe, [a, b]) if a == b => {
            Some(Rewritten::Is(Atom::Constant((op == RefEq).into())))
        }
        (FloatMul | FloatDiv, &[a, b]) if float(b) == Some(1.0) => is(a),
        (FloatMul, &[a, b]) if float(b) == Some(2.0) => {
            Some(Rewritten::Into(FloatAdd, [Atom::Value(a); 2]))
        }
        (FloatDiv, &[a, b]) => {
            let factor = Atom::Float(exact_reciprocal(float(b)?)?.to_bits());
            Some(Rewritten::Into(FloatMul, [Atom::Value(a), factor]))
        }
        (IntXor, &[a, b])
            if graph.constant(b) == Some(1)
                && let Some((test, compared)) = graph.definition(a)
                && let Some((test, compared)) = opposite(test, compared) =>
        {
            Some(Rewritten::Into(test, compared.map(Atom::Value)))
        }
        (_, &[a, b]) => integers::rewrite(graph, op, [a, b]),
        _ => None,
    }
}

/// The comparison that holds exactly when this one does not.
pub fn opposite<V>(test: Scalar, [a, b]: [V; 2]) -> Option<(Scalar, [V; 2])> {
    let (opposite, swaps) = test.opposite()?;
    Some((opposite, if swaps { [b, a] } else { [a, b] }))
}

/// Only a power of two has one.
fn exact_reciprocal(divisor: f64) -> Option<f64> {
    let is_power = |it: f64| it.is_normal() && it.to_bits() << 12 == 0;
    Some(1.0 / divisor).filter(|&reciprocal| is_power(divisor) && is_power(reciprocal))
}

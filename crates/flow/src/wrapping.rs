//! Finds the Python 3 arithmetic of which only the low 64 bits are ever used. It may wrap, and
//! the program still gives Python's result.

use keelback_host::syntax::BinaryOp::{Add, And, LShift, Mul, Or, Sub, Xor};
use keelback_host::{Object, Value};

use crate::prune::{Sources, with_sources};
use crate::{Arg, Graph, Op, Overflow, UnaryOp, World};

fn is_mask(arg: &Arg, world: &mut World) -> bool {
    match arg.constant() {
        Some(Value::Int(mask)) => *mask >= 0,
        Some(Value::Sized { signed, .. }) => !signed,
        Some(other) => {
            matches!(
                world.object(other).as_deref(),
                Some(Object::BigInt { fits_unsigned: true, .. })
            )
        }
        None => false,
    }
}

fn truncates(callee: &Arg, world: &mut World) -> bool {
    callee.constant().is_some_and(|callee| {
        world.mark(callee, "_keelback_wrapping_").is_some()
            || world.sized_int_class(callee).is_some()
    })
}

pub fn let_masked_arithmetic_wrap(graph: &mut Graph, world: &mut World) {
    // The low bits of a variable depend only on the low bits of its sources.
    let mut sources = Sources::new();
    let (mut wanted_whole, mut wanted_low) = (Vec::new(), Vec::new());
    // The node and place of each operand that passes its low bits on, and the variable that
    // takes them.
    let mut operands = Vec::new();
    for &id in graph.blocks.values().flat_map(|block| &block.nodes) {
        let node = &graph.nodes[id];
        let vars = |args: &[Arg]| args.iter().filter_map(Arg::var).collect::<Vec<_>>();
        let passed_through = match (&node.op, &node.args[..]) {
            (Op::Jump(target, _), args) => {
                let params = &graph.blocks[*target].params;
                for (place, (&param, arg)) in params.iter().zip(args).enumerate() {
                    sources[param].extend(arg.var());
                    operands.push((id, place, param));
                }
                continue;
            }
            (Op::Binary { op: And, .. }, [a, b]) if is_mask(a, world) || is_mask(b, world) => {
                wanted_low.extend(vars(&node.args));
                continue;
            }
            (Op::Call(_), [callee, Arg::Var(operand)]) if truncates(callee, world) => {
                wanted_low.push(*operand);
                continue;
            }
            (Op::Binary { overflow: Overflow::Raises, .. } | Op::Unary(_, Overflow::Raises), _) => {
                0
            }
            (Op::Binary { op: Add | Sub | Mul | And | Or | Xor, .. }, _) => 2,
            (Op::Binary { op: LShift, .. } | Op::Narrow { .. }, _) => 1,
            (Op::Unary(UnaryOp::Neg | UnaryOp::Invert, _), _) => 1,
            _ => 0,
        };
        let (low_bits, whole) = node.args.split_at(passed_through);
        sources[node.result].extend(vars(low_bits));
        operands.extend((0..passed_through).map(|place| (id, place, node.result)));
        wanted_whole.extend(vars(whole));
    }
    // What reaches no mask may be there for its effect, as `accumulator += a * b` can be.
    let masked = with_sources(wanted_low, &sources);
    let takers = operands.iter().map(|&(.., taker)| taker);
    wanted_whole.extend(takers.filter(|&taker| !masked.contains(taker)));
    let whole = with_sources(wanted_whole, &sources);
    for (node, place, _) in operands.into_iter().filter(|&(.., taker)| !whole.contains(taker)) {
        // Folding gives Python's whole result, which may be too large for any type.
        let arg = &mut graph.nodes[node].args[place];
        let object = arg.constant().and_then(|value| world.object(value));
        if let Some(&Object::BigInt { low, fits_unsigned: false }) = object.as_deref() {
            *arg = Arg::int(low.cast_signed());
        }
    }
    for node in graph.nodes.values_mut().filter(|node| !whole.contains(node.result)) {
        if let Op::Binary { op: Add | Sub | Mul | LShift | Or | Xor, overflow, .. }
        | Op::Unary(UnaryOp::Neg | UnaryOp::Invert, overflow) = &mut node.op
            && *overflow == Overflow::Fails
        {
            *overflow = Overflow::Wraps;
        }
    }
}

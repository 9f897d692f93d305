//! Which values Cranelift's register allocator must be kept from tying to one register.
//!
//! It merges a block parameter with its arguments into one range. If any of them must be in a
//! particular register, as a call's operands and results must, the whole range must, and one
//! conflict sends it to the stack. So the variables of loops are copied at such places.

use keelback_ir::EntitySet;

use crate::lir::*;

pub struct Ranges {
    /// The parameters of blocks in loops, and their arguments.
    carried: EntitySet<Value>,
    starts_pinned: EntitySet<Value>,
}

impl Ranges {
    pub fn of(function: &Function) -> Ranges {
        let mut ranges = Ranges { carried: EntitySet::new(), starts_pinned: EntitySet::new() };
        ranges.starts_pinned.extend(function.params().iter().copied());
        for block in function.order.iter().map(|&id| &function.blocks[id]) {
            if let Exit::Jump(target, args) = &block.exit
                && function.blocks[*target].loop_depth > 0
            {
                ranges.carried.extend(function.blocks[*target].params.iter().copied());
                ranges.carried.extend(args.iter().filter_map(|arg| arg.var()));
            }
            for inst in &block.insts {
                match inst {
                    Inst::Call(call) => ranges.starts_pinned.extend(call.results.iter().copied()),
                    &Inst::Scalar(result, op, _) if pins_operand(op, 0) => {
                        ranges.starts_pinned.insert(result);
                    }
                    _ => {}
                }
            }
        }
        ranges
    }

    pub fn is_carried(&self, operand: Operand) -> bool {
        operand.var().is_some_and(|value| self.carried.contains(value))
    }

    /// Whether the value is made in a particular register.
    pub fn starts_pinned(&self, operand: Operand) -> bool {
        operand.var().is_some_and(|value| self.starts_pinned.contains(value))
    }
}

/// Whether x86-64 wants that operand in a particular register. If the first, so is the result.
pub fn pins_operand(op: Scalar, index: usize) -> bool {
    use Scalar::*;
    match op {
        IntTruncDiv | UintDiv | UintMod | UintMulHigh => index == 0,
        IntShl | IntShr | UintShr => index == 1,
        _ => false,
    }
}

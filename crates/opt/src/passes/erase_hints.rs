//! Replaces each JIT hint by what it gives in code that is compiled ahead of time.

use keelback_ir::*;

use crate::edit::Aliases;

pub fn run(module: &mut Module) {
    module.drivers.clear();
    for function in module.functions.values_mut() {
        let mut aliases = Aliases::default();
        for block in function.blocks.values_mut() {
            block.insts.retain(|inst| {
                if let (Op::Hint(hint), Some(result)) = (inst.op, inst.result) {
                    let copies = hint.result() == HintResult::FirstOperand;
                    aliases.set(result, if copies { inst.args[0] } else { Operand::Int(0) });
                }
                matches!(inst.op, Op::Hint(Hint::Raised | Hint::Unlikely))
                    || !matches!(inst.op, Op::Hint(_) | Op::MergePoint(_) | Op::CanEnterJit(_))
            });
        }
        aliases.apply(function);
    }
}

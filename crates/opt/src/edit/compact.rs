//! Puts a function in the form that every pass starts from.

use keelback_ir::analysis::Cfg;
use keelback_ir::*;

use super::take_block;

/// Drops unreachable blocks, sorts the rest in reverse postorder, and numbers the values in the
/// order of their definitions.
pub fn compact(function: &mut Function) {
    let cfg = Cfg::of(function);
    let mut blocks = PrimaryMap::with_capacity(cfg.order().len());
    let mut values = PrimaryMap::with_capacity(function.values.len());
    // A use with no definition gets a number that the verifier rejects.
    let mut numbers = vec![Value::new(function.values.len()); function.values.len()];
    for &id in cfg.order() {
        let mut block = take_block(&mut function.blocks[id]);
        for value in block.definitions_mut() {
            numbers[value.index()] = values.push(function.values[*value]);
            *value = numbers[value.index()];
        }
        for operand in block.operands_mut() {
            if let Operand::Var(value) = operand {
                *value = numbers[value.index()];
            }
        }
        for edge in block.exit.edges_mut() {
            edge.target = BlockId::new(cfg.rank(edge.target));
        }
        blocks.push(block);
    }
    (function.blocks, function.values) = (blocks, values);
}

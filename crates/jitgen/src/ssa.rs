//! Restores SSA form for a variable that has gained definitions.
//!
//! It adds no parameter that is not needed, since no pass tidies a portal afterwards. The
//! optimiser's own repair takes many variables at once, and leaves that to `identical-vars`.

use keelback_ir::analysis::Cfg;
use keelback_ir::*;

/// Makes each use of `variable` read the definition that reaches it, adding block parameters where
/// different ones meet. Besides its own, it is defined at the start of each of the given blocks.
/// Every use must be reached by a definition on all paths from the entry.
pub fn repair(
    function: &mut Function,
    cfg: &Cfg,
    variable: Value,
    redefinitions: &[(BlockId, Operand)],
) {
    let original = Operand::Var(variable);
    let defines = |block: &Block| block.definitions().any(|value| value == variable);
    let home = cfg.order().iter().copied().find(|&id| defines(&function.blocks[id]));
    let mut given: SecondaryMap<BlockId, Option<Operand>> = SecondaryMap::new();
    redefinitions.iter().for_each(|&(block, value)| given[block] = Some(value));
    if let Some(home) = home {
        given[home] = Some(original);
    }

    let mut needed = EntitySet::new();
    let mut pending = cfg.order().to_vec();
    pending.retain(|&id| function.blocks[id].operands().any(|&operand| operand == original));
    while let Some(block) = pending.pop() {
        if given[block].is_none() && needed.insert(block) {
            pending.extend(cfg.predecessors(block));
        }
    }

    // Optimistic: a block takes its predecessors' value until they are seen to differ.
    let mut reaching = given;
    let mut joins = Vec::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in cfg.order() {
            if !needed.contains(block) {
                continue;
            }
            let mut incoming = cfg.predecessors(block).iter().filter_map(|&it| reaching[it]);
            let mut value = incoming.next();
            if incoming.any(|other| Some(other) != value) {
                let param = function.values.push(function.values[variable]);
                function.blocks[block].params.push(param);
                needed.remove(block);
                joins.push(block);
                value = Some(param.into());
            }
            changed |= std::mem::replace(&mut reaching[block], value) != value;
        }
    }

    joins.sort_unstable();
    for &id in cfg.order() {
        let Some(value) = reaching[id] else { continue };
        let block = &mut function.blocks[id];
        block.operands_mut().filter(|operand| **operand == original).for_each(|it| *it = value);
        for edge in block.exit.edges_mut() {
            edge.args.extend(joins.binary_search(&edge.target).is_ok().then_some(value));
        }
    }
}

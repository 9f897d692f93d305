//! The blocks that seldom run.

use crate::{BlockId, EntitySet, Exit, Function, Hint, Op};

/// The blocks that are marked unlikely or lead only to a raise or a trap, and those that only such
/// blocks or a failure lead to. `order` is the reachable blocks in reverse postorder.
pub fn cold_blocks(
    function: &Function,
    order: impl DoubleEndedIterator<Item = BlockId> + Clone,
) -> EntitySet<BlockId> {
    let mut doomed = EntitySet::new();
    for block in order.clone().rev() {
        let exit = &function.blocks[block].exit;
        let returns = matches!(exit, Exit::Return(_));
        if !returns && exit.edges().iter().all(|edge| doomed.contains(edge.target)) {
            doomed.insert(block);
        }
    }
    if doomed.contains(function.entry()) {
        doomed.clear();
    }
    let is_marked = |id: BlockId| {
        function.blocks[id].insts.first().is_some_and(|it| it.op == Op::Hint(Hint::Unlikely))
    };
    let (mut hot, mut cold) = (EntitySet::new(), EntitySet::new());
    hot.insert(function.entry());
    for id in order {
        let block = &function.blocks[id];
        if !hot.contains(id) || doomed.contains(id) {
            cold.insert(id);
            continue;
        }
        match &block.exit {
            Exit::Checked { fits: edge, .. } | Exit::Catch { returned: edge, .. } => {
                hot.insert(edge.target);
            }
            // A mark that is left where its test was folded away says nothing.
            Exit::Branch { then, otherwise, .. }
                if is_marked(then.target) != is_marked(otherwise.target) =>
            {
                hot.insert(if is_marked(then.target) { otherwise.target } else { then.target });
            }
            exit => exit.edges().iter().for_each(|edge| _ = hot.insert(edge.target)),
        }
    }
    cold
}

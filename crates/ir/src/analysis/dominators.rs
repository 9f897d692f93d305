//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy.

use super::Cfg;
use crate::{BlockId, EntityRef};

/// Every block given to it must be reachable.
pub struct Dominators {
    parents: Vec<Option<BlockId>>,
    preorder: Vec<BlockId>,
    /// The part of `preorder` that each block dominates.
    spans: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn of(cfg: &Cfg) -> Dominators {
        let order = cfg.order();
        let ranks = parent_ranks(cfg);
        let mut sizes = vec![1; order.len()];
        for rank in (1..order.len()).rev() {
            sizes[ranks[rank]] += sizes[rank];
        }
        let mut parents = vec![None; cfg.block_count()];
        let mut spans = vec![(0, sizes[0]); cfg.block_count()];
        let mut preorder = order.to_vec();
        let mut next_child = vec![1; order.len()];
        for (rank, &block) in order.iter().enumerate().skip(1) {
            let start = next_child[ranks[rank]];
            next_child[ranks[rank]] += sizes[rank];
            next_child[rank] = start + 1;
            parents[block.index()] = Some(order[ranks[rank]]);
            spans[block.index()] = (start, start + sizes[rank]);
            preorder[start as usize] = block;
        }
        Dominators { parents, preorder, spans }
    }

    /// The immediate dominator; `None` for the entry.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.parents[block.index()]
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (start, end) = self.spans[above.index()];
        (start..end).contains(&self.spans[below.index()].0)
    }

    /// The tree in preorder, with siblings in reverse postorder. Thus a block comes after all of
    /// its predecessors but those whose edges retreat.
    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }
}

fn parent_ranks(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut parents = vec![UNKNOWN; cfg.order().len()];
    parents[0] = 0;
    let mut sources = Vec::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in cfg.order().iter().enumerate().skip(1) {
            sources.clear();
            sources.extend(cfg.predecessors(block).iter().map(|&source| cfg.rank(source)));
            sources.retain(|&source| parents[source] != UNKNOWN);
            // From the last up, a long chain that joins here is climbed once and not once a link.
            sources.sort_unstable();
            let common = sources.iter().rev().copied().reduce(|mut left, mut right| {
                while left != right {
                    let lower = if left > right { &mut left } else { &mut right };
                    *lower = parents[*lower];
                }
                left
            });
            let parent = common.unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parents[rank], parent) != parent;
        }
    }
    parents
}

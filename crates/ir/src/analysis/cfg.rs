//! The order and the predecessors of the blocks that the entry reaches.

use crate::{BlockId, EntityRef, Function};

const UNREACHED: u32 = u32::MAX;

pub struct Cfg {
    order: Vec<BlockId>,
    ranks: Vec<u32>,
    /// Where each block's predecessors start in `sources`.
    starts: Vec<u32>,
    sources: Vec<BlockId>,
}

impl Cfg {
    pub fn of(function: &Function) -> Cfg {
        let count = function.blocks.len();
        let mut ranks = vec![UNREACHED; count];
        let mut starts = vec![0; count + 1];
        let mut order = Vec::with_capacity(count);
        let mut edges = Vec::with_capacity(2 * count);
        // The last edge is walked first, so that the first comes first in the reversed order.
        let mut stack = vec![(function.entry(), false)];
        while let Some((block, finished)) = stack.pop() {
            if finished {
                order.push(block);
            } else if ranks[block.index()] == UNREACHED {
                ranks[block.index()] = 0;
                stack.push((block, true));
                for edge in function.blocks[block].exit.edges() {
                    starts[edge.target.index()] += 1;
                    edges.push((block, edge.target));
                    stack.push((edge.target, false));
                }
            }
        }
        order.reverse();
        for (rank, block) in order.iter().enumerate() {
            ranks[block.index()] = rank as u32;
        }
        for index in 1..=count {
            starts[index] += starts[index - 1];
        }
        let mut sources = vec![function.entry(); edges.len()];
        for (source, target) in edges {
            starts[target.index()] -= 1;
            sources[starts[target.index()] as usize] = source;
        }
        Cfg { order, ranks, starts, sources }
    }

    /// The reachable blocks in reverse postorder: each after all that dominate it.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// A reachable block's index in [`Cfg::order`].
    pub fn rank(&self, block: BlockId) -> usize {
        self.ranks[block.index()] as usize
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.ranks[block.index()] != UNREACHED
    }

    /// The reachable source of each edge to the block. One with two such edges is there twice,
    /// side by side.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.sources[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    /// Whether an edge goes against the order. Every cycle has such an edge.
    pub fn retreats(&self, source: BlockId, target: BlockId) -> bool {
        self.rank(target) <= self.rank(source)
    }

    /// The number of blocks, reachable or not.
    pub(super) fn block_count(&self) -> usize {
        self.ranks.len()
    }
}

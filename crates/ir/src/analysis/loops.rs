//! Natural loops and their nesting. A cycle with several entries is not a loop.

use super::{Cfg, Dominators};
use crate::{BlockId, PrimaryMap, SecondaryMap};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(u32);
cranelift_entity::entity_impl!(LoopId, "loop");

#[derive(Debug)]
pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub is_innermost: bool,
    /// In reverse postorder, with those of inner loops.
    pub blocks: Vec<BlockId>,
}

pub struct Loops {
    /// Each loop comes before those around it.
    pub all: PrimaryMap<LoopId, Loop>,
    innermost: SecondaryMap<BlockId, Option<LoopId>>,
}

impl Loops {
    pub fn of(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut loops = Loops { all: PrimaryMap::new(), innermost: SecondaryMap::new() };
        for &header in cfg.order().iter().rev() {
            let sources = cfg.predecessors(header).iter().copied();
            let latches: Vec<_> = sources.filter(|&it| dominators.dominates(header, it)).collect();
            if !latches.is_empty() {
                loops.discover(cfg, header, latches);
            }
        }
        for id in loops.all.keys().rev() {
            loops.all[id].depth = loops.all[id].parent.map_or(0, |it| loops.all[it].depth) + 1;
        }
        for &block in cfg.order() {
            let mut next = loops.innermost[block];
            while let Some(id) = next {
                loops.all[id].blocks.push(block);
                next = loops.all[id].parent;
            }
        }
        loops
    }

    /// Walks back from the latches to the header, and adopts the loops on the way.
    fn discover(&mut self, cfg: &Cfg, header: BlockId, mut pending: Vec<BlockId>) {
        let blocks = Vec::new();
        let id = self.all.push(Loop { header, parent: None, depth: 0, is_innermost: true, blocks });
        self.innermost[header] = Some(id);
        while let Some(block) = pending.pop() {
            match self.around(block).last() {
                None => {
                    self.innermost[block] = Some(id);
                    pending.extend(cfg.predecessors(block));
                }
                Some(inner) if inner != id => {
                    self.all[inner].parent = Some(id);
                    self.all[id].is_innermost = false;
                    pending.extend(cfg.predecessors(self.all[inner].header));
                }
                Some(_) => {}
            }
        }
    }

    /// The loops that hold a block, from the innermost out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost[block], |&id| self.all[id].parent)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.around(block).any(|other| other == id)
    }

    /// Zero outside all loops.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost[block].map_or(0, |id| self.all[id].depth)
    }
}

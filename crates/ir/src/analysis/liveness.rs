//! Which values are still needed at each block, found by walking back from their uses.

use super::Cfg;
use crate::{BlockId, Function, SecondaryMap, Value};

pub struct Liveness {
    live_in: SecondaryMap<BlockId, Vec<Value>>,
}

impl Liveness {
    pub fn of(function: &Function, cfg: &Cfg) -> Liveness {
        Liveness::of_some(function, cfg, |_| true)
    }

    /// Tracks only the values that `wanted` accepts, such as the references.
    pub fn of_some(function: &Function, cfg: &Cfg, wanted: impl Fn(Value) -> bool) -> Liveness {
        let mut homes = SecondaryMap::with_default(function.entry());
        let mut uses = Vec::new();
        for &id in cfg.order() {
            let block = &function.blocks[id];
            block.definitions().for_each(|value| homes[value] = id);
            let used = block.operands().filter_map(|operand| operand.var());
            uses.extend(used.filter(|&it| homes[it] != id && wanted(it)).map(|it| (it, id)));
        }
        uses.sort_unstable();
        let mut live_in: SecondaryMap<BlockId, Vec<Value>> = SecondaryMap::new();
        let mut pending = Vec::new();
        for (value, user) in uses {
            pending.push(user);
            while let Some(block) = pending.pop() {
                if block != homes[value] && live_in[block].last() != Some(&value) {
                    live_in[block].push(value);
                    pending.extend(cfg.predecessors(block));
                }
            }
        }
        Liveness { live_in }
    }

    /// The values from other blocks that are live at its start, sorted. Its own parameters are
    /// never among them.
    pub fn live_in(&self, block: BlockId) -> &[Value] {
        &self.live_in[block]
    }

    pub fn is_live_in(&self, block: BlockId, value: Value) -> bool {
        self.live_in[block].binary_search(&value).is_ok()
    }

    /// The values live after a block's last instruction, sorted: all that its exit reads, tracked
    /// or not, and those live in its successors, without the one that the exit defines.
    pub fn live_at_exit(&self, function: &Function, block: BlockId) -> Vec<Value> {
        let exit = &function.blocks[block].exit;
        let mut live: Vec<Value> = exit.operands().filter_map(|operand| operand.var()).collect();
        exit.edges().iter().for_each(|edge| live.extend(self.live_in(edge.target)));
        live.retain(|&value| Some(value) != exit.defines());
        live.sort_unstable();
        live.dedup();
        live
    }
}

//! Which references are live across each collection, and their slots in the shadow frame.

use keelback_abi::object::WORD;
use keelback_abi::state::shadow::{MORE, SLOTS_PER_MASK, mask_offset, slot_offset};
use keelback_ir::analysis::{Cfg, Liveness};
use keelback_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Steps;

#[derive(Default)]
pub struct Slots {
    /// Only a root has one: a reference that is live across an instruction that can collect.
    slots: SecondaryMap<Value, Option<usize>>,
    count: usize,
    live_across: FxHashMap<(BlockId, usize), Vec<Value>>,
}

impl Slots {
    pub fn assign(function: &Function, cfg: &Cfg, liveness: &Liveness, steps: &Steps) -> Slots {
        let mut slots = Slots::default();
        let mut roots = EntitySet::new();
        for &block in cfg.order() {
            if steps[block].iter().any(|step| step.can_collect()) {
                slots.find_live(function, block, liveness.live_at_exit(function, block), steps);
            }
        }
        slots.live_across.values().flatten().for_each(|&root| _ = roots.insert(root));
        if slots.live_across.values().all(Vec::is_empty) {
            return slots;
        }
        // Slots are written only at these points. In SSA form, a value is live at the first of them
        // after its definition with every older value that it will ever be live with.
        let live_across = std::mem::take(&mut slots.live_across);
        for &id in cfg.order() {
            let across = (0..steps[id].len()).filter_map(|index| live_across.get(&(id, index)));
            across.for_each(|live| slots.share_out(live));
            let mut live = liveness.live_at_exit(function, id);
            live.extend(function.blocks[id].exit.defines());
            live.retain(|&value| roots.contains(value));
            slots.share_out(&live);
        }
        Slots { live_across, ..slots }
    }

    fn find_live(
        &mut self,
        function: &Function,
        block: BlockId,
        at_exit: Vec<Value>,
        steps: &Steps,
    ) {
        let is_reference = |value: &Value| function.values[*value] == Kind::Ref;
        let mut live: FxHashSet<Value> = at_exit.into_iter().filter(is_reference).collect();
        for (index, inst) in function.blocks[block].insts.iter().enumerate().rev() {
            inst.result.map(|result| live.remove(&result));
            if steps[block][index].can_collect() {
                let mut sorted: Vec<Value> = live.iter().copied().collect();
                sorted.sort_unstable();
                self.live_across.insert((block, index), sorted);
            }
            live.extend(inst.args.iter().filter_map(|arg| arg.var()).filter(is_reference));
        }
    }

    /// Gives each value that has no slot the lowest that the others leave free.
    fn share_out(&mut self, live: &[Value]) {
        if live.iter().all(|&value| self.is_root(value)) {
            return;
        }
        let taken: FxHashSet<usize> = live.iter().filter_map(|&value| self.slots[value]).collect();
        let mut free = (0..).filter(|slot| !taken.contains(slot));
        for &value in live {
            if !self.is_root(value) {
                self.slots[value] = free.next();
                self.count = self.count.max(self.slot(value) + 1);
            }
        }
    }

    pub fn is_root(&self, value: Value) -> bool {
        self.slots[value].is_some()
    }

    fn slot(&self, root: Value) -> usize {
        self.slots[root].expect("only a root is saved")
    }

    /// The roots that an instruction which can collect must keep, sorted.
    pub fn live_across(&self, block: BlockId, index: usize) -> &[Value] {
        &self.live_across[&(block, index)]
    }

    /// In bytes, as are the offsets.
    pub fn frame_size(&self) -> usize {
        self.count.checked_sub(1).map_or(0, |last| slot_offset(last) + WORD)
    }

    pub fn offset(&self, root: Value) -> usize {
        slot_offset(self.slot(root))
    }

    /// The offset and value of each mask, for when just these roots are saved.
    pub fn masks(&self, live: &[Value]) -> Vec<(usize, i64)> {
        let slots = || live.iter().map(|&root| self.slot(root));
        let last = slots().max().unwrap_or(0) / SLOTS_PER_MASK;
        let empty = |group| (mask_offset(group), if group < last { MORE as i64 } else { 0 });
        let mut masks: Vec<_> = (0..=last).map(empty).collect();
        slots().for_each(|slot| masks[slot / SLOTS_PER_MASK].1 |= 1 << (slot % SLOTS_PER_MASK));
        masks
    }
}

//! Which values are live across each call and collection, and their slots in the frame.

use std::collections::BTreeSet;

use keelback_abi::object::WORD;
use keelback_abi::state::shadow::{MORE, SLOTS_PER_MASK, mask_offset, slot_offset};
use keelback_ir::analysis::{Cfg, Liveness};
use keelback_ir::*;
use rustc_hash::FxHashMap;

use super::plan::{Step, Steps};

#[derive(Default)]
pub struct Slots {
    /// Only a value that some instruction displaces has one.
    slots: SecondaryMap<Value, Option<usize>>,
    count: usize,
    live_across: FxHashMap<Site, Vec<Value>>,
    /// The values that any call displaces.
    spilled: EntitySet<Value>,
}

impl Slots {
    pub fn assign(
        function: &Function,
        cfg: &Cfg,
        liveness: &Liveness,
        steps: &Steps,
        spilled: EntitySet<Value>,
    ) -> Slots {
        let mut slots = Slots { spilled, ..Slots::default() };
        for &block in cfg.order() {
            if steps[block].iter().any(|step| step.can_call()) {
                slots.find_live(function, block, liveness.live_at_exit(function, block), steps);
            }
        }
        let mut displaced = EntitySet::new();
        for &site in slots.live_across.keys() {
            displaced.extend(slots.displaced(function, site, steps[site.0][site.1]));
        }
        let mut live_across = std::mem::take(&mut slots.live_across);
        live_across.values_mut().for_each(|live| live.retain(|&it| displaced.contains(it)));
        // Slots are written only at these points. In SSA form, a value is live at the first of them
        // after its definition with every older value that it will ever be live with.
        for &id in cfg.order().iter().filter(|_| !displaced.is_empty()) {
            let across = (0..steps[id].len()).filter_map(|index| live_across.get(&(id, index)));
            across.for_each(|live| slots.share_out(live));
            let mut live = liveness.live_at_exit(function, id);
            live.extend(function.blocks[id].exit.defines());
            live.retain(|&value| displaced.contains(value));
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
        let is_tracked =
            |value: &Value| self.spilled.contains(*value) || function.values[*value] == Kind::Ref;
        let mut live: BTreeSet<Value> = at_exit.into_iter().filter(is_tracked).collect();
        for (index, inst) in function.blocks[block].insts.iter().enumerate().rev() {
            inst.result.map(|result| live.remove(&result));
            let step = steps[block][index];
            if step.can_call() {
                self.live_across.insert((block, index), live.iter().copied().collect());
            }
            live.extend(inst.args.iter().filter_map(|arg| arg.var()).filter(is_tracked));
        }
    }

    /// The values that are in their slots alone after an instruction has made its call.
    pub fn displaced(&self, function: &Function, site: Site, step: Step) -> Vec<Value> {
        let is_displaced = |value: &Value| {
            step.can_clobber() && self.spilled.contains(*value)
                || step.can_collect() && function.values[*value] == Kind::Ref
        };
        self.live_across(site).iter().copied().filter(is_displaced).collect()
    }

    /// Gives each value that has no slot the lowest that the others leave free.
    fn share_out(&mut self, live: &[Value]) {
        if live.iter().all(|&value| self.has_slot(value)) {
            return;
        }
        let mut is_taken = vec![false; self.count];
        for slot in live.iter().filter_map(|&value| self.slots[value]) {
            is_taken[slot] = true;
        }
        let mut free = (0..).filter(|&slot| is_taken.get(slot) != Some(&true));
        for &value in live {
            if !self.has_slot(value) {
                self.slots[value] = free.next();
                self.count = self.count.max(self.slot(value) + 1);
            }
        }
    }

    pub fn has_slot(&self, value: Value) -> bool {
        self.slots[value].is_some()
    }

    fn slot(&self, value: Value) -> usize {
        self.slots[value].expect("only a displaced value is saved")
    }

    /// The values with slots that outlive an instruction which can call or collect, sorted.
    pub fn live_across(&self, site: Site) -> &[Value] {
        &self.live_across[&site]
    }

    /// In bytes, as are the offsets.
    pub fn frame_size(&self) -> usize {
        self.count.checked_sub(1).map_or(0, |last| slot_offset(last) + WORD)
    }

    pub fn offset(&self, value: Value) -> usize {
        slot_offset(self.slot(value))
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

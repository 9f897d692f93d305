//! Finds the allocations that neither escape nor are returned, and inlines exactly the calls that
//! they flow through, so that `remove-mallocs` can take them apart.

use keelback_ir::*;

use super::inline::MAX_SIZE;
use crate::context::Context;
use crate::edit::{inline_calls, sites};
use crate::escape::Tracker;
use crate::heat;
use crate::profile::block_size;

/// The most code that is inlined for one allocation, outside loops and inside them.
const BUDGET: u32 = 250;
const BUDGET_IN_LOOP: u32 = 1000;

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    if !function.insts().any(|inst| matches!(inst.op, Op::Call(_))) {
        return false;
    }
    let (tracker, depths) = (Tracker::new(function, cx), heat::loop_depths(function));
    let mut size: u32 = function.blocks.values().map(block_size).sum();
    let mut calls = Vec::new();
    for (site, inst) in sites(function).filter(|(site, _)| !tracker.cold[site.0.index()]) {
        let Some(own_cost) = tracker.site_cost(inst) else { continue };
        let journey = inst.result.and_then(|object| tracker.follow(object));
        let Some(mut journey) = journey.filter(|journey| !journey.is_returned) else { continue };
        journey.calls.extend(inst.op.is_call().then_some(site));
        let cost = own_cost.saturating_add(journey.cost);
        let budget = if depths[site.0.index()] > 0 { BUDGET_IN_LOOP } else { BUDGET };
        let at_hand = journey.calls.iter().all(|&(block, index)| {
            matches!(function.blocks[block].insts[index].op, Op::Call(it) if cx.body(it).is_some())
        });
        if at_hand && cost <= budget && size + cost <= MAX_SIZE {
            size += cost;
            calls.append(&mut journey.calls);
        }
    }
    inline_calls(function, cx, calls)
}

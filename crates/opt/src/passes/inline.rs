//! Inlines calls, by the size of the callee and by how often the call is likely to run.

use keelback_ir::*;

use crate::context::Context;
use crate::edit::{inline_calls, sites};
use crate::heat;
use crate::profile::{block_size, inst_size};

/// How much bigger than the call a callee may be, outside loops and inside them.
const GROWTH: u32 = 16;
const GROWTH_IN_LOOP: u32 = 60;
/// The same at the heart of an interpreter, for a callee with no loop and few calls of its own.
const GROWTH_IN_CORE: u32 = 150;
const FEW_CALLS: u32 = 4;
/// Each constant argument is likely to fold this much away.
const CONSTANT_BONUS: u32 = 6;
/// The limit for a function's only call, which adds no code to the program.
const ONLY_CALL: u32 = 300;
/// Past this size a function takes only callees that are no bigger than their calls.
pub const MAX_SIZE: u32 = 8000;

/// Inlines what the program marks as always to be inlined, and other callees of under `small`
/// operations, unless the JIT needs to see the call.
pub fn run_marked(function: &mut Function, cx: &mut Context, small: u32) -> bool {
    let is_marked = |(_, inst): &(Site, &Inst)| {
        let Op::Call(id) = inst.op else { return false };
        cx.body(id).is_some_and(|callee| {
            let Attributes { inline, overflow_raises, .. } = callee.attributes;
            let is_small = inline == Inline::Auto && cx.known.profiles[id].size < small;
            (inline == Inline::Always || is_small)
                && callee.attributes
                    == Attributes { inline, overflow_raises, ..Attributes::default() }
                && !cx.known.profiles[id].has_loop
                && !callee.insts().any(|inst| matches!(inst.op, Op::MergePoint(_)))
        })
    };
    let calls = sites(function).filter(is_marked).map(|(site, _)| site).collect();
    inline_calls(function, cx, calls)
}

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    if !function.insts().any(|inst| matches!(inst.op, Op::Call(_))) {
        return false;
    }
    let (cold, depths) = (heat::cold_blocks(function), heat::loop_depths(function));
    let in_core = cx.known.core.contains(cx.id);
    let mut candidates = Vec::new();
    for (site, call) in sites(function) {
        let Op::Call(id) = call.op else { continue };
        let Some(callee) = cx.body(id) else { continue };
        let (profile, depth) = (&cx.known.profiles[id], depths[site.0.index()]);
        let is_brief = !profile.has_loop && profile.calls <= FEW_CALLS;
        let growth = profile.size.saturating_sub(inst_size(call));
        let constants = call.args.iter().filter(|arg| arg.var().is_none()).count() as u32;
        let limit = match callee.attributes.inline {
            Inline::Never => continue,
            _ if profile.calls_itself => continue,
            _ if cold[site.0.index()] || !profile.returns => 0,
            Inline::Always => u32::MAX,
            _ if cx.known.call_counts[id] == Some(1) => ONLY_CALL,
            _ if in_core && is_brief => GROWTH_IN_CORE + CONSTANT_BONUS * constants,
            _ if in_core || depth > 0 => GROWTH_IN_LOOP + CONSTANT_BONUS * constants,
            _ => GROWTH + CONSTANT_BONUS * constants,
        };
        if growth <= limit {
            candidates.push((growth, site));
        }
    }
    candidates.sort_unstable();
    let mut size: u32 = function.blocks.values().map(block_size).sum();
    let fits = |&(growth, _): &(u32, Site)| {
        size += growth;
        growth == 0 || size <= MAX_SIZE
    };
    inline_calls(function, cx, candidates.into_iter().take_while(fits).map(|it| it.1).collect())
}

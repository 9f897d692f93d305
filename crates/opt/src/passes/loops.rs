//! Takes invariant work out of loops.
//!
//! Arithmetic is hoisted, as is all that the loop does before its first branch or side effect.
//! Loads and checks further in may rely on the tests before them, so a small loop that has such
//! has its first iteration peeled, and `share-values` then finds them redundant in the rest.

use keelback_ir::analysis::{Cfg, Dominators, Loop, Loops};
use keelback_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Context;
use crate::edit::*;
use crate::facts::{Facts, Point};
use crate::profile::block_size;

/// From a bigger loop, or an outer one, only the head's work is hoisted: more would be spilled.
const MAX_SIZE: u32 = 300;
const MAX_PEELED_SIZE: u32 = 100;
/// Peeling must save one instruction in this many.
const PEELING_RATIO: u32 = 12;

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    if !has_cycle(function) {
        return false;
    }
    let cfg = Cfg::of(function);
    let dominators = Dominators::of(&cfg);
    let unsafe_loads = unsafe_loads(function, cx);
    let mut variables = Variables::default();
    let mut altered = EntitySet::new();
    // Later loops come first, so no edge into a loop has been copied before its turn.
    for body in Loops::of(&cfg, &dominators).all.values() {
        // What was done to a loop inside this one has left its list of blocks out of date.
        if body.blocks.iter().any(|&id| altered.contains(id)) {
            continue;
        }
        let size: u32 = body.blocks.iter().map(|&id| block_size(&function.blocks[id])).sum();
        let is_small = body.is_innermost && size <= MAX_SIZE;
        let (latches, entries): (Vec<BlockId>, Vec<BlockId>) = cfg
            .predecessors(body.header)
            .iter()
            .partition(|&&it| dominators.dominates(body.header, it));
        let always_runs = |id| match is_small {
            true => latches.iter().all(|&latch| dominators.dominates(id, latch)),
            false => id == body.header,
        };
        let (hoisted, saving) = take_invariants(function, cx, body, &unsafe_loads, always_runs);
        let peels = is_small && size <= MAX_PEELED_SIZE && saving * PEELING_RATIO >= size.max(1);
        if hoisted.is_empty() && !peels {
            continue;
        }
        let first = if peels { peel(function, body, &mut variables) } else { body.header };
        let header = &function.blocks[body.header];
        let (kinds, pos): (Vec<Kind>, _) =
            (header.params.iter().map(|&it| function.values[it]).collect(), header.exit_pos);
        let before = function.add_block(&kinds);
        let block = &mut function.blocks[before];
        block.exit = jump(first, block.params.iter().map(|&param| param.into()));
        (block.insts, block.exit_pos) = (hoisted, pos);
        for source in entries {
            let edges = function.blocks[source].exit.edges_mut().into_iter();
            edges.filter(|edge| edge.target == body.header).for_each(|edge| edge.target = before);
        }
        altered.insert(body.header);
    }
    variables.restore(function);
    !altered.is_empty()
}

/// The loads in the heads of loops that may rely on a check which comes before them there.
fn unsafe_loads(function: &Function, cx: &Context) -> EntitySet<Value> {
    let mut unsafe_loads = EntitySet::new();
    let mut entered = EntitySet::new();
    cx.solver(function).walk(|solver, point| {
        let Point::Edge(source, index) = point else { return };
        let head = solver.function.blocks[source].exit.edge(index).target;
        if head <= source || !solver.is_loop_head(head) {
            return;
        }
        entered.insert(head);
        for inst in &solver.function.blocks[head].insts {
            let Some(result) = inst.result else { continue };
            let object =
                inst.args.first().and_then(|&it| solver.get(it).object()).filter(|it| !it.nullable);
            let is_safe = object.is_some_and(|object| match inst.op {
                Op::GetField(field) => solver.has_field(inst.args[0], field),
                Op::Length => object
                    .types
                    .only()
                    .is_some_and(|ty| matches!(cx.module.types[ty].shape, Shape::Array { .. })),
                _ => false,
            });
            solver.set(result, if is_safe { solver.evaluate(inst) } else { Facts::Nothing });
            unsafe_loads.extend((!is_safe).then_some(result));
        }
    });
    let unreached = function.blocks.iter().filter(|(id, _)| !entered.contains(*id));
    unsafe_loads.extend(unreached.flat_map(|(_, block)| block.definitions()));
    unsafe_loads
}

/// Removes and returns what can run before the loop, and counts the invariant work that is left.
fn take_invariants(
    function: &mut Function,
    cx: &Context,
    body: &Loop,
    unsafe_loads: &EntitySet<Value>,
    always_runs: impl Fn(BlockId) -> bool,
) -> (Vec<Inst>, u32) {
    let blocks = || body.blocks.iter().map(|&id| &function.blocks[id]);
    let mut inside: FxHashSet<Value> = blocks().flat_map(Block::definitions).collect();
    let mut varying = inside.clone();
    let ops: Vec<Op> = blocks().flat_map(|block| &block.insts).map(|inst| inst.op).collect();
    let changes = |location| {
        ops.iter().any(|&op| match op.effect() {
            Effect::Writes(to) | Effect::Copies { to, .. } => to == location,
            _ => cx.known.clobbers(op, location),
        })
    };
    let (mut hoisted, mut saving) = (Vec::new(), 0);
    for &id in body.blocks.iter().filter(|&&id| always_runs(id)) {
        let mut runs_first = id == body.header;
        function.blocks[id].insts.retain(|inst| {
            let avoids = |values: &FxHashSet<Value>| {
                inst.args.iter().all(|it| it.var().is_none_or(|it| !values.contains(&it)))
            };
            let is_invariant = avoids(&varying)
                && match inst.op.effect() {
                    Effect::Pure | Effect::Traps => true,
                    Effect::Reads(location) => location != Location::Raw && !changes(location),
                    _ => false,
                };
            let is_safe = match (inst.op, inst.result) {
                (Op::Scalar(scalar), _) => !scalar.divides(),
                (Op::GetField(_) | Op::Length, Some(result)) => {
                    id == body.header && !unsafe_loads.contains(result)
                }
                _ => false,
            };
            let hoists = is_invariant && avoids(&inside) && (runs_first || is_safe);
            if is_invariant {
                inst.result.iter().for_each(|result| _ = varying.remove(result));
                saving += u32::from(!hoists);
            }
            if hoists {
                inst.result.iter().for_each(|result| _ = inside.remove(result));
                hoisted.push(inst.clone());
            } else {
                runs_first &= inst.op.effect().is_removable();
            }
            !hoists
        });
    }
    (hoisted, saving)
}

/// Copies the loop's body, with its back edges leading to the loop itself. Returns the first copy.
fn peel(function: &mut Function, body: &Loop, variables: &mut Variables) -> BlockId {
    let first = function.blocks.next_key();
    let copies: FxHashMap<BlockId, BlockId> = (first.index()..)
        .zip(&body.blocks)
        .skip(1)
        .map(|(index, &id)| (id, BlockId::new(index)))
        .collect();
    for &id in &body.blocks {
        let mut copy = function.blocks[id].clone();
        copy.definitions().for_each(|value| variables.add(value));
        for edge in copy.exit.edges_mut() {
            edge.target = copies.get(&edge.target).copied().unwrap_or(edge.target);
        }
        function.blocks.push(copy);
    }
    first
}

//! Keeps a field in a variable round a loop, if only the loop's cold blocks can change it unseen.
//!
//! The stores stay, so the object is always up to date. What goes is the load that would wait for
//! the last iteration's store, as that of a list's length does in a loop that appends.

use keelback_ir::analysis::{Cfg, Dominators, Loop, Loops};
use keelback_ir::*;
use rustc_hash::FxHashSet;

use crate::context::Context;
use crate::edit::*;
use crate::facts::Point;
use crate::heat;

/// Each takes a register.
const MAX_FIELDS: usize = 4;

/// A field of an object that is the same throughout the loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell {
    field: FieldId,
    object: Operand,
}

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    if !has_cycle(function) {
        return false;
    }
    let cfg = Cfg::of(function);
    let dominators = Dominators::of(&cfg);
    let loops = Loops::of(&cfg, &dominators);
    let cold = heat::cold_blocks(function);
    let mut plans: SecondaryMap<BlockId, Vec<Cell>> = SecondaryMap::new();
    let innermost = || loops.all.values().filter(|it| it.is_innermost && !cold[it.header.index()]);
    innermost().for_each(|body| plans[body.header] = candidates(function, cx, body, &cold));
    if plans.values().all(Vec::is_empty) {
        return false;
    }
    drop_unreadable(function, cx, &dominators, &mut plans);
    let mut variables = Variables::default();
    for body in innermost().filter(|body| !plans[body.header].is_empty()) {
        let cells = plans[body.header].iter().take(MAX_FIELDS);
        let loads: Vec<Inst> =
            cells.map(|&cell| promote(function, cx, body, cell, &mut variables)).collect();
        let sources = cfg.predecessors(body.header).iter();
        for &source in sources.filter(|&&it| !dominators.dominates(body.header, it)) {
            let count = function.blocks[source].exit.edges().len();
            for index in 0..count {
                if function.blocks[source].exit.edge(index).target == body.header {
                    let entry = split_edge(function, source, index);
                    function.blocks[entry].insts.clone_from(&loads);
                }
            }
        }
    }
    let changed = !variables.is_empty();
    variables.restore(function);
    changed
}

/// The cells that hot blocks read, and change only by storing to them.
fn candidates(function: &Function, cx: &Context, body: &Loop, cold: &[bool]) -> Vec<Cell> {
    let blocks = || body.blocks.iter().map(|&id| (cold[id.index()], &function.blocks[id]));
    let inside: FxHashSet<Value> = blocks().flat_map(|(_, block)| block.definitions()).collect();
    let hot = || blocks().filter(|(cold, _)| !cold).flat_map(|(_, block)| &block.insts);
    // Nothing can be loaded between a call and its handler.
    let caught = || {
        let catching = blocks().filter(|(_, block)| matches!(block.exit, Exit::Catch { .. }));
        catching.filter_map(|(_, block)| block.insts.last())
    };
    // Hoisting the others is for the `loops` pass, which weighs the registers that they take.
    let may_change = |field| {
        cx.known.is_mutable(Location::Field(field)) || hot().any(|it| it.op == Op::SetField(field))
    };
    let (mut seen, mut cells) = (FxHashSet::default(), Vec::new());
    for inst in hot() {
        let Op::GetField(field) = inst.op else { continue };
        let cell = Cell { field, object: inst.args[0] };
        if cell.object.var().is_none_or(|object| !inside.contains(&object))
            && seen.len() < 4 * MAX_FIELDS
            && seen.insert(cell)
            && may_change(field)
            && !hot().chain(caught()).any(|inst| changes_unseen(inst, cell, cx))
        {
            cells.push(cell);
        }
    }
    cells
}

fn changes_unseen(inst: &Inst, cell: Cell, cx: &Context) -> bool {
    match inst.op {
        Op::SetField(field) => field == cell.field && inst.args[0] != cell.object,
        op => cx.known.clobbers(op, Location::Field(cell.field)),
    }
}

/// Keeps the cells whose objects are known to have the field on each way into their loop.
fn drop_unreadable(
    function: &Function,
    cx: &Context,
    dominators: &Dominators,
    plans: &mut SecondaryMap<BlockId, Vec<Cell>>,
) {
    cx.solver(function).walk(|solver, point| {
        let Point::Edge(source, index) = point else { return };
        let head = function.blocks[source].exit.edge(index).target;
        if !dominators.dominates(head, source) {
            plans[head].retain(|cell| solver.has_field(cell.object, cell.field));
        }
    });
}

/// Rewrites the loop, and returns the load that must go before it.
fn promote(
    function: &mut Function,
    cx: &Context,
    body: &Loop,
    cell: Cell,
    variables: &mut Variables,
) -> Inst {
    let storage = cx.module.fields[cell.field].storage;
    let variable = variables.fresh(function, storage.kind());
    let load = inst(Op::GetField(cell.field), &[cell.object], Some(variable), PosId::UNKNOWN);
    for &id in &body.blocks {
        for inst in std::mem::take(&mut function.blocks[id].insts) {
            let mut emit = Emitter::at_end(function, id, inst.pos);
            let is_own = inst.args.first() == Some(&cell.object);
            let update = match (inst.op, inst.result) {
                (Op::GetField(field), Some(result)) if is_own && field == cell.field => {
                    variables.add(result);
                    emit.insts.push(assign(result, variable.into()));
                    continue;
                }
                (Op::SetField(field), _) if is_own && field == cell.field => {
                    Some(assign(variable, emit.truncate(inst.args[1], storage)))
                }
                _ => changes_unseen(&inst, cell, cx).then(|| load.clone()),
            };
            emit.insts.extend([inst].into_iter().chain(update));
        }
    }
    load
}

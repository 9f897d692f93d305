//! Keeps a field in a variable round a loop, if only the loop's cold blocks can change it unseen.
//!
//! What goes is the load that would wait for the last iteration's store, as that of a list's length
//! does in a loop that appends. The stores go too, to the ways out of the hot blocks, if nothing
//! there can look at the field or stop the program.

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

impl Cell {
    fn load(self, variable: Value) -> Inst {
        inst(Op::GetField(self.field), &[self.object], Some(variable), PosId::UNKNOWN)
    }

    fn store(self, variable: Value) -> Inst {
        inst(Op::SetField(self.field), &[self.object, variable.into()], None, PosId::UNKNOWN)
    }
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
    let (mut variables, mut entries) = (Variables::default(), Vec::new());
    for body in innermost().filter(|body| !plans[body.header].is_empty()) {
        let hot: Vec<_> = body.blocks.iter().copied().filter(|it| !cold[it.index()]).collect();
        let (mut loads, mut stores) = (Vec::new(), Vec::new());
        let cells = plans[body.header].iter().take(MAX_FIELDS);
        let cells: Vec<_> =
            cells.map(|&it| (it, can_delay_stores(function, cx, &hot, it))).collect();
        for (cell, delays_stores) in cells {
            let variable = variables.fresh(function, cx.module.fields[cell.field].storage.kind());
            promote(function, cx, body, cell, variable, &mut variables);
            loads.push(cell.load(variable));
            if delays_stores {
                for &id in &hot {
                    function.blocks[id].insts.retain(|inst| inst.op != Op::SetField(cell.field));
                }
                stores.push(cell.store(variable));
            }
        }
        let hot_set: FxHashSet<BlockId> = hot.iter().copied().collect();
        for &source in hot.iter().filter(|_| !stores.is_empty()) {
            put_on_edges(function, source, &stores, |target| !hot_set.contains(&target));
        }
        entries.push((body.header, loads));
    }
    // By now all the edges that leave one loop for another have their stores.
    let cfg = Cfg::of(function);
    let dominators = Dominators::of(&cfg);
    for (header, loads) in entries {
        for &source in cfg.predecessors(header) {
            if !dominators.dominates(header, source) {
                put_on_edges(function, source, &loads, |target| target == header);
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
    let caught = || blocks().filter_map(|(_, block)| Some(&block.insts[block.caught_call()?]));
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

/// A reference is always stored, since the collector must see what an object holds.
fn can_delay_stores(function: &Function, cx: &Context, hot: &[BlockId], cell: Cell) -> bool {
    let insts = || hot.iter().flat_map(|&id| &function.blocks[id].insts);
    let is_blind = |inst: &Inst| match inst.op.effect() {
        Effect::Reads(at) => at != Location::Field(cell.field) || inst.args[0] == cell.object,
        Effect::Pure | Effect::Writes(_) | Effect::Copies { .. } => true,
        _ => false,
    };
    cx.module.fields[cell.field].storage != Storage::Ref
        && insts().any(|inst| inst.op == Op::SetField(cell.field))
        && insts().all(is_blind)
}

fn put_on_edges(
    function: &mut Function,
    source: BlockId,
    insts: &[Inst],
    leads_there: impl Fn(BlockId) -> bool,
) {
    let count = function.blocks[source].exit.edges().len();
    for index in 0..count {
        let target = function.blocks[source].exit.edge(index).target;
        if leads_there(target) {
            // This mark counts only where it comes first.
            let first = function.blocks[target].insts.first();
            let mark = first.filter(|it| it.op == Op::Hint(Hint::Unlikely)).cloned();
            let middle = split_edge(function, source, index);
            function.blocks[middle].insts = mark.into_iter().chain(insts.iter().cloned()).collect();
        }
    }
}

/// Makes the loop read the variable for the cell, and keep it up to date.
fn promote(
    function: &mut Function,
    cx: &Context,
    body: &Loop,
    cell: Cell,
    variable: Value,
    variables: &mut Variables,
) {
    let storage = cx.module.fields[cell.field].storage;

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
                _ => changes_unseen(&inst, cell, cx).then(|| cell.load(variable)),
            };
            emit.insts.extend([inst].into_iter().chain(update));
        }
    }
}

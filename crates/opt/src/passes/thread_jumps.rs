//! Where an edge decides the tests that follow a join, gives that edge its own copy of the blocks
//! between, without the tests. This is how an inlined `raise` gets straight to its handler.

use keelback_ir::*;

use crate::context::Context;
use crate::edit::*;
use crate::facts::{Facts, Point, Solver};
use crate::profile::inst_size;

/// The most code that is copied for one edge, not counting what will fold away.
const BUDGET: u32 = 10;
const MAX_BLOCKS: usize = 12;

/// An edge, then the blocks that must follow it, each with the index of the edge that leaves it.
struct Thread {
    source: BlockId,
    edge: usize,
    path: Vec<(BlockId, usize)>,
}

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    move_checks_to_edges(function) || thread(function, cx)
}

/// Where a join starts by checking what some edge gives as a constant, each edge does that instead.
/// The check of `assert a and b` then teaches what both tests found.
fn move_checks_to_edges(function: &mut Function) -> bool {
    let checked_param = |block: &Block| {
        let check = block.insts.first().filter(|it| matches!(it.op, Op::Check(_)))?;
        block.params.iter().position(|&param| check.args[0] == param.into())
    };
    if !function.blocks.values().any(|block| checked_param(block).is_some()) {
        return false;
    }
    let mut checks = SecondaryMap::<BlockId, Option<(usize, Inst)>>::new();
    for ((id, block), edges) in function.blocks.iter().zip(incoming(function)) {
        let is_decided = |&param: &usize| edges.iter().any(|args| args[param].var().is_none());
        checks[id] = checked_param(block).filter(is_decided).map(|it| (it, block.insts[0].clone()));
    }
    for id in function.blocks.keys() {
        if checks[id].is_some() {
            function.blocks[id].insts.remove(0);
        }
        let count = function.blocks[id].exit.edges().len();
        for index in 0..count {
            let edge = function.blocks[id].exit.edge(index);
            if let Some((param, check)) = &checks[edge.target] {
                let check = inst(check.op, &[edge.args[*param]], None, check.pos);
                let middle = split_edge(function, id, index);
                function.blocks[middle].insts.push(check);
            }
        }
    }
    checks.values().any(Option::is_some)
}

fn thread(function: &mut Function, cx: &mut Context) -> bool {
    let counts = edge_counts(function);
    let is_tested_join = |id: BlockId| {
        let block = &function.blocks[id];
        counts[id.index()] > 1
            && block.insts.len() <= 2 * BUDGET as usize
            && matches!(block.exit, Exit::Branch { .. } | Exit::Switch { .. })
    };
    if !function.blocks.keys().any(is_tested_join) {
        return false;
    }
    let mut threads = Vec::new();
    cx.solver(function).walk(|solver, point| {
        if let Point::Edge(source, edge) = point
            && is_tested_join(solver.function.blocks[source].exit.edge(edge).target)
        {
            let mark = solver.mark();
            let path = follow(solver, source, edge);
            solver.rewind(mark);
            threads.extend((!path.is_empty()).then_some(Thread { source, edge, path }));
        }
    });
    // All are copied before any edge moves, so that each copy is of what the solver saw.
    let mut variables = Variables::default();
    let starts: Vec<BlockId> =
        threads.iter().map(|it| copy(function, it, &mut variables)).collect();
    for (thread, start) in threads.iter().zip(starts) {
        function.blocks[thread.source].exit.edge_mut(thread.edge).target = start;
    }
    variables.restore(function);
    !threads.is_empty()
}

fn follow(solver: &mut Solver, mut source: BlockId, mut edge: usize) -> Vec<(BlockId, usize)> {
    let function = solver.function;
    let (mut path, mut decided, mut cost) = (Vec::new(), 0, 0);
    while path.len() < MAX_BLOCKS {
        let Edge { target: id, ref args } = *function.blocks[source].exit.edge(edge);
        let block = &function.blocks[id];
        // Copying the head of a loop would give the loop a second entry.
        if solver.is_loop_head(id) {
            break;
        }
        block.params.iter().zip(args).for_each(|(&param, &arg)| solver.set(param, solver.get(arg)));
        for inst in &block.insts {
            let result = solver.evaluate(inst);
            inst.result.into_iter().for_each(|value| solver.set(value, result));
            let folds = match inst.op.effect() {
                Effect::Pure => result.as_constant().is_some(),
                Effect::Traps => solver.get(inst.args[0]).as_constant().is_some(),
                _ => false,
            };
            cost += if folds { 0 } else { inst_size(inst) };
            if cost > BUDGET || solver.pass(inst).is_none() {
                path.truncate(decided);
                return path;
            }
        }
        let tested = block.exit.own_operands().first().map_or(Facts::Nothing, |&it| solver.get(it));
        edge = match (&block.exit, tested.as_constant()) {
            (Exit::Jump(_), _) => 0,
            (Exit::Branch { .. }, Some(condition)) => usize::from(condition == Operand::Int(0)),
            (Exit::Switch { cases, .. }, Some(value)) => {
                cases.iter().position(|case| Operand::Int(case.0) == value).unwrap_or(cases.len())
            }
            _ => break,
        };
        source = id;
        path.push((id, edge));
        if !matches!(block.exit, Exit::Jump(_)) {
            decided = path.len();
        }
    }
    path.truncate(decided);
    path
}

/// Returns the first block of the copy.
fn copy(function: &mut Function, thread: &Thread, variables: &mut Variables) -> BlockId {
    let start = function.blocks.next_key();
    for (step, &(id, edge)) in thread.path.iter().enumerate() {
        let block = &function.blocks[id];
        block.definitions().for_each(|value| variables.add(value));
        let mut onward = block.exit.edge(edge).clone();
        if step + 1 < thread.path.len() {
            onward.target = BlockId::new(start.index() + step + 1);
        }
        let copy = new_block(block.insts.clone(), Exit::Jump(onward), block.exit_pos);
        function.blocks.push(Block { params: block.params.clone(), ..copy });
    }
    start
}

//! Removes the checks, branches and overflow tests that range, null and type analysis decides, and
//! gives operations the cheaper forms that their operands allow.

use keelback_ir::integers::Graph;
use keelback_ir::*;

use super::algebra::{Rewrite, by_rules};
use crate::context::Context;
use crate::edit::*;
use crate::facts::{Point, Solver};

enum Edit {
    Inst(Site, Rewrite),
    Argument(Site, usize, Operand),
    EdgeArgument(BlockId, usize, usize, Operand),
    ExitOperand(BlockId, usize, Operand),
}

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    let mut edits = Vec::new();
    // For each block whose exit is reached, the edges that can be taken.
    let mut taken: Vec<Option<Vec<usize>>> = vec![None; function.blocks.len()];
    cx.solver(function).walk(|solver, point| {
        let blocks = &solver.function.blocks;
        match point {
            Point::Inst(site) => {
                let inst = &blocks[site.0].insts[site.1];
                edits.extend(
                    constants(solver, &inst.args).map(|(at, it)| Edit::Argument(site, at, it)),
                );
                edits.extend(rewrite(solver, inst).map(|rewrite| Edit::Inst(site, rewrite)));
            }
            Point::Exit(id) => {
                taken[id.index()] = Some(Vec::new());
                let operands = constants(solver, blocks[id].exit.own_operands());
                edits.extend(operands.map(|(at, it)| Edit::ExitOperand(id, at, it)));
            }
            Point::Edge(id, index) => {
                taken[id.index()].get_or_insert_default().push(index);
                // What only this edge knows is left alone, since it would keep equal arguments
                // apart.
                let args = &blocks[id].exit.edge(index).args;
                let is_call_result =
                    |at: usize| solver.definition(args[at]).is_some_and(|it| it.op.is_call());
                let known = constants(solver, args).filter(|&(at, _)| is_call_result(at));
                edits.extend(known.map(|(at, it)| Edit::EdgeArgument(id, index, at, it)));
            }
        }
    });
    let mut changed = !edits.is_empty();
    let mut aliases = Aliases::default();
    for edit in edits {
        let blocks = &mut function.blocks;
        match edit {
            Edit::Argument((id, index), at, constant) => {
                blocks[id].insts[index].args[at] = constant
            }
            Edit::ExitOperand(id, at, constant) => {
                blocks[id].exit.own_operands_mut()[at] = constant
            }
            Edit::EdgeArgument(id, index, at, constant) => {
                blocks[id].exit.edge_mut(index).args[at] = constant
            }
            Edit::Inst((id, index), rewrite) => {
                let inst = &mut blocks[id].insts[index];
                match rewrite {
                    Rewrite::Into(op, args) => (inst.op, inst.args) = (op, args),
                    Rewrite::Is(operand) => {
                        inst.result.into_iter().for_each(|it| aliases.set(it, operand))
                    }
                }
            }
        }
    }
    for (block, taken) in function.blocks.values_mut().zip(taken) {
        block.insts.retain(|inst| match inst.op {
            Op::Check(_) => inst.args[0] != Operand::Int(1),
            _ => !inst.result.is_some_and(|result| aliases.has(result)),
        });
        changed |= taken.is_some_and(|taken| prune(block, &taken));
    }
    aliases.apply(function) || changed
}

/// The variables among some operands that can hold only one constant here.
fn constants<'a>(
    solver: &'a Solver,
    operands: &'a [Operand],
) -> impl Iterator<Item = (usize, Operand)> {
    let variables = operands.iter().enumerate().filter(|(_, operand)| operand.var().is_some());
    variables.filter_map(|(at, &operand)| Some((at, solver.get(operand).as_constant()?)))
}

fn rewrite(solver: &Solver, inst: &Inst) -> Option<Rewrite> {
    if matches!(inst.op.effect(), Effect::Pure | Effect::Reads(_))
        && let Some(constant) = solver.get(inst.result?.into()).as_constant()
    {
        return Some(Rewrite::Is(constant));
    }
    let Op::Scalar(op) = inst.op else { return None };
    by_rules(solver, op, &inst.args)
}

impl Graph for Solver<'_> {
    type Value = Operand;

    fn constant(&self, operand: Operand) -> Option<i64> {
        operand.int()
    }

    fn definition(&self, operand: Operand) -> Option<(Scalar, [Operand; 2])> {
        let inst = Solver::definition(self, operand)?;
        let Op::Scalar(op) = inst.op else { return None };
        Some((op, inst.args[..].try_into().ok()?))
    }

    fn facts(&self, operand: Operand) -> IntFacts {
        self.get(operand).int().unwrap_or_default()
    }
}

/// Drops the edges that are never taken.
fn prune(block: &mut Block, taken: &[usize]) -> bool {
    match (&mut block.exit, taken) {
        (Exit::Jump(_) | Exit::Catch { .. }, _) | (_, []) => false,
        (exit, &[only]) => {
            if let Exit::Checked { op, result, ref args, .. } = *exit {
                block.insts.push(inst(
                    Op::Scalar(op.wrapping()),
                    args,
                    Some(result),
                    block.exit_pos,
                ));
            }
            *exit = Exit::Jump(exit.edge(only).clone());
            true
        }
        (Exit::Switch { cases, default, .. }, _) if taken.len() <= cases.len() => {
            let all = std::mem::take(cases);
            let keeps_default = taken.last() == Some(&all.len());
            let kept =
                all.into_iter().enumerate().filter(|(index, _)| taken.binary_search(index).is_ok());
            cases.extend(kept.map(|(_, case)| case));
            if let Some((_, last)) = cases.pop_if(|_| !keeps_default) {
                *default = last;
            }
            true
        }
        _ => false,
    }
}

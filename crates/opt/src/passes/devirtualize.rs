//! Makes a dispatch a direct call where type flow leaves it one function. Where it leaves a few, or
//! the likely ones are small enough to inline, it tests the key for those first.

use std::ops::RangeInclusive;

use keelback_ir::*;

use crate::context::Context;
use crate::edit::*;
use crate::facts::Point;
use crate::heat;

/// The most tests that are put before one call in hot code.
const MAX_GUARDS: usize = 6;
/// Only a function of this size, without its cold blocks, is worth a test among many.
const SMALL: u32 = 24;
/// A test must be likely to catch this share of the calls that reach it. Tests are cheap
/// beside an indirect call, which processors predict far less well.
const MIN_SHARE: f32 = 0.04;

/// The keys in a range that can occur all lead to one function.
struct Run {
    keys: RangeInclusive<i64>,
    function: FuncId,
    weight: u32,
}

struct Plan {
    site: Site,
    guarded: Vec<Run>,
    /// The function for all other keys, if there is only one.
    rest: Option<FuncId>,
}

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    devirtualize(function, cx, false)
}

/// Runs once only, since it would put the same tests before the dispatches that it leaves.
pub fn run_guarded(function: &mut Function, cx: &mut Context) -> bool {
    devirtualize(function, cx, true)
}

fn devirtualize(function: &mut Function, cx: &Context, guards: bool) -> bool {
    if !function.insts().any(|inst| matches!(inst.op, Op::Dispatch(_))) {
        return false;
    }
    let (cold, depths) = (heat::cold_blocks(function), heat::loop_depths(function));
    let mut plans = Vec::new();
    cx.solver(function).walk(|solver, point| {
        let Point::Inst(site) = point else { return };
        let inst = &solver.function.blocks[site.0].insts[site.1];
        let Op::Dispatch(table) = inst.op else { return };
        let Some(allows) = solver.keys(inst.args[0]) else { return };
        let is_typed = solver.typed_object(inst.args[0]).is_some();
        let mut runs: Vec<Run> = Vec::new();
        for (key, function) in cx.module.tables[table].keyed_functions().filter(|it| allows(it.0)) {
            let weight =
                1 + if is_typed { cx.known.popularity[TypeId::new(key as usize)] } else { 0 };
            match runs.last_mut().filter(|run| run.function == function) {
                Some(run) => {
                    (run.keys, run.weight) = (*run.keys.start()..=key, run.weight + weight)
                }
                None => runs.push(Run { keys: key..=key, function, weight }),
            }
        }
        let max_guards = match site.0.index() {
            block if !guards || cold[block] => 0,
            block if depths[block] > 0 || cx.known.core.contains(cx.id) => MAX_GUARDS,
            _ => MAX_GUARDS / 2,
        };
        plans.extend(plan(cx, site, runs, max_guards));
    });
    plans.sort_unstable_by_key(|plan| plan.site);
    let mut variables = Variables::default();
    plans.iter().rev().for_each(|plan| carry_out(function, plan, &mut variables));
    variables.restore(function);
    !plans.is_empty()
}

fn plan(cx: &Context, site: Site, mut runs: Vec<Run>, max_guards: usize) -> Option<Plan> {
    runs.sort_by_key(|run| run.weight);
    let only = |runs: &[Run]| {
        runs.first().map(|it| it.function).filter(|&it| runs.iter().all(|run| run.function == it))
    };
    let is_small = |run: &Run| {
        let profile = &cx.known.profiles[run.function];
        profile.returns && profile.size - profile.cold_size <= SMALL
    };
    // A function that cannot return, such as an abstract method, is not what the program calls.
    runs.sort_by_key(|run| cx.known.profiles[run.function].returns);
    let mut guarded = Vec::new();
    while only(&runs).is_none() && guarded.len() < max_guards {
        let total: u32 = runs
            .iter()
            .filter(|it| cx.known.profiles[it.function].returns)
            .map(|it| it.weight)
            .sum();
        let can_finish = runs.len() + guarded.len() <= max_guards;
        let is_worth = |run: &Run| {
            can_finish || is_small(run) && run.weight as f32 >= MIN_SHARE * total as f32
        };
        let Some(index) = runs.iter().rposition(is_worth) else { break };
        guarded.push(runs.remove(index));
    }
    let rest = only(&runs);
    (rest.is_some() || !guarded.is_empty()).then_some(Plan { site, guarded, rest })
}

fn carry_out(function: &mut Function, plan: &Plan, variables: &mut Variables) {
    let direct =
        |call: &Inst, callee| Inst { op: Op::Call(callee), args: call.args[1..].into(), ..*call };
    if let ([], Some(callee)) = (&plan.guarded[..], plan.rest) {
        let call = &mut function.blocks[plan.site.0].insts[plan.site.1];
        *call = direct(call, callee);
        return;
    }
    let (call, rest) = split_block(function, plan.site);
    let after = &function.blocks[rest];
    let is_caught = after.insts.is_empty() && matches!(after.exit, Exit::Catch { .. });
    let exit = if is_caught { after.exit.clone() } else { jump(rest, []) };
    call.result.into_iter().chain(exit.defines()).for_each(|value| variables.add(value));
    let mut block = plan.site.0;
    for run in &plan.guarded {
        let (first, span) = (*run.keys.start(), run.keys.end() - run.keys.start());
        let mut emit = Emitter::at_end(function, block, call.pos);
        let condition = if span == 0 {
            emit.scalar(Scalar::IntEq, &[call.args[0], Operand::Int(first)])
        } else {
            let offset = emit.scalar(Scalar::IntSub, &[call.args[0], Operand::Int(first)]);
            emit.scalar(Scalar::UintLe, &[offset, Operand::Int(span)])
        };
        let then = function.blocks.push(new_block(
            vec![direct(&call, run.function)],
            exit.clone(),
            call.pos,
        ));
        let otherwise = function.blocks.push(new_block(Vec::new(), unreachable(), call.pos));
        function.blocks[block].exit =
            Exit::Branch { condition, then: Edge::to(then), otherwise: Edge::to(otherwise) };
        block = otherwise;
    }
    function.blocks[block]
        .insts
        .push(plan.rest.map_or_else(|| call.clone(), |callee| direct(&call, callee)));
    function.blocks[block].exit = exit;
}

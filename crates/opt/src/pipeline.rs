//! The order in which the passes run.

use keelback_ir::*;
use rayon::prelude::*;

use crate::Pass::{self, *};
use crate::PassSet;
use crate::context::Context;
use crate::driver::Driver;
use crate::edit::compact;
use crate::passes::{
    dead_fields, dead_params, devirtualize, hold_references, inline, negative_indices, unbox_calls,
};
use crate::sweep::sweep;

const TIDY: &[Pass] = &[PruneEdges, FoldConstants, IdenticalVars, DiffuseConstants, JoinBlocks];

/// It inlines the callees of under `small` operations.
pub fn simplify(module: &mut Module, enabled: PassSet, small: u32) {
    compact_all(module);
    sweep(module);
    Driver::new(module, enabled).bottom_up(|function, cx| {
        tidy(function, cx);
        if cx.apply(function, Inline, |function, cx| inline::run_marked(function, cx, small)) {
            tidy(function, cx);
        }
        cx.run(function, &[Switches]);
    });
    finish_stage(module);
}

pub fn optimize(module: &mut Module, enabled: PassSet) {
    hold_references::run(module);
    // The first round inlines constructors and accessors, which sharpens the analysis of the rest.
    Driver::new(module, enabled).bottom_up(inline_and_reduce);
    finish_stage(module);
    for is_guarded in [true, false] {
        let mut driver = Driver::with_facts(module, enabled);
        driver.each(|function, cx| {
            let mut changed = cx.run(function, &[BoundsChecks]);
            if is_guarded {
                changed |= cx.apply(function, Devirtualize, devirtualize::run_guarded);
            }
            if changed {
                reduce(function, cx);
            }
        });
        driver.bottom_up(|function, cx| {
            inline_and_reduce(function, cx);
            if !is_guarded && cx.run(function, &[Loops]) {
                reduce(function, cx);
                // The loops around those that changed.
                if cx.run(function, &[Loops]) {
                    reduce(function, cx);
                }
            }
        });
        finish_stage(module);
    }
    run_on_module(module, enabled, DeadFields);
    if enabled.contains(UnboxCalls) && enabled.contains(RemoveMallocs) {
        let changed = unbox_calls::run(module);
        Driver::new(module, enabled).each(|function, cx| {
            if changed.contains(cx.id) {
                reduce(function, cx);
            }
        });
    }
    run_on_module(module, enabled, DeadParams);
    Driver::new(module, enabled).each(|function, cx| {
        tidy(function, cx);
        // An object may have escaped only into a field or a parameter that is now gone.
        if cx.run(function, &[RemoveMallocs, PromoteFields]) {
            reduce(function, cx);
        }
        let expanded = cx.apply(function, NegativeIndices, negative_indices::expand);
        if cx.run(function, &[MergeChecks, Selects]) || expanded {
            cx.run(function, &[JoinBlocks]);
        }
        if cx.run(function, &[RotateLoops]) {
            tidy(function, cx);
        }
    });
    finish_stage(module);
}

pub fn run_passes(module: &mut Module, passes: &[Pass]) {
    let enabled = passes.iter().copied().collect();
    compact_all(module);
    for &pass in passes {
        run_on_module(module, enabled, pass);
        Driver::with_facts(module, enabled).bottom_up(|function, cx| match pass {
            Devirtualize => _ = cx.apply(function, pass, devirtualize::run_guarded),
            _ => _ = cx.run(function, &[pass]),
        });
    }
    finish_stage(module);
}

fn tidy(function: &mut Function, cx: &mut Context) -> bool {
    cx.repeat(function, TIDY, 8)
}

/// All that makes a function smaller without looking into another.
fn reduce(function: &mut Function, cx: &mut Context) {
    tidy(function, cx);
    if cx.run(function, &[NegativeIndices]) {
        tidy(function, cx);
    }
    for _ in 0..5 {
        let mut changed = false;
        for group in [
            &[ShareValues, BoundsChecks, Devirtualize][..],
            &[ThreadJumps],
            &[JoinMallocs, RemoveMallocs],
        ] {
            if cx.run(function, group) {
                tidy(function, cx);
                changed = true;
            }
        }
        if !changed {
            break;
        }
    }
    cx.run(function, &[Switches]);
}

fn inline_and_reduce(function: &mut Function, cx: &mut Context) {
    let is_first = cx.known.facts.is_empty();
    if cx.run(function, &[Inline]) || is_first {
        reduce(function, cx);
    }
    if cx.run(function, &[TailCalls]) {
        reduce(function, cx);
    }
    for _ in 0..6 {
        if !cx.run(function, &[PredictMallocs]) {
            break;
        }
        reduce(function, cx);
    }
}

fn run_on_module(module: &mut Module, enabled: PassSet, pass: Pass) {
    match pass {
        _ if !enabled.contains(pass) => {}
        DeadFields => dead_fields::run(module),
        UnboxCalls => _ = unbox_calls::run(module),
        DeadParams => dead_params::run(module),
        _ => {}
    }
}

fn compact_all(module: &mut Module) {
    module.functions.values_mut().into_slice().par_iter_mut().for_each(compact);
}

fn finish_stage(module: &mut Module) {
    sweep(module);
    if cfg!(debug_assertions)
        && let Err(error) = verify(module)
    {
        panic!("the optimiser broke the module: {error}");
    }
}

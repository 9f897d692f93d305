//! Drops the parameters that a function ignores and the result that all its callers do, if only
//! direct calls reach it.

use keelback_ir::*;

use crate::context::call_counts;
use crate::edit::{compact, retain_by, use_counts};

pub fn run(module: &mut Module) {
    let counts = call_counts(module);
    let mut params: SecondaryMap<FuncId, Option<Vec<bool>>> = SecondaryMap::new();
    let mut has_used_result = EntitySet::new();
    for (id, function) in &module.functions {
        let uses = use_counts(function);
        let is_used = |value: &Value| uses[value.index()] > 0;
        if counts[id].is_some_and(|count| count > 0) {
            params[id] = Some(function.params().iter().map(is_used).collect());
        }
        for inst in function.insts().filter(|inst| inst.result.as_ref().is_some_and(is_used)) {
            if let Op::Call(callee) = inst.op {
                has_used_result.insert(callee);
            }
        }
    }
    for (id, function) in &mut module.functions {
        if let Some(kept) = &params[id] {
            let entry = function.entry();
            retain_by(&mut function.blocks[entry].params, kept);
            if !has_used_result.contains(id) {
                function.result = None;
                for block in function.blocks.values_mut() {
                    if let Exit::Return(result) = &mut block.exit {
                        *result = None;
                    }
                }
            }
        }
        for inst in function.insts_mut() {
            if let Op::Call(callee) = inst.op
                && let Some(kept) = &params[callee]
            {
                inst.args = inst
                    .args
                    .iter()
                    .zip(kept)
                    .filter(|(_, kept)| **kept)
                    .map(|(arg, _)| *arg)
                    .collect();
                inst.result = inst.result.filter(|_| has_used_result.contains(callee));
            }
        }
        compact(function);
    }
}

//! Turns a chain of tests of one integer against constants into a `Switch`.

use keelback_ir::*;
use rustc_hash::FxHashSet;

use crate::context::Context;
use crate::edit::{edge_counts, use_counts};

/// Shorter chains are as fast as they are.
const MIN_CASES: usize = 3;

/// An exit that picks an edge by comparing a value with constants.
struct Test<'a> {
    value: Operand,
    cases: Vec<(i64, &'a Edge)>,
    default: &'a Edge,
    /// The comparison, unless the exit is a switch already.
    comparison: Option<Value>,
}

fn test_of(block: &Block) -> Option<Test<'_>> {
    match &block.exit {
        Exit::Switch { value, cases, default } => {
            let cases = cases.iter().map(|(case, edge)| (*case, edge)).collect();
            Some(Test { value: *value, cases, default, comparison: None })
        }
        Exit::Branch { condition, then, otherwise } => {
            let last = block.insts.last().filter(|inst| inst.result == condition.var())?;
            let &[value, Operand::Int(case)] = &last.args[..] else { return None };
            let (equal, default) = match last.op {
                Op::Scalar(Scalar::IntEq) => (then, otherwise),
                Op::Scalar(Scalar::IntNe) => (otherwise, then),
                _ => return None,
            };
            Some(Test { value, cases: vec![(case, equal)], default, comparison: last.result })
        }
        _ => None,
    }
}

pub fn run(function: &mut Function, _: &mut Context) -> bool {
    if function.blocks.len() < 3 {
        return false;
    }
    let (uses, edges) = (use_counts(function), edge_counts(function));
    let mut absorbed = EntitySet::new();
    for id in function.blocks.keys() {
        let Some(mut chain) = test_of(&function.blocks[id]).filter(|_| !absorbed.contains(id))
        else {
            continue;
        };
        let mut links = Vec::new();
        while let next = &function.blocks[chain.default.target]
            && edges[chain.default.target.index()] == 1
            && next.params.is_empty()
            && let Some(link) = test_of(next).filter(|link| link.value == chain.value)
            && next.insts.len() == link.comparison.iter().len()
            && link.comparison.is_none_or(|comparison| uses[comparison.index()] == 1)
        {
            links.push(chain.default.target);
            chain.cases.extend(link.cases);
            chain.default = link.default;
        }
        if links.is_empty() || chain.cases.len() < MIN_CASES {
            continue;
        }
        let mut seen = FxHashSet::default();
        let first_of_each = chain.cases.into_iter().filter(|(case, _)| seen.insert(*case));
        let cases = first_of_each.map(|(case, edge)| (case, edge.clone())).collect();
        let (value, default) = (chain.value, chain.default.clone());
        function.blocks[id].exit = Exit::Switch { value, cases, default };
        absorbed.extend(links);
    }
    !absorbed.is_empty()
}

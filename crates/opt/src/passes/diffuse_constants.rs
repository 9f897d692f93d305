//! Spreads constants along edges. A tested variable becomes its case's constant among the
//! arguments of that case's edge, and a parameter that always gets one constant becomes it.

use keelback_ir::*;

use super::identical_vars::only_argument;
use crate::context::Context;
use crate::edit::{Aliases, incoming, retain_params};

pub fn run(function: &mut Function, _: &mut Context) -> bool {
    if function.blocks.values().skip(1).all(|block| block.params.is_empty()) {
        return false;
    }
    let mut aliases = Aliases::default();
    let incoming = incoming(function);
    // An edge that passes on the tested variable must not hide that all edges pass the same.
    let mut is_copy = EntitySet::new();
    for (id, block) in function.blocks.iter().skip(1) {
        for (index, &param) in block.params.iter().enumerate() {
            match only_argument(param, index, &incoming[id.index()], &mut aliases) {
                Some(Operand::Var(_)) => _ = is_copy.insert(param),
                Some(constant) => aliases.set(param, constant),
                None => {}
            }
        }
    }
    drop(incoming);
    retain_params(function, |param| !aliases.has(param));
    let mut changed = aliases.apply(function);
    for id in function.blocks.keys() {
        let mut exit = crate::edit::take_exit(&mut function.blocks[id]);
        let mut settle = |edge: &mut Edge, tested: Operand, constant| {
            for (arg, &param) in edge.args.iter_mut().zip(&function.blocks[edge.target].params) {
                if *arg == tested && tested.var().is_some() && !is_copy.contains(param) {
                    *arg = Operand::Int(constant);
                    changed = true;
                }
            }
        };
        match &mut exit {
            Exit::Branch { condition, then, otherwise } => {
                settle(then, *condition, 1);
                settle(otherwise, *condition, 0);
            }
            Exit::Switch { value, cases, .. } => {
                cases.iter_mut().for_each(|(case, edge)| settle(edge, *value, *case));
            }
            _ => {}
        }
        function.blocks[id].exit = exit;
    }
    changed
}

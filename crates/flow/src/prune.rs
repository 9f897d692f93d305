//! Removes the block parameters and narrowings that nothing reads, so that a local may hold
//! different types on paths that meet, as long as it is not used afterwards.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::{Graph, Op, Var};

/// The variables that each is made from.
pub type Sources = SecondaryMap<Var, Vec<Var>>;

/// These variables, and all that they are made from.
pub fn with_sources(mut pending: Vec<Var>, sources: &Sources) -> EntitySet<Var> {
    let mut all = EntitySet::new();
    while let Some(var) = pending.pop() {
        if all.insert(var) {
            pending.extend(&sources[var]);
        }
    }
    all
}

pub fn remove_dead_variables(graph: &mut Graph) {
    let mut sources = Sources::new();
    let mut needed = graph.blocks[graph.entry()].params.clone();
    for node in graph.nodes.values() {
        let vars = node.args.iter().filter_map(|arg| arg.var());
        match node.op {
            Op::Jump(target, _) => {
                for (&param, arg) in graph.blocks[target].params.iter().zip(&node.args) {
                    sources[param].extend(arg.var());
                }
            }
            Op::Narrow { .. } | Op::Tuple => sources[node.result].extend(vars),
            _ => needed.extend(vars),
        }
        needed.extend(node.catch.iter().map(|catch| graph.blocks[catch.pad].params[0]));
    }
    let live = with_sources(needed, &sources);

    for node in graph.nodes.values_mut() {
        if let Op::Jump(target, spans) = &mut node.op {
            let is_live = || graph.blocks[*target].params.iter().map(|&param| live.contains(param));
            let (mut for_args, mut for_spans) = (is_live(), is_live());
            node.args.retain(|_| for_args.next() == Some(true));
            spans.retain(|_| for_spans.next() == Some(true));
        }
    }
    for block in graph.blocks.values_mut() {
        block.params.retain(|&param| live.contains(param));
        block.nodes.retain(|&node| {
            let node = &graph.nodes[node];
            !matches!(node.op, Op::Narrow { .. } | Op::Tuple) || live.contains(node.result)
        });
    }
}

//! A value that is merged only to be tested, as in `same = node and node.id == id` with `if same:`
//! right after it. Each path tests its own, so that they need no type in common.

use cranelift_entity::SecondaryMap;
use keelback_host::Dialect;

use crate::*;

pub fn test_before_merging(graph: &mut Graph, dialect: Dialect) {
    let mut uses = SecondaryMap::<Var, usize>::new();
    let mut jumps = SecondaryMap::<BlockId, Vec<BlockId>>::new();
    for (id, block) in &graph.blocks {
        for node in block.nodes.iter().map(|&node| &graph.nodes[node]) {
            node.args.iter().filter_map(Arg::var).for_each(|var| uses[var] += 1);
            if let Op::Jump(target, _) = node.op {
                jumps[target].push(id);
            }
        }
    }
    // Merges lead forwards, so going backwards lets a test move through several.
    for merge in graph.blocks.keys().rev() {
        let block = &graph.blocks[merge];
        let Some(first) = block.nodes.first().map(|&node| &graph.nodes[node]) else { continue };
        let (Op::Truth, [Arg::Var(tested)]) = (&first.op, &first.args[..]) else { continue };
        let position = block.params.iter().position(|param| param == tested);
        let Some(position) = position.filter(|_| uses[*tested] == 1) else { continue };
        // In Python 3 a test can raise, and its handler may need the other values that merge here.
        let catch = first.catch.clone().filter(|_| dialect == Dialect::Python3);
        if catch.is_some() && block.params.len() > 1 {
            continue;
        }
        for &source in &jumps[merge] {
            test_argument(graph, source, position, catch.clone());
        }
    }
}

/// Makes the jump that ends a block pass on the truth of one of its arguments.
fn test_argument(graph: &mut Graph, block: BlockId, position: usize, catch: Option<Catch>) {
    let last = graph.blocks[block].nodes.len() - 1;
    let jump = &mut graph.nodes[graph.blocks[block].nodes[last]];
    if jump.args[position] == Arg::Unbound {
        return;
    }
    let result = graph.vars.push(None);
    let args = vec![std::mem::replace(&mut jump.args[position], Arg::Var(result))];
    let test = Node { op: Op::Truth, args, result, span: jump.span, catch };
    graph.blocks[block].nodes.insert(last, graph.nodes.push(test));
}

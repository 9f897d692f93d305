//! Who calls whom, and the cycles among them.

use crate::{Driver, EntityRef, FuncId, JitOp, Module, Op};

/// After the functions, the JIT, C and then each table have a node of their own, so that the graph
/// stays as small as the module however many sites call through them.
pub struct CallGraph {
    function_count: usize,
    pub(super) successors: Vec<Vec<u32>>,
    /// The strongly connected components, callees first.
    pub(super) groups: Vec<Vec<u32>>,
    pub(super) group_of: Vec<u32>,
}

impl CallGraph {
    pub fn of(module: &Module) -> CallGraph {
        let function_count = module.functions.len();
        let of_functions = module.functions.values().map(|function| {
            distinct(function.insts().flat_map(|inst| {
                let callbacks = driver_callbacks(module, inst.op).map(FuncId::as_u32);
                callbacks.chain(node_of(inst.op, function_count))
            }))
        });
        let of_tables =
            module.tables.values().map(|it| distinct(it.functions().map(FuncId::as_u32)));
        let of_jit = distinct(module.exported_functions().map(FuncId::as_u32));
        let of_c = distinct(module.c.callbacks.iter().map(|it| it.as_u32()));
        let successors: Vec<_> = of_functions.chain([of_jit, of_c]).chain(of_tables).collect();
        let (groups, group_of) = components(&successors);
        CallGraph { function_count, successors, groups, group_of }
    }

    /// The functions that it may call, directly or through tables. Some may be repeated.
    pub fn callees(&self, function: FuncId) -> impl Iterator<Item = FuncId> {
        let expanded = self.successors[function.index()].iter().flat_map(|node| {
            match self.function_at(*node) {
                Some(_) => std::slice::from_ref(node),
                None => &self.successors[*node as usize],
            }
        });
        expanded.map(|&node| FuncId::from_u32(node))
    }

    /// The strongly connected components, callees before their callers.
    pub fn components(&self) -> impl Iterator<Item = Vec<FuncId>> {
        let functions = |group: &Vec<u32>| -> Vec<_> {
            group.iter().filter_map(|&node| self.function_at(node)).collect()
        };
        self.groups.iter().map(functions).filter(|functions| !functions.is_empty())
    }

    /// Whether the function lies on a cycle.
    pub fn is_recursive(&self, function: FuncId) -> bool {
        self.groups[self.group_of[function.index()] as usize].len() > 1
            || self.successors[function.index()].contains(&function.as_u32())
    }

    pub fn same_component(&self, left: FuncId, right: FuncId) -> bool {
        self.group_of[left.index()] == self.group_of[right.index()]
    }

    pub(super) fn function_at(&self, node: u32) -> Option<FuncId> {
        ((node as usize) < self.function_count).then(|| FuncId::from_u32(node))
    }
}

pub(super) fn node_of(op: Op, function_count: usize) -> Option<u32> {
    match op {
        Op::Call(callee) => Some(callee.as_u32()),
        Op::Jit(JitOp::Run) => Some(function_count as u32),
        Op::CallCReentrant(_) => Some(function_count as u32 + 1),
        Op::Dispatch(table) => Some(function_count as u32 + 2 + table.as_u32()),
        _ => None,
    }
}

/// What the JIT may call at a merge point.
pub(super) fn driver_callbacks(module: &Module, op: Op) -> impl Iterator<Item = FuncId> {
    let driver = if let Op::MergePoint(id) = op { Some(&module.drivers[id]) } else { None };
    driver.into_iter().flat_map(Driver::callbacks)
}

fn distinct(nodes: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut nodes: Vec<u32> = nodes.collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

/// Tarjan's algorithm, without recursion.
fn components(successors: &[Vec<u32>]) -> (Vec<Vec<u32>>, Vec<u32>) {
    const NONE: u32 = u32::MAX;
    let mut groups = Vec::new();
    let mut group_of = vec![NONE; successors.len()];
    // For each node on `open`, the lowest index there that it is known to reach.
    let mut low = vec![NONE; successors.len()];
    let mut open: Vec<u32> = Vec::new();
    let mut path = Vec::new();
    for root in 0..successors.len() {
        let mut entering = (low[root] == NONE).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                low[node] = open.len() as u32;
                path.push((node, open.len(), successors[node].iter().peekable()));
                open.push(node as u32);
            }
            let Some((node, start, rest)) = path.last_mut() else { break };
            if let Some(next) = rest.peek().map(|&&next| next as usize) {
                if low[next] == NONE {
                    entering = Some(next);
                    continue;
                }
                if group_of[next] == NONE {
                    low[*node] = low[*node].min(low[next]);
                }
                rest.next();
                continue;
            }
            if low[*node] as usize == *start {
                let mut group = open.split_off(*start);
                group.iter().for_each(|&member| group_of[member as usize] = groups.len() as u32);
                group.reverse();
                groups.push(group);
            }
            path.pop();
        }
    }
    (groups, group_of)
}

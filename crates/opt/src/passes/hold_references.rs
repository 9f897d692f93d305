//! Keeps optimisation from showing in what an explicit collection frees.
//!
//! Forwarding a load can remove the last use of an object, and with it the last path to others. So
//! in a program that can see objects die, all that is live across a call which may ask for a
//! collection is kept alive until after it.

use keelback_ir::analysis::{CallGraph, Cfg, Liveness};
use keelback_ir::*;

use crate::edit::{compact, inst, split_edge};

pub fn run(module: &mut Module) {
    if !module.sees_deaths() {
        return;
    }
    let tables = module.tables.clone();
    let asks = |askers: &EntitySet<FuncId>, op| match op {
        Op::Native(native) => native.walks_the_heap(),
        Op::Jit(JitOp::Run) | Op::CallCReentrant(_) => true,
        Op::Call(callee) => askers.contains(callee),
        Op::Dispatch(table) => tables[table].functions().any(|callee| askers.contains(callee)),
        _ => false,
    };
    let mut askers = EntitySet::new();
    for component in CallGraph::of(module).components() {
        if component
            .iter()
            .flat_map(|&id| module.functions[id].insts())
            .any(|it| asks(&askers, it.op))
        {
            askers.extend(component);
        }
    }
    for id in askers.iter() {
        hold(&mut module.functions[id], |op| asks(&askers, op));
    }
}

fn hold(function: &mut Function, asks: impl Fn(Op) -> bool) {
    let is_ref = |function: &Function, value| function.values[value] == Kind::Ref;
    let keep = |&value: &Value| inst(Op::KeepAlive, &[value.into()], None, PosId::UNKNOWN);
    let liveness = Liveness::of_some(function, &Cfg::of(function), |it| is_ref(function, it));
    for id in function.blocks.keys() {
        let mut live = liveness.live_at_exit(function, id);
        live.retain(|&value| is_ref(function, value));
        let mut catches = matches!(function.blocks[id].exit, Exit::Catch { .. });
        let mut reversed = Vec::new();
        for inst in std::mem::take(&mut function.blocks[id].insts).into_iter().rev() {
            live.retain(|&value| Some(value) != inst.result);
            if asks(inst.op) && catches {
                let returned = split_edge(function, id, 0);
                function.blocks[returned].insts.extend(live.iter().map(keep));
            } else if asks(inst.op) {
                reversed.extend(live.iter().map(keep));
            }
            catches = false;
            for value in inst.args.iter().filter_map(|arg| arg.var()) {
                if is_ref(function, value) && !live.contains(&value) {
                    live.push(value);
                }
            }
            reversed.push(inst);
        }
        function.blocks[id].insts.extend(reversed.into_iter().rev());
    }
    compact(function);
}

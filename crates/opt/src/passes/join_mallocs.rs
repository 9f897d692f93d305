//! Where fresh objects of one type meet at a block parameter, passes their fields instead and
//! allocates after the join. `remove-mallocs` then sees objects that never merge, in loops too.

use keelback_ir::analysis::Cfg;
use keelback_ir::*;

use crate::Pass;
use crate::context::Context;
use crate::edit::*;
use crate::lifetime::{Lifetime, Users};
use crate::slots::{Slots, storage_of};

/// Bigger objects would not fit in registers.
const MAX_SLOTS: usize = 8;

/// Allocations and the parameters that they, and nothing else, flow to.
struct Web {
    allocation: Inst,
    slots: Slots,
    params: Vec<Value>,
}

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    let has_join = function.blocks.values().skip(1).any(|block| !block.params.is_empty());
    let allocates = function.insts().any(|inst| inst.op.effect() == Effect::Allocates);
    if !(has_join && allocates && cx.enabled.contains(Pass::RemoveMallocs)) {
        return false;
    }
    let webs = find_webs(function, cx.module);
    let mut web_of: SecondaryMap<Value, Option<&Web>> = SecondaryMap::new();
    webs.iter().for_each(|web| web.params.iter().for_each(|&param| web_of[param] = Some(web)));
    if !webs.is_empty() {
        split(function, cx.module, &web_of);
    }
    !webs.is_empty()
}

fn find_webs(function: &Function, module: &Module) -> Vec<Web> {
    let (definitions, incoming) = (definitions(function), incoming(function));
    let mut homes = SecondaryMap::with_default(function.entry());
    let mut sources: SecondaryMap<Value, Vec<Operand>> = SecondaryMap::new();
    let mut targets: SecondaryMap<Value, Vec<Value>> = SecondaryMap::new();
    for (id, block) in &function.blocks {
        block.definitions().for_each(|value| homes[value] = id);
        for (index, &param) in
            block.params.iter().enumerate().filter(|it| function.values[*it.1] == Kind::Ref)
        {
            sources[param] = incoming[id.index()].iter().map(|args| args[index]).collect();
            sources[param]
                .iter()
                .filter_map(|it| it.var())
                .for_each(|arg| targets[arg].push(param));
        }
    }
    // A parameter is spoilt by any argument that is not an allocation or an unspoilt parameter.
    let slots_of = |value: Value| Slots::of(module, definitions[value.index()]?);
    let mut joined = EntitySet::new();
    joined.extend(function.values.keys().filter(|&value| !sources[value].is_empty()));
    let mut pending: Vec<Value> = joined.iter().collect();
    while let Some(param) = pending.pop() {
        let is_clean = |arg: &Operand| {
            arg.var().is_some_and(|it| joined.contains(it) || slots_of(it).is_some())
        };
        if !sources[param].iter().all(is_clean) && joined.remove(param) {
            pending.extend(&targets[param]);
        }
    }
    if joined.is_empty() {
        return Vec::new();
    }
    let mut wanted = joined.clone();
    wanted.extend(joined.iter().flat_map(|param| sources[param].iter().filter_map(|it| it.var())));
    let (cfg, users) = (Cfg::of(function), Users::of(function, &wanted));

    let mut seen = EntitySet::new();
    let mut webs = Vec::new();
    for start in joined.iter() {
        let (mut members, mut pending) = (Vec::new(), vec![start]);
        while let Some(value) = pending.pop() {
            if seen.insert(value) {
                members.push(value);
                pending.extend(sources[value].iter().filter_map(|it| it.var()));
                pending.extend(targets[value].iter().filter(|&&it| joined.contains(it)));
            }
        }
        let mut allocations = members.iter().filter_map(|member| definitions[member.index()]);
        let Some(first) = allocations.next() else { continue };
        let Some(slots) = Slots::of(module, first).filter(|slots| slots.count() <= MAX_SLOTS)
        else {
            continue;
        };
        let mut gains = false;
        let mut moves = |&member: &Value| {
            let is_joined = |param| joined.contains(param);
            let lifetime =
                Lifetime::of(function, &cfg, &users, member, homes[member], &slots, is_joined);
            gains |= is_joined(member) && lifetime.is_worth_removing();
            users.get(member).iter().all(|&id| hands_over(function, id, member, &lifetime, &joined))
        };
        if allocations.all(|it| (it.op, &it.args) == (first.op, &first.args))
            && members.iter().all(&mut moves)
            && gains
        {
            members.retain(|&member| joined.contains(member));
            webs.push(Web { allocation: first.clone(), slots, params: members });
        }
    }
    webs
}

/// Whether each edge of a block that joins the object leaves no other name for it behind.
fn hands_over(
    function: &Function,
    id: BlockId,
    object: Value,
    lifetime: &Lifetime,
    joined: &EntitySet<Value>,
) -> bool {
    function.blocks[id].exit.edges().iter().all(|edge| {
        let pairs = edge.args.iter().zip(&function.blocks[edge.target].params);
        let receivers = pairs.filter(|(arg, _)| arg.var() == Some(object));
        !receivers.clone().any(|(_, &param)| joined.contains(param))
            || receivers.count() == 1
                && lifetime.ends_virtual(id)
                && !lifetime.is_live_in(edge.target)
    })
}

fn split(function: &mut Function, module: &Module, web_of: &SecondaryMap<Value, Option<&Web>>) {
    let kind = |web: &Web, slot| storage_of(module, web.slots.location(slot)).kind();
    let originals = (0..function.blocks.len()).map(BlockId::new);
    for id in originals.clone() {
        let targets: Vec<BlockId> =
            function.blocks[id].exit.edges().iter().map(|it| it.target).collect();
        for (index, target) in targets.into_iter().enumerate() {
            let params = function.blocks[target].params.iter().enumerate();
            let joins: Vec<_> =
                params.filter_map(|(at, &param)| Some((at, web_of[param]?))).collect();
            if joins.is_empty() {
                continue;
            }
            let middle = split_edge(function, id, index);
            let mut args = std::mem::take(&mut function.blocks[middle].exit.edge_mut(0).args);
            for (at, web) in joins {
                let mut emit = Emitter::at_end(function, middle, web.allocation.pos);
                for slot in 0..web.slots.count() {
                    let (op, operands) = web.slots.load(slot, args[at]);
                    args.push(emit.value(op, &operands, kind(web, slot)));
                }
            }
            function.blocks[middle].exit.edge_mut(0).args = args;
        }
    }
    for id in originals {
        let mut insts = Vec::new();
        let block = &mut function.blocks[id];
        for (object, web) in
            block.params.clone().into_iter().filter_map(|it| Some((it, web_of[it]?)))
        {
            insts.push(Inst { result: Some(object), ..web.allocation.clone() });
            for slot in 0..web.slots.count() {
                let param = function.values.push(kind(web, slot));
                block.params.push(param);
                let (op, args) = web.slots.store(slot, object.into(), param.into());
                insts.push(inst(op, &args, None, web.allocation.pos));
            }
        }
        block.insts.splice(0..0, insts);
    }
    retain_params(function, |param| web_of[param].is_none());
}

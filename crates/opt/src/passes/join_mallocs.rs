//! Where fresh objects of one type meet at a block parameter, passes their fields instead and
//! allocates after the join. `remove-mallocs` then sees objects that never merge, in loops too.

use keelback_ir::*;

use crate::Pass;
use crate::context::Context;
use crate::edit::*;
use crate::lifetime::{Lifetime, Lifetimes};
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

/// How references flow along edges.
#[derive(Default)]
struct Flows {
    /// What each parameter is given.
    sources: SecondaryMap<Value, Vec<Operand>>,
    /// The parameters that each value is given to.
    targets: SecondaryMap<Value, Vec<Value>>,
}

impl Flows {
    fn of(function: &Function) -> Flows {
        let mut flows = Flows::default();
        for (block, edges) in function.blocks.values().zip(incoming(function)) {
            let params = block.params.iter().copied().enumerate();
            for (index, param) in params.filter(|&(_, it)| function.values[it] == Kind::Ref) {
                for arg in edges.iter().map(|args| args[index]) {
                    flows.sources[param].push(arg);
                    arg.var().into_iter().for_each(|arg| flows.targets[arg].push(param));
                }
            }
        }
        flows
    }

    fn variables_into(&self, param: Value) -> impl Iterator<Item = Value> {
        self.sources[param].iter().filter_map(|it| it.var())
    }

    /// The parameters that get nothing but allocations and each other.
    fn joins_of(&self, is_allocation: impl Fn(Value) -> bool) -> EntitySet<Value> {
        let mut joined = EntitySet::new();
        joined.extend(self.sources.keys().filter(|&value| !self.sources[value].is_empty()));
        let mut pending: Vec<Value> = joined.iter().collect();
        while let Some(param) = pending.pop() {
            let is_clean = |arg: &Operand| {
                arg.var().is_some_and(|it| joined.contains(it) || is_allocation(it))
            };
            if !self.sources[param].iter().all(is_clean) && joined.remove(param) {
                pending.extend(&self.targets[param]);
            }
        }
        joined
    }

    /// The values that such parameters connect, in groups.
    fn groups(&self, joined: &EntitySet<Value>) -> Vec<Vec<Value>> {
        let mut seen = EntitySet::new();
        let group = |start| {
            let (mut members, mut pending) = (Vec::new(), vec![start]);
            while let Some(value) = pending.pop() {
                if seen.insert(value) {
                    members.push(value);
                    pending.extend(self.variables_into(value));
                    pending.extend(self.targets[value].iter().filter(|&&it| joined.contains(it)));
                }
            }
            members
        };
        joined.iter().map(group).filter(|members| !members.is_empty()).collect()
    }
}

fn find_webs(function: &Function, module: &Module) -> Vec<Web> {
    let (definitions, flows) = (definitions(function), Flows::of(function));
    let slots_of = |value: Value| Slots::of(module, definitions[value.index()]?);
    let joined = flows.joins_of(|value| slots_of(value).is_some());
    if joined.is_empty() {
        return Vec::new();
    }
    let mut homes = SecondaryMap::with_default(function.entry());
    for (id, block) in &function.blocks {
        block.definitions().for_each(|value| homes[value] = id);
    }
    let mut wanted = joined.clone();
    wanted.extend(joined.iter().flat_map(|param| flows.variables_into(param)));
    let mut lifetimes = Lifetimes::new(function, &wanted);

    let mut webs = Vec::new();
    for mut members in flows.groups(&joined) {
        let mut allocations = members.iter().filter_map(|member| definitions[member.index()]);
        let Some(first) = allocations.next() else { continue };
        let Some(slots) = Slots::of(module, first).filter(|slots| slots.count() <= MAX_SLOTS)
        else {
            continue;
        };
        let mut gains = false;
        let mut moves = |&member: &Value| {
            let is_joined = |param| joined.contains(param);
            let Some(lifetime) = lifetimes.of(member, homes[member], &slots, is_joined) else {
                return false;
            };
            gains |= is_joined(member) && lifetime.is_worth_removing();
            lifetimes
                .users(member)
                .iter()
                .all(|&id| hands_over(function, id, member, &lifetime, &joined))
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

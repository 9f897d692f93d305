//! Turns the fields of an object into variables for as long as it has not escaped, and allocates it
//! only on the paths where it does.
//!
//! An object that is stored in another escapes until that other is removed; the next run takes it.

use keelback_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Context;
use crate::edit::*;
use crate::lifetime::{Lifetime, Lifetimes, is_escape};
use crate::slots::{Slots, storage_of};

/// An object is left alone rather than be allocated in more places than this.
const MAX_COPIES: usize = 6;

struct Virtual {
    allocation: Inst,
    slots: Slots,
    variables: Vec<Value>,
    lifetime: Lifetime,
}

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    let allocations =
        sites(function).filter_map(|(site, it)| Some((site, it, Slots::of(cx.module, it)?)));
    let allocations: Vec<_> = allocations.collect();
    if allocations.is_empty() {
        return false;
    }

    let mut wanted = EntitySet::new();
    wanted.extend(allocations.iter().filter_map(|(_, inst, _)| inst.result));
    let mut lifetimes = Lifetimes::new(function, &wanted);
    let mut chosen = Vec::new();
    for ((home, _), allocation, slots) in allocations {
        let Some(object) = allocation.result else { continue };
        let Some(lifetime) = lifetimes.of(object, home, &slots, |_| false) else { continue };
        if lifetime.is_worth_removing() && lifetime.copies() <= MAX_COPIES {
            let allocation = allocation.clone();
            chosen.push((object, Virtual { allocation, slots, variables: Vec::new(), lifetime }));
        }
    }
    // One that another holds waits for the next run, when that store will be gone.
    let holders: FxHashSet<Value> = chosen.iter().map(|(object, _)| *object).collect();
    let mut held = EntitySet::new();
    for inst in function.insts().filter(|inst| matches!(inst.op, Op::SetField(_) | Op::SetItem(_)))
    {
        if inst.args[0].var().is_some_and(|holder| holders.contains(&holder)) {
            held.extend(inst.args.last().and_then(|value| value.var()));
        }
    }
    if chosen.iter().all(|(object, _)| held.contains(*object)) {
        // They hold each other, so one must go first.
        chosen.truncate(1);
    } else {
        chosen.retain(|(object, _)| !held.contains(*object));
    }
    if chosen.is_empty() {
        return false;
    }
    rewrite(function, cx.module, chosen);
    true
}

fn rewrite(function: &mut Function, module: &Module, mut chosen: Vec<(Value, Virtual)>) {
    let mut variables = Variables::default();
    for (object, it) in &mut chosen {
        variables.add(*object);
        let kinds =
            (0..it.slots.count()).map(|slot| storage_of(module, it.slots.location(slot)).kind());
        it.variables = kinds.map(|kind| variables.fresh(function, kind)).collect();
    }
    let objects: FxHashMap<Value, &Virtual> =
        chosen.iter().map(|(object, it)| (*object, it)).collect();
    for id in function.blocks.keys() {
        // Those that have escaped in this block.
        let mut real = Vec::new();
        for inst in std::mem::take(&mut function.blocks[id].insts) {
            let mut emit = Emitter::at_end(function, id, inst.pos);
            if let Some(it) = inst.result.and_then(|result| objects.get(&result)) {
                let zero =
                    |&variable: &Value| assign(variable, Operand::zero(emit.values[variable]));
                emit.insts.extend(it.variables.iter().map(zero));
                continue;
            }
            let mut accessed = None;
            for object in inst.args.iter().filter_map(|arg| arg.var()) {
                match objects.get(&object) {
                    Some(it) if !it.lifetime.starts_virtual(id) || real.contains(&object) => {}
                    Some(it) if is_escape(&inst, object, &it.slots) => {
                        it.allocate(&mut emit);
                        real.push(object);
                    }
                    Some(it) => accessed = Some(it),
                    None => {}
                }
            }
            match accessed {
                Some(it) => {
                    inst.result.into_iter().for_each(|result| variables.add(result));
                    it.access(module, &inst, &mut emit);
                }
                None => emit.insts.push(inst),
            }
        }
    }
    let mut middles = FxHashMap::default();
    for (_, it) in &chosen {
        for &(source, edge) in &it.lifetime.late_escapes {
            let block = match edge {
                Some(edge) => *middles
                    .entry((source, edge))
                    .or_insert_with(|| split_edge(function, source, edge)),
                None => source,
            };
            it.allocate(&mut Emitter::at_end(function, block, it.allocation.pos));
        }
    }
    variables.restore(function);
}

impl Virtual {
    fn allocate(&self, emit: &mut Emitter) {
        emit.insts.push(self.allocation.clone());
        let object = self.allocation.result.map_or(Operand::Null, Operand::Var);
        for (slot, &variable) in self.variables.iter().enumerate() {
            let (op, args) = self.slots.store(slot, object, variable.into());
            emit.effect(op, &args);
        }
    }

    fn access(&self, module: &Module, inst: &Inst, emit: &mut Emitter) {
        let (Op::New(ty) | Op::NewArray(ty)) = self.allocation.op else { return };
        let result = match (inst.op, self.slots.find(inst)) {
            (Op::SetField(_) | Op::SetItem(_), Some(slot)) => {
                let storage = storage_of(module, self.slots.location(slot));
                let value = emit.truncate(inst.args[inst.args.len() - 1], storage);
                return emit.insts.push(assign(self.variables[slot], value));
            }
            (_, Some(slot)) => self.variables[slot].into(),
            (Op::Length, _) => Operand::Int(self.slots.count() as i64),
            (Op::TypeOf, _) => Operand::Int(ty.as_u32().into()),
            (Op::IsInstance(of), _) => {
                Operand::Int(module.subtypes(of).contains(&ty.as_u32()).into())
            }
            // Nothing else can be an object that has not escaped.
            (Op::Scalar(op), _) => {
                Operand::Int(((inst.args[0] == inst.args[1]) == (op == Scalar::RefEq)).into())
            }
            _ => {
                for &variable in &self.variables {
                    if emit.values[variable] == Kind::Ref {
                        emit.effect(Op::KeepAlive, &[variable.into()]);
                    }
                }
                return;
            }
        };
        emit.insts.extend(inst.result.map(|variable| assign(variable, result)));
    }
}

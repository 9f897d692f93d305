//! Passes and returns small objects by their fields, at calls that were too dear to inline.
//!
//! One side of the call loads the fields and the other makes a new object of them, and
//! `remove-mallocs` then removes both objects. A function has one result, so any further fields
//! come back in a prebuilt object, which the caller reads before anything else can run.

use keelback_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Knowledge;
use crate::edit::*;
use crate::slots::{Slots, all_fields};

const MAX_FIELDS: usize = 4;

/// A parameter by its index, or the result.
type Port = (FuncId, Option<usize>);

/// What must hold for a port to be unboxed.
#[derive(Default)]
struct Demands {
    /// The type of the objects that are allocated for it.
    ty: Option<TypeId>,
    /// The ports that it takes objects from or gives them to, which must be unboxed with it.
    peers: Vec<Port>,
    is_refused: bool,
    /// How many more callers only look inside the result than keep it.
    gain: i32,
}

/// The ports that are unboxed, with the types of their objects.
type Chosen = FxHashMap<Port, TypeId>;

/// Returns the functions that it changed.
pub fn run(module: &mut Module) -> EntitySet<FuncId> {
    let chosen = choose(module, &Knowledge::of(module));
    let mut types: Vec<TypeId> =
        chosen.iter().filter(|(port, _)| port.1.is_none()).map(|(_, &ty)| ty).collect();
    types.sort_unstable();
    types.dedup();
    let area =
        |ty| (ty, module.objects.push(Object { ty, contents: Contents::Fields(Vec::new()) }));
    let areas = types.into_iter().map(area).collect();
    let mut functions = std::mem::take(&mut module.functions);
    let rewriter = Rewriter { module, chosen, areas };
    let mut changed = EntitySet::new();
    changed.extend(
        functions.iter_mut().filter_map(|(id, it)| rewriter.function(id, it).then_some(id)),
    );
    module.functions = functions;
    changed
}

fn choose(module: &Module, known: &Knowledge) -> Chosen {
    let mut demands: FxHashMap<Port, Demands> = FxHashMap::default();
    module.functions.iter().for_each(|(id, function)| survey(id, function, &mut demands));
    let mut chosen = Chosen::default();
    let mut pending: Vec<Port> = demands.keys().copied().collect();
    let mut seen = FxHashSet::default();
    while let Some(start) = pending.pop() {
        let (mut group, mut next) = (Vec::new(), vec![start]);
        while let Some(port) = next.pop() {
            if seen.insert(port) {
                group.push(port);
                next.extend(&demands[&port].peers);
            }
        }
        let Some(ty) = group.iter().find_map(|port| demands[port].ty) else { continue };
        let fields: Vec<FieldId> = all_fields(module, ty).collect();
        let refs = fields.iter().filter(|&&it| module.fields[it].storage == Storage::Ref).count();
        let suits = |port @ (id, param): &Port| {
            let stays = |&field| !known.clobbers(Op::Call(*id), Location::Field(field));
            !demands[port].is_refused
                && demands[port].ty.is_none_or(|other| other == ty)
                && known.call_counts[*id].is_some_and(|count| count > 0)
                // A reference in the prebuilt object would need a barrier, and never die.
                && if param.is_some() { fields.iter().all(stays) } else { refs <= 1 }
        };
        let gain: i32 = group.iter().map(|port| demands[port].gain).sum();
        if (1..=MAX_FIELDS).contains(&fields.len())
            && module.types[ty].finalizer().is_none()
            && group.iter().all(suits)
            && (gain > 0 || start.1.is_some())
        {
            chosen.extend(group.into_iter().map(|port| (port, ty)));
        }
    }
    chosen
}

/// The values that a function uses other than by looking inside them.
#[derive(Default)]
struct Uses {
    passed: EntitySet<Value>,
    returned: EntitySet<Value>,
    /// In any other way.
    kept: EntitySet<Value>,
}

impl Uses {
    fn of(function: &Function) -> Uses {
        let mut uses = Uses::default();
        for block in function.blocks.values() {
            block.insts.iter().for_each(|inst| uses.add(inst));
            let returns = matches!(block.exit, Exit::Return(_));
            let by_exit = if returns { &mut uses.returned } else { &mut uses.kept };
            by_exit.extend(block.exit.operands().filter_map(|operand| operand.var()));
        }
        uses
    }

    fn add(&mut self, inst: &Inst) {
        let needs_identity = match inst.op {
            Op::Scalar(_) => !inst.args.contains(&Operand::Null),
            op => op == Op::KeepAlive,
        };
        for (index, arg) in inst.args.iter().enumerate() {
            if matches!(inst.op, Op::Call(_)) {
                self.passed.extend(arg.var());
            } else if needs_identity || !Slots::only_accesses(inst, index) {
                self.kept.extend(arg.var());
            }
        }
    }
}

fn survey(id: FuncId, function: &Function, demands: &mut FxHashMap<Port, Demands>) {
    let (definitions, Uses { passed, returned, kept }) =
        (definitions(function), Uses::of(function));
    let is_ref = |operand: Operand| function.kind_of(operand) == Kind::Ref;
    let param_of =
        |operand: Operand| function.params().iter().position(|&it| Some(it) == operand.var());
    let mut feed = |port: Port, operand: Operand, peer: Option<Port>| {
        let made = operand.var().and_then(|value| definitions[value.index()]).map(|inst| inst.op);
        let own = demands.entry(port).or_default();
        match (made, peer) {
            (Some(Op::New(ty)), _) => own.is_refused |= *own.ty.get_or_insert(ty) != ty,
            (_, Some(peer)) => {
                own.peers.push(peer);
                demands.entry(peer).or_default().peers.push(port);
            }
            _ => own.is_refused = true,
        }
    };
    for block in function.blocks.values() {
        for inst in &block.insts {
            let Op::Call(callee) = inst.op else { continue };
            for (index, &arg) in inst.args.iter().enumerate().filter(|&(_, &arg)| is_ref(arg)) {
                feed((callee, Some(index)), arg, param_of(arg).map(|own| (id, Some(own))));
            }
        }
        if let Exit::Return(Some(result)) = block.exit {
            let alone = result.var().filter(|&it| !kept.contains(it) && !passed.contains(it));
            let peer = match alone.and_then(|value| definitions[value.index()]).map(|it| it.op) {
                Some(Op::Call(callee)) => Some((callee, None)),
                _ => None,
            };
            feed((id, None), alone.map_or(Operand::Null, Operand::Var), peer);
        }
    }
    for (index, &param) in function.params().iter().enumerate() {
        if kept.contains(param) || returned.contains(param) {
            demands.entry((id, Some(index))).or_default().is_refused = true;
        }
    }
    for inst in function.insts() {
        if let (Op::Call(callee), Some(result)) =
            (inst.op, inst.result.filter(|&it| !returned.contains(it)))
        {
            let is_kept = kept.contains(result) || passed.contains(result);
            demands.entry((callee, None)).or_default().gain += if is_kept { -1 } else { 1 };
        }
    }
}

struct Rewriter<'a> {
    module: &'a Module,
    chosen: Chosen,
    areas: FxHashMap<TypeId, ObjectId>,
}

impl Rewriter<'_> {
    /// A reference comes first, so that it is the one in the register.
    fn fields(&self, ty: TypeId) -> Vec<(FieldId, Kind)> {
        let kinds =
            all_fields(self.module, ty).map(|it| (it, self.module.fields[it].storage.kind()));
        let mut fields: Vec<_> = kinds.collect();
        fields.sort_by_key(|&(_, kind)| kind != Kind::Ref);
        fields
    }

    fn unpack(&self, emit: &mut Emitter, ty: TypeId, object: Operand) -> Vec<Operand> {
        self.fields(ty)
            .into_iter()
            .map(|(field, kind)| emit.value(Op::GetField(field), &[object], kind))
            .collect()
    }

    fn pack(&self, emit: &mut Emitter, ty: TypeId, object: Value, values: &[Operand]) {
        emit.insts.push(inst(Op::New(ty), &[], Some(object), emit.pos));
        for ((field, _), &value) in self.fields(ty).into_iter().zip(values) {
            emit.effect(Op::SetField(field), &[object.into(), value]);
        }
    }

    fn function(&self, id: FuncId, function: &mut Function) -> bool {
        let size = function.values.len();
        let mut variables = Variables::default();
        let calls: Vec<Site> =
            sites(function).filter(|(_, it)| matches!(it.op, Op::Call(_))).map(|it| it.0).collect();
        calls.into_iter().rev().for_each(|site| self.call(function, site, &mut variables));
        self.params(id, function);
        if let Some(&ty) = self.chosen.get(&(id, None)) {
            function.result = Some(self.fields(ty)[0].1);
            function.blocks.keys().for_each(|block| self.exit(function, block, ty));
        }
        variables.restore(function);
        let changed = function.values.len() != size;
        compact(function);
        changed
    }

    fn params(&self, id: FuncId, function: &mut Function) {
        let entry = function.entry();
        let (mut params, mut insts) = (Vec::new(), Vec::new());
        let mut emit =
            Emitter { values: &mut function.values, insts: &mut insts, pos: PosId::UNKNOWN };
        for (index, &param) in function.blocks[entry].params.iter().enumerate() {
            let Some(&ty) = self.chosen.get(&(id, Some(index))) else {
                params.push(param);
                continue;
            };
            let first = params.len();
            params.extend(self.fields(ty).into_iter().map(|(_, kind)| emit.values.push(kind)));
            let values: Vec<Operand> = params[first..].iter().map(|&it| it.into()).collect();
            self.pack(&mut emit, ty, param, &values);
        }
        function.blocks[entry].params = params;
        function.blocks[entry].insts.splice(0..0, insts);
    }

    fn exit(&self, function: &mut Function, block: BlockId, ty: TypeId) {
        let Exit::Return(Some(object)) = function.blocks[block].exit else { return };
        let mut emit = Emitter::at_end(function, block, PosId::UNKNOWN);
        let values = self.unpack(&mut emit, ty, object);
        for ((field, _), &value) in self.fields(ty).into_iter().zip(&values).skip(1) {
            emit.effect(Op::SetField(field), &[Operand::Object(self.areas[&ty]), value]);
        }
        function.blocks[block].exit = Exit::Return(Some(values[0]));
    }

    fn call(&self, function: &mut Function, (id, index): Site, variables: &mut Variables) {
        let mut call = function.blocks[id].insts[index].clone();
        let Op::Call(callee) = call.op else { return };
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let mut emit = Emitter { values: &mut function.values, insts: &mut before, pos: call.pos };
        for (at, arg) in std::mem::take(&mut call.args).into_iter().enumerate() {
            let ty = self.chosen.get(&(callee, Some(at)));
            call.args.extend(ty.map_or(vec![arg], |&ty| self.unpack(&mut emit, ty, arg)));
        }
        if let (Some(&ty), Some(object)) = (self.chosen.get(&(callee, None)), call.result) {
            variables.add(object);
            emit.insts.push(assign(object, Operand::Null));
            emit.insts = &mut after;
            let mut values = self.unpack(&mut emit, ty, Operand::Object(self.areas[&ty]));
            call.result = Some(emit.values.push(self.fields(ty)[0].1));
            values.splice(..1, call.result.map(Operand::Var));
            self.pack(&mut emit, ty, object, &values);
        }
        if !after.is_empty() && function.blocks[id].caught_call() == Some(index) {
            let middle = split_edge(function, id, 0);
            function.blocks[middle].insts.append(&mut after);
        }
        function.blocks[id]
            .insts
            .splice(index..=index, before.into_iter().chain([call]).chain(after));
    }
}

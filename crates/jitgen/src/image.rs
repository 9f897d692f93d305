//! Decides what traces look inside, and writes the blob for all that the portals reach that way.

use indexmap::IndexSet;
use keelback_ir::analysis::{CallGraph, Effects, LocationSet};
use keelback_ir::*;
use keelback_jitcode::{self as jitcode, Call, Callee, Image, Literal, encode};
use keelback_trace::{CallId, Locations, Purity};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::assemble::assemble;
use crate::build::Builder;
use crate::policy::{Policy, opaque_loop, policy};
use crate::portal::Portal;
use crate::tables::{describe_heap, stored_by};

type Set<T> = IndexSet<T, FxBuildHasher>;

pub fn write(module: &mut Module, portals: &[Portal]) -> JitImage {
    let allocators = add_allocators(module);
    let graph = CallGraph::of(module);
    let mut writer = Writer {
        module,
        portals,
        allocators,
        effects: Effects::of(module, &graph),
        runs_portals: portal_runners(&graph, portals),
        graph,
        image: Image::default(),
        exports: Set::default(),
        calls: Set::default(),
        codes: Set::default(),
        callees: FxHashMap::default(),
        location_sets: Set::default(),
        dispatch_tables: Set::default(),
        lookup_tables: Set::default(),
        stored: Set::default(),
    };
    describe_heap(module, &mut writer.image);
    writer.image.portals = vec![None; module.drivers.len()];
    for portal in portals {
        writer.image.portals[portal.driver.index()] = Some(writer.describe_portal(portal));
    }
    let mut codes = Vec::new();
    while let Some(&function) = writer.codes.get_index(writer.image.codes.len()) {
        writer.image.codes.push(codes.len() as u32);
        encode(&assemble(&mut writer, function), &mut codes);
    }
    writer.finish(&codes)
}

/// A function that makes each type with a finalizer, since traces never keep one virtual.
fn add_allocators(module: &mut Module) -> FxHashMap<TypeId, FuncId> {
    let mut allocators = FxHashMap::default();
    for (id, ty) in module.types.iter().filter(|(_, ty)| ty.finalizer().is_some()) {
        let mut function = Function::new(format!("new {}", ty.name), &[], Some(Kind::Ref));
        function.attributes.dont_look_inside = true;
        let entry = function.entry();
        let mut builder = Builder::at(&mut function, entry, PosId::UNKNOWN);
        let object = builder.inst(Op::New(id), &[], Some(Kind::Ref));
        builder.exit(Exit::Return(object));
        allocators.insert(id, module.functions.push(function));
    }
    allocators
}

fn portal_runners(graph: &CallGraph, portals: &[Portal]) -> EntitySet<FuncId> {
    let mut runners = EntitySet::new();
    portals.iter().for_each(|portal| _ = runners.insert(portal.function));
    for group in graph.components() {
        let reached = group.iter().flat_map(|&member| graph.callees(member).chain([member]));
        if reached.into_iter().any(|function| runners.contains(function)) {
            group.into_iter().for_each(|member| _ = runners.insert(member));
        }
    }
    runners
}

/// Each set gives its members the indices by which the blob names them.
pub struct Writer<'a> {
    pub module: &'a Module,
    portals: &'a [Portal],
    allocators: FxHashMap<TypeId, FuncId>,
    graph: CallGraph,
    effects: Effects,
    runs_portals: EntitySet<FuncId>,
    image: Image,
    exports: Set<Export>,
    calls: Set<Export>,
    codes: Set<FuncId>,
    callees: FxHashMap<FuncId, Callee>,
    location_sets: Set<LocationSet>,
    dispatch_tables: Set<TableId>,
    lookup_tables: Set<TableId>,
    stored: Set<Location>,
}

fn index_in<T: std::hash::Hash + Eq>(set: &mut Set<T>, member: T) -> u32 {
    set.insert_full(member).0 as u32
}

impl<'a> Writer<'a> {
    fn finish(mut self, codes: &[u8]) -> JitImage {
        let translate = |location| match location {
            Location::Raw => keelback_trace::Location::RAW,
            Location::Field(field) => keelback_trace::Location::field(field),
            Location::Items(ty) => keelback_trace::Location::items(ty),
        };
        let words = |set: &LocationSet| Locations::from_iter(set.iter().map(translate)).0.to_vec();
        self.image.location_sets = self.location_sets.iter().map(words).collect();
        let positions = self.module.positions.len();
        let mut jit =
            JitImage { exports: Vec::from_iter(self.exports), positions, ..JitImage::default() };
        encode(&self.image, &mut jit.blob);
        jit.blob.extend(codes);
        for location in self.stored {
            match location {
                Location::Field(field) => jit.stored_fields.push(field),
                Location::Items(ty) => jit.stored_arrays.push(ty),
                Location::Raw => {}
            }
        }
        jit
    }

    pub fn portal(&self, function: FuncId) -> Option<&'a Portal> {
        self.portals.iter().find(|portal| portal.function == function)
    }

    pub fn greens(&self, portal: &Portal) -> usize {
        self.module.drivers[portal.driver].greens.len()
    }

    fn describe_portal(&mut self, portal: &Portal) -> jitcode::Portal {
        let (module, driver) = (self.module, &self.module.drivers[portal.driver]);
        let function = &module.functions[portal.function];
        let compiled = self.call(portal.function);
        let params = &mut self.image.calls[compiled.index()].params;
        let variables = params.clone();
        params.insert(0, Kind::Int);
        let overflow = module.stack_overflow.filter(|_| function.attributes.overflow_raises);
        let has_loop_headers = !portal.loop_header_owners(module).is_empty();
        jitcode::Portal {
            name: driver.name.clone(),
            variables,
            greens: driver.greens.len() as u32,
            string_greens: driver.string_greens.iter().map(|&index| index as u32).collect(),
            result: function.result,
            virtualizable: driver.virtualizable.map(|index| index as u32),
            code: index_in(&mut self.codes, portal.function),
            compiled,
            has_loop_headers,
            is_plain_loop: !has_loop_headers && portal.is_plain_loop(module),
            get_printable_location: driver.get_printable_location.map(|it| self.call(it)),
            should_unroll_one_iteration: driver.should_unroll_one_iteration.map(|it| self.call(it)),
            can_never_inline: driver.can_never_inline.map(|it| self.call(it)),
            confirm_enter_jit: driver.confirm_enter_jit.map(|it| self.call(it)),
            stack_overflow: overflow.map(|it| index_in(&mut self.exports, Export::Object(it))),
        }
    }

    pub fn literal(&mut self, operand: Operand) -> Literal {
        match operand {
            Operand::Int(value) => Literal::Int(value),
            Operand::Float(bits) => Literal::Float(bits),
            Operand::Null => Literal::Null,
            Operand::Object(id) => Literal::Object(index_in(&mut self.exports, Export::Object(id))),
            Operand::Var(_) => unreachable!("a variable is no literal"),
        }
    }

    /// Notes an operation on memory, and says whether tracing it can take a guard.
    pub fn note_access(&mut self, op: Op) -> bool {
        self.stored.extend(stored_by(op));
        let traits = |field: FieldId| self.image.fields[field.index()].1;
        match op {
            Op::TypeOf => true,
            Op::GetField(field) => traits(field).quasi_immutable || traits(field).virtualizable,
            Op::SetField(field) => traits(field).virtualizable,
            Op::GetItem(ty) | Op::SetItem(ty) => self.image.virtualizable_arrays.contains(&ty),
            _ => false,
        }
    }

    pub fn allocator(&mut self, ty: TypeId) -> Option<Callee> {
        self.allocators.get(&ty).copied().map(|function| self.callee(function))
    }

    pub fn lookup_table(&mut self, id: TableId) -> u32 {
        if self.lookup_tables.insert(id) {
            let table = &self.module.tables[id];
            let entries = table.constants().iter().map(|&entry| self.literal(entry)).collect();
            self.image.lookup_tables.push(jitcode::Table { first: table.first, entries });
        }
        index_in(&mut self.lookup_tables, id)
    }

    pub fn dispatch_table(&mut self, id: TableId) -> u32 {
        let Table { first, entries } = &self.module.tables[id];
        if let (true, Entries::Functions(functions)) = (self.dispatch_tables.insert(id), entries) {
            let entries = functions.iter().map(|entry| entry.map(|it| self.callee(it))).collect();
            self.image.dispatch_tables.push(jitcode::Table { first: *first, entries });
        }
        index_in(&mut self.dispatch_tables, id)
    }

    pub fn callee(&mut self, id: FuncId) -> Callee {
        if let Some(&callee) = self.callees.get(&id) {
            return callee;
        }
        let function = &self.module.functions[id];
        let callee = match (self.portal(id), function.attributes.role.as_deref()) {
            (Some(portal), _) => Callee::Portal(portal.driver.as_u32()),
            (_, Some("conditional_call")) if !function.params().is_empty() => {
                let follows = matches!(policy(self.module, function), Policy::Follow);
                let code = follows.then(|| index_in(&mut self.codes, id));
                Callee::Conditional { code, compiled: self.call(id) }
            }
            (_, Some("conditional_call_elidable")) if self.can_return_first_param(function) => {
                Callee::ConditionalValue(self.call(id))
            }
            (_, Some("not_in_trace")) if function.result.is_none() => {
                Callee::Unrecorded(self.call(id))
            }
            _ => match policy(self.module, function) {
                Policy::Follow => {
                    // Anything else is too short to be worth keeping a compiled copy of.
                    let compiled = self.graph.is_recursive(id).then(|| self.call(id));
                    Callee::Inline { code: index_in(&mut self.codes, id), compiled }
                }
                Policy::FollowIfBounded(_) => {
                    Callee::Bounded { code: index_in(&mut self.codes, id), compiled: self.call(id) }
                }
                Policy::Call => Callee::Residual(self.call(id)),
            },
        };
        self.callees.insert(id, callee);
        callee
    }

    fn can_return_first_param(&self, function: &Function) -> bool {
        function.params().first().is_some_and(|&it| Some(function.values[it]) == function.result)
    }

    pub fn native(&mut self, native: Native) -> Callee {
        Callee::Residual(self.add_call(Export::Native(native), |this| {
            let (info, signature) =
                (native.info(), Op::Native(native).signature(this.module, None));
            Call {
                name: info.name.into(),
                role: info.name.into(),
                params: signature.params.unwrap_or_default().to_vec(),
                result: signature.result,
                can_collect: info.effect.can_collect(),
                ..this.describe_leaf(info.effect.is_pure())
            }
        }))
    }

    pub fn c_function(&mut self, id: CFuncId, params: Vec<Kind>, result: Option<Kind>) -> Callee {
        let describe = |this: &mut Self| Call {
            name: id.to_string(),
            params,
            result,
            ..this.describe_leaf(false)
        };
        Callee::Residual(self.add_call(Export::C(id), describe))
    }

    fn call(&mut self, id: FuncId) -> CallId {
        self.add_call(Export::Function(id), |this| this.describe_call(id))
    }

    fn add_call(&mut self, export: Export, describe: impl FnOnce(&mut Self) -> Call) -> CallId {
        let (index, is_new) = self.calls.insert_full(export);
        if is_new {
            let call = Call { export: index_in(&mut self.exports, export), ..describe(self) };
            self.image.calls.push(call);
        }
        CallId::new(index)
    }

    /// A function from outside the program, which at most uses raw memory.
    fn describe_leaf(&mut self, is_pure: bool) -> Call {
        let touched = LocationSet::union((!is_pure).then_some(Location::Raw), []);
        let touched = index_in(&mut self.location_sets, touched);
        let purity = if is_pure { Purity::Elidable } else { Purity::Impure };
        Call { purity, folds: is_pure, reads: touched, writes: touched, ..Call::default() }
    }

    fn describe_call(&mut self, id: FuncId) -> Call {
        let (function, summary) = (&self.module.functions[id], self.effects.function(id));
        let only_reads = summary.writes.is_empty() && !summary.is_pinned && !summary.can_collect;
        let purity = match function.attributes {
            Attributes { elidable: true, .. } => Purity::Elidable,
            Attributes { loop_invariant: true, .. } => Purity::LoopInvariant,
            _ if only_reads => Purity::ReadOnly,
            _ => Purity::Impure,
        };
        let Image { types, fields, .. } = &self.image;
        let is_immutable = |location| match location {
            Location::Raw => false,
            Location::Field(field) => fields[field.index()].0.immutable,
            Location::Items(ty) => {
                matches!(
                    types[ty.index()].shape,
                    keelback_trace::Shape::Array { immutable: true, .. }
                )
            }
        };
        let is_quasi_immutable = |location| match location {
            Location::Field(field) => fields[field.index()].1.quasi_immutable,
            _ => false,
        };
        Call {
            name: function.name.clone(),
            role: function.attributes.role.clone().unwrap_or_default(),

            params: function.params().iter().map(|&param| function.values[param]).collect(),
            result: function.result,
            purity,
            folds: purity == Purity::Elidable
                || only_reads && summary.reads.iter().all(is_immutable),
            loops_at: opaque_loop(self.module, function)
                .filter(|_| self.portal(id).is_none())
                .map_or(0, PosId::as_u32),

            can_invalidate: summary.writes.iter().any(is_quasi_immutable),
            runs_portals: self.runs_portals.contains(id),
            reads: index_in(&mut self.location_sets, summary.reads.clone()),
            writes: index_in(&mut self.location_sets, summary.writes.clone()),
            ..Call::default()
        }
    }
}

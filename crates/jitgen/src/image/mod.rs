//! Writes the blob, for all that traces can reach from the portals.

mod calls;

use indexmap::IndexSet;

use keelback_ir::analysis::{CallGraph, Effects, LocationSet};
use keelback_ir::*;
use keelback_jitcode::{self as jitcode, Callee, Image, Literal, encode};
use keelback_trace::Locations;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::assemble::assemble;
use crate::build::Builder;

use crate::portal::Portal;
use crate::tables::{describe_heap, stored_by};

type Set<T> = IndexSet<T, FxBuildHasher>;

pub fn write(module: &mut Module, portals: &[Portal]) -> JitImage {
    let allocators = add_allocators(module);
    let graph = CallGraph::of(module);
    let runs_portals = calls::portal_runners(&graph, portals);
    let mut finalizers = module.types.values().filter_map(Type::finalizer);
    let mut writer = Writer {
        module,
        portals,
        allocators,
        effects: Effects::of(module, &graph),
        finalizers_run_portals: finalizers.any(|it| runs_portals.contains(it)),
        runs_portals,
        sees_deaths: module.sees_deaths(),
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

/// Each set gives its members the indices by which the blob names them.
pub struct Writer<'a> {
    pub module: &'a Module,
    portals: &'a [Portal],
    allocators: FxHashMap<TypeId, FuncId>,
    graph: CallGraph,
    effects: Effects,
    runs_portals: EntitySet<FuncId>,
    finalizers_run_portals: bool,
    sees_deaths: bool,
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
}

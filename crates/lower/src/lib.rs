//! From the typed terms of a [`Program`] to the IR.
//!
//! This is where types become layouts, calls through sets of functions become tables, and each
//! check becomes either a trap or an exception, once and for all later stages. The code that comes
//! out is naive; the optimiser tidies it.

mod arithmetic;
mod builder;
mod c;
mod conversions;
mod dispatch;
mod entry_points;
mod exposure;
mod functions;
mod generators;
mod hints;
mod layouts;
mod messages;
mod objects;
mod prebuilt;
mod sequences;
mod terms;

use indexmap::IndexSet;
use keelback_diagnostics::{Diagnostic, Location};
use keelback_flow::World;
use keelback_host::Host;
use keelback_infer::{InstanceId, Program};
use keelback_ir::{FuncId, Function, Module, PosId, Position, Table, TableId};
use rustc_hash::FxHashMap;

struct Lowering<'p, 'h> {
    program: &'p Program,
    world: World<'h>,
    module: Module,
    layouts: layouts::Layouts,
    prebuilt: prebuilt::Prebuilt,
    exposure: exposure::Exposure,
    functions: FxHashMap<InstanceId, FuncId>,
    /// Adaptors for dispatch tables, by their code.
    thunks: FxHashMap<Function, FuncId>,
    tables: FxHashMap<Table, TableId>,
    lowered_tables: dispatch::LoweredTables,
    positions: FxHashMap<Position, PosId>,
    c: c::Needs,
    /// The place that is being lowered, if it is in the user's source.
    location: Option<Location>,
    diagnostics: IndexSet<Diagnostic>,
    hint_warnings: Vec<Diagnostic>,
}

pub struct Output {
    pub module: Module,
    /// Warnings about its constants, and any error in its C code.
    pub diagnostics: Vec<Diagnostic>,
    /// These matter only to a build with a JIT.
    pub hint_warnings: Vec<Diagnostic>,
}

pub fn lower(program: &Program, host: &mut dyn Host) -> Output {
    let mut lowering = Lowering {
        program,
        world: World::new(host),
        module: Module::default(),
        layouts: Default::default(),
        prebuilt: Default::default(),
        exposure: exposure::Exposure::of(program),
        functions: FxHashMap::default(),
        thunks: FxHashMap::default(),
        tables: FxHashMap::default(),
        lowered_tables: Default::default(),
        positions: FxHashMap::default(),
        c: Default::default(),
        location: None,
        diagnostics: IndexSet::new(),
        hint_warnings: program.warnings.clone(),
    };
    lowering.lay_out_classes();
    program.reachable.iter().for_each(|&instance| lowering.declare(instance));
    program.reachable.iter().for_each(|&instance| lowering.define(instance));

    lowering.add_entry_points();
    lowering.fill_prebuilt_objects();
    let error = lowering.add_c_code().err();
    lowering.diagnostics.extend(error);
    if cfg!(debug_assertions)
        && let Err(error) = keelback_ir::verify(&lowering.module)
    {
        panic!("lowering made a malformed module: {error}");
    }
    let Lowering { module, diagnostics, hint_warnings, .. } = lowering;
    Output { module, diagnostics: diagnostics.into_iter().collect(), hint_warnings }
}

impl Lowering<'_, '_> {
    fn table(&mut self, table: Table) -> TableId {
        *self.tables.entry(table).or_insert_with_key(|table| self.module.tables.push(table.clone()))
    }

    fn position(&mut self, position: Position) -> PosId {
        *self
            .positions
            .entry(position)
            .or_insert_with_key(|key| self.module.positions.push(key.clone()))
    }
}

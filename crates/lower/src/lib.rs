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
mod exposure;
mod functions;
mod generators;
mod hints;
mod layouts;
mod messages;
mod objects;
mod prebuilt;
mod roots;
mod sequences;
mod terms;

use keelback_diagnostics::Diagnostic;
use keelback_flow::World;
use keelback_host::Host;
use keelback_infer::{InstanceId, Program};
use keelback_ir::{FuncId, Module, PosId, Position, Table, TableId};
use rustc_hash::FxHashMap;

struct Lowering<'p, 'h> {
    program: &'p Program,
    world: World<'h>,
    module: Module,
    layouts: layouts::Layouts,
    prebuilt: prebuilt::Prebuilt,
    exposure: exposure::Exposure,
    functions: FxHashMap<InstanceId, FuncId>,
    /// Adaptors for dispatch tables, by their text.
    thunks: FxHashMap<String, FuncId>,
    tables: FxHashMap<Table, TableId>,
    positions: FxHashMap<Position, PosId>,
    c: c::Needs,
    warnings: Vec<Diagnostic>,
}

/// The module, with warnings about the program's JIT hints and any error in its C code.
pub fn lower(program: &Program, host: &mut dyn Host) -> (Module, Vec<Diagnostic>) {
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
        positions: FxHashMap::default(),
        c: Default::default(),
        warnings: program.warnings.clone(),
    };
    lowering.lay_out_classes();
    program.reachable.iter().for_each(|&instance| lowering.declare(instance));
    program.reachable.iter().for_each(|&instance| lowering.define(instance));
    lowering.add_roots();
    lowering.fill_prebuilt_objects();
    let error = lowering.add_c_code().err();
    lowering.warnings.extend(error);
    if cfg!(debug_assertions)
        && let Err(error) = keelback_ir::verify(&lowering.module)
    {
        panic!("lowering made a malformed module: {error}");
    }
    (lowering.module, lowering.warnings)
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

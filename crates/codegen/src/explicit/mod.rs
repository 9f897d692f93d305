//! From the IR to the low-level form, in one walk over each function.
//!
//! The walk goes through the blocks in reverse postorder with a [`frame::Path`], which says where
//! each value is at that point. The analyses that it needs come first, in a [`plan::Plan`].

mod allocation;
mod barriers;
mod calls;
mod control;
mod division;
mod frame;
mod operations;
mod plan;
mod slots;

use std::mem::offset_of;

use keelback_abi::state::State;
use keelback_ir::analysis::{CallGraph, Effects};
use keelback_ir::{self as ir, EntityRef, EntitySet, Failure, Layout, Module, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::data::Addresses;
use crate::lir::{self, *};
use crate::{Backend, Error, Options};

/// The longest part of a function's name that its symbol keeps.
const MAX_SYMBOL_LENGTH: usize = 120;

/// A module, with what is known of it as a whole.
pub struct Program<'a> {
    pub module: &'a Module,
    pub entry: FuncId,
    pub layout: Layout,
    pub addresses: Addresses,
    pub effects: Effects,
    pub options: &'a Options,
    calls: CallGraph,
    /// An order of the functions. Every cycle has a call that does not go down it.
    ranks: SecondaryMap<FuncId, usize>,
    /// The functions that return an exception: those that can raise, and those that are called
    /// through the same pointer as one that can.
    returns_exception: EntitySet<FuncId>,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, options: &'a Options) -> Result<Program<'a>, Error> {
        let entry = module.entry.ok_or(Error::NoEntry)?;
        let layout = Layout::of(module);
        let addresses = Addresses::of(module, &layout)?;
        let calls = CallGraph::of(module);
        let effects = Effects::of(module, &calls);
        let mut ranks = SecondaryMap::new();
        calls.components().flatten().enumerate().for_each(|(rank, id)| ranks[id] = rank);
        let raisers = module.functions.keys().filter(|&id| effects.function(id).can_raise);
        let tables = module.tables.iter().filter(|&(id, _)| effects.table(id).can_raise);
        let mut returns_exception = EntitySet::new();
        for id in raisers.chain(tables.flat_map(|(_, table)| table.functions())).chain([entry]) {
            returns_exception.insert(id);
        }
        Ok(Program {
            module,
            entry,
            layout,
            addresses,
            effects,
            options,
            calls,
            ranks,
            returns_exception,
        })
    }

    /// Whether every value waits out a call in the frame, and not only the references that a
    /// collection may move. Cranelift's allocator gives up on a long range after two splits and
    /// leaves it in memory throughout, so it is handed ranges that no call interrupts.
    fn spills(&self) -> bool {
        self.options.backend == Backend::Cranelift
    }

    /// Readable, unique, and safe in any tool's syntax.
    pub fn symbol(&self, id: FuncId) -> String {
        let name = self.module.functions[id].name.chars().take(MAX_SYMBOL_LENGTH);
        let safe = |c: char| if c.is_ascii_alphanumeric() || c == '.' { c } else { '_' };
        format!("py.{}.{}", name.map(safe).collect::<String>(), id.index())
    }

    pub fn results(&self, id: FuncId) -> SmallVec<[Type; 2]> {
        results(self.module.functions[id].result, self.returns_exception.contains(id))
    }

    pub fn lower(&self, id: FuncId) -> lir::Function {
        let function = &self.module.functions[id];
        let plan = plan::Plan::of(self, function);
        Lowering {
            program: self,
            id,
            function,
            plan: &plan,
            out: Builder::new(self.symbol(id), self.results(id)),
            values: SecondaryMap::with_default(Operand::Int(0)),
            path: frame::Path::default(),
            block: function.entry(),
            index: 0,
            arrivals: SecondaryMap::new(),
            loop_headers: FxHashMap::default(),
            traps: FxHashMap::default(),
            unwinders: [None; 2],
            reserved: Operand::Int(0),
            exception: Operand::Int(0),
        }
        .run()
    }
}

fn results(result: Option<ir::Kind>, with_exception: bool) -> SmallVec<[Type; 2]> {
    result.map(Type::from).into_iter().chain(with_exception.then_some(Type::Word)).collect()
}

struct Lowering<'a> {
    program: &'a Program<'a>,
    id: FuncId,
    function: &'a ir::Function,
    plan: &'a plan::Plan,
    out: Builder,
    /// What has become of each value that has no slot.
    values: SecondaryMap<Value, Operand>,
    path: frame::Path,
    /// The IR block that is being lowered, and the instruction there.
    block: BlockId,
    index: usize,
    /// The edges so far to each IR block that is yet to be lowered.
    arrivals: SecondaryMap<BlockId, Vec<frame::Arrival>>,
    loop_headers: FxHashMap<BlockId, frame::Join>,
    traps: FxHashMap<(Failure, PosId), BlockId>,
    /// The blocks that pass an exception on, without and with a shadow frame to pop.
    unwinders: [Option<BlockId>; 2],
    /// The next free byte of those that an earlier allocation in the block took from the nursery.
    reserved: Operand,
    /// What the last call raised.
    exception: Operand,
}

/// The fields of the [`State`].
mod state {
    use super::*;

    const fn field(offset: usize, storage: Storage) -> Place {
        let base = Operand::Symbol(Symbol::State);
        Place { base, index: None, offset: offset as i32, storage, region: Region::State }
    }

    pub const NURSERY_FREE: Place = field(offset_of!(State, nursery_free), Storage::I64);
    pub const NURSERY_LIMIT: Place = field(offset_of!(State, nursery_limit), Storage::I64);
    pub const SHADOW_TOP: Place = field(offset_of!(State, shadow_top), Storage::I64);
    pub const STACK_LIMIT: Place = field(offset_of!(State, stack_limit), Storage::I64);
    pub const RAISED_AT: Place = field(offset_of!(State, raised_at), Storage::U32);
    pub const TRAIL_LENGTH: Place = field(offset_of!(State, trail_length), Storage::U32);
    pub const TRAIL: Place = field(offset_of!(State, trail), Storage::U32);
}

//! The back end's tables, and the life of a unit: installing, patching and freeing it.

use std::io;
use std::ops::Range;

use keelback_abi::heap::Helper;
use keelback_abi::state::State;
use keelback_trace::{
    Backend, Callbacks, EntityRef, ExitId, Kind, LoopId, Origin, Program, Runner, TooLarge, Trace,
    UnitId,
};
use rustc_hash::FxHashMap;

use crate::arena::Arena;
use crate::buffer::{Buffer, Target};
use crate::compile::{self, Environment};
use crate::frames::{self, Frame, Site};
use crate::instructions::JUMP_SIZE;
use crate::shared::{Entry, LoopCell, Shared};
use crate::stubs::{self, Addresses, Stubs};
use crate::unit::Unit;

const CODE_SIZE: usize = 128 << 20;
const MAX_LOOPS: usize = 1 << 19;

/// What compiled code needs of the collector.
#[derive(Clone, Copy, Debug)]
pub struct Runtime {
    pub state: *mut State,
    pub helper_address: fn(Helper) -> usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Every so many guards, one fails for no reason.
    pub deopt_every: Option<u32>,
    /// Units keep [counts](Backend::counts).
    pub count: bool,
}

pub struct X64 {
    arena: Arena,
    environment: Environment,
    units: Vec<Option<Unit>>,
    /// By return address: a unit, and one of its sites.
    sites: FxHashMap<usize, (UnitId, u32)>,
}

impl X64 {
    /// # Safety
    /// The runtime outlives the back end and keeps to [`keelback_abi::heap`]. Each trace that is
    /// compiled is well formed and true to its [`Program`], and its constant references are live.
    pub unsafe fn new(callbacks: Callbacks, runtime: Runtime, options: Options) -> io::Result<X64> {
        let data_size = size_of::<Shared>() + MAX_LOOPS * size_of::<LoopCell>();
        let mut arena = Arena::reserve(CODE_SIZE, data_size, runtime.state as usize)?;
        let addresses = Addresses { shared: arena.data().start, state: runtime.state as usize };

        let mut code = Buffer::new(arena.reach(), 1024);
        let stubs = Stubs::assemble(&mut code, addresses, &runtime);
        let block = arena.allocate(code.size()).expect("the arena is empty");
        arena.write(block.clone(), |bytes| code.link(bytes))?;
        let stubs = stubs.resolve(|label| block.start + code.offset_of(label));

        let shared = addresses.shared as *mut Shared;
        // SAFETY: the data is mapped and aligned, and zero is right for the other fields.
        unsafe {
            (*shared).sign_mask = [1 << 63, 0];
            (*shared).magnitude_mask = [!(1 << 63), 0];
            (*shared).countdown = options.deopt_every.unwrap_or(0).into();
            (*shared).enter = stubs.enter;
            (*shared).entered = stubs.entered;
            (&raw mut (*shared).callbacks).write(callbacks);
        }
        let environment = Environment {
            addresses,
            stubs,
            helper_address: runtime.helper_address,
            options,
            reach: arena.reach(),
            cells: addresses.shared + size_of::<Shared>()..arena.data().end,
        };
        Ok(X64 { arena, environment, units: Vec::new(), sites: FxHashMap::default() })
    }

    fn shared(&self) -> *mut Shared {
        self.environment.addresses.shared as *mut Shared
    }

    fn unit(&self, id: UnitId) -> &Unit {
        self.units[id.index()].as_ref().expect("the unit has code")
    }

    fn no_code(&self) -> Entry {
        let stubs = &self.environment.stubs;
        Entry { call: stubs.interpret_call, jump: stubs.interpret_jump }
    }

    fn set_entry(&mut self, target: LoopId, entry: Entry) {
        if let Some(cell) = self.environment.cell(target) {
            // SAFETY: the cell is in the arena's data, and no reference to it exists.
            unsafe { (*(cell as *mut LoopCell)).entry = entry };
        }
    }

    /// Where the displacements of the guard's jumps are.
    fn jump_fields(&self, exit: ExitId) -> impl Iterator<Item = Range<usize>> {
        let unit = self.unit(exit.unit);
        unit.jumps_of(exit.snapshot).map(|jump| unit.address(jump.end) - 4..unit.address(jump.end))
    }

    fn walk(&self, mut visit: impl FnMut(Frame, &Unit, &Site)) {
        let visit = |frame, return_address| {
            let (unit, site) = self.sites[&return_address];
            let unit = self.unit(unit);
            visit(frame, unit, &unit.sites[site as usize].1);
        };
        // SAFETY: only a call that can collect leads from a trace to the JIT or the collector.
        unsafe { frames::walk(self.shared(), visit) };
    }
}

/// Half-patched code cannot go on, and nothing short of the kernel running out of memory fails
/// here.
const PATCH: &str = "the protection of a code page can be changed";

impl Backend for X64 {
    fn declare(&mut self, id: LoopId, params: &[Kind]) {
        if let Some(cell) = self.environment.cell(id) {
            let (entry, shared, params) = (self.no_code(), self.shared(), params.len() as u32);
            // SAFETY: the cell is in the arena's data, and no reference to it exists.
            unsafe { (cell as *mut LoopCell).write(LoopCell { entry, shared, id, params }) };
        }
    }

    fn compile(
        &mut self,
        program: &Program,
        trace: &Trace,
        id: UnitId,
        origin: Origin,
    ) -> Result<usize, TooLarge> {
        let compiled =
            compile::compile(&self.environment, &self.units, program, trace, id, origin)?;
        let block = self.arena.allocate(compiled.code.size()).ok_or(TooLarge)?;
        let size = compiled.code.size();
        let entry = compiled.entry_at(block.start);
        let mut ranges = vec![block.clone()];
        if let Origin::Bridge(exit) = origin {
            ranges.extend(self.jump_fields(exit));
        }
        let install = |index: usize, bytes: &mut [u8]| match index {
            0 => compiled.code.link(bytes),
            _ => {
                let distance = entry.jump.wrapping_sub(ranges[index].end) as i32;
                bytes.copy_from_slice(&distance.to_le_bytes());
            }
        };
        self.arena.write_each(&ranges, install).expect(PATCH);
        let unit = compiled.place_at(block);
        for (index, &(offset, _)) in unit.sites.iter().enumerate() {
            self.sites.insert(unit.address(offset), (id, index as u32));
        }
        if self.units.len() <= id.index() {
            self.units.resize_with(id.index() + 1, || None);
        }
        self.units[id.index()] = Some(unit);
        if let Origin::Entry(target) = origin {
            self.set_entry(target, entry);
        }
        Ok(size)
    }

    fn unlink(&mut self, target: LoopId) {
        self.set_entry(target, self.no_code());
    }

    fn invalidate(&mut self, id: UnitId) {
        let unit = self.units[id.index()].as_mut().expect("the unit has code");
        let invalidations = std::mem::take(&mut unit.invalidations);
        if invalidations.is_empty() {
            return;
        }
        let reach = self.arena.reach();
        let edit = |bytes: &mut [u8]| {
            for invalidation in invalidations {
                let mut jump = Buffer::new(reach.clone(), JUMP_SIZE);
                jump.jump(Target::Address(unit.address(invalidation.exit)));
                jump.link(&mut bytes[invalidation.start as usize..]);
            }
        };
        self.arena.write(unit.code.clone(), edit).expect(PATCH);
    }

    fn free(&mut self, id: UnitId) {
        let unit = self.units[id.index()].take().expect("the unit has code");
        for &(offset, _) in &unit.sites {
            self.sites.remove(&unit.address(offset));
        }
        self.arena.release(unit.code);
    }

    fn address(&self, target: LoopId) -> usize {
        self.environment.cell(target).expect("a loop that has code has a cell")
    }

    fn runner(&self) -> Runner {
        stubs::run
    }

    fn walk_roots(&self, visit: &mut dyn FnMut(*mut u64)) {
        self.walk(|frame, unit, site| {
            let slots = &unit.root_slots[site.slots.start as usize..site.slots.end as usize];
            slots.iter().for_each(|slot| visit(slot.address(frame.base)));
            site.regs.iter().for_each(|reg| visit(frame.saved(reg)));
        });
    }

    fn walk_units(&self, visit: &mut dyn FnMut(UnitId)) {
        self.walk(|_, unit, _| visit(unit.exits.unit));
    }

    fn code(&self, id: UnitId) -> Range<usize> {
        self.unit(id).code.clone()
    }

    fn counts(&self, id: UnitId) -> Option<[u64; 2]> {
        self.unit(id).counts.as_ref().map(|counts| [counts[0].get(), counts[1].get()])
    }
}

//! Caches loads and delays stores.
//!
//! A *cell* is a field or an item whose value is known. A store kills each cell that it may
//! overlap and becomes a pending cell, so pending cells never overlap each other. A pending cell
//! is written when something may look: before a load or a store that may overlap it, a call or a
//! guard. But a store of a virtual object stays pending across guards, which make it if they fail,
//! and across the calls that do not touch its location. So does, across guards, a store that the
//! trace is about to replace.

use keelback_ir::IntFacts;
use keelback_trace::{Inst, Kind, Location, Op, Storage, Val};

use super::Pass;
use crate::Outcome;
use crate::context::{Context, Ins, NOTHING, Vals, ZERO};
use crate::facts::Types;
use crate::resume::{MemoId, Store};

/// Each access scans the cells, so the oldest go when there are more.
const MAX_CELLS: usize = 160;
const MAX_LOOKAHEAD: usize = 128;
/// Where `IsWatched` reads.
const WATCHED: Location = Location(u32::MAX);

#[derive(Clone, Copy)]
struct Cell {
    place: Place,
    memo: MemoId,
    /// The store that is yet to be made.
    pending: Option<Store>,
    /// The trace stores here again before any call.
    is_doomed: bool,
    /// While the store is pending, the memo of what is in memory.
    beneath: Option<MemoId>,
    /// The recorded instruction that made it.
    stems_from: u32,
}

#[derive(Clone, Copy)]
struct Place {
    location: Location,
    object: Val,
    /// Zero for a field.
    index: Val,
}

#[derive(Default)]
pub struct HeapCache {
    cells: Vec<Cell>,
    /// False only if no cell is pending.
    may_have_pending: bool,
}

/// The location that an operation other than a call writes.
pub(super) fn written(op: Op) -> Option<Location> {
    match op {
        Op::SetField(field) => Some(Location::field(field)),
        Op::SetItem(ty) | Op::FillItems(ty) | Op::CopyItems { target: ty, .. } => {
            Some(Location::items(ty))
        }
        Op::RawStore(_) => Some(Location::RAW),
        _ => None,
    }
}

fn place_of(op: Op, args: &[Val]) -> Option<Place> {
    let (location, index) = match op {
        Op::GetField(field) | Op::SetField(field) => (Location::field(field), ZERO),
        Op::GetItem(ty) | Op::GetFrozenItem(ty) | Op::SetItem(ty) => (Location::items(ty), args[1]),
        Op::IsWatched => (WATCHED, ZERO),
        _ => return None,
    };
    Some(Place { location, object: args[0], index })
}

impl Context<'_> {
    pub(super) fn cache_heap(&mut self, ins: Ins) -> Outcome {
        if let Some(place) = place_of(ins.op, ins.args) {
            self.learn_types(place.object, self.accessed_types(ins.op))?;
            return if ins.result.is_some() {
                self.load(place, ins)
            } else {
                self.store(place, ins)
            };
        }
        match ins.op {
            Op::CopyItems { source, target } => {
                self.expose(Location::items(source), ins.args[0], false);
                self.expose(Location::items(target), ins.args[2], true);
            }
            Op::FillItems(ty) => self.expose(Location::items(ty), ins.args[0], true),
            op if op.is_call() => self.before_call(ins),
            _ => {}
        }
        self.after(Pass::Heap, ins)
    }

    /// What the object of a load or a store must be.
    pub fn accessed_types(&self, op: Op) -> Types {
        match op {
            Op::GetField(field) | Op::SetField(field) => {
                Types::extending(self.program.fields[field].owner, self.program)
            }
            Op::GetItem(ty) | Op::GetFrozenItem(ty) | Op::SetItem(ty) => Types::exactly(ty),
            _ => Types::ANY,
        }
    }

    fn load(&mut self, place: Place, ins: Ins) -> Outcome {
        if let Some(at) = self.find_cell(place) {
            return Ok(self.recall(self.cache.cells[at].memo, ins));
        }
        if self.cache.may_have_pending {
            self.settle(false, |this, cell| {
                cell.pending.is_some() && this.may_overlap(cell, place)
            });
        }
        let value = self.after(Pass::Heap, ins)?;
        if !(self.is_frozen(ins.op) && self.passes.has(Pass::Pure)) {
            self.add_cell(ins.op, ins.args, value);
        }
        Ok(value)
    }

    fn store(&mut self, place: Place, ins: Ins) -> Outcome {
        let store = Store::of(ins.op, ins.args);
        let (load, storage) = store.load(self.program);
        let value = self.truncate(store.value, storage)?;
        let args = &ins.args[..ins.args.len() - 1];
        let mut beneath = None;
        if let Some(at) = self.find_cell(place) {
            let cell = self.cache.cells[at];
            if self.holds(cell.memo, self.ins(load, args), value) {
                self.cache.cells[at].is_doomed &= self.is_stored_again(ins.op);
                return Ok(NOTHING);
            }
            beneath = if cell.pending.is_some() { cell.beneath } else { Some(cell.memo) };
            self.cache.cells[at].pending = None;
        }
        self.settle(true, |this, cell| this.may_overlap(cell, place));
        self.forget_readers(|reads| reads.contains(place.location));
        self.add_cell(load, args, value);
        if !beneath.is_some_and(|memo| self.holds(memo, self.ins(load, args), value)) {
            let is_doomed = self.is_stored_again(ins.op);
            let cell = self.cache.cells.last_mut().expect("the cell was just added");
            *cell = Cell { pending: Some(store), is_doomed, beneath, ..*cell };
            self.cache.may_have_pending = true;
        }
        Ok(NOTHING)
    }

    /// Whether the memo of a load has this value. Just to save a store, a peeled loop asks no more
    /// of those who join it than a constant.
    fn holds(&mut self, id: MemoId, load: Ins, value: Val) -> bool {
        let memo = &self.history.memos[id];
        let is_current = memo.since >= self.history.label_time || memo.hoisted;
        let holds = self.resolve(memo.value) == value && (is_current || value.is_constant());
        if holds {
            self.recall(id, load);
        }
        holds
    }

    /// Whether the recorded store that is being optimised has another to its place soon after it.
    fn is_stored_again(&self, op: Op) -> bool {
        let trace = self.recorded;
        let Some((store, rest)) = trace.insts[self.results.len()..].split_first() else {
            return false;
        };
        let place = |inst: &Inst| {
            let Store { object, index, .. } = Store::of(op, trace.values(inst.args));
            let is_item = matches!(op, Op::SetItem(_));
            [object, if is_item { index } else { object }].map(|it| trace.constant(it).ok_or(it))
        };
        let mut soon = rest.iter().take(MAX_LOOKAHEAD).take_while(|inst| !inst.op.is_call());
        store.op == op && soon.any(|inst| inst.op == op && place(inst) == place(store))
    }

    /// What a load gives back of a value that is stored.
    pub(super) fn truncate(&mut self, value: Val, storage: Storage) -> Outcome {
        let range = IntFacts::of_storage(storage);
        if storage.kind() != Kind::Int || self.int_facts(value).is_within(range) {
            return Ok(value);
        }
        storage.truncation().into_iter().try_fold(value, |value, (op, operand)| {
            let operand = self.int(operand);
            self.emit(Op::Scalar(op), &[value, operand])
        })
    }

    /// Notes what a load would give. No pending cell may overlap it.
    pub fn add_cell(&mut self, load: Op, args: &[Val], value: Val) {
        let Some(place) = place_of(load, args) else { return };
        if self.cache.cells.len() >= MAX_CELLS {
            let newest_to_go = self.cache.cells[MAX_CELLS / 4].memo;
            // Writing a pending cell would add cells while they are being dropped.
            self.settle(true, |_, cell| cell.memo <= newest_to_go && cell.pending.is_none());
        }
        let (memo, stems_from) =
            (self.add_memo(load, args, value, true), self.results.len() as u32);
        self.cache.cells.push(Cell {
            place,
            memo,
            pending: None,
            is_doomed: false,
            beneath: None,
            stems_from,
        });
    }

    pub fn cell(&self, load: Op, args: &[Val]) -> Option<MemoId> {
        place_of(load, args)
            .and_then(|place| self.find_cell(place))
            .map(|at| self.cache.cells[at].memo)
    }

    fn find_cell(&self, place: Place) -> Option<usize> {
        let same = |known: Val, wanted| known == wanted || self.resolve(known) == wanted;
        self.cache.cells.iter().rposition(|Cell { place: known, .. }| {
            known.location == place.location
                && same(known.object, place.object)
                && same(known.index, place.index)
        })
    }

    #[inline]
    fn may_overlap(&mut self, cell: Cell, place: Place) -> bool {
        if cell.place.location != place.location {
            return false;
        }
        let index = self.resolve(cell.place.index);
        (index == place.index || !self.are_apart(index, place.index))
            && self.may_be_in(cell, place.object)
    }

    fn may_be_in(&mut self, cell: Cell, object: Val) -> bool {
        let holds_virtual = cell.pending.is_some_and(|store| self.is_virtual(store.value));
        !self.differ(self.resolve(cell.place.object), object, holds_virtual)
    }

    /// Before an operation reads, or also writes, any of an array's items.
    pub(super) fn expose(&mut self, location: Location, array: Val, writes: bool) {
        self.force(array);
        self.settle(writes, |this, cell| {
            cell.place.location == location
                && (writes || cell.pending.is_some())
                && this.may_be_in(cell, array)
        });
    }

    fn before_call(&mut self, ins: Ins) {
        for &arg in ins.args {
            self.force(arg);
        }
        let Some(effects) = self.effects(ins.op) else {
            self.flush_all_stores();
            return self.settle(true, |_, _| true);
        };
        if self.cache.may_have_pending {
            self.settle(false, |_, Cell { place, .. }| {
                effects.reads.contains(place.location) || effects.writes.contains(place.location)
            });
            self.flush_real_stores();
        }
        self.settle(true, |_, Cell { place, .. }| match place.location {
            WATCHED => effects.runs_portals,
            location => effects.writes.contains(location),
        });
    }

    pub fn flush_all_stores(&mut self) {
        self.flush_stores_unless(|_, _| false);
    }

    /// Makes the stores that an exit is not to carry.
    pub fn flush_before_guard(&mut self) {
        if self.cache.may_have_pending {
            self.flush_cells(|this, cell, store| !cell.is_doomed && !this.is_virtual(store.value));
        }
    }

    /// Other ways into a peeled loop leave other things in memory.
    pub fn forget_what_is_beneath(&mut self) {
        self.cache.cells.iter_mut().for_each(|cell| cell.beneath = None);
    }

    pub fn flush_real_stores(&mut self) {
        self.flush_stores_unless(|this, store| this.is_virtual(store.value));
    }

    pub fn flush_stores_unless(&mut self, stays: impl Fn(&Self, Store) -> bool) {
        if self.cache.may_have_pending {
            self.flush_cells(|this, _, store| !stays(this, store));
        }
    }

    fn flush_cells(&mut self, choose: impl Fn(&Self, Cell, Store) -> bool) {
        self.settle(false, |this, cell| cell.pending.is_some_and(|it| choose(this, cell, it)));
        self.cache.may_have_pending = self.cache.cells.iter().any(|it| it.pending.is_some());
    }

    pub fn pending_stores(&self) -> impl Iterator<Item = (MemoId, Store)> {
        let cells = if self.cache.may_have_pending { &self.cache.cells[..] } else { &[] };
        cells.iter().filter_map(|cell| Some((cell.memo, cell.pending?)))
    }

    /// Makes the pending stores of the chosen cells, and forgets the cells if asked to.
    #[inline]
    fn settle(&mut self, forget: bool, mut choose: impl FnMut(&mut Self, Cell) -> bool) {
        let mut stores = smallvec::SmallVec::<[(Store, u32, bool); 8]>::new();
        let mut kept = 0;
        for at in 0..self.cache.cells.len() {
            let mut cell = self.cache.cells[at];
            if choose(self, cell) {
                stores.extend(
                    cell.pending.take().map(|it| (it, cell.stems_from, self.is_virtual(it.value))),
                );
                if forget {
                    self.history.memos[cell.memo].until = self.now;
                    continue;
                }
            }
            self.cache.cells[kept] = cell;
            kept += 1;
        }
        self.cache.cells.truncate(kept);
        // Allocations come first, so that they share one check of the nursery.
        self.force_all(stores.iter().map(|store| store.0.value));
        for (store, stems_from, was_virtual) in stores {
            let args: Vals = store.args().into_iter().map(|arg| self.resolve(arg)).collect();
            let made = self.push(store.op, &args);
            for value in [made, store.value].into_iter().take(1 + usize::from(was_virtual)) {
                self.node_mut(value).stems_from[1] = stems_from;
            }
        }
    }
}

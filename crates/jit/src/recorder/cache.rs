//! Records loads and stores, and answers a load from an earlier one or from a store.
//!
//! Nothing is ever removed from the cache. An entry has the time when it was made, and is stale if
//! its location has been written since, unless the object had not yet escaped by then.

use keelback_trace::*;
use rustc_hash::FxHashMap;

use super::Recorder;
use crate::slot::Slot;

/// The most items of a copy or a fill that are followed one by one.
const MAX_FOLLOWED: u64 = 64;
const NEVER: u32 = u32::MAX;

#[derive(Default)]
pub struct Cache {
    now: u32,
    /// By object, location and index.
    entries: FxHashMap<(Val, Location, u32), Entry>,
    /// When each location was last written.
    written: FxHashMap<Location, u32>,
    /// The calls that write anything, in order.
    calls: Vec<Call>,
    /// By instruction: when a new object escaped. Others always had.
    escaped: Vec<u32>,
    /// What has been stored in each object that has not escaped, of such objects.
    children: FxHashMap<Val, Vec<Val>>,
}

#[derive(Clone, Copy)]
struct Entry {
    value: Option<Val>,
    time: u32,
    /// It is immutable and was loaded. What was only stored may be a default that is yet to be set.
    is_final: bool,
}

struct Call {
    time: u32,
    writes: &'static Locations,
    /// A loop also stores the parts of its virtualizable that it never changes.
    is_loop: bool,
}

impl Cache {
    pub fn clear(&mut self) {
        self.now = 0;
        self.calls.clear();
        self.entries.clear();
        self.written.clear();
        self.escaped.clear();
        self.children.clear();
    }

    fn tick(&mut self) -> u32 {
        self.now += 1;
        self.now
    }

    fn escaped_at(&self, object: Val) -> u32 {
        self.escaped.get(object.index()).copied().unwrap_or(0)
    }
}

/// A field, or an item at a constant index.
#[derive(Clone, Copy)]
struct Cell {
    location: Location,
    index: u32,
    storage: Storage,
    immutable: bool,
}

impl Recorder {
    pub fn allocate(&mut self, op: Op, length: Option<Slot>, object: Slot) -> Slot {
        let object = self.value(op, length.as_slice(), object);
        if let (Op::NewArray(ty), Some(length)) = (op, length) {
            self.note_new_array(ty, length, object);
        }
        let length = length.map(|length| self.val(length));
        self.learn_type(object);
        self.learn(object, |facts| (facts.fresh, facts.length) = (true, length));
        self.cache.escaped.resize(self.trace.insts.len() - 1, 0);
        self.cache.escaped.push(NEVER);
        object
    }

    /// Whether the trace made the object, and nothing but the trace can refer to it.
    pub fn is_virtual(&self, slot: Slot) -> bool {
        slot.source().is_some_and(|source| self.cache.escaped_at(source) == NEVER)
    }

    pub fn escape(&mut self, slot: Slot) {
        if !self.is_virtual(slot) {
            return;
        }
        let mut pending = Vec::from_iter(slot.source());
        while let Some(object) = pending.pop() {
            let escaped = &mut self.cache.escaped[object.index()];
            *escaped = self.cache.now.min(*escaped);
            pending.extend(self.cache.children.remove(&object).unwrap_or_default());
        }
    }

    /// Before a call that writes these locations.
    pub fn note_call(&mut self, writes: &'static Locations) {
        if !writes.is_empty() {
            let time = self.cache.tick();
            self.cache.calls.push(Call { time, writes, is_loop: false });
        }
    }

    /// Before a call of a loop whose portal writes these locations.
    pub fn note_loop_call(&mut self, writes: &'static Locations) {
        let time = self.cache.tick();
        self.cache.calls.push(Call { time, writes, is_loop: true });
    }

    fn forget(&mut self, location: Location) {
        let now = self.cache.tick();
        self.cache.written.insert(location, now);
    }

    fn cached(&self, object: Slot, cell: Cell) -> Option<Slot> {
        let (cache, source) = (&self.cache, object.source()?);
        let escaped = cache.escaped_at(source);
        let Some(entry) = cache.entries.get(&(source, cell.location, cell.index)) else {
            return (escaped == NEVER).then_some(Slot::constant(cell.storage.kind(), 0));
        };
        let is_stale = || {
            let since = entry.time.max(escaped);
            let changes = |call: &Call| {
                call.is_loop && !cell.immutable || call.writes.contains(cell.location)
            };
            let mut calls = cache.calls.iter().rev().take_while(|call| call.time > since);
            cache.written.get(&cell.location).is_some_and(|&stored| stored > since)
                || !entry.is_final && calls.any(changes)
        };
        entry.value.filter(|_| escaped == NEVER || !is_stale()).map(|it| self.slot(it))
    }

    fn remember(&mut self, object: Slot, cell: Cell, value: Option<Slot>, is_final: bool) {
        let Some(source) = object.source() else { return };
        let entry =
            Entry { value: value.map(|value| self.val(value)), time: self.cache.now, is_final };
        self.cache.entries.insert((source, cell.location, cell.index), entry);
    }

    fn load(&mut self, op: Op, args: &[Slot], cell: Cell, loaded: Slot) -> Slot {
        self.cached(args[0], cell).unwrap_or_else(|| {
            let result = self.value(op, args, loaded);
            self.remember(args[0], cell, Some(result), cell.immutable);
            result
        })
    }

    fn note_store(&mut self, object: Slot, cell: Cell, value: Slot) {
        match object.source().filter(|_| self.is_virtual(object)) {
            Some(parent) if self.is_virtual(value) => {
                self.cache.children.entry(parent).or_default().extend(value.source());
            }
            Some(_) => {}
            None => {
                self.escape(value);
                self.forget(cell.location);
            }
        }
        let truncated = match cell.storage.size() {
            8 => Some(value),
            _ => value.is_constant().then(|| Slot::int(cell.storage.truncate(value.bits))),
        };
        self.remember(object, cell, truncated, false);
    }

    fn field_cell(&self, field: FieldId) -> Cell {
        let FieldInfo { storage, immutable, .. } = self.loaded.program.fields[field];
        Cell { location: Location::field(field), index: 0, storage, immutable }
    }

    fn item_cell(&self, ty: TypeId, index: Slot) -> Option<Cell> {
        let Shape::Array { item, immutable } = self.loaded.program.types[ty].shape else {
            return None;
        };
        let index = u32::try_from(index.bits).ok().filter(|_| index.is_constant())?;
        Some(Cell { location: Location::items(ty), index, storage: item, immutable })
    }

    pub fn get_field(&mut self, object: Slot, field: FieldId, loaded: Slot) -> Slot {
        self.load(Op::GetField(field), &[object], self.field_cell(field), loaded)
    }

    pub fn set_field(&mut self, object: Slot, field: FieldId, value: Slot) {
        self.effect(Op::SetField(field), &[object, value]);
        self.note_store(object, self.field_cell(field), value);
    }

    pub fn array_length(&mut self, array: Slot, loaded: Slot) -> Slot {
        if let Some(length) = self.facts(array).length {
            return self.slot(length);
        }
        let length = self.value(Op::Length, &[array], loaded);
        self.learn(array, |facts| facts.length = length.source());
        length
    }

    pub fn get_item(&mut self, ty: TypeId, array: Slot, index: Slot, loaded: Slot) -> Slot {
        if index.is_constant() && self.is_literal(array) {
            return loaded;
        }
        let op = if array.is_frozen() { Op::GetFrozenItem(ty) } else { Op::GetItem(ty) };
        if let Some(cell) = self.item_cell(ty, index) {
            return self.load(op, &[array, index], cell, loaded);
        }
        self.escape(array);
        self.value(op, &[array, index], loaded)
    }

    pub fn set_item(&mut self, ty: TypeId, array: Slot, index: Slot, value: Slot) {
        self.effect(Op::SetItem(ty), &[array, index, value]);
        self.note_items(ty, array, index.is_constant() && value.is_constant());
        match self.item_cell(ty, index) {
            Some(cell) => self.note_store(array, cell, value),
            None => self.lose_items(ty, [array, value]),
        }
    }

    /// After a store that cannot be followed, which involved these objects.
    fn lose_items(&mut self, ty: TypeId, objects: [Slot; 2]) {
        objects.into_iter().for_each(|object| self.escape(object));
        self.forget(Location::items(ty));
    }

    /// The cells of a short run of items whose bounds are constants.
    fn cells(
        &self,
        ty: TypeId,
        start: Slot,
        count: Slot,
    ) -> Option<impl Iterator<Item = Cell> + use<>> {
        let first = self
            .item_cell(ty, start)
            .filter(|_| count.is_constant() && count.bits <= MAX_FOLLOWED)?;
        Some(
            (0..count.bits as u32).map(move |offset| Cell { index: first.index + offset, ..first }),
        )
    }

    pub fn fill_items(&mut self, ty: TypeId, args @ [array, start, count, value]: [Slot; 4]) {
        self.effect(Op::FillItems(ty), &args);
        self.note_items(ty, array, [start, count, value].iter().all(|it| it.is_constant()));
        match self.cells(ty, start, count) {
            Some(cells) => cells.for_each(|cell| self.note_store(array, cell, value)),
            None => self.lose_items(ty, [array, value]),
        }
    }

    pub fn copy_items(&mut self, source: TypeId, target: TypeId, args: [Slot; 5]) {
        self.effect(Op::CopyItems { source, target }, &args);
        let [from, from_start, to, to_start, count] = args;
        let is_fixed = self.loaded.program.is_string(source)
            && self.is_fixed(from)
            && [from_start, to_start, count].iter().all(|it| it.is_constant());
        self.note_items(target, to, is_fixed);
        let values = self.cells(source, from_start, count).and_then(|cells| {
            cells.map(|cell| self.cached(from, cell)).collect::<Option<Vec<Slot>>>()
        });
        match values.zip(self.cells(target, to_start, count)) {
            Some((values, cells)) => {
                cells.zip(values).for_each(|(cell, value)| self.note_store(to, cell, value));
            }
            None => self.lose_items(target, [from, to]),
        }
    }
}

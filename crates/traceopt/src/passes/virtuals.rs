//! Keeps new structs and short arrays *virtual*: their contents are values of the trace, and they
//! are allocated, or *forced*, only if they escape.

use keelback_trace::{Op, Scalar, Test, TypeId, Val};

use super::Pass;
use crate::context::{Context, Ins, NOTHING, Vals, ZERO, extend, truth, zero};
use crate::resume::{Argument, Form, Key, Slot, Store, Virtual};
use crate::{Contradiction, Outcome};

/// Each guard walks the items of each live virtual array.
pub(super) const MAX_VIRTUAL_LENGTH: i64 = 128;
/// The most loads and stores that a bulk operation becomes, so that an array stays virtual.
const MAX_EXPANSION: i64 = 16;

impl Context<'_> {
    pub(super) fn virtualize(&mut self, ins: Ins) -> Outcome {
        let form = ins.args.first().and_then(|&object| self.form(object));
        let result = match (ins.op, ins.args, form) {
            (Op::New(ty), ..) => Some(self.make_virtual(ins, Form::Struct(ty))),
            (Op::NewArray(ty), &[length], _) => self.make_array(ins, ty, length),
            (Op::CallLoop(base), args, _) => {
                let (target, args) = self.pass_to_call(base, args);
                return self
                    .after(Pass::Virtualize, Ins { op: Op::CallLoop(target), args: &args, ..ins });
            }
            (Op::CopyItems { .. } | Op::FillItems(_), ..) => self.expand(ins)?,
            (Op::Scalar(scalar @ (Scalar::RefEq | Scalar::RefNe)), &[a, b], _)
                if self.is_virtual(a) || self.is_virtual(b) =>
            {
                Some(truth((a == b) == (scalar == Scalar::RefEq)))
            }
            (Op::Call(_) | Op::RawLoad(_) | Op::RawStore(_), ..) => self.virtualize_raw(ins)?,
            (_, _, None | Some(Form::Raw { .. })) => None,
            (Op::Length, &[array], _) => Some(self.size_of(array)),
            (Op::IsWatched, ..) => Some(ZERO),
            (Op::KeepAlive, &[object], _) => Some(self.keep_contents_alive(object)),
            (Op::Guard(Test::Value), ..) => return Err(Contradiction),
            (Op::GetField(field) | Op::SetField(field), ..) => {
                Some(self.access(ins, Key::Field(field))?)
            }
            (Op::GetItem(_) | Op::GetFrozenItem(_) | Op::SetItem(_), &[array, index, ..], _) => {
                match (self.bits(index), form) {
                    (Some(index), Some(Form::Array(_))) => {
                        let exists = Some(index) < self.bits(self.size_of(array));
                        let index = exists.then_some(index as u32).ok_or(Contradiction)?;
                        Some(self.access(ins, Key::Item(index))?)
                    }
                    _ => {
                        self.force(array);
                        None
                    }
                }
            }
            _ => None,
        };
        result.map_or_else(|| self.after(Pass::Virtualize, ins), Ok)
    }

    fn access(&mut self, ins: Ins, key: Key) -> Outcome {
        let object = ins.args[0];
        self.learn_types(object, self.accessed_types(ins.op))?;
        if let Some(kind) = ins.result {
            return Ok(self.get_slot(object, key).unwrap_or(zero(kind)));
        }
        let store = Store::of(ins.op, ins.args);
        let value = self.truncate(store.value, store.load(self.program).1)?;
        self.set_slot(object, key, value);
        Ok(NOTHING)
    }

    fn make_array(&mut self, ins: Ins, ty: TypeId, length: Val) -> Option<Val> {
        let length = self.as_int(length).filter(|it| (0..=MAX_VIRTUAL_LENGTH).contains(it))?;
        let array = self.make_virtual(ins, Form::Array(ty));
        let (zero, now) = (zero(self.program.item_storage(ty).kind()), self.now);
        let items = (0..length as u32).map(|index| Slot::new(Key::Item(index), zero, now));
        let slots = extend(&mut self.history.slots, items);
        self.history.virtual_mut(array).slots = slots;
        Some(array)
    }

    /// Turns a bulk operation of a known size into single loads and stores.
    fn expand(&mut self, ins: Ins) -> Outcome<Option<Val>> {
        let is_virtual = |array, start: Val| {
            matches!(self.form(array), Some(Form::Array(_))) && start.is_constant()
        };
        let (ty, target, start, count, source) = match (ins.op, ins.args) {
            (Op::CopyItems { source: from, target: ty }, &[source, at, target, start, count]) => {
                (ty, target, start, count, Some((from, source, at)))
            }
            (Op::FillItems(ty), &[target, start, count, _]) => (ty, target, start, count, None),
            _ => return Ok(None),
        };
        let virtual_source = source.map(|(_, source, at)| is_virtual(source, at));
        let limit = match (is_virtual(target, start), virtual_source) {
            (true, None | Some(true)) => MAX_VIRTUAL_LENGTH,
            (true, _) | (_, Some(true)) => MAX_EXPANSION,
            (false, _) => 2,
        };
        let Some(count) = self.as_int(count).filter(|count| (0..=limit).contains(count)) else {
            return Ok(None);
        };
        let mut items = Vals::new();
        for offset in 0..count {
            items.push(match source {
                Some((from, source, at)) => {
                    let index = self.add_offset(at, offset)?;
                    self.emit(Op::GetItem(from), &[source, index])?
                }
                None => ins.args[3],
            });
        }
        for (offset, item) in (0..).zip(items) {
            let index = self.add_offset(start, offset)?;
            self.emit(Op::SetItem(ty), &[target, index, item])?;
        }
        Ok(Some(NOTHING))
    }

    fn add_offset(&mut self, start: Val, offset: i64) -> Outcome {
        let offset = self.int(offset);
        self.emit(Op::Scalar(Scalar::IntAdd), &[start, offset])
    }

    fn keep_contents_alive(&mut self, object: Val) -> Val {
        for held in self.reach([object]).live {
            if self.history.kind(held) == keelback_trace::Kind::Ref {
                self.push(Op::KeepAlive, &[held]);
            }
        }
        NOTHING
    }

    pub(super) fn make_virtual(&mut self, ins: Ins, form: Form) -> Val {
        let object = self.create(ins.op, ins.args, ins.result);
        let size = ins.args.first().copied().unwrap_or(ZERO);
        let id = self.history.virtuals.push(Virtual { form, size, slots: Default::default() });
        self.history.lives[object.index()].contents = id.into();
        object
    }

    #[inline]
    pub fn is_virtual(&self, value: Val) -> bool {
        self.history.virtual_at(value, self.now).is_some()
    }

    #[inline]
    pub fn form(&self, value: Val) -> Option<Form> {
        self.history.virtual_at(value, self.now).map(|object| object.form)
    }

    /// The length of a virtual array, or the bytes of a virtual buffer.
    pub fn size_of(&self, object: Val) -> Val {
        self.history.virtual_at(object, self.now).map_or(ZERO, |it| self.resolve(it.size))
    }

    pub fn slots_of(&self, object: Val) -> &[Slot] {
        let object = self.history.virtual_at(object, self.now);
        object.map_or(&[], |object| &self.history.slots[object.slots.range()])
    }

    pub fn get_slot(&self, object: Val, key: Key) -> Option<Val> {
        let slots = self.slots_of(object);
        key.find(slots).map(|at| self.resolve(slots[at].value))
    }

    pub fn set_slot(&mut self, object: Val, key: Key, value: Val) {
        match key.find(self.slots_of(object)) {
            Some(at) => self.history.overwrite_slot(object, at, value, self.now),
            None => self.history.add_slots(object, &[Slot::new(key, value, self.now)]),
        }
    }

    #[inline]
    pub fn force(&mut self, value: Val) {
        if self.is_virtual(value) {
            self.force_all([value]);
        }
    }

    /// Allocates the values that are virtual, and all that they reach; then fills them.
    pub fn force_all(&mut self, values: impl IntoIterator<Item = Val>) {
        let roots: Vals = values.into_iter().filter(|&value| self.is_virtual(value)).collect();
        if roots.is_empty() {
            return;
        }
        let objects = self.reach(roots).virtuals;
        let mut stores = Vec::new();
        for &object in &objects {
            self.history.initial_stores(object, self.now, |op, args| {
                stores.push((op, smallvec::SmallVec::<[Argument; 5]>::from(args)));
            });
        }
        self.virtuals_forced += objects.len();
        for object in objects {
            let size = self.size_of(object);
            self.place(object);
            self.log_facts_later(object);
            if matches!(self.node(object).op, Op::NewArray(_)) {
                self.remember(Op::Length, &[object], size);
            }
            // The length may have become a constant, and its variable be out of reach.
            let args = self.node(object).args;
            self.operands[args.range()].iter_mut().take(1).for_each(|operand| *operand = size);
            self.node_mut(object).transparent = true;
        }
        for (op, args) in stores {
            let args = args.into_iter().map(|arg| match arg {
                Argument::Value(value) => self.resolve(value),
                Argument::Int(value) => self.int(value),
            });
            let args: Vals = args.collect();
            self.push(op, &args);
            if matches!(op, Op::SetField(_) | Op::SetItem(_)) && self.passes.has(Pass::Heap) {
                self.note_initial_store(op, &args);
            }
        }
    }

    fn note_initial_store(&mut self, op: Op, args: &[Val]) {
        // The pieces of a string may overlap.
        let object = self.history.lives[args[0].index()].contents.expand();
        if object.is_some_and(|id| !matches!(self.history.virtuals[id].form, Form::Pieces(_))) {
            let store = Store::of(op, args);
            self.add_cell(store.load(self.program).0, &args[..args.len() - 1], store.value);
        }
    }
}

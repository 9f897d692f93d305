//! What some fields and items are known to hold at one point of a function.

use keelback_ir::*;

use crate::context::Context;
use crate::edit::{Emitter, truncate_constant};
use crate::slots::{all_fields, storage_of};

/// The oldest cells are forgotten past this many, which keeps the pass linear.
const CAPACITY: usize = 32;

#[derive(Clone, Copy, PartialEq)]
struct Cell {
    location: Location,
    object: Operand,
    /// Zero for a field; null for every item of an array.
    index: Operand,
    value: Operand,
    /// The value was stored, and may be wider than the location.
    is_wide: bool,
}

#[derive(Clone, Default)]
pub struct Memory(Vec<Cell>);

/// Tells objects and indices apart.
pub struct Addresses {
    is_fresh: EntitySet<Value>,
    /// For a value that is another plus a constant.
    sums: SecondaryMap<Value, Option<(Operand, i64)>>,
    param_count: usize,
}

impl Addresses {
    pub fn new(function: &Function) -> Addresses {
        let param_count = function.params().len();
        Addresses { is_fresh: EntitySet::new(), sums: SecondaryMap::new(), param_count }
    }

    pub fn record(&mut self, inst: &Inst) {
        match (inst.op, &inst.args[..], inst.result) {
            (Op::New(_) | Op::NewArray(_), _, Some(result)) => _ = self.is_fresh.insert(result),
            (Op::Scalar(Scalar::IntAdd), &[base, Operand::Int(offset)], Some(result)) => {
                self.sums[result] = Some((base, offset));
            }
            _ => {}
        }
    }

    fn objects_differ(&self, a: Operand, b: Operand) -> bool {
        let is_fresh = |it: Operand| it.var().is_some_and(|value| self.is_fresh.contains(value));
        let is_older = |it: Operand| it.var().is_none_or(|value| value.index() < self.param_count);
        let apart = |a, b| is_fresh(a) && (is_fresh(b) || is_older(b));
        a != b && (apart(a, b) || apart(b, a) || a.var().is_none() && b.var().is_none())
    }

    fn indices_differ(&self, a: Operand, b: Operand) -> bool {
        let split = |index| match index {
            Operand::Int(offset) => (Operand::Int(0), offset),
            _ => index.var().and_then(|value| self.sums[value]).unwrap_or((index, 0)),
        };
        let (a, b) = (split(a), split(b));
        a.0 == b.0 && a.1 != b.1
    }
}

impl Memory {
    pub fn intersect(&mut self, other: &Memory) {
        self.0.retain(|cell| other.0.contains(cell));
    }

    pub fn forget_changed_by(&mut self, op: Op, cx: &Context) {
        match op.effect() {
            Effect::Pure | Effect::Reads(_) | Effect::Traps | Effect::Marks => {}
            Effect::Writes(to) | Effect::Copies { to, .. } => self.0.retain(|it| it.location != to),
            _ => self.0.retain(|cell| !cx.known.clobbers(op, cell.location)),
        }
    }

    /// Follows an instruction. Returns what a load gives, or what a store would store again.
    pub fn step(
        &mut self,
        inst: &Inst,
        cx: &Context,
        addresses: &Addresses,
        emit: &mut Emitter,
    ) -> Option<Operand> {
        let cell = |location, index, value| Cell {
            location,
            object: inst.args[0],
            index,
            value,
            is_wide: false,
        };
        let result = inst.result.map_or(Operand::Null, Operand::Var);
        match (inst.op, &inst.args[..]) {
            (Op::GetField(it), _) => {
                self.load(cell(Location::Field(it), Operand::Int(0), result), cx, emit)
            }
            (Op::GetItem(ty), &[_, index]) => {
                self.load(cell(Location::Items(ty), index, result), cx, emit)
            }
            (Op::SetField(it), &[_, value]) => {
                self.store(cell(Location::Field(it), Operand::Int(0), value), cx, addresses)
            }
            (Op::SetItem(ty), &[_, index, value]) => {
                self.store(cell(Location::Items(ty), index, value), cx, addresses)
            }
            (Op::FillItems(ty), &[.., value])
                if self
                    .find(&cell(Location::Items(ty), Operand::Null, value))
                    .is_some_and(|it| it.value == value) =>
            {
                Some(value)
            }
            _ => {
                self.forget_changed_by(inst.op, cx);
                let mut zeroed = |location, index| {
                    let value = Operand::zero(storage_of(cx.module, location).kind());
                    self.remember(Cell { location, object: result, index, value, is_wide: false });
                };
                match inst.op {
                    Op::New(ty) => all_fields(cx.module, ty)
                        .take(CAPACITY / 2)
                        .for_each(|field| zeroed(Location::Field(field), Operand::Int(0))),
                    Op::NewArray(ty) => zeroed(Location::Items(ty), Operand::Null),
                    _ => {}
                }
                None
            }
        }
    }

    fn find(&mut self, wanted: &Cell) -> Option<&mut Cell> {
        self.0.iter_mut().find(|cell| {
            (cell.location, cell.object) == (wanted.location, wanted.object)
                && (cell.index == wanted.index || cell.index == Operand::Null)
        })
    }

    fn load(&mut self, wanted: Cell, cx: &Context, emit: &mut Emitter) -> Option<Operand> {
        let Some(cell) = self.find(&wanted) else {
            self.remember(wanted);
            return None;
        };
        if std::mem::take(&mut cell.is_wide) {
            cell.value = emit.truncate(cell.value, storage_of(cx.module, cell.location));
        }
        Some(cell.value)
    }

    fn store(&mut self, mut stored: Cell, cx: &Context, addresses: &Addresses) -> Option<Operand> {
        let storage = storage_of(cx.module, stored.location);
        stored.value = truncate_constant(stored.value, storage);
        stored.is_wide = storage.size() < 8 && stored.value.var().is_some();
        if self.find(&stored).is_some_and(|cell| cell.value == stored.value) {
            return Some(stored.value);
        }
        self.0.retain(|cell| {
            cell.location != stored.location
                || addresses.objects_differ(cell.object, stored.object)
                || addresses.indices_differ(cell.index, stored.index)
        });
        self.remember(stored);
        None
    }

    fn remember(&mut self, cell: Cell) {
        if self.0.len() == CAPACITY {
            self.0.remove(0);
        }
        self.0.push(cell);
    }
}

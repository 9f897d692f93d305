//! What happens where types meet.

use std::fmt::Display;

use keelback_diagnostics::Diagnostic;
use keelback_flow::{Op, Var};

use crate::engine::{Engine, Typed, refuse};
use crate::instances::Origin;
use crate::*;

fn join_ints(a: Int, b: Int) -> Option<Int> {
    let natural = a.natural && b.natural;
    let may_be_bool = a.may_be_bool || b.may_be_bool;
    match (a.is_unsigned_word(), b.is_unsigned_word()) {
        _ if (a.bits, a.signed) == (b.bits, b.signed) => {
            Some(Int { natural, may_be_bool, is_wide: a.is_wide && b.is_wide, ..a })
        }
        (false, false) => Some(Int { natural, may_be_bool, ..Int::WORD }),
        _ => natural.then_some(Int { is_wide: !a.wraps() && !b.wraps(), ..Int::sized(64, false) }),
    }
}

impl Engine<'_> {
    /// The narrowest type that holds both, if any does. Lists and records that meet become one.
    /// The result is exactly `a` if `b` adds nothing to it.
    pub fn join(&mut self, a: Type, b: Type) -> Option<Type> {
        if a == b || b.is_never() {
            return Some(a);
        }
        if a.is_never() {
            return Some(b);
        }
        if a.shape == Shape::Poison || b.shape == Shape::Poison {
            return Some(Type::POISON);
        }
        let shape = self.join_shapes(a, b).or_else(|| self.join_boxed(a, b))?;
        let constant = a.constant.filter(|_| a.constant == b.constant);
        Some(Type { shape, nullable: a.nullable || b.nullable, constant })
    }

    fn join_shapes(&mut self, a: Type, b: Type) -> Option<Shape> {
        use Shape::*;
        let is_python3 = self.world.is_python3();
        Some(match (a.shape, b.shape) {
            (Never, shape) | (shape, Never) if shape.is_numeric() && !is_python3 => return None,
            (Never, Char(alphabet)) | (Char(alphabet), Never) => Str(alphabet),
            (Never, shape) | (shape, Never) => shape,
            (x, y) if x == y => x,
            (Int(x), Int(y)) => Int(join_ints(x, y)?),
            (Bool, Int(int)) | (Int(int), Bool) if !self.copies.has_boxes => {
                Int(crate::Int { may_be_bool: is_python3, ..int })
            }
            (x, y) if x.is_numeric() && y.is_numeric() && !is_python3 => Float,
            // A `Number` could not tell `True` from 1.
            (x, y) if x.may_be_bool() || y.may_be_bool() => return None,
            (x, y) if x.is_numeric() && y.is_numeric() => Number,
            (Char(x) | Str(x), Char(y) | Str(y)) if x == y => Str(x),
            // Python 2 takes a byte among text for the character with its code.
            (Char(Alphabet::Bytes), text @ (Char(_) | Str(_)))
            | (text @ (Char(_) | Str(_)), Char(Alphabet::Bytes))
                if !is_python3 =>
            {
                text
            }
            (Generator(x), Generator(y)) => {
                self.types.generator([self.types.bodies(x), self.types.bodies(y)].concat())
            }
            (Tuple(x), Tuple(y)) if self.types.items(x).len() != self.types.items(y).len() => {
                List(self.merge_tuples(x, y)?)
            }
            (List(items), Tuple(tuple)) | (Tuple(tuple), List(items)) => {
                self.types.cell(items).is_tuple.then_some(())?;
                self.types.items(tuple).iter().for_each(|&item| self.write_item(items, item));
                List(items)
            }
            (List(_), List(_)) if self.types.is_long_tuple(a) != self.types.is_long_tuple(b) => {
                return None;
            }
            (Tuple(x), Tuple(y)) => {
                let (x, y) = (self.types.items(x), self.types.items(y));
                let items = x.iter().zip(y.iter()).map(|(&x, &y)| self.join(x, y));
                let items = items.collect::<Option<_>>()?;
                self.types.tuple(items)
            }
            (WeakRef(dead), live @ WeakRef(_)) | (live @ WeakRef(_), WeakRef(dead))
                if self.no_target == Some(dead) =>
            {
                live
            }
            (List(x), List(y)) | (WeakRef(x), WeakRef(y)) => {
                self.unify(x, y, &"the items of lists that meet here");
                a.shape
            }
            (Record(x), Record(y)) if self.types.record(x).kind == self.types.record(y).kind => {
                self.unify_records(x, y);
                a.shape
            }
            (Instance(x), Instance(y)) => Instance(self.classes.common_base(&[x, y])),
            (Classes(x), Classes(y)) => self.union(Classes, x, y),
            (Constants(x), Constants(y)) => self.union(Constants, x, y),
            (Method(x), Method(y)) if self.types.method(x).1 == self.types.method(y).1 => {
                let ((x, name), (y, _)) = (self.types.method(x), self.types.method(y));
                let receiver = self.join(x, y)?;
                self.types.bound_method(receiver, name)
            }
            (
                Instance(_) | Classes(_) | Constants(_) | Method(_) | Record(_),
                Instance(_) | Classes(_) | Constants(_) | Method(_) | Record(_),
            ) => {
                let classes = [self.closure_class(a)?, self.closure_class(b)?];
                Instance(self.classes.common_base(&classes))
            }
            _ => return None,
        })
    }

    /// The items of a tuple that can have either length. Two lengths are more often a mistake, so
    /// one must be zero unless the program speaks of such tuples.
    fn merge_tuples(&mut self, x: TupleId, y: TupleId) -> Option<CellId> {
        self.sharing.keep_private();
        if let Some(&cell) = self.merged_tuples.get(&(self.site, x, y)) {
            return Some(cell);
        }
        let (first, second) = (self.types.items(x), self.types.items(y));
        let is_meant = self.world.is_python3()
            && (first.is_empty()
                || second.is_empty()
                || self.copies.has_boxes
                || self.world.ask_agent("mentions", "long_tuple", &[]).is_some());
        is_meant.then_some(())?;
        let mut items = first.iter().chain(second.iter());
        let item = items.try_fold(Type::NEVER, |all, &item| self.join(all, item))?;
        let cell = self.types.new_tuple_cell();
        self.merged_tuples.insert((self.site, x, y), cell);
        self.write_item(cell, item);
        Some(cell)
    }

    fn union(&mut self, shape: fn(SetId) -> Shape, x: SetId, y: SetId) -> Shape {
        let (old, new) = (self.types.members(x), self.types.members(y));
        if new.iter().all(|member| old.binary_search(member).is_ok()) {
            return shape(x);
        }
        self.types.one_of(shape, [old, new].concat()).shape
    }

    /// Joins many types at once, in time that does not grow with the square of their number.
    pub fn join_all(&mut self, types: impl IntoIterator<Item = Type>, what: &str) -> Typed<Type> {
        let (mut classes, mut constants, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        for ty in types {
            match ty.shape {
                Shape::Classes(set) if !ty.nullable => classes.extend(&*self.types.members(set)),
                Shape::Constants(set) if !ty.nullable => {
                    constants.extend(&*self.types.members(set))
                }
                _ => rest.push(ty),
            }
        }
        rest.push(self.types.one_of(Shape::Classes, classes));
        rest.push(self.types.one_of(Shape::Constants, constants));
        rest.into_iter().try_fold(Type::NEVER, |all, ty| match self.join(all, ty) {
            Some(joined) => Ok(joined),
            None => refuse("type-clash", self.clash_message(&what, all, ty)),
        })
    }

    fn clash_message(&self, what: &dyn Display, a: Type, b: Type) -> String {
        format!("{what} cannot be both {} and {}", self.describe(a), self.describe(b))
    }

    /// Joins what a place held with a new type, or records why that cannot be.
    fn meet(
        &mut self,
        (old, old_origin): (Type, Option<Origin>),
        (new, new_origin): (Type, Option<Origin>),
        what: &dyn Display,
    ) -> Type {
        self.join(old, new).unwrap_or_else(|| {
            let mut error = Diagnostic::error("type-clash", self.clash_message(what, old, new));
            for (ty, origin) in [(old, old_origin), (new, new_origin)] {
                let (source, hop) = origin.map(|origin| self.trace(ty, origin)).unwrap_or_default();
                error.labels.extend(
                    source.map(|at| (at, format!("{} comes from here", self.describe(ty)))),
                );
                let hop = hop.filter(|hop| Some(hop) != self.location().as_ref());
                error.labels.extend(hop.map(|at| (at, "and is passed on here".into())));
            }
            // Where paths meet, the later assignment says more than the jump.
            let is_jump = |origin: &Origin| {
                let instance = &self.instances[origin.site.instance];
                instance.is_the_programs()
                    && matches!(instance.graph().nodes[origin.site.node].op, Op::Jump(..))
            };
            if new_origin.is_some_and(|origin| is_jump(&origin) && Some(origin.site) == self.site) {
                let jumps = [old_origin, new_origin].into_iter().flatten().filter(is_jump);
                error.location = jumps.filter_map(|origin| self.program_location(origin)).max();
            }
            error.help = self.clash_help(old, new).map(String::from);
            self.clashes.push((self.site, error));
            Type::POISON
        })
    }

    /// Widens a cell to hold `ty`.
    pub fn write(&mut self, cell: CellId, ty: Type, what: &dyn Display) {
        if self.types.held_by(cell) != ty {
            self.write_from(cell, ty, self.origin_of_operand(ty), what);
        }
    }

    fn write_from(&mut self, cell: CellId, ty: Type, origin: Option<Origin>, what: &dyn Display) {
        if let Some((contract, stated)) = self.types.cell(cell).contract.clone()
            && !self.meets(ty, &contract, stated.as_ref())
        {
            return self
                .clashes
                .push((self.site, self.breach(ty, &contract, &what.to_string(), stated)));
        }
        let Cell { ty: old, origin: old_origin, .. } = *self.types.cell(cell);
        let joined = self.meet((old, old_origin), (ty, origin), what);
        // Joining a list that holds itself may have widened this very cell.
        if self.types.held_by(cell) != old {
            return self.write_from(cell, joined, origin, what);
        }
        if joined != old {
            let cell = self.types.cell_mut(cell);
            cell.ty = joined;
            if old.shape == Shape::Never {
                cell.origin = origin;
            }
            let watchers = std::mem::take(&mut cell.watchers);
            self.wake(watchers);
        }
    }

    /// Widens a parameter of a function or block to hold `ty`, which comes from the current node unless
    /// `origin` says more.
    pub fn widen(&mut self, instance: InstanceId, param: Var, ty: Type, origin: Option<Origin>) {
        let owner = &self.instances[instance];
        let old = (owner.types[param], owner.origins[param]);
        if old.0 == ty {
            return;
        }
        let (indexed, origin) =
            (owner.indexed.clone(), origin.or_else(|| self.origin_of_operand(ty)));
        let what = std::fmt::from_fn(|out| match &indexed.graph.vars[param] {
            Some(name) => write!(out, "`{name}`"),
            None => write!(out, "this value"),
        });
        // The original tests a local before paths meet, so there one can be a number or `None`.
        let is_local = self.site.is_some_and(|site| {
            site.instance == instance && matches!(indexed.graph.nodes[site.node].op, Op::Jump(..))
        });
        let joined = match (old.0, ty) {
            (Type::NONE, number) | (number, Type::NONE)
                if is_local && number.shape.is_numeric() =>
            {
                Type { nullable: true, constant: None, ..number }
            }
            _ => {
                let known = self.clashes.len();
                let joined = self.meet(old, (ty, origin), &what);
                if self.clashes.len() > known
                    && let Some(help) = self.polymorphism_help(instance, param)
                {
                    self.clashes[known].1.help = Some(help);
                    self.suspect_owner_of(instance);
                }
                joined
            }
        };
        if old.0.shape == Shape::Never {
            self.instances[instance].origins[param] = origin;
        }
        self.set_type(instance, param, joined);
    }

    /// Makes two cells one.
    pub fn unify(&mut self, a: CellId, b: CellId, what: &dyn Display) {
        let (a, b) = (self.types.root(a), self.types.root(b));
        // The older cell stays, which keeps the chains to roots short.
        let (kept, gone) = (a.min(b), a.max(b));
        if kept == gone {
            return;
        }
        let gone = &mut self.types.cells[gone];
        gone.parent = kept;
        let Cell { ty, origin, resized, resized_at, mutated, .. } = *gone;
        let watchers = std::mem::take(&mut gone.watchers);
        let contract = gone.contract.take();
        let cell = &mut self.types.cells[kept];
        cell.contract = cell.contract.take().or(contract);
        cell.mutated |= mutated;
        if resized {
            self.mark_resized(kept, resized_at);
        }
        self.wake(watchers);
        self.write_from(kept, ty, origin, what);
    }

    pub fn mark_resized(&mut self, list: CellId, at: Option<Origin>) {
        let cell = self.types.cell_mut(list);
        cell.mutated = true;
        if !std::mem::replace(&mut cell.resized, true) {
            cell.resized_at = at;
            let watchers = std::mem::take(&mut cell.watchers);
            self.wake(watchers);
        }
    }

    fn unify_records(&mut self, a: RecordId, b: RecordId) {
        let (a, b) = (self.types.root_record(a), self.types.root_record(b));
        let (kept, gone) = (a.min(b), a.max(b));
        if kept == gone {
            return;
        }
        self.types.records[gone].parent = kept;
        for (name, cell) in std::mem::take(&mut self.types.records[gone].slots) {
            let slot = self.types.slot(kept, &name);
            self.unify(slot, cell, &"the contents of containers that meet here");
        }
    }
}

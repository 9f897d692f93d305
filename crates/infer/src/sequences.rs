//! Tuples, and the indexing and iteration of lists and strings.

use keelback_flow::slice_range;
use keelback_host::Value;
use keelback_host::syntax::CompareOp;
use keelback_ir::{Failure, Scalar};

use crate::engine::{Engine, Typed, refuse};
use crate::*;

/// How deep tuples may nest, and how many items one may have with those inside it. A type that grows
/// without end reaches one of these soon.
const TUPLE_DEPTH_LIMIT: usize = 32;
const TUPLE_SIZE_LIMIT: usize = 10_000;

impl Engine<'_> {
    pub fn tuple(&mut self, items: Vec<Term>) -> Typed {
        let ty = Type::of(self.types.tuple(items.iter().map(|item| item.ty).collect()));
        if !self.fits(ty, TUPLE_DEPTH_LIMIT, &mut { TUPLE_SIZE_LIMIT }) {
            let function =
                self.site.map_or("", |site| &self.instances[site.instance].function().name);
            return refuse(
                "limit",
                format!("the type of this tuple in `{function}` grows without end"),
            );
        }
        Ok(Term::prim(Prim::Tuple, ty, items))
    }

    fn fits(&self, ty: Type, depth: usize, room: &mut usize) -> bool {
        let Shape::Tuple(tuple) = ty.shape else { return true };
        let items = self.types.items(tuple);
        let Some(left) = room.checked_sub(items.len()).filter(|_| depth > 0) else { return false };
        *room = left;
        items.iter().all(|&item| self.fits(item, depth - 1, room))
    }

    pub fn tuple_items(&mut self, tuple: Term) -> Typed<Vec<Term>> {
        let tuple = self.not_none(tuple)?;
        let Shape::Tuple(id) = tuple.ty.shape else { unreachable!("it is a tuple") };
        let item = |(index, &ty)| Term::prim(Prim::TupleItem(index), ty, [tuple.clone()]);
        Ok(self.types.items(id).iter().enumerate().map(item).collect())
    }

    fn tuple_item(&mut self, tuple: Term, index: i64) -> Typed {
        let mut items = self.tuple_items(tuple)?;
        let length = items.len() as i64;
        match if index < 0 { index + length } else { index } {
            index if (0..length).contains(&index) => Ok(items.swap_remove(index as usize)),
            _ => refuse("index", format!("a tuple of {length} items has no index {index}")),
        }
    }

    /// Takes the tuple and its three bounds.
    fn tuple_slice(&mut self, args: Vec<Term>) -> Typed {
        let mut items = self.tuple_items(args[0].clone())?;
        match [1, 2, 3].map(|bound| self.types.constant(args[bound].ty)) {
            [Some(start), Some(stop), Some(Value::None)]
                if let Some(range) = slice_range(start, stop, items.len()) =>
            {
                self.tuple(items[range].to_vec())
            }
            [Some(Value::None), Some(Value::None), Some(Value::Int(-1))] => {
                items.reverse();
                self.tuple(items)
            }
            _ if self.world.is_python3() => self.prelude_operator("getslice", args),
            _ => refuse("not-constant", "a slice of a tuple needs constant bounds and no step"),
        }
    }

    pub fn sole_item(&mut self, value: Term) -> Typed {
        if self.is_mixed(value.ty) || self.has_method(value.ty, "_asdict") {
            return self.call_prelude("unpacking", "sole_operand", vec![value]);
        }
        if self.types.is_long_tuple(value.ty) {
            let (tuple, first) = (self.unpack(value, 1, false)?, self.int(0));
            return self.item(tuple, first);
        }
        if !matches!(value.ty.shape, Shape::Tuple(_)) {
            return Ok(value);
        }
        match <[Term; 1]>::try_from(self.tuple_items(value)?) {
            Ok([item]) => Ok(item),
            Err(items) => {
                refuse("format", format!("the format has 1 field for {} values", items.len()))
            }
        }
    }

    pub fn unpack(&mut self, iterable: Term, count: usize, or_more: bool) -> Typed {
        let sequence = self.plain(iterable)?;
        match sequence.ty.shape {
            Shape::Tuple(_) | Shape::List(_) | Shape::Str(_) => {}
            Shape::Record(_) | Shape::Generator(_) | Shape::Instance(_) => {
                let (count, or_more) = (self.int(count as i64), self.bool(or_more));
                return self.call_prelude("unpacking", "unpacked", vec![sequence, count, or_more]);
            }
            _ => {
                return refuse(
                    "unpack",
                    format!("{} cannot be unpacked", self.describe(sequence.ty)),
                );
            }
        }
        let (length, wanted) = (self.length(sequence.clone())?, self.int(count as i64));
        if self.world.is_python3() && !matches!(sequence.ty.shape, Shape::Tuple(_)) {
            let args = vec![length, wanted, self.bool(or_more)];
            let check = self.call_prelude("unpacking", "check_count", args)?.alive()?;
            return Ok(check.then(sequence.unchecked()));
        }
        let found =
            self.constant_int(&length).filter(|_| matches!(sequence.ty.shape, Shape::Tuple(_)));
        let fits = self.compare_scalars(
            if or_more { CompareOp::Ge } else { CompareOp::Eq },
            length,
            wanted,
        );
        match (found, self.constant_int(&fits)) {
            (Some(found), Some(0)) => {
                refuse("unpack", format!("a tuple of {found} items is unpacked into {count}"))
            }
            _ => Ok(self.check(fits, Failure::Unpack).then(sequence.unchecked())),
        }
    }

    pub fn new_list(&mut self) -> CellId {
        match self.made_here(|types| Shape::List(types.new_cell())) {
            Shape::List(items) => items,
            _ => unreachable!("a node makes one kind of thing"),
        }
    }

    pub fn list(&mut self, items: Vec<Term>) -> Term {
        let cell = self.new_list();
        items.iter().for_each(|item| self.write_item(cell, item.ty));
        Term::prim(Prim::List, Type::of(Shape::List(cell)), items)
    }

    /// Items are never constants, since a new list starts with zeroes.
    pub fn write_item(&mut self, list: CellId, ty: Type) {
        let ty = self.types.not_constant(ty);
        self.write(list, ty, &"the items of this container");
    }

    /// What an operation on a container really works on. For an enum that is its members.
    pub fn container(&mut self, value: Term, operation: &str) -> Typed {
        let class = self.types.handle(value.ty).and_then(|class| self.classes.id(class));
        let name = if operation == "getitem" { "_keelback_by_name_" } else { "_keelback_members_" };
        match class.and_then(|class| self.member(class, &name.into())) {
            Some(members) => self.constant(&members),
            None => self.plain(value),
        }
    }

    pub fn length(&mut self, value: Term) -> Typed {
        let value = self.container(value, "len")?;
        let known = match (value.ty.shape, self.types.constant(value.ty)) {
            (Shape::Char(_), _) => 1,
            (Shape::Tuple(tuple), _) => self.types.items(tuple).len(),
            (_, Some(Value::Bytes(bytes))) => bytes.len(),
            (_, Some(Value::Text(text))) => text.len(),
            (Shape::Str(_) | Shape::List(_), _) => {
                return Ok(Term::prim(Prim::Length, Type::NATURAL, [value]));
            }
            _ => {
                let length = self.prelude_operator("len", vec![value])?;
                let is_signed = length.ty == Type::INT;
                return Ok(if is_signed { length.converted(Type::NATURAL) } else { length });
            }
        };
        Ok(value.then(self.int(known as i64)))
    }

    /// A list or a string, as an object even if it is one character.
    pub fn sequence(&mut self, value: Term) -> Typed {
        let value = self.not_none(value)?;
        match value.ty.shape {
            Shape::Char(alphabet) => {
                let ty = Type { shape: Shape::Str(alphabet), ..value.ty };
                Ok(value.converted(ty))
            }
            Shape::Str(_) | Shape::List(_) => Ok(value),
            _ => {
                refuse("operand", format!("{} is not a list or a string", self.describe(value.ty)))
            }
        }
    }

    pub fn item_type(&mut self, sequence: Type) -> Type {
        match sequence.shape {
            Shape::List(items) => self.read(items),
            Shape::Char(alphabet) | Shape::Str(alphabet) => Type::of(Shape::Char(alphabet)),
            _ => unreachable!("it is a sequence"),
        }
    }

    fn yielded_by(&mut self, bodies: BodiesId) -> Typed<Type> {
        let bodies = self.types.bodies(bodies);
        let yielded: Vec<_> =
            bodies.iter().map(|&body| self.read(self.instances[body].result)).collect();
        self.join_all(yielded, "what these generators yield")
    }

    /// An item at an index that is known to be in range.
    pub fn item(&mut self, sequence: Term, index: Term) -> Typed {
        if let Shape::Char(_) = sequence.ty.shape {
            return Ok(index.then(sequence));
        }
        let sequence = self.sequence(sequence)?;
        Ok(Term::prim(Prim::Item, self.item_type(sequence.ty), [sequence, index]))
    }

    /// An item as Python gives it.
    fn python_item(&mut self, sequence: Term, index: Term) -> Typed {
        if let Shape::Tuple(tuple) = sequence.ty.shape {
            let items = self.types.items(tuple);
            let ty =
                self.join_all(items.iter().copied(), "the items that a loop or an index picks");
            self.copies.are_possible |= ty.is_err() && self.world.is_python3();
            let ty = ty?;
            return Ok(Term::prim(Prim::TupleSelect, ty, [sequence, index]));
        }
        let is_number = sequence.ty.alphabet() == Some(Alphabet::Bytes) && self.world.is_python3();
        let item = self.item(sequence, index)?;
        if is_number { self.truncate(item.alive()?, Int::WORD) } else { Ok(item) }
    }

    pub fn set_item(&mut self, sequence: Term, index: Term, value: Term, changes: bool) -> Typed {
        let sequence = self.sequence(sequence)?;
        self.store_into(&sequence, value.ty, changes)?;
        Ok(Term::prim(Prim::SetItem, Type::NONE, [sequence, index, value]))
    }

    /// Lets a list hold items of this type, or checks that a string can.
    pub fn store_into(&mut self, sequence: &Term, item: Type, changes: bool) -> Typed<()> {
        match sequence.ty.shape {
            Shape::List(items) => {
                self.types.cell_mut(items).mutated |= changes;
                self.write_item(items, item);
            }
            Shape::Str(_)
                if item.is_never() || item.is_integer() || matches!(item.shape, Shape::Char(_)) => {
            }
            _ => return refuse("operand", format!("a string cannot hold {}", self.describe(item))),
        }
        Ok(())
    }

    fn checked_index(&mut self, sequence: &Term, index: Term) -> Typed {
        let args = [self.length(sequence.unchecked())?, self.index(index)?];
        Ok(Term::prim(Prim::Index, Type::NATURAL, args))
    }

    /// The first operand is not `None`.
    pub fn container_operator(&mut self, name: &str, args: Vec<Term>) -> Typed {
        use Shape::*;
        let container = args[0].clone();
        let is_sequence = matches!(container.ty.shape, Char(_) | Str(_) | List(_) | Tuple(_));
        match (name, container.ty.shape, &args[1..]) {
            ("getitem", Tuple(_), [index]) if let Some(index) = self.constant_int(index) => {
                self.tuple_item(container, index)
            }
            ("getslice", Tuple(_), _) => self.tuple_slice(args),
            ("getitem" | "setitem", _, [index, ..])
                if is_sequence && &*self.types.kind(index.ty) == "slice_objects" =>
            {
                let function = if name == "getitem" { "select" } else { "replace" };
                self.call_prelude("slice_objects", function, args)
            }
            ("getitem", _, [index]) if is_sequence => {
                let index = self.checked_index(&container, index.clone())?;
                self.python_item(container, index)
            }
            ("getitem", Classes(_), _)
                if let Some(class) = self.types.constant(container.ty).cloned()
                    && self.world.mark(&class, "_keelback_generic_").is_some() =>
            {
                Ok(container)
            }
            ("setitem", List(_), [index, value]) if !self.types.is_long_tuple(container.ty) => {
                let index = self.checked_index(&container, index.clone())?;
                self.set_item(container, index, value.clone(), true)
            }

            ("iter", Instance(_), _) => self.prelude_operator(name, args),
            ("iter", ..) => Ok(container),
            ("iter_start", Generator(_), _) => Ok(self.int(0)),
            ("iter_more", Generator(bodies), _) => {
                Ok(Term::prim(Prim::Resume(self.types.bodies(bodies)), Type::BOOL, [container]))
            }
            ("iter_item", Generator(bodies), _) => {
                Ok(Term::prim(Prim::Yielded, self.yielded_by(bodies)?, [container]))
            }
            ("iter_step", Generator(_), [cursor]) => Ok(cursor.clone()),
            ("iter_start", ..) if is_sequence => Ok(self.int(0).converted(Type::NATURAL)),
            ("iter_more", _, [cursor]) if is_sequence => {
                let args = [cursor.clone(), self.length(container)?];
                Ok(Term::prim(Prim::Scalar(Scalar::IntLt), Type::BOOL, args))
            }
            ("iter_item", _, [cursor]) if is_sequence => {
                self.python_item(container, cursor.clone())
            }
            ("iter_step", _, [cursor]) if is_sequence => Ok(Term::prim(
                Prim::Scalar(Scalar::IntAdd),
                Type::NATURAL,
                [cursor.clone(), self.int(1)],
            )),
            _ => self.prelude_operator(name, args),
        }
    }
}

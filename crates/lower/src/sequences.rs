//! Lists and strings.

use keelback_infer::{Prim, Term, Type};
use keelback_ir::Operand::Int;
use keelback_ir::*;

use crate::builder::{Builder, Lowered};
use crate::layouts::SequenceLayout;
use crate::prebuilt::VOID;

/// A list or a string that has been evaluated.
#[derive(Clone, Copy)]
struct Sequence {
    object: Operand,
    layout: SequenceLayout,
}

impl Builder<'_, '_, '_> {
    pub fn sequence_prim(&mut self, prim: &Prim, args: &[Term], ty: Type) -> Lowered {
        match (prim, args) {
            (Prim::Index, [length, index]) => return self.index(length, index),
            (Prim::NewSequence, [length]) => {
                let length = self.value(length)?;
                return Some(self.new_sequence(ty, length).0);
            }
            (Prim::List, _) => {
                let layout = self.lowering.sequence_layout(ty);
                let items = args.iter().map(|item| self.value_as(item, layout.item));
                let items = items.collect::<Lowered<Vec<_>>>()?;
                return Some(self.list_of(items, ty));
            }
            _ => {}
        }
        let sequence = self.sequence(&args[0])?;
        let (layout, header) = (sequence.layout, sequence.layout.header);
        Some(match (prim, &args[1..]) {
            (Prim::Length, []) => self.length(sequence),
            (Prim::Item, [index]) => {
                let (index, array) = (self.value(index)?, self.array(sequence));
                self.get_item(layout, array, index)
            }
            (Prim::SetItem, [index, item]) => {
                let (index, item) = (self.value(index)?, self.value_as(item, layout.item)?);
                let array = self.array(sequence);
                self.set_item(layout, array, index, item)
            }
            (Prim::FillItems, [start, count, item]) => {
                let (start, count) = (self.value(start)?, self.value(count)?);
                let item = self.value_as(item, layout.item)?;
                self.fill(sequence, start, count, item)
            }
            (Prim::ClearItems, [start, count]) => {
                let (start, count) = (self.value(start)?, self.value(count)?);
                match self.lowering.kind(layout.item) {
                    Some(Kind::Ref) => self.fill(sequence, start, count, Operand::Null),
                    _ => VOID,
                }
            }
            (Prim::CopyItems, [source_start, target, target_start, count]) => {
                let (source_start, target) = (self.value(source_start)?, self.sequence(target)?);
                let (target_start, count) = (self.value(target_start)?, self.value(count)?);
                self.copy((sequence, source_start), (target, target_start), count)
            }
            (Prim::Capacity, []) => {
                let array = self.array(sequence);
                self.emit(Op::Length, &[array], Some(Kind::Int))
            }
            (Prim::Reallocate, [capacity]) => {
                let capacity = self.value(capacity)?;
                let new = self.emit(Op::NewArray(layout.array), &[capacity], Some(Kind::Ref));
                let (old, length) = (self.array(sequence), self.length(sequence));
                let copy = Op::CopyItems { source: layout.array, target: layout.array };
                self.effect(copy, &[old, Int(0), new, Int(0), length]);
                self.set(sequence.object, header.map(|header| header.items), new)
            }
            (Prim::SetLength, [length]) => {
                let length = self.value(length)?;
                self.set(sequence.object, header.map(|header| header.length), length)
            }
            _ => unreachable!("inference gives {prim:?} other operands"),
        })
    }

    /// The items are already of the list's item type.
    pub fn list_of(&mut self, items: Vec<Operand>, ty: Type) -> Operand {
        let layout = self.lowering.sequence_layout(ty);
        let (list, array) = self.new_sequence(ty, Int(items.len() as i64));
        for (index, item) in (0..).zip(items) {
            self.set_item(layout, array, Int(index), item);
        }
        list
    }

    fn sequence(&mut self, term: &Term) -> Lowered<Sequence> {
        Some(Sequence { object: self.value(term)?, layout: self.lowering.sequence_layout(term.ty) })
    }

    /// The sequence, and its array.
    fn new_sequence(&mut self, ty: Type, length: Operand) -> (Operand, Operand) {
        let layout = self.lowering.sequence_layout(ty);
        let array = match (layout.header, length) {
            (Some(_), Int(0)) => self.lowering.shared_object(layout.array, Vec::new()),
            _ => self.emit(Op::NewArray(layout.array), &[length], Some(Kind::Ref)),
        };
        let Some(header) = layout.header else { return (array, array) };
        let list = self.allocate(header.ty);
        self.set(list, Some(header.length), length);
        self.set(list, Some(header.items), array);
        (list, array)
    }

    fn array(&mut self, sequence: Sequence) -> Operand {
        sequence
            .layout
            .header
            .map_or(sequence.object, |header| self.get(sequence.object, Some(header.items)))
    }

    fn length(&mut self, sequence: Sequence) -> Operand {
        match sequence.layout.header {
            Some(header) => self.get(sequence.object, Some(header.length)),
            None => self.emit(Op::Length, &[sequence.object], Some(Kind::Int)),
        }
    }

    fn get_item(&mut self, layout: SequenceLayout, array: Operand, index: Operand) -> Operand {
        let kind = self.lowering.kind(layout.item);
        kind.map_or(VOID, |_| self.emit(Op::GetItem(layout.array), &[array, index], kind))
    }

    fn set_item(
        &mut self,
        layout: SequenceLayout,
        array: Operand,
        index: Operand,
        item: Operand,
    ) -> Operand {
        let kind = self.lowering.kind(layout.item);
        kind.map_or(VOID, |_| self.effect(Op::SetItem(layout.array), &[array, index, item]))
    }

    fn fill(
        &mut self,
        sequence: Sequence,
        start: Operand,
        count: Operand,
        item: Operand,
    ) -> Operand {
        let (array, layout) = (self.array(sequence), sequence.layout);
        match count {
            Int(1) => self.set_item(layout, array, start, item),
            _ if self.lowering.kind(layout.item).is_none() => VOID,
            _ => self.effect(Op::FillItems(layout.array), &[array, start, count, item]),
        }
    }

    fn copy(
        &mut self,
        (source, from): (Sequence, Operand),
        (target, to): (Sequence, Operand),
        count: Operand,
    ) -> Operand {
        let (old, new) = (source.layout, target.layout);
        if old.item.is_never() || self.lowering.kind(new.item).is_none() {
            return VOID;
        }
        let (source, target) = (self.array(source), self.array(target));
        if self.lowering.storage(old.item) == self.lowering.storage(new.item)
            && self.lowering.same_representation(old.item, new.item)
        {
            let copy = Op::CopyItems { source: old.array, target: new.array };
            return self.effect(copy, &[source, from, target, to, count]);
        }
        // Lists of different types cannot overlap.
        let head = self.function.add_block(&[Kind::Int]);
        let done = Operand::Var(self.function.blocks[head].params[0]);
        self.exit_to(Exit::Jump(Edge { target: head, args: vec![Int(0)] }), head);
        let more = self.scalar(Scalar::IntLt, &[done, count]);
        let finished = self.branch(more);
        let [from, to, next] =
            [from, to, Int(1)].map(|start| self.scalar(Scalar::IntAdd, &[start, done]));
        let item = self.get_item(old, source, from);
        let item = self.convert(item, old.item, new.item);
        self.set_item(new, target, to, item);
        self.exit_to(Exit::Jump(Edge { target: head, args: vec![next] }), finished);
        VOID
    }

    /// An index that is not negative costs one comparison, whether or not that is known.
    fn index(&mut self, length: &Term, index: &Term) -> Lowered {
        let (length, position) = (self.value(length)?, self.value(index)?);
        let checked = |this: &mut Self, position| {
            let is_inside = this.scalar(Scalar::UintLt, &[position, length]);
            this.check(is_inside, Failure::Index).map(|_| position)
        };
        let from_end = |this: &mut Self| {
            let position = this.scalar(Scalar::IntAdd, &[position, length]);
            checked(this, position)
        };
        match position {
            _ if index.ty.is_natural() => checked(self, position),
            Int(..0) => from_end(self),
            _ => {
                let is_inside = self.scalar(Scalar::UintLt, &[position, length]);
                self.choose(is_inside, Some(Kind::Int), |_| Some(position), from_end)
            }
        }
    }
}

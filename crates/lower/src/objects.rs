//! Instances, records, tuples, erased values and weak references.

use keelback_infer::{ClassId, Prim, Shape, Term, Type};
use keelback_ir::*;

use crate::builder::{Builder, Lowered};
use crate::prebuilt::VOID;

impl Builder<'_, '_, '_> {
    pub fn object_prim(&mut self, prim: &Prim, args: &[Term], ty: Type) -> Lowered {
        let program = self.lowering.program;
        let shape = args.first().map_or(ty.shape, |first| first.ty.shape);
        match (prim, args, shape) {
            (&Prim::Construct(class), ..) => self.construct(class, args.first()),
            (Prim::GetAttribute { class, name, checked }, [object], _) => {
                let attribute =
                    program.classes.attribute(*class, name).expect("inference placed it");
                let (layout, object) =
                    (self.lowering.layouts.attributes[&attribute], self.value(object)?);
                if *checked {
                    let flag = self.get(object, layout.flag);
                    let is_set = self.scalar(Scalar::IntNe, &[flag, Operand::Int(0)]);
                    self.check(is_set, Failure::MissingAttribute)?;
                }
                Some(self.get(object, layout.value))
            }
            (Prim::IsAssigned { class, name }, [object], _) => {
                let attribute =
                    program.classes.attribute(*class, name).expect("inference placed it");
                let object = self.value(object)?;
                let flag = self.get(object, self.lowering.layouts.attributes[&attribute].flag);
                Some(self.scalar(Scalar::IntNe, &[flag, Operand::Int(0)]))
            }
            (Prim::SetAttribute { class, name }, [object, value], _) => {
                let attribute =
                    program.classes.attribute(*class, name).expect("inference placed it");
                let (layout, object) =
                    (self.lowering.layouts.attributes[&attribute], self.value(object)?);
                let value =
                    self.value_as(value, program.types.held_by(program.classes[attribute].cell))?;
                self.set(object, layout.flag, Operand::Int(1));
                Some(self.set(object, layout.value, value))
            }
            (Prim::ClassOf, [object], _) => {
                let object = self.value(object)?;
                Some(self.emit(Op::TypeOf, &[object], Some(Kind::Int)))
            }
            (Prim::IsInstance(class), [object], _) => {
                let (object, class) = (self.value(object)?, self.lowering.layouts.classes[class]);
                Some(self.emit(Op::IsInstance(class), &[object], Some(Kind::Int)))
            }

            (Prim::NewRecord, [], Shape::Record(record)) => {
                let ty = self.lowering.record_type(record);
                Some(self.allocate(ty))
            }
            (Prim::GetSlot(name), [object], Shape::Record(record)) => {
                let (object, (slot, _)) =
                    (self.value(object)?, self.lowering.record_slot(record, name));
                Some(self.get(object, slot))
            }
            (Prim::SetSlot(name), [object, value], Shape::Record(record)) => {
                let (object, (slot, held)) =
                    (self.value(object)?, self.lowering.record_slot(record, name));
                let value = self.value_as(value, held)?;
                Some(self.set(object, slot, value))
            }

            (Prim::Tuple, ..) => {
                let items = self.values(args)?;
                Some(self.new_tuple(&items, &args.iter().map(|arg| arg.ty).collect::<Vec<_>>()))
            }
            (&Prim::TupleItem(index), [tuple], Shape::Tuple(id)) => {
                let tuple = self.value(tuple)?;
                Some(self.tuple_item(tuple, &program.types.items(id), index))
            }
            (Prim::TupleSelect, [tuple, index], Shape::Tuple(id)) => {
                let (tuple, index) = (self.value(tuple)?, self.value(index)?);
                self.select_item(tuple, &program.types.items(id), index, ty)
            }

            (&Prim::Erase(cell), [value], _) => {
                let held = program.types.held_by(cell);
                let value = self.value_as(value, held)?;
                Some(match self.lowering.kind(held) {
                    None => Operand::Null,
                    Some(Kind::Ref) => value,
                    Some(_) => self.new_tuple(&[value], &[held]),
                })
            }
            (Prim::Unerase(_), [erased], _) => {
                let erased = self.value_as(erased, Type::of(Shape::Erased))?;
                Some(match self.lowering.kind(ty) {
                    None | Some(Kind::Ref) => erased,
                    Some(_) => self.tuple_item(erased, &[ty], 0),
                })
            }
            (Prim::Dereference, [reference], _) => {
                let reference = self.value(reference)?;
                self.dereference(reference)
            }
            (Prim::KeepAlive, [value], _) => {
                let object = self.value(value)?;
                let is_object = self.lowering.kind(value.ty) == Some(Kind::Ref);
                Some(if is_object { self.effect(Op::KeepAlive, &[object]) } else { VOID })
            }
            _ => self.sequence_prim(prim, args, ty),
        }
    }

    fn construct(&mut self, class: ClassId, initialiser: Option<&Term>) -> Lowered {
        let object = self.allocate(self.lowering.layouts.classes[&class]);
        for (field, value) in self.lowering.initial_fields(class, &[]) {
            self.set(object, Some(field), value);
        }
        let outer = std::mem::replace(&mut self.constructed, object);
        let finished = initialiser.map_or(Some(VOID), |call| self.value_as(call, Type::NONE));
        self.constructed = outer;
        finished.map(|_| object)
    }

    fn select_item(&mut self, tuple: Operand, items: &[Type], index: Operand, ty: Type) -> Lowered {
        let cases: Vec<_> =
            (0..items.len() as i64).map(|case| (case, Edge::to(self.new_block()))).collect();
        let default = Edge::to(self.new_block());
        self.exit::<()>(Exit::Switch { value: index, cases: cases.clone(), default });
        let end = |(position, (_, edge)): (usize, (i64, Edge))| {
            self.block = edge.target;
            let item = self.tuple_item(tuple, items, position);
            let item = self.convert(item, items[position], ty);
            (self.block, item)
        };
        let ends = cases.into_iter().enumerate().map(end).collect();
        self.merge(self.lowering.kind(ty), ends)
    }

    fn dereference(&mut self, reference: Operand) -> Lowered {
        let ordinary = |this: &mut Self| {
            Some(this.emit(Op::Native(Native::weak_ref_get), &[reference], Some(Kind::Ref)))
        };
        if !self.lowering.program.has_prebuilt_weak_refs {
            return ordinary(self);
        }
        let (prebuilt, target) = self.lowering.prebuilt_weak_ref();
        let is_prebuilt = self.emit(Op::IsInstance(prebuilt), &[reference], Some(Kind::Int));
        self.choose(
            is_prebuilt,
            Some(Kind::Ref),
            |this| Some(this.get(reference, Some(target))),
            ordinary,
        )
    }
}

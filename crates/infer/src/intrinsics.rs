//! The primitives that `rpython/_prelude/intrinsics.py` declares.

use keelback_abi::natives::NativeType;
use keelback_host::Value;
use keelback_ir::{Failure, Hint, HintResult, Kind, Native, Scalar, Storage};

use crate::binding::Argument;
use crate::engine::{Engine, Typed, refuse};
use crate::*;

pub fn misuse<T>(name: &str) -> Typed<T> {
    refuse("intrinsic", format!("the primitive `{name}` cannot take these arguments"))
}

fn raw_storage(bits: i64, signed: bool) -> Option<Storage> {
    Some(match (bits, signed) {
        (0, _) => Storage::F64,
        (8, true) => Storage::I8,
        (8, false) => Storage::U8,
        (16, true) => Storage::I16,
        (16, false) => Storage::U16,
        (32, true) => Storage::I32,
        (32, false) => Storage::U32,
        (64, _) => Storage::I64,
        _ => return None,
    })
}

impl Engine<'_> {
    pub fn intrinsic(&mut self, name: &str, args: Vec<Argument>) -> Typed {
        if let "merge_point" | "can_enter" = name {
            return self.driver_call(name == "merge_point", args);
        }
        let args: Vec<_> = args.into_iter().map(|arg| arg.value).collect();
        let text = |index: usize| args.get(index).and_then(|arg| self.constant_text(arg));
        let (first, second) = (text(0), text(1));
        match (name, &args[..], first.as_deref(), second.as_deref()) {
            ("we_are_translated", [], ..) => Ok(self.bool(true)),
            ("kind_of", [value], ..) => self.string(&self.types.kind(value.ty)),
            ("is_kind", [value, kinds @ ..], ..) => {
                let kind = Some(self.types.kind(value.ty).to_string());
                Ok(self.bool(kinds.iter().any(|wanted| self.constant_text(wanted) == kind)))
            }
            ("is_constant", [value], ..) => Ok(self.bool(value.ty.constant.is_some())),
            ("is_blurred", [value], ..) => {
                Ok(self.bool(matches!(value.ty.shape, Shape::Int(Int { may_be_bool: true, .. }))))
            }
            ("expect", [value, contract], ..) => {
                if let Some(contract) =
                    self.types.constant(contract.ty).cloned().and_then(|x| self.contract(&x))
                {
                    self.expect(value.ty, &contract, "this value", self.location())?;
                }
                Ok(value.clone())
            }
            ("declare", [object, _, contract], _, Some(attribute)) => {
                if let (Shape::Instance(class), Some(contract)) =
                    (object.ty.shape, self.types.constant(contract.ty).cloned())
                {
                    for tree in self.classes.trees(class) {
                        self.declare_attribute(tree, &attribute.into(), &contract, self.location());
                    }
                }
                Ok(Term::NONE)
            }
            ("not_constant", [value], ..) => {
                let ty = match self.types.not_constant(value.ty) {
                    ty @ Type { shape: Shape::Int(int), .. } if int.signed => {
                        Type { shape: Shape::Int(Int { natural: false, ..int }), ..ty }
                    }
                    ty => ty,
                };
                Ok(value.clone().converted(ty))
            }
            ("has_method", [value, _], _, Some(method)) => {
                let answer = self.has_method(value.ty, method);
                Ok(self.bool(answer))
            }
            ("reject", [_], Some(message), _) => refuse("rejected", message),
            ("ovfcheck", ..) => refuse("ovfcheck", "`ovfcheck` must be called by its name"),
            ("check", [condition, _], _, Some(failure))
                if let Some(failure) = Failure::named(failure) =>
            {
                let condition = self.truth(condition.clone())?;
                Ok(self.check(condition, failure))
            }
            ("fail", [_, message], Some(failure), _)
                if let Some(failure) = Failure::named(failure) =>
            {
                let message = match message.ty.shape {
                    Shape::Never => Term::NONE,
                    _ => self.sequence(message.clone())?,
                };
                Ok(Term::prim(Prim::Stop(failure), Type::NEVER, [message]))
            }
            ("native", [_, rest @ ..], Some(native), _)
                if let Some(native) = Native::named(native) =>
            {
                self.native(native, rest)
            }
            ("scalar", [_, rest @ ..], Some(scalar), _)
                if let Some(scalar) = Scalar::named(scalar) =>
            {
                self.scalar(scalar, rest)
            }
            ("jit_hint", [_, rest @ ..], Some(hint), _) if let Some(hint) = Hint::named(hint) => {
                let ty = match hint.result() {
                    HintResult::Nothing => Type::NONE,
                    HintResult::False => Type::BOOL,
                    HintResult::FirstOperand => {
                        rest.first().map_or(Type::NONE, |first| self.types.not_constant(first.ty))
                    }
                };
                Ok(Term::prim(Prim::Hint(hint), ty, rest))
            }
            ("driver_index", [driver], ..) => {
                let index = self.driver(driver)?;
                Ok(self.int(index as i64))
            }
            ("new_record", [_], Some(kind), _) => {
                let record = self.made_here(|types| Shape::Record(types.new_record(kind.into())));
                Ok(Term::prim(Prim::NewRecord, Type::of(record), []))
            }
            ("make_pointer" | "pointer_type" | "address_in" | "call_c", ..) => {
                self.c_intrinsic(name, &args)
            }
            _ => self.number_intrinsic(name, args),
        }
    }

    fn native(&mut self, native: Native, args: &[Term]) -> Typed {
        let info = native.info();
        if info.params.len() != args.len() {
            return misuse(info.name);
        }
        let (mut operands, mut alphabet) = (Vec::new(), None);
        for (&wanted, arg) in info.params.iter().zip(args.iter().cloned()) {
            let arg = if wanted == NativeType::Object { arg } else { self.plain(arg)? };
            let found = arg.ty;
            operands.push(match wanted {
                NativeType::Bool | NativeType::Int | NativeType::Uint if found.is_integer() => arg,
                NativeType::Float if found.is_number() => arg.converted(Type::FLOAT),
                NativeType::Bytes | NativeType::Text | NativeType::Str => {
                    let string = self.not_none(arg)?;
                    let wanted = match wanted {
                        NativeType::Bytes => Some(Alphabet::Bytes),
                        NativeType::Text => Some(Alphabet::Text),
                        _ => *alphabet.get_or_insert(found.alphabet()),
                    };
                    if wanted.is_none() || found.alphabet() != wanted {
                        return self.wrong_operand(found);
                    }
                    self.sequence(string)?
                }
                NativeType::Object if let Shape::Char(_) = found.shape => self.sequence(arg)?,
                _ if let Shape::Pointer(_) = found.shape => return self.wrong_operand(found),
                NativeType::Object | NativeType::Words if !found.is_number() => arg,
                _ => return self.wrong_operand(found),
            });
        }
        let ty = match info.result {
            NativeType::Void => Type::NONE,
            NativeType::Bool => Type::BOOL,
            NativeType::Int => Type::INT,
            NativeType::Uint => Type::UINT,
            NativeType::Float => Type::FLOAT,
            NativeType::Bytes => Type::of(Shape::Str(Alphabet::Bytes)),
            NativeType::Text => Type::of(Shape::Str(Alphabet::Text)),
            NativeType::Str => Type::of(Shape::Str(alphabet.flatten().unwrap_or(Alphabet::Bytes))),
            NativeType::Words | NativeType::Object => Type::of(Shape::Erased),
        };
        Ok(Term::prim(Prim::Native(native), ty, operands))
    }

    fn wrong_operand(&self, found: Type) -> Typed {
        refuse(
            "operand",
            format!("{} is of the wrong type for this operation", self.describe(found)),
        )
    }

    fn scalar(&mut self, scalar: Scalar, args: &[Term]) -> Typed {
        if scalar.params().len() != args.len() {
            return misuse(scalar.name());
        }
        let args = args.iter().map(|arg| self.plain(arg.clone())).collect::<Typed<Vec<_>>>()?;
        let operand = |(kind, arg): (&Kind, &Term)| match kind {
            Kind::Float if arg.ty.is_number() => Ok(arg.clone().converted(Type::FLOAT)),
            Kind::Int if arg.ty.is_integer() || matches!(arg.ty.shape, Shape::Char(_)) => {
                Ok(arg.clone())
            }
            _ => self.wrong_operand(arg.ty),
        };
        let operands = scalar.params().iter().zip(&args).map(operand).collect::<Typed<Vec<_>>>()?;
        let is_comparison =
            ["_eq", "_ne", "_lt", "_le"].iter().any(|end| scalar.name().ends_with(end));
        let ty = match scalar.result() {
            _ if is_comparison => Type::BOOL,
            Kind::Float => Type::FLOAT,
            _ => Type::INT,
        };
        Ok(Term::prim(Prim::Scalar(scalar), ty, operands))
    }

    fn number_intrinsic(&mut self, name: &str, args: Vec<Term>) -> Typed {
        let number = |index: usize| args.get(index).and_then(|arg| self.constant_int(arg));
        match (name, &args[..], number(1), number(2), number(3)) {
            ("cast_int", [value, _, _], Some(bits), Some(signed), _) => {
                self.truncate(value.clone(), Int::sized(bits as u8, signed != 0))
            }
            ("to_byte" | "to_char", [code], ..) => {
                let alphabet = if name == "to_byte" { Alphabet::Bytes } else { Alphabet::Text };
                Ok(Term::prim(
                    Prim::Truncate,
                    Type::of(Shape::Char(alphabet)),
                    [self.index(code.clone())?],
                ))
            }
            ("raw_load", [address, offset, _, _], _, Some(bits), Some(signed))
                if let Some(storage) = raw_storage(bits, signed != 0) =>
            {
                let int = Type::of(Shape::Int(Int::sized(bits as u8, signed != 0)));
                let args = [self.index(address.clone())?, self.index(offset.clone())?];
                Ok(Term::prim(
                    Prim::RawLoad(storage),
                    if bits == 0 { Type::FLOAT } else { int },
                    args,
                ))
            }
            ("raw_store", [address, offset, _, value], _, Some(bits), _)
                if let Some(storage) = raw_storage(bits, true) =>
            {
                let value = match bits {
                    0 if value.ty.is_number() => value.clone().converted(Type::FLOAT),
                    0 => return self.wrong_operand(value.ty),
                    _ => self.truncate(value.clone(), Int::WORD)?,
                };
                let args = [self.index(address.clone())?, self.index(offset.clone())?, value];
                Ok(Term::prim(Prim::RawStore(storage), Type::NONE, args))
            }
            _ => self.object_intrinsic(name, args),
        }
    }

    fn object_intrinsic(&mut self, name: &str, args: Vec<Term>) -> Typed {
        let identity = args.first().and_then(|first| self.types.constant(first.ty)).cloned();
        match (name, &args[..], identity) {
            ("erase", [_, value], Some(identity)) => {
                let (cell, ty) = (self.erasure(&identity)?, self.types.not_constant(value.ty));
                self.write(cell, ty, &"what this pair erases");
                Ok(Term::prim(Prim::Erase(cell), Type::of(Shape::Erased), [value.clone()]))
            }
            ("unerase", [_, erased], Some(identity)) => {
                if !matches!(erased.ty.shape, Shape::Erased | Shape::Never) {
                    return self.wrong_operand(erased.ty);
                }
                let cell = self.erasure(&identity)?;
                let erased = match self.read(cell).nullable {
                    true => erased.clone(),
                    false => self.not_none(erased.clone())?,
                };
                Ok(Term::prim(Prim::Unerase(cell), self.read(cell), [erased]))
            }
            ("new_weakref", [target], _) => {
                let target = self.not_none(target.clone())?;
                let shape = self.made_here(|types| Shape::WeakRef(types.new_cell()));
                let (Shape::WeakRef(cell), Shape::Instance(_)) = (shape, target.ty.shape) else {
                    return self.wrong_operand(target.ty);
                };
                self.write(cell, Type::of(target.ty.shape), &"the target of this weak reference");
                Ok(Term::prim(Prim::Native(Native::weak_ref_new), Type::of(shape), [target]))
            }
            ("keep_alive", [_], _) => Ok(Term::prim(Prim::KeepAlive, Type::NONE, args)),
            ("identity_of", [value], _)
                if matches!(value.ty.shape, Shape::Classes(_) | Shape::Constants(_)) =>
            {
                Ok(Term::prim(Prim::Reinterpret, Type::INT, args))
            }
            ("allocate", [class], _) if let Shape::Classes(_) = class.ty.shape => {
                let class = self.not_none(class.clone())?;
                self.split(vec![class], 0, &mut |this, class, _| {
                    let class = this.class(class.handle().expect("it is a class"))?;
                    this.instantiate(class, &Default::default());
                    Ok(Term::prim(Prim::Construct(class), Type::of(Shape::Instance(class)), []))
                })
            }
            ("downcast", [_, reference], Some(Value::Object(class))) => {
                let class = self.class(class)?;
                if self.population(Type::of(Shape::Instance(class))).is_empty() {
                    return Ok(Term::NONE);
                }
                let fits = Term::prim(Prim::IsInstance(class), Type::BOOL, [reference.clone()]);
                let ty = Type::of(Shape::Instance(class));
                self.choose(
                    fits,
                    Term::prim(Prim::Reinterpret, ty, [reference.clone()]),
                    Term::NONE,
                )
            }
            ("class_name", [instance], _) => {
                let class = self.get_attribute(instance.clone(), &"__class__".into())?;
                self.get_attribute(class, &"__name__".into())
            }
            _ => self.sequence_intrinsic(name, args),
        }
    }

    fn sequence_intrinsic(&mut self, name: &str, mut args: Vec<Term>) -> Typed {
        // `s` is a sequence, `i` an integer and `v` any value.
        let pattern = match name {
            "new_list" => "i",
            "capacity" | "never_resized" => "s",
            "item" | "new_string" => "vi",
            "reallocate" | "set_length" => "si",
            "as_item" => "sv",
            "set_item" | "init_item" => "siv",
            "clear_items" => "sii",
            "fill_items" => "siiv",
            "copy_items" | "init_items" => "sisii",
            _ => return misuse(name),
        };
        if pattern.len() != args.len() {
            return misuse(name);
        }
        for (letter, arg) in pattern.chars().zip(&mut args) {
            match letter {
                's' => *arg = self.sequence(arg.clone())?,
                'i' => *arg = self.index(arg.clone())?,
                _ => {}
            }
        }
        let (prim, ty) = match (name, args[0].ty.shape) {
            ("new_list", _) => (Prim::NewSequence, Type::of(Shape::List(self.new_list()))),
            ("new_string", Shape::Char(alphabet) | Shape::Str(alphabet)) => {
                args.remove(0);
                (Prim::NewSequence, Type::of(Shape::Str(alphabet)))
            }
            ("item", _) => return self.item(args.remove(0), args.remove(0)),
            ("set_item" | "init_item", _) => {
                return self.set_item(
                    args.remove(0),
                    args.remove(0),
                    args.remove(0),
                    name == "set_item",
                );
            }
            ("as_item", _) => {
                self.store_into(&args[0], args[1].ty, false)?;
                let ty = self.item_type(args[0].ty);
                return Ok(args.remove(1).converted(ty));
            }
            ("fill_items", _) => {
                self.store_into(&args[0], args[3].ty, false)?;
                (Prim::FillItems, Type::NONE)
            }
            ("copy_items" | "init_items", _) => {
                let item = self.item_type(args[0].ty);
                self.store_into(&args[2], item, name == "copy_items")?;
                (Prim::CopyItems, Type::NONE)
            }
            ("never_resized", Shape::List(list)) => {
                self.declared_fixed.extend(self.site.map(|site| (site, list)));
                return Ok(Term::NONE);
            }
            ("clear_items", Shape::List(list)) => {
                self.types.cell_mut(list).mutated = true;
                (Prim::ClearItems, Type::NONE)
            }
            ("capacity" | "reallocate" | "set_length", Shape::List(list)) => {
                self.mark_resized(list, self.origin());
                match name {
                    "capacity" => (Prim::Capacity, Type::NATURAL),
                    "reallocate" => (Prim::Reallocate, Type::NONE),
                    _ => (Prim::SetLength, Type::NONE),
                }
            }
            _ => return self.wrong_operand(args[0].ty),
        };
        Ok(Term::prim(prim, ty, args))
    }
}

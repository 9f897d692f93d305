//! The primitives that `rpython/_prelude/intrinsics.py` declares.

use keelback_abi::natives::NativeType;
use keelback_ir::{Failure, Hint, HintResult, Kind, Native, Scalar, Storage};

use crate::binding::Argument;
use crate::engine::{Engine, Typed, refuse};
use crate::*;

pub fn misuse<T>(name: &str) -> Typed<T> {
    refuse("intrinsic", format!("the primitive `{name}` cannot take these arguments"))
}

fn raw_storage(bits: i64, signed: bool) -> Option<Storage> {
    if bits == 0 { Some(Storage::F64) } else { Storage::of_int(bits, signed) }
}

impl Engine<'_> {
    pub fn intrinsic(&mut self, name: &str, args: Vec<Argument>) -> Typed {
        if let "merge_point" | "can_enter" = name {
            return self.driver_call(name == "merge_point", args);
        }
        if name == "keywords_of" {
            let names = args.iter().flat_map(|arg| &arg.name).map(|name| self.string(name));
            let names = names.collect::<Typed<_>>()?;
            let values = args.into_iter().map(|arg| arg.value).collect();
            let pair = vec![self.tuple(names)?, self.tuple(values)?];
            return self.tuple(pair);
        }
        let args: Vec<_> = args.into_iter().map(|arg| arg.value).collect();
        let text = |index: usize| args.get(index).and_then(|arg| self.constant_text(arg));
        let (first, second) = (text(0), text(1));
        match (name, &args[..], first.as_deref(), second.as_deref()) {
            ("we_are_translated", [], ..) => Ok(self.bool(true)),
            ("settle", [], ..) => self.settle(),
            ("kind_of", [value], ..) => self.string(&self.types.kind(value.ty)),
            ("item_kind", [list], ..) if let Shape::List(items) = list.ty.shape => {
                let item = self.read(items);
                self.string(&self.types.kind(item))
            }
            ("is_kind", [value, kinds @ ..], ..) => {
                let kind = Some(self.types.kind(value.ty).to_string());
                Ok(self.bool(kinds.iter().any(|wanted| self.constant_text(wanted) == kind)))
            }
            ("is_constant", [value], ..) => Ok(self.bool(value.ty.constant.is_some())),
            ("is_mixed", [value], ..) => Ok(self.bool(self.is_mixed(value.ty))),
            ("is_blurred", [value], ..) => Ok(self.bool(value.ty.shape.is_blurred())),
            ("expect", [value, contract], ..) => {
                if let Some(contract) =
                    self.types.constant(contract.ty).cloned().and_then(|x| self.contract(&x))
                {
                    self.expect(value.ty, &contract, self.location().as_ref(), |_| {
                        "this value".into()
                    })?;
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
            ("has_method" | "items_have", [value, _], _, Some(method)) => {
                let ty = match value.ty.shape {
                    Shape::List(items) if name == "items_have" => self.read(items),
                    _ => value.ty,
                };
                let answer = self.has_method(ty, method);
                Ok(self.bool(answer))
            }
            ("lent", [copy, tables @ ..], ..) => {
                let tables = tables.iter().map(|table| table.ty).collect();
                self.lent.extend(self.site.map(|site| (site, tables)));
                Ok(copy.clone())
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
            ("rarely", [], ..) => Ok(Term::prim(Prim::Hint(Hint::Unlikely), Type::NONE, &[])),
            ("jit_hint", [_, rest @ ..], Some(hint), _) if let Some(hint) = Hint::named(hint) => {
                let ty = match hint.result() {
                    HintResult::Nothing => Type::NONE,
                    HintResult::False => Type::BOOL,
                    HintResult::FirstOperand => {
                        rest.first().map_or(Type::NONE, |first| self.types.not_constant(first.ty))
                    }
                };
                let takes_strings = matches!(hint, Hint::SetParam | Hint::Remark);
                let operands = rest.iter().cloned().map(|operand| match operand.ty.shape {
                    Shape::Char(_) if takes_strings => self.sequence(operand),
                    _ => Ok(operand),
                });
                Ok(Term::prim(Prim::Hint(hint), ty, operands.collect::<Typed<Vec<_>>>()?))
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

    pub fn wrong_operand(&self, found: Type) -> Typed {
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
}

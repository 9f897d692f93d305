//! Raw pointers, calls into C and calls back from it. `rpython/_c/intrinsics.py` declares the
//! primitives, and all that is known of C's types is in the library.

use keelback_host::{Handle, Name, Value};
use rustc_hash::FxHashMap;

use crate::constants::{Prebuilt, slot};
use crate::engine::{Engine, Typed, refuse};
use crate::intrinsics::misuse;
use crate::*;

#[derive(Default)]
pub struct Interface {
    pub callbacks: Vec<(Handle, InstanceId)>,
    /// How diagnostics spell each type of pointer.
    pub pointer_names: FxHashMap<Handle, String>,
}

impl Engine<'_> {
    pub fn c_intrinsic(&mut self, name: &str, args: &[Term]) -> Typed {
        let Some((first, rest)) = args.split_first() else { return misuse(name) };
        let constant = self.types.handle(first.ty);
        match (name, first.ty.shape, constant, rest) {
            ("make_pointer", _, Some(ty), [address]) => {
                let (shape, address) = (self.pointer_shape(ty), self.index(address.clone())?);
                Ok(Term::prim(Prim::Reinterpret, Type::of(shape), [address]))
            }
            ("pointer_type", Shape::Pointer(ty), _, []) => self.constant(&Value::Object(ty)),
            ("address_in", Shape::Pointer(_), _, []) => {
                Ok(Term::prim(Prim::Reinterpret, Type::INT, args))
            }
            ("pointer_type" | "address_in", ..) => {
                refuse("operand", format!("{} is not a raw pointer", self.describe(first.ty)))
            }
            ("call_c", _, Some(function), _) if rest.iter().all(|arg| arg.ty.is_number()) => {
                let mut setting = |name| self.world.host.attribute(&Value::Object(function), name);
                let calls_back = setting("calls_back") == Ok(Value::Bool(true));
                let ty = match setting("gives").ok().and_then(|it| it.to_text()).as_deref() {
                    Some("word") => Type::INT,
                    Some("float") => Type::FLOAT,
                    _ => Type::NONE,
                };
                Ok(Term::prim(Prim::CallC { function, calls_back }, ty, rest))
            }
            _ => misuse(name),
        }
    }

    /// Whether this is `(ctype * length)(*items)`, where only the run knows how many items there are.
    pub fn takes_any_number(&mut self, callee: &Term, items: Type) -> bool {
        const MARK: &str = "_keelback_array_type_";
        let class = self.types.constant(callee.ty).cloned();
        !matches!(items.shape, Shape::Tuple(_) | Shape::Poison)
            && (class.is_some_and(|class| self.world.mark(&class, MARK).is_some())
                || self.has_method(callee.ty, MARK))
    }

    fn pointer_shape(&mut self, ty: Handle) -> Shape {
        self.c.pointer_names.entry(ty).or_insert_with(|| {
            let name = self.world.host.attribute(&Value::Object(ty), "spelling");
            name.ok().and_then(|name| name.to_text()).unwrap_or_default()
        });
        Shape::Pointer(ty)
    }

    /// C may call the functions whose addresses the pointer leads to.
    pub fn prebuilt_pointer(&mut self, slots: &[(Name, Value)]) -> Typed<Shape> {
        if let Some(problem) = slot(slots, "_problem").to_text() {
            return refuse("unsupported", problem);
        }
        let callbacks = self.world.items(slot(slots, "_callbacks")).unwrap_or_default();
        let callbacks = callbacks.iter().filter_map(Value::handle);
        self.prebuilt.extend(callbacks.map(|function| (Prebuilt::Callback(function), self.site)));
        Ok(self.pointer_shape(slot(slots, "_type").handle().expect("a type is an object")))
    }

    pub fn add_callback(&mut self, function: Handle) -> Typed<()> {
        let words = Term { ty: Type::INT, form: Form::Param(0) };
        if let Form::Call(instance, _) = self.call_function(function, vec![words.into()])?.form
            && !self.c.callbacks.contains(&(function, instance))
        {
            self.c.callbacks.push((function, instance));
        }
        Ok(())
    }
}

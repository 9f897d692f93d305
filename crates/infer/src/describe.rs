//! Types in words, for diagnostics and for the prelude.

use keelback_diagnostics::Location;
use keelback_host::Name;

use crate::engine::Engine;
use crate::instances::{Origin, Site};
use crate::*;

const ONE_TYPE: &str = "use one type on every path, or wrap each in a subclass of a common base";

fn clash_help(a: Type, b: Type) -> Option<&'static str> {
    Some(match (a.shape, b.shape) {
        (Shape::Never, _) | (_, Shape::Never) => {
            "a number cannot be None: use a special value such as -1, or wrap it in an object"
        }
        (Shape::Tuple(_), Shape::Tuple(_)) => {
            "tuples that meet need the same types, and the same length unless they are annotated \
             `tuple[T, ...]`"
        }
        (Shape::Int(_), Shape::Int(_)) => "convert one of them with `intmask` or `r_uint`",
        (x, y) if x.is_numeric() && y.is_numeric() => {
            "a bool would print as a number: convert it with `int` or `float`"
        }
        (Shape::Pointer(_), _) | (_, Shape::Pointer(_)) => "convert one of them with `rffi.cast`",
        (Shape::Poison, _) | (_, Shape::Poison) => return None,
        _ => ONE_TYPE,
    })
}

impl Types {
    /// What `kind_of` gives.
    pub fn kind(&self, ty: Type) -> Name {
        Name::from(match ty.shape {
            Shape::Never | Shape::Poison => "none",
            Shape::Bool => "bool",
            Shape::Int(int) if int.is_unsigned_word() => "uint",
            Shape::Int(_) => "int",
            Shape::Float | Shape::Number => "float",
            Shape::Char(Alphabet::Bytes) => "byte",
            Shape::Char(Alphabet::Text) => "char",
            Shape::Str(Alphabet::Bytes) => "bytes",
            Shape::Str(Alphabet::Text) => "text",
            Shape::Tuple(_) => "tuple",
            Shape::List(_) if self.is_long_tuple(ty) => "long_tuple",
            Shape::List(_) => "list",
            Shape::Record(record) => return self.record(record).kind.clone(),
            Shape::Instance(_) => "instance",
            Shape::Classes(_) => "class",
            Shape::Constants(_) => "constant",
            Shape::Method(_) => "method",
            Shape::Generator(_) => "generator",
            Shape::WeakRef(_) => "weakref",
            Shape::Erased => "erased",
            Shape::Pointer(_) => "pointers",
        })
    }
}

impl Engine<'_> {
    /// The module of the prelude that has the type's methods.
    pub fn prelude_module(&self, ty: Type) -> Name {
        Name::from(match ty.shape {
            shape if shape.is_numeric() => "numbers",
            Shape::Char(_) | Shape::Str(_) => "strings",
            Shape::List(_) if self.types.is_long_tuple(ty) => "long_tuples",
            Shape::List(_) => "lists",
            Shape::Tuple(_) => "tuples",
            Shape::Record(_) | Shape::Pointer(_) => return self.types.kind(ty),
            _ => "objects",
        })
    }

    pub fn describe(&self, ty: Type) -> String {
        format!("`{}`", self.spell(ty, 3))
    }

    fn spell(&self, ty: Type, depth: usize) -> String {
        let inner = |ty| if depth == 0 { "...".into() } else { self.spell(ty, depth - 1) };
        let name = match ty.shape {
            Shape::Never if ty.nullable => return "None".into(),
            Shape::Never | Shape::Poison => "?".into(),
            Shape::Int(int) if int.is_wide => "int of up to 2**64".into(),
            Shape::Int(int) if int.is_unsigned_word() => "r_uint".into(),
            Shape::Char(alphabet) | Shape::Str(alphabet) => {
                match (alphabet, self.world.is_python3()) {
                    (Alphabet::Bytes, true) => "bytes".into(),
                    (Alphabet::Text, false) => "unicode".into(),
                    _ => "str".into(),
                }
            }
            Shape::Tuple(tuple) => {
                let items: Vec<_> = self.types.items(tuple).iter().copied().map(inner).collect();
                format!("tuple[{}]", items.join(", "))
            }
            Shape::List(items) if self.types.is_long_tuple(ty) => {
                format!("tuple[{}, ...]", inner(self.types.held_by(items)))
            }
            Shape::List(items) => format!("list[{}]", inner(self.types.held_by(items))),
            Shape::Record(record) => {
                let record = self.types.record(record);
                let column = |name: &str| match self.types.held_by(*record.slots.get(name)?).shape {
                    Shape::List(items) => Some(inner(self.types.held_by(items))),
                    _ => None,
                };
                let (name, items) =
                    (record.kind.trim_end_matches('s'), ["_keys", "_values"].map(column));
                let items: Vec<_> = items.into_iter().flatten().collect();
                if items.is_empty() { name.into() } else { format!("{name}[{}]", items.join(", ")) }
            }
            Shape::Instance(class) => self.classes[class].name.to_string(),
            Shape::Pointer(ty) => self.c.pointer_names[&ty].clone(),
            Shape::Number => "int | float".into(),
            Shape::Constants(_) => "function or frozen object".into(),
            Shape::Method(method) => format!("method {}", self.types.method(method).1),
            _ => self.types.kind(ty).to_string(),
        };
        if ty.nullable { format!("{name} | None") } else { name }
    }

    /// What the program calls a function that is given these arguments.
    pub fn describe_callee(
        &self,
        function: &keelback_host::Function,
        first: Option<Type>,
    ) -> String {
        match first {
            Some(ty) if &*function.name == "__init__" => self.describe(ty),
            _ => format!(
                "`{}`",
                function.name.trim_start_matches("method_").trim_start_matches("call_")
            ),
        }
    }

    pub fn clash_help(&mut self, a: Type, b: Type) -> Option<&'static str> {
        let is_iterable =
            |ty: Type| matches!(ty.shape, Shape::List(_) | Shape::Record(_) | Shape::Generator(_));
        for (first, second) in [(a, b), (b, a)] {
            match second.shape {
                Shape::Int(_) | Shape::Str(_) | Shape::Char(_) if self.is_plain_value(first) => {
                    return Some("take the `.value` of the member, or make a member of the other");
                }
                Shape::Tuple(_) if self.is_plain_value(first) => {
                    return Some("make both named tuples, or convert the one with `tuple(...)`");
                }
                Shape::List(_) if is_iterable(first) => {
                    return Some("convert the other with `list(...)`");
                }
                _ => {}
            }
        }
        let can_be_boxed =
            |ty| self.types.box_kind(ty).is_some() || matches!(ty.shape, Shape::Instance(_));
        match clash_help(a, b) {
            Some(ONE_TYPE) if self.world.is_python3() && can_be_boxed(a) && can_be_boxed(b) => {
                Some(
                    "use one type on every path, or annotate the place with a union such as `int | str`",
                )
            }
            help => help,
        }
    }

    /// How to let a function take two types that have met in this parameter.
    pub fn polymorphism_help(
        &self,
        instance: InstanceId,
        param: keelback_flow::Var,
    ) -> Option<String> {
        let instance = &self.instances[instance];
        let position = instance.params().iter().position(|&other| other == param)?;
        let function = instance.function();
        let name = &function.params.get(position)?.name;
        (self.world.is_python3() && instance.is_the_programs()).then_some(())?;
        Some(match instance.types[instance.params()[0]].shape {
            Shape::Instance(class) if position > 0 && &*function.params[0].name == "self" => {
                let class = &self.classes[class].name;
                format!(
                    "pass one type; or, if each `{class}` keeps to its own, declare \
                     `class {class}(Generic[T])`"
                )
            }
            _ => format!(
                "pass one type; or annotate `{name}` with a `TypeVar`, a union or `object`, so that \
                 `{}` is compiled for each",
                function.name
            ),
        })
    }

    /// The place in the program: for one inside the library, the call that led there.
    pub fn program_location(&self, origin: Origin) -> Option<Location> {
        let origin = self.program_origin(origin)?;
        Some(self.instances[origin.site.instance].location(origin.span))
    }

    pub fn program_origin(&self, origin: Origin) -> Option<Origin> {
        let is_the_programs = |site: &Site| self.instances[site.instance].is_the_programs();
        let site = self.callers(Some(origin.site)).find(is_the_programs)?;
        Some(if site == origin.site { origin } else { self.origin_of(site) })
    }
}

//! Calls, by what the callee is.

use keelback_flow::Specialize;
use keelback_host::{Function, Handle, Name, Object, Raised, Value};

use crate::binding::Argument;
use crate::engine::{Engine, Typed, refuse};
use crate::*;

/// What calling a constant does.
#[derive(Clone)]
pub enum Callable {
    Function(Handle, Specialize),
    Intrinsic(Name),
    Builtin(Name),
    SizedInt(Int),
    Class,
    Bound(Handle, Value),
    Replaced(Value),
    Nothing,
}

/// Such a method often takes several types of operand, and tells them apart with `isinstance`.
fn is_binary_operator(name: &str) -> bool {
    const ARITHMETIC: &str = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor";
    const OTHERS: &str = "eq ne lt le gt ge getitem";
    let Some(name) = name.strip_prefix("__").and_then(|name| name.strip_suffix("__")) else {
        return false;
    };
    let is_named = |operator| name == operator || name.strip_prefix(['r', 'i']) == Some(operator);
    ARITHMETIC.split(' ').any(is_named) || OTHERS.split(' ').any(|other| other == name)
}

impl Engine<'_> {
    pub fn call(&mut self, callee: Term, args: Vec<Argument>) -> Typed {
        let callee = self.not_none(callee)?;
        let names: Vec<_> = args.iter().map(|arg| arg.name.clone()).collect();
        let with = |first: Term, args: Vec<Argument>| {
            std::iter::once(first).chain(args.into_iter().map(|arg| arg.value)).collect::<Vec<_>>()
        };
        let named = |terms: Vec<Term>| {
            let names = std::iter::once(None).chain(names.iter().cloned());
            names.zip(terms).map(|(name, value)| Argument { name, value }).collect::<Vec<_>>()
        };
        match callee.ty.shape {
            Shape::Classes(_) | Shape::Constants(_) => {
                self.split(with(callee, args), 0, &mut |this, member, terms| {
                    this.call_constant(member, named(terms).split_off(1))
                })
            }
            Shape::Method(method) => {
                let (receiver, name) = self.types.method(method);
                let terms = with(Term::prim(Prim::Reinterpret, receiver, [callee]), args);
                if !matches!(receiver.shape, Shape::Instance(_)) {
                    let method = self.find_method(receiver, &name);
                    return self.call_constant(&method.unwrap_or(Value::None), named(terms));
                }
                self.call_method(&name, named(terms))
            }
            Shape::Instance(_) => self.call_method(&"__call__".into(), named(with(callee, args))),
            Shape::WeakRef(target) if args.is_empty() => {
                let target = self.read(target);
                let ty = self.join_all([target, Type::NONE], "the target of a weak reference")?;
                Ok(Term::prim(Prim::Dereference, ty, [callee]))
            }
            _ => match self.find_operator(callee.ty, "call") {
                Some(function) => self.call_constant(&function, named(with(callee, args))),
                None => {
                    refuse("not-callable", format!("{} cannot be called", self.describe(callee.ty)))
                }
            },
        }
    }

    pub fn call_prelude(&mut self, module: &str, name: &str, args: Vec<Term>) -> Typed {
        let function = self.world.required(module, name);
        self.apply(&function, args)
    }

    pub fn call_function(&mut self, function: Handle, args: Vec<Argument>) -> Typed {
        self.call_constant(&Value::Object(function), args)
    }

    pub fn call_constant(&mut self, callee: &Value, mut args: Vec<Argument>) -> Typed {
        if let Some(never) = args.iter().position(|arg| arg.value.ty.is_never()) {
            return Ok(args.swap_remove(never).value);
        }
        let is_poisoned = args.iter().any(|arg| arg.value.ty == Type::POISON);
        let handle = callee.handle();
        let callable = handle.map_or(Ok(Callable::Nothing), |handle| self.callable(handle))?;
        if matches!(callable, Callable::Class | Callable::Intrinsic(_) | Callable::Builtin(_)) {
            self.sharing.keep_private();
        }
        match (callable, handle) {
            (Callable::Function(function, specialize), _) => {
                self.invoke(function, &specialize, args)
            }
            (Callable::Class, Some(class)) => self.construct(class, args),
            (Callable::Bound(function, receiver), _) => {
                args.insert(0, self.constant(&receiver)?.into());
                self.call_function(function, args)
            }
            (Callable::Replaced(replacement), _) => self.call_constant(&replacement, args),
            _ if is_poisoned => Ok(Term::POISON),
            (Callable::Intrinsic(name), _) => self.intrinsic(&name, args),
            (Callable::Builtin(name), _) => self.builtin(&name, args),
            (Callable::SizedInt(int), _) if args.len() <= 1 => {
                let value = args.pop().map_or_else(|| self.int(0), |arg| arg.value);
                self.truncate(value, int)
            }
            _ => {
                let name = self.world.name_of(callee);
                refuse("not-callable", format!("{name} cannot be called in a built program"))
            }
        }
    }

    /// Whether a class can have instances, rather than standing for a built-in type.
    pub fn is_program_class(&mut self, class: Handle) -> bool {
        matches!(self.callable(class), Ok(Callable::Class))
    }

    pub fn callable(&mut self, handle: Handle) -> Typed<Callable> {
        if let Some(callable) = self.callables.get(&handle) {
            return Ok(callable.clone());
        }
        let (value, object) = (Value::Object(handle), self.world.describe(handle));
        let callable = match &*object {
            _ if let Some(name) = self.world.intrinsic_name(&value) => {
                Callable::Intrinsic(name.into())
            }
            Object::BoundMethod { function, receiver } => {
                Callable::Bound(*function, receiver.clone())
            }
            Object::StaticMethod(function) => Callable::Replaced(function.clone()),
            Object::Builtin { name } if builtins::NAMES.contains(&&**name) => {
                Callable::Builtin(name.clone())
            }
            _ if let Some(replacement) = self.replacement(&value) => {
                Callable::Replaced(replacement)
            }
            Object::Function(function) => match Specialize::of(function) {
                Ok(Specialize::Never) if self.is_polymorphic(handle, function) => {
                    Callable::Function(handle, Specialize::Polymorphic)
                }
                Ok(specialize) => Callable::Function(handle, specialize),
                Err(mark) => return refuse("unsupported", format!("`{mark}` cannot be compiled")),
            },
            _ if let Some((bits, signed)) = self.world.sized_int_class(&value) => {
                Callable::SizedInt(Int::sized(bits, signed))
            }
            Object::Class(_) => Callable::Class,
            Object::Frozen { .. } => self
                .world
                .host
                .attribute(&value, "__call__")
                .map_or(Callable::Nothing, Callable::Replaced),
            _ => Callable::Nothing,
        };
        self.callables.insert(handle, callable.clone());
        Ok(callable)
    }

    fn is_polymorphic(&mut self, handle: Handle, function: &Function) -> bool {
        let is_annotated = function.mark("_keelback_annotated_").is_some();
        self.world.is_python3() && is_binary_operator(&function.name)
            || is_annotated
                && self.ask_contracts("is_generic", &[Value::Object(handle)]) == Value::Bool(true)
    }

    fn replacement(&mut self, callee: &Value) -> Option<Value> {
        let found = self.world.ask_prelude("", "replacement_for", std::slice::from_ref(callee));
        let found = found.unwrap_or_else(|Raised(why)| panic!("the prelude failed: {why}"));
        (found != Value::None && found != *callee).then_some(found)
    }

    fn construct(&mut self, class: Handle, mut args: Vec<Argument>) -> Typed {
        let class = self.class(class)?;
        if let Some(constructor) = self.member(class, &"_keelback_constructor_".into()) {
            return self.call_constant(&constructor, args);
        }
        if self.is_os_error(class) && args.len() > 1 && args[0].value.ty.is_integer() {
            let args = args.into_iter().map(|arg| arg.value).collect();
            return self.call_prelude("exceptions", "os_error", args);
        }
        self.allow_construction(class)?;
        let class = self.class_to_construct(class)?;
        let (ty, init) = (Type::of(Shape::Instance(class)), self.member(class, &"__init__".into()));
        if init.is_none() && !args.is_empty() {
            return refuse("arguments", format!("{} takes no arguments", self.describe(ty)));
        }
        let initialised = self.initialised_by(class, init.as_ref());
        self.instantiate(class, &initialised);
        args.insert(0, Term { ty, form: Form::Constructed }.into());
        let call = init.map(|init| self.call_constant(&init, args)).transpose()?;
        Ok(Term::prim(Prim::Construct(class), ty, Vec::from_iter(call)))
    }

    /// Python 3's, which makes an instance of the subclass for the number that it is given.
    fn is_os_error(&mut self, class: ClassId) -> bool {
        self.world.is_python3()
            && &*self.classes[class].name == "OSError"
            && class == self.builtin_class("OSError")
    }

    /// The original takes no notice of these, and its programs rely on that.
    fn allow_construction(&mut self, class: ClassId) -> Typed<()> {
        let name = self.classes[class].name.clone();
        if !self.world.is_python3() {
            return Ok(());
        }
        if self.member(class, &"__new__".into()).is_some() {
            return refuse("unsupported", format!("the `__new__` of `{name}` cannot be compiled"));
        }
        let unimplemented = self.member(class, &"__abstractmethods__".into());
        if unimplemented.and_then(|names| self.world.operate("truth", &[names]))
            == Some(Value::Bool(true))
        {
            let message = format!("`{name}` has abstract methods, so it cannot have instances");
            return self.refuse_unless_handled(("abstract", message), class, "");
        }
        Ok(())
    }
}

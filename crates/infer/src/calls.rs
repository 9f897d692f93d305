//! Calls: what the callee is, and which copy of it runs.

use std::rc::Rc;

use keelback_diagnostics::Diagnostic;
use keelback_flow::Specialize;
use keelback_host::{Function, Handle, Name, Object, Raised, Value};

use crate::binding::Argument;
use crate::engine::{Engine, Typed, refuse};
use crate::instances::{IndexedGraph, Site};
use crate::*;

/// The most specialisations that may each be made by the one before.
const SPECIALISATION_DEPTH_LIMIT: usize = 400;
/// The most copies of one of the program's functions that may be made at this depth or below, which
/// stops a specialisation that branches.
const DEEP_COPIES_LIMIT: (usize, usize) = (5_000, 12);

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

/// What tells the copies of one function apart.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Key {
    /// An entry for each argument.
    values: Vec<Option<Value>>,
    types: Vec<Type>,
    site: Option<Site>,
}

/// Such a method often takes several types of operand, and tells them apart with `isinstance`.
fn is_binary_operator(name: &str) -> bool {
    const OPERATORS: [&str; 12] =
        ["eq", "ne", "lt", "le", "gt", "ge", "add", "sub", "mul", "truediv", "floordiv", "mod"];
    name.strip_prefix("__")
        .and_then(|name| name.strip_suffix("__"))
        .is_some_and(|name| OPERATORS.contains(&name))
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
                    let module = self.prelude_module(receiver);
                    let method = self.world.prelude(&module, &format!("method_{name}"));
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
            _ => match self.world.prelude(&self.prelude_module(callee.ty), "op_call") {
                Some(function) => self.call_constant(&function, named(with(callee, args))),
                None => {
                    refuse("not-callable", format!("{} cannot be called", self.describe(callee.ty)))
                }
            },
        }
    }

    pub fn call_prelude(&mut self, module: &str, name: &str, args: Vec<Term>) -> Typed {
        let function = self.world.prelude(module, name);
        let function = function.unwrap_or_else(|| panic!("the prelude has no {module}.{name}"));
        self.call_constant(&function, args.into_iter().map(Argument::from).collect())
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
        match (handle.map_or(Ok(Callable::Nothing), |handle| self.callable(handle))?, handle) {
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
                Ok(Specialize::Never)
                    if function.mark("_keelback_annotated_").is_some()
                        && self.ask_contracts("is_generic", std::slice::from_ref(&value))
                            == Value::Bool(true) =>
                {
                    Callable::Function(handle, Specialize::AllTypes(Vec::new()))
                }
                Ok(Specialize::Never)
                    if self.world.is_python3() && is_binary_operator(&function.name) =>
                {
                    Callable::Function(handle, Specialize::Types(vec![1]))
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

    fn replacement(&mut self, callee: &Value) -> Option<Value> {
        let lookup = self.world.prelude("", "replacement_for")?;
        let found = self.world.host.call(&lookup, std::slice::from_ref(callee));
        let found = found.unwrap_or_else(|Raised(why)| panic!("the prelude failed: {why}"));
        (found != Value::None && found != *callee).then_some(found)
    }

    fn construct(&mut self, class: Handle, mut args: Vec<Argument>) -> Typed {
        let class = self.class(class)?;
        if let Some(constructor) = self.member(class, &"_keelback_constructor_".into()) {
            return self.call_constant(&constructor, args);
        }
        self.allow_construction(class)?;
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
            return refuse(
                "abstract",
                format!("`{name}` has abstract methods, so it cannot have instances"),
            );
        }
        Ok(())
    }

    fn invoke(&mut self, handle: Handle, specialize: &Specialize, args: Vec<Argument>) -> Typed {
        let object = self.world.describe(handle);
        let Object::Function(function) = &*object else { unreachable!("it is a function") };
        let args = self.bind(function, args)?;
        self.invoke_bound((handle, function), specialize, args)
    }

    fn invoke_bound(
        &mut self,
        (handle, function): (Handle, &Function),
        specialize: &Specialize,
        args: Vec<Term>,
    ) -> Typed {
        let is_open_bool = |arg: &Term| arg.ty.shape == Shape::Bool && arg.ty.constant.is_none();
        if let Specialize::Values(numbers) = specialize
            && let Some(&open) = numbers.iter().find(|&&n| args.get(n).is_some_and(is_open_bool))
        {
            return self.split(args, open, &mut |this, _, args| {
                this.invoke_bound((handle, function), specialize, args)
            });
        }
        let is_special = *specialize != Specialize::Never || function.is_library;
        if is_special && args.iter().any(|arg| arg.ty == Type::POISON) {
            return Ok(Term::POISON);
        }
        if *specialize == Specialize::Memo {
            return self.memo(handle, args);
        }
        if function.mark("_keelback_foldable_").is_some()
            && let Some(Ok(result)) = self.call_in_host(handle, &args)
        {
            return self.constant(&result);
        }
        if function.not_rpython {
            let error = Diagnostic::error(
                "not-rpython",
                format!("`{}` is marked as not RPython", function.name),
            );
            return Err(error.label(function.location.clone(), "defined here").into());
        }
        let signature = self.signature(handle, function);
        for (param, arg) in function.params.iter().zip(&args) {
            let is_default = arg.ty == Type::NONE && param.default == Some(Value::None);
            if let Some((name, contract)) =
                signature.iter().find(|(name, _)| *name == param.name && !is_default)
            {
                let what = format!(
                    "the argument `{name}` of {}",
                    self.describe_callee(function, Some(args[0].ty))
                );
                self.expect(arg.ty, contract, &what, Some(function.location.clone()))?;
            }
        }
        let key = (handle, self.key(function, specialize, &args)?);
        let instance = match self.specialisations.get(&key) {
            Some(&instance) => instance,
            None => {
                let is_copy = *specialize != Specialize::Never || function.star_args.is_some();
                let instance = self.new_instance(handle, &key.1.values, is_copy)?;
                self.instances[instance].signature = signature;
                self.specialisations.insert(key, instance);
                instance
            }
        };
        let indexed = self.instances[instance].indexed.clone();
        let entry = indexed.graph.entry();
        for (&param, arg) in indexed.graph.blocks[entry].params.iter().zip(&args) {
            self.widen(instance, param, arg.ty, None);
        }
        self.reach_block(instance, entry);
        let ty = match function.is_generator {
            true => Type::of(Shape::Generator(instance)),
            false => self.read(self.instances[instance].result),
        };
        Ok(Term { ty, form: Form::Call(instance, args) })
    }

    fn key(&mut self, function: &Function, specialize: &Specialize, args: &[Term]) -> Typed<Key> {
        let mut key = Key { values: vec![None; args.len()], ..Key::default() };
        let chosen = |numbers: &[usize]| {
            numbers.iter().filter_map(|&n| Some((n, args.get(n)?.ty))).collect::<Vec<_>>()
        };
        match specialize {
            Specialize::Values(numbers)
            | Specialize::ValuesIfConstant(numbers)
            | Specialize::AllTypes(numbers) => {
                for (number, ty) in chosen(numbers) {
                    key.values[number] = self.types.constant(ty).cloned();
                    if ty.constant.is_none()
                        && !matches!(specialize, Specialize::ValuesIfConstant(_))
                    {
                        let name = &function.name;
                        let message = format!(
                            "`{name}` is specialised on argument {number}, which is not a constant"
                        );
                        return refuse("not-constant", message);
                    }
                }
                if let Specialize::AllTypes(_) = specialize {
                    key.types = args.iter().map(|arg| self.key_type(arg.ty)).collect();
                }
            }
            Specialize::Types(numbers) => {
                key.types = chosen(numbers).into_iter().map(|(_, ty)| self.key_type(ty)).collect();
            }
            Specialize::Site => {
                key.site = self.site;
                // A type that widens from a character to a string may want other code.
                key.types = args.iter().map(|arg| self.site_type(arg.ty)).collect();
            }
            Specialize::Never | Specialize::Memo => {}
        }
        Ok(key)
    }

    /// The type without what does not change the code that is needed.
    fn key_type(&mut self, ty: Type) -> Type {
        let shape = match ty.shape {
            Shape::Int(int) => Shape::Int(Int { natural: false, ..int }),
            Shape::List(cell) => Shape::List(self.types.root(cell)),
            Shape::Record(record) => Shape::Record(self.types.root_record(record)),
            Shape::Tuple(tuple) => {
                let items =
                    self.types.items(tuple).iter().map(|&item| self.key_type(item)).collect();
                self.types.tuple(items)
            }
            // A set of classes may grow many times, so all share a key that no argument has.
            Shape::Classes(_) if ty.constant.is_none() => Shape::Poison,
            shape => shape,
        };
        Type { shape, nullable: ty.is_optional_number(), constant: None }
    }

    /// Only what can change `kind_of` as the type widens.
    fn site_type(&mut self, ty: Type) -> Type {
        match ty.shape.is_numeric() || matches!(ty.shape, Shape::Char(_) | Shape::Pointer(_)) {
            true => self.key_type(ty),
            false => Type::NEVER,
        }
    }

    pub fn graph(&mut self, handle: Handle, bound: &[Option<Value>]) -> Typed<Rc<IndexedGraph>> {
        let key = (handle, bound.to_vec());
        if let Some(graph) = self.graphs.get(&key) {
            return Ok(graph.clone());
        }
        let Object::Function(function) = &*self.world.describe(handle) else {
            unreachable!("only functions have graphs")
        };
        let body = match self.world.host.body(handle) {
            Ok(body) => body,
            Err(Raised(why)) => {
                let code = if why.starts_with("OverflowError") { "limit" } else { "no-source" };
                return refuse(
                    code,
                    format!(
                        "`{}`: {}",
                        function.name,
                        why.split_once(": ").map_or(&*why, |it| it.1)
                    ),
                );
            }
        };
        let graph = keelback_flow::build(&mut self.world, (handle, function), &body, bound);
        Ok(self.graphs.entry(key).or_insert(Rc::new(IndexedGraph::new(graph))).clone())
    }

    fn new_instance(
        &mut self,
        handle: Handle,
        bound: &[Option<Value>],
        is_copy: bool,
    ) -> Typed<InstanceId> {
        let graph = self.graph(handle, bound)?;
        let mut instance = Instance::new(self.world.describe(handle), graph, self.types.new_cell());
        instance.caller = self.site;
        let caller_depth = self.site.map_or(0, |site| self.instances[site.instance].depth);
        instance.depth = if is_copy { caller_depth + 1 } else { 0 };
        let (most_copies, deep) = DEEP_COPIES_LIMIT;
        let copies = self.deep_copies.entry(handle).or_default();
        *copies += usize::from(instance.depth >= deep && !instance.function().is_library);
        if instance.depth > SPECIALISATION_DEPTH_LIMIT || *copies > most_copies {
            return refuse(
                "limit",
                format!("`{}` is specialised without end", instance.function().name),
            );
        }
        Ok(self.instances.push(instance))
    }

    /// `None` unless all the arguments are constants.
    fn call_in_host(&mut self, function: Handle, args: &[Term]) -> Option<Result<Value, Raised>> {
        let values = args.iter().map(|arg| self.types.constant(arg.ty).cloned());
        let values = values.collect::<Option<Vec<_>>>()?;
        Some(self.world.host.call(&Value::Object(function), &values))
    }

    fn memo(&mut self, function: Handle, args: Vec<Term>) -> Typed {
        let name = self.world.name_of(&Value::Object(function));
        let Some(open) = args.iter().position(|arg| arg.ty.constant.is_none()) else {
            return match self.call_in_host(function, &args).expect("all are constants") {
                Ok(result) => self.constant(&result),
                Err(Raised(why)) => refuse("memo", format!("{name} raised {why}")),
            };
        };
        if !matches!(args[open].ty.shape, Shape::Bool | Shape::Classes(_) | Shape::Constants(_)) {
            let found = self.describe(args[open].ty);
            return refuse(
                "not-constant",
                format!("the memo function {name} needs constants, not {found}"),
            );
        }
        self.split(args, open, &mut |this, _, args| this.memo(function, args))
    }
}

//! Which copy of a function a call runs.

use std::rc::Rc;

use keelback_diagnostics::Diagnostic;
use keelback_flow::{Passing, Specialize, Variant};
use keelback_host::{Function, Handle, Object, Raised, Value};

use crate::binding::{Argument, Bound};
use crate::contracts::Signature;
use crate::engine::{Engine, Typed, refuse};
use crate::instances::{IndexedGraph, Site};
use crate::sharing::Use;
use crate::*;

/// The most specialisations that may each be made by the one before.
const SPECIALISATION_DEPTH_LIMIT: usize = 400;
/// The most copies of one of the program's functions that may be made at this depth or below, which
/// stops a specialisation that branches.
const DEEP_COPIES_LIMIT: (usize, usize) = (5_000, 12);

/// In a key, a generator of any of several functions. Each copy could add another, as in
/// `items = filter(test, items)`, so each call has just one for them all.
const OPEN_GENERATOR: Type = Type { nullable: true, ..Type::POISON };

/// What tells the copies of one function apart.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Key {
    variant: Variant,
    types: Vec<Type>,
    site: Option<Site>,
}

impl Engine<'_> {
    pub fn invoke(
        &mut self,
        handle: Handle,
        specialize: &Specialize,
        mut args: Vec<Argument>,
    ) -> Typed {
        let object = self.world.describe(handle);
        let Object::Function(function) = &*object else { unreachable!("it is a function") };
        // Such a function takes its first argument alone, and gives the one that takes the others.
        if args.len() > 1 && function.mark("_keelback_curried_").is_some() {
            let others = args.split_off(1);
            let callee = self.invoke(handle, specialize, args)?;
            return self.call(callee, others);
        }
        let bound = self.bind(function, args)?;
        let is_on_copy = bound.args.first().is_some_and(|first| self.copy_in(first.ty).is_some());
        let specialize = match specialize {
            Specialize::Never if is_on_copy => &Specialize::Polymorphic,
            specialize => specialize,
        };
        match function.mark("_keelback_by_class_") {
            Some(&Value::Int(param))
                if matches!(specialize, Specialize::Never | Specialize::Polymorphic)
                    && matches!(
                        bound.args[param as usize].ty.shape,
                        Shape::Instance(_) | Shape::Never
                    ) =>
            {
                self.invoke_by_class((handle, function), param as usize, bound)
            }
            _ => self.invoke_bound((handle, function), specialize, bound, None),
        }
    }

    /// Calls a copy for the class of one argument, from which the function makes an attribute's name.
    fn invoke_by_class(
        &mut self,
        callee: (Handle, &Function),
        param: usize,
        Bound { mut args, further }: Bound,
    ) -> Typed {
        // A dispatch has its key first.
        let key = args.remove(param);
        let invoke = |this: &mut Self, key: Term, mut args: Vec<Term>, class: Value| {
            args.insert(param, key);
            let bound = Bound { args, further: further.clone() };
            this.invoke_bound(callee, &Specialize::Polymorphic, bound, Some((param, class)))
        };
        let for_none = |this: &mut Self| {
            let class = this.none_type()?.ty;
            let class = this.types.constant(class).expect("`None` has one class").clone();
            invoke(this, Term::NONE, args.clone(), class)
        };
        let for_each_class = |this: &mut Self, args: Vec<Term>| {
            this.by_exact_class(args, &mut |this, _, &class, mut args| {
                let key = this.unboxed(args.remove(0));
                let class = this
                    .builtin_in(class)
                    .unwrap_or(this.classes[this.copies.original(class)].value());
                invoke(this, key, args, class)
            })
        };
        self.none_or_else(key, for_none, |this, key| {
            let usage = Use::Visit(callee.0, further.clone());
            this.shared(usage, [&[key], &args[..]].concat(), for_each_class)
        })
    }

    fn invoke_bound(
        &mut self,
        (handle, function): (Handle, &Function),
        specialize: &Specialize,
        Bound { args, further }: Bound,
        class: Option<(usize, Value)>,
    ) -> Typed {
        let is_open_bool = |arg: &Term| arg.ty.shape == Shape::Bool && arg.ty.constant.is_none();
        if let Specialize::Values(numbers) = specialize
            && let Some(&open) = numbers.iter().find(|&&n| args.get(n).is_some_and(is_open_bool))
        {
            return self.split(args, open, &mut |this, _, args| {
                let bound = Bound { args, further: further.clone() };
                this.invoke_bound((handle, function), specialize, bound, None)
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
        self.check_arguments(function, &signature, &args, &further)?;
        let mut key = (handle, self.key(function, specialize, &args)?);
        (key.1.variant.further, key.1.variant.class) = (further, class);
        let instance = match self.specialisations.get(&key) {
            Some(&instance) => instance,
            None if *specialize == Specialize::Polymorphic
                && let Some(instance) = self.enclosing_call((handle, &key.1), &args) =>
            {
                self.sharing.keep_private();
                instance
            }
            None => {
                let is_copy = *specialize != Specialize::Never || function.star_args.is_some();
                let instance = self.new_instance(handle, &key.1, is_copy)?;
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
            true => Type::of(self.types.generator(vec![instance])),
            false => self.read(self.instances[instance].result),
        };
        Ok(Term { ty, form: Form::Call(instance, args) })
    }

    /// Refuses an argument that does not meet its parameter's annotation.
    fn check_arguments(
        &mut self,
        function: &Function,
        signature: &Signature,
        args: &[Term],
        further: &[Passing],
    ) -> Typed<()> {
        let named = function.params.iter().map(|param| Some((&param.name, &param.default)));
        let starred = further.iter().map(|passing| {
            function.star_args.as_ref().filter(|_| *passing == Passing::Positional).zip(Some(&None))
        });
        for (param, arg) in named.chain(starred).zip(args) {
            let Some((param, default)) = param else { continue };
            let is_default = arg.ty == Type::NONE && *default == Some(Value::None);
            if !is_default
                && let Some((_, contract)) = signature.iter().find(|(name, _)| name == param)
            {
                self.expect(arg.ty, contract, Some(&function.location), |this| {
                    let callee = this.describe_callee(function, Some(args[0].ty));
                    format!("the argument `{param}` of {callee}")
                })?;
            }
        }
        Ok(())
    }

    /// The copy of the function that led to this call of it, if it takes like arguments.
    fn enclosing_call(&self, (handle, key): (Handle, &Key), args: &[Term]) -> Option<InstanceId> {
        let graph = self.graphs.get(&(handle, key.variant.clone()))?;
        self.callers(self.site).map(|site| site.instance).find(|&id| {
            let instance = &self.instances[id];
            let mut pairs = instance.params().iter().zip(args);
            Rc::ptr_eq(&instance.indexed, graph)
                && pairs.all(|(&param, arg)| self.are_alike(instance.types[param], arg.ty, 4))
        })
    }

    /// Whether two types can probably meet, looking this deep into lists.
    fn are_alike(&self, a: Type, b: Type, depth: usize) -> bool {
        match (a.shape, b.shape) {
            (Shape::Never, _) | (_, Shape::Never) => true,
            (Shape::List(x), Shape::List(y)) if self.types.kind(a) == self.types.kind(b) => {
                depth == 0
                    || self.are_alike(self.types.held_by(x), self.types.held_by(y), depth - 1)
            }
            (Shape::Instance(x), Shape::Instance(y)) if self.copy_in(b).is_some() => x == y,
            _ if a.alphabet().is_some() => a.alphabet() == b.alphabet(),
            _ => self.types.kind(a) == self.types.kind(b),
        }
    }

    fn key(&mut self, function: &Function, specialize: &Specialize, args: &[Term]) -> Typed<Key> {
        let mut key = Key { variant: Variant::plain(args.len()), ..Key::default() };
        let chosen = |numbers: &[usize]| {
            numbers.iter().filter_map(|&n| Some((n, args.get(n)?.ty))).collect::<Vec<_>>()
        };
        match specialize {
            Specialize::Values(numbers)
            | Specialize::ValuesIfConstant(numbers)
            | Specialize::AllTypes(numbers) => {
                for (number, ty) in chosen(numbers) {
                    key.variant.constants[number] = self.types.constant(ty).cloned();
                    // A bound method is constant but for its receiver.
                    if let (Shape::Method(_), None) = (ty.shape, ty.constant) {
                        key.types.push(self.key_type(ty));
                    } else if ty.constant.is_none()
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
            Specialize::Polymorphic => {
                key.types = args.iter().map(|arg| self.key_type(arg.ty)).collect();
            }
            Specialize::Site => {
                key.site = self.site;
                // A type that widens from a character to a string may want other code.
                key.types = args.iter().map(|arg| self.site_type(arg.ty)).collect();
            }
            Specialize::Never | Specialize::Memo => {}
        }
        if key.types.iter().any(|&ty| self.holds_open_generator(ty)) {
            key.site = self.site;
        }
        if key.site.is_some() {
            self.sharing.keep_private();
        }
        Ok(key)
    }

    fn holds_open_generator(&self, key: Type) -> bool {
        match key.shape {
            Shape::Tuple(tuple) => {
                self.types.items(tuple).iter().any(|&item| self.holds_open_generator(item))
            }
            _ => key == OPEN_GENERATOR,
        }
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
            Shape::Generator(bodies) if self.types.bodies(bodies).len() > 1 => {
                return OPEN_GENERATOR;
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
            false if self.is_mixed(ty) => Type::POISON,
            false => Type::NEVER,
        }
    }

    pub fn graph(&mut self, handle: Handle, variant: &Variant) -> Typed<Rc<IndexedGraph>> {
        let key = (handle, variant.clone());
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
                let reason = why.split_once(": ").map_or(&*why, |(_, reason)| reason);
                return refuse(code, format!("`{}`: {reason}", function.name));
            }
        };
        let graph = keelback_flow::build(&mut self.world, (handle, function), &body, variant);
        Ok(self.graphs.entry(key).or_insert(Rc::new(IndexedGraph::new(graph))).clone())
    }

    fn new_instance(&mut self, handle: Handle, key: &Key, is_copy: bool) -> Typed<InstanceId> {
        let graph = self.graph(handle, &key.variant)?;
        let mut instance = Instance::new(self.world.describe(handle), graph, self.types.new_cell());
        instance.caller = self.site;
        instance.is_for_one_class = key.variant.class.is_some();
        let caller_depth = self.site.map_or(0, |site| self.instances[site.instance].depth);
        instance.depth = if is_copy { caller_depth + 1 } else { 0 };
        self.count_copy(handle, instance.depth, instance.function().is_library)?;
        Ok(self.instances.push(instance))
    }

    /// The depth is the number of specialisations in a row that led to this one.
    fn count_copy(&mut self, function: Handle, depth: usize, is_library: bool) -> Typed<()> {
        let (most_copies, deep) = DEEP_COPIES_LIMIT;
        let copies = self.deep_copies.entry(function).or_default();
        *copies += usize::from(depth >= deep && !is_library);
        if depth > SPECIALISATION_DEPTH_LIMIT || *copies > most_copies {
            let name = self.world.name_of(&Value::Object(function));
            return refuse("limit", format!("{name} is specialised without end"));
        }
        Ok(())
    }

    /// A memo function that is given its own results can make new objects without end.
    fn count_memo_result(&mut self, function: Handle, args: &[Term], result: &Value) -> Typed<()> {
        let &Value::Object(result) = result else { return Ok(()) };
        if !self.memo_depths.contains_key(&result) {
            let depths = args.iter().filter_map(|arg| match self.types.constant(arg.ty)? {
                Value::Object(given) => self.memo_depths.get(given).copied(),
                _ => None,
            });
            let depth = depths.max().unwrap_or(0) + 1;
            self.count_copy(function, depth, false)?;
            self.memo_depths.insert(result, depth);
        }
        Ok(())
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
                Ok(result) => {
                    self.count_memo_result(function, &args, &result)?;
                    self.constant(&result)
                }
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

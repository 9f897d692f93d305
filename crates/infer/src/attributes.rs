//! What reading an attribute means, for each class that a value can have.

use keelback_diagnostics::Diagnostic;
use keelback_host::{Handle, Name, Object, Value};
use keelback_ir::Failure;

use crate::binding::Argument;
use crate::engine::{Engine, Typed, refuse};
use crate::sharing::Use;
use crate::*;

/// What an attribute is for the instances of one class.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// An instance attribute, in the tree of classes with this top.
    Field(ClassId),
    Method(Handle),
    /// A static method or a class method.
    Callable(Value),
    Constant(Value),
    Property(Option<Handle>),
    /// A method of the value in this box.
    Boxed(ClassId),
    Missing,
}

/// When the instances of one class have an attribute.
#[derive(PartialEq, Eq, Hash)]
enum Presence {
    Never,
    Always,
    OnceAssigned(AttributeId),
}

impl Engine<'_> {
    pub fn get_attribute(&mut self, object: Term, name: &Name) -> Typed {
        if &**name == "__class__" && self.is_mixed(object.ty) {
            return self.class_of_boxed(object);
        }
        let object = self.present(object, Failure::NoneAttribute)?;
        match object.ty.shape {
            Shape::Instance(_) if &**name == "__class__" => self.class_of(object),
            Shape::Instance(class) => {
                self.shared(Use::Read(name.clone()), vec![object], |this, mut args| {
                    this.get_instance_attribute(args.remove(0), class, name)
                })
            }
            Shape::Classes(_) | Shape::Constants(_) => self.get_constant_attribute(object, name),
            Shape::Record(record) if name.starts_with('_') && !name.ends_with("__") => {
                let slot = self.types.slot(record, name);
                Ok(Term::prim(Prim::GetSlot(name.clone()), self.read(slot), [object]))
            }
            _ => {
                let module = self.prelude_module(object.ty);
                if let Some(getter) = self.world.prelude(&module, &format!("attribute_{name}")) {
                    return self.call_constant(&getter, vec![object.into()]);
                }
                if self.find_method(object.ty, name).is_none() {
                    if self.find_operator(object.ty, "getattr").is_some() {
                        let name = self.string(name)?;
                        return self.prelude_operator("getattr", vec![object, name]);
                    }
                    return Err(self.no_attribute(object.ty, name).into());
                }
                Ok(self.bind_method(object, name))
            }
        }
    }

    fn no_attribute(&self, ty: Type, name: &str) -> Diagnostic {
        Diagnostic::error(
            "no-attribute",
            format!("{} has no attribute `{name}`", self.describe(ty)),
        )
    }

    /// Calls a method on `args[0]`, whichever class that has.
    pub fn call_method(&mut self, name: &Name, args: Vec<Argument>) -> Typed {
        let (names, terms): (Vec<_>, Vec<_>) =
            args.into_iter().map(|arg| (arg.name, arg.value)).unzip();
        self.shared(Use::Call(name.clone(), names.clone()), terms, |this, terms| {
            this.call_each_method(name, &names, terms)
        })
    }

    fn call_each_method(&mut self, name: &Name, names: &[Option<Name>], terms: Vec<Term>) -> Typed {
        let groups = self.meanings(terms[0].ty, name);
        if matches!(groups[..], [(_, Meaning::Missing)]) && &**name == "__call__" {
            return refuse(
                "not-callable",
                format!("{} cannot be called", self.describe(terms[0].ty)),
            );
        }
        self.by_class(terms, groups, &mut |this, _, found, terms| {
            let args =
                names.iter().cloned().zip(terms).map(|(name, value)| Argument { name, value });
            match found {
                Meaning::Callable(function) | Meaning::Constant(function) => {
                    this.call_constant(function, args.skip(1).collect())
                }
                Meaning::Method(method) => this.call_function(*method, args.collect()),
                Meaning::Boxed(_) => {
                    let mut args: Vec<_> = args.collect();
                    let value = this.unboxed(args.remove(0).value);
                    let method = this.get_attribute(value, name)?;
                    this.call(method, args)
                }
                _ => Ok(this.fail(Failure::MissingAttribute)),
            }
        })
    }

    /// Whether an instance stands for a number, a string or a tuple, as an `IntEnum` does.
    pub fn is_plain_value(&mut self, ty: Type) -> bool {
        matches!(ty.shape, Shape::Instance(class) if self.member(class, &"_keelback_plain_".into()).is_some())
    }

    /// The value for an operator: not `None`, and what it stands for if it is such an instance.
    pub fn plain(&mut self, value: Term) -> Typed {
        let value = self.not_none(value)?;
        match self.is_plain_value(value.ty) {
            true => self.call_method(&"_keelback_plain_".into(), vec![value.into()])?.alive(),
            false => Ok(value),
        }
    }

    fn bind_method(&mut self, receiver: Term, name: &Name) -> Term {
        let method = Type::of(self.types.bound_method(receiver.ty, name.clone()));
        Term::prim(Prim::Reinterpret, method, [receiver])
    }

    pub fn class_of(&mut self, instance: Term) -> Typed {
        let population = self.population(instance.ty);
        if self.copy_in(instance.ty).is_none() {
            let ty = self.types.one_of(Shape::Classes, self.classes.handles(&population));
            return Ok(Term::prim(Prim::ClassOf, ty, [instance]));
        }
        let groups = dispatch::group(population.into_iter().map(|x| (x, self.copies.original(x))));
        self.by_class(vec![instance], groups, &mut |this, _, &original, _| {
            this.constant(&this.classes[original].value())
        })
    }

    /// An attribute of a class or a module. One that the program assigns lives in a cell.
    fn shared_attribute(&mut self, value: &Value) -> Typed {
        let constant = self.constant(value)?;
        match self.world.is_global_cell(value) {
            true => self.get_attribute(constant, &"value".into()),
            false => Ok(constant),
        }
    }

    fn get_constant_attribute(&mut self, object: Term, name: &Name) -> Typed {
        let (mut is_found, mut absence) = (false, None);
        let term = self.split(vec![object], 0, &mut |this, owner, _| match this
            .world
            .class_attribute(owner, name)
        {
            Ok(value) => {
                is_found = true;
                this.shared_attribute(&value)
            }
            Err(raised) => {
                absence = Some(this.world.attribute_error(owner, name, raised));
                Ok(this.fail(Failure::MissingAttribute))
            }
        })?;
        let help = "Python would raise if this ran: pass something that has it, or remove the use";
        match absence {
            Some(error) if !is_found => Err(error.help(help).into()),
            _ => Ok(term),
        }
    }

    fn get_instance_attribute(&mut self, object: Term, class: ClassId, name: &Name) -> Typed {
        let groups = self.meanings(object.ty, name);
        if groups.iter().all(|(_, meaning)| *meaning == Meaning::Missing) {
            if self.is_plain_value(object.ty) {
                let (plain, ty) = (self.plain(object.clone())?, object.ty);
                return self
                    .get_attribute(plain, name)
                    .map_err(|_| self.no_attribute(ty, name).into());
            }
            // A subclass that has no instances may define it, or an error may hide its assignment.
            if groups.is_empty()
                || self
                    .classes
                    .trees(class)
                    .into_iter()
                    .any(|tree| self.is_defined_below(tree, name))
            {
                return Ok(object.then(self.fail(Failure::MissingAttribute)));
            }
            let help = self.similar_attribute(class, name);
            let help =
                help.as_deref().unwrap_or("assign it in `__init__`, or define it in the class");
            return Err(self.no_attribute(object.ty, name).help(help).into());
        }
        let has = |wanted: fn(&Meaning) -> bool| groups.iter().any(|(_, meaning)| wanted(meaning));
        if has(|x| matches!(x, Meaning::Method(_) | Meaning::Boxed(_)))
            && !has(|x| {
                matches!(x, Meaning::Field(_) | Meaning::Property(_) | Meaning::Constant(_))
            })
        {
            return Ok(self.bind_method(object, name));
        }
        self.by_class(vec![object], groups, &mut |this, classes, meaning, mut args| {
            let object = args.remove(0);
            match meaning {
                Meaning::Field(_) => this.get_field(object, classes, name),
                Meaning::Method(_) | Meaning::Boxed(_) => Ok(this.bind_method(object, name)),
                Meaning::Constant(value) | Meaning::Callable(value) => this.shared_attribute(value),
                Meaning::Property(Some(getter)) => this.call_function(*getter, vec![object.into()]),
                Meaning::Property(None) | Meaning::Missing => {
                    Ok(this.fail(Failure::MissingAttribute))
                }
            }
        })
    }

    pub fn has_attribute(&mut self, object: Term, name: &Name) -> Typed {
        if self.world.is_python3()
            && !self.in_library()
            && self.has_method(object.ty, "__getattr__")
        {
            let owner = self.describe(object.ty);
            return refuse(
                "unsupported",
                format!("the `__getattr__` of {owner} cannot be compiled"),
            );
        }
        let mut presences = Vec::new();
        for (classes, meaning) in self.meanings(object.ty, name) {
            for class in classes {
                presences.push((class, self.presence(class, name, &meaning)));
            }
        }
        self.by_class(vec![object], dispatch::group(presences), &mut |this, _, presence, args| {
            let &Presence::OnceAssigned(attribute) = presence else {
                return Ok(this.bool(*presence == Presence::Always));
            };
            let attribute = &mut this.classes.attributes[attribute];
            attribute.is_tracked = true;
            let test = Prim::IsAssigned { class: attribute.owner, name: name.clone() };
            Ok(Term::prim(test, Type::BOOL, args))
        })
    }

    fn presence(&mut self, class: ClassId, name: &Name, meaning: &Meaning) -> Presence {
        match (meaning, self.classes.attribute(class, name)) {
            // A box has every special method, and the library relies on that.
            _ if !self.in_library()
                && let Some(builtin) = self.builtin_in(class) =>
            {
                let is_found = self.world.host.attribute(&builtin, name).is_ok();
                if is_found { Presence::Always } else { Presence::Never }
            }
            (Meaning::Missing, _) => Presence::Never,
            (Meaning::Field(_), Some(attribute))
                if self.world.is_python3()
                    && !self.classes[class].always_has(name)
                    && self.member(class, name).is_none() =>
            {
                Presence::OnceAssigned(attribute)
            }
            _ => Presence::Always,
        }
    }

    /// Whether a Python 2 class lists the attribute, which then need not be assigned anywhere.
    fn declares(&mut self, class: ClassId, name: &Name) -> bool {
        let lineage = self.classes.lineage(class).collect::<Vec<_>>();
        let name = self.world.string(name);
        let mut lists = |class, list: &str| {
            let names = self.member(class, &list.into()).and_then(|it| self.world.items(&it));
            names.is_some_and(|names| names.contains(&name))
        };
        let is_listed =
            lineage.into_iter().any(|it| lists(it, "_attrs_") || lists(it, "__slots__"));
        is_listed && !self.world.is_python3()
    }

    fn is_defined_below(&mut self, class: ClassId, name: &Name) -> bool {
        self.member(class, name).is_some()
            || self.declares(class, name)
            || self.classes.attribute(class, name).is_some()
            || self.classes[class].always_has(name)
            || self.classes[class]
                .subclasses
                .clone()
                .iter()
                .any(|&sub| self.is_defined_below(sub, name))
    }

    /// Sorts the classes that a value can have by what the attribute is for them.
    fn meanings(&mut self, ty: Type, name: &Name) -> Vec<(Vec<ClassId>, Meaning)> {
        let Shape::Instance(class) = ty.shape else { return Vec::new() };
        let mut meanings = Vec::new();
        for tree in self.classes.trees(class) {
            self.note_read(tree, name);
            let key = (self.classes.top(tree), name.clone());
            let mut known = std::mem::take(
                &mut self.classes.namesakes.entry(key.clone()).or_default().meanings,
            );
            for exact in self.population(Type { shape: Shape::Instance(tree), ..ty }) {
                meanings.push((
                    exact,
                    known.entry(exact).or_insert_with(|| self.meaning(exact, name)).clone(),
                ));
            }
            self.classes.namesakes.entry(key).or_default().meanings = known;
        }
        dispatch::group(meanings)
    }

    fn meaning(&mut self, class: ClassId, name: &Name) -> Meaning {
        let member = self.member(class, name);
        let object = member.as_ref().and_then(|member| self.world.object(member));
        if let Some(Object::Property { getter, .. }) = object.as_deref() {
            return Meaning::Property(*getter);
        }
        let is_assigned = self.classes.attribute(class, name).is_some_and(|attribute| {
            self.classes.extends_any(class, &self.classes[attribute].writers)
        });
        match (member, object.as_deref()) {
            _ if is_assigned => Meaning::Field(self.classes.top(class)),
            (None, _) if self.has_boxed_method(class, name) => Meaning::Boxed(class),
            (None, _) => Meaning::Missing,
            (Some(Value::Object(method)), Some(Object::Function(_))) => Meaning::Method(method),
            (_, Some(Object::StaticMethod(function))) => Meaning::Callable(function.clone()),
            (_, Some(Object::ClassMethod(_))) => {
                let class = self.classes[class].value();
                self.world.host.attribute(&class, name).map_or(Meaning::Missing, Meaning::Callable)
            }
            (Some(value), _) => Meaning::Constant(value),
        }
    }
}

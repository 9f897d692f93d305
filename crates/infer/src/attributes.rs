//! Reading and assigning attributes.

use keelback_diagnostics::{Diagnostic, Location};
use keelback_host::{Handle, Name, Object, Raised, Value};
use keelback_ir::Failure;

use crate::binding::Argument;
use crate::constants::Prebuilt;
use crate::engine::{Engine, Typed, refuse, watch};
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
    Missing,
}

impl Engine<'_> {
    pub fn get_attribute(&mut self, object: Term, name: &Name) -> Typed {
        let object = self.present(object, Failure::NoneAttribute)?;
        match object.ty.shape {
            Shape::Instance(_) if &**name == "__class__" => Ok(self.class_of(object)),
            Shape::Instance(class) => self.get_instance_attribute(object, class, name),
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
                if self.world.prelude(&module, &format!("method_{name}")).is_none() {
                    if self.world.prelude(&module, "op_getattr").is_some() {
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

    pub fn class_of(&mut self, instance: Term) -> Term {
        let population = self.population(instance.ty);
        let ty = self.types.one_of(Shape::Classes, self.classes.handles(&population));
        Term::prim(Prim::ClassOf, ty, [instance])
    }

    fn get_constant_attribute(&mut self, object: Term, name: &Name) -> Typed {
        let (mut found, mut absence) = (false, String::new());
        let term = self.split(vec![object], 0, &mut |this, member, _| match this
            .world
            .class_attribute(member, name)
        {
            Ok(value) => {
                found = true;
                this.constant(&value)
            }
            Err(Raised(why)) => {
                absence = why;
                Ok(this.fail(Failure::MissingAttribute))
            }
        })?;
        if found { Ok(term) } else { refuse("no-attribute", absence) }
    }

    fn get_instance_attribute(&mut self, object: Term, class: ClassId, name: &Name) -> Typed {
        let groups = self.meanings(object.ty, name);
        if groups.iter().all(|(_, meaning)| *meaning == Meaning::Missing) {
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
        if has(|x| matches!(x, Meaning::Method(_)))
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
                Meaning::Method(_) => Ok(this.bind_method(object, name)),
                Meaning::Constant(value) | Meaning::Callable(value) => this.constant(value),
                Meaning::Property(Some(getter)) => this.call_function(*getter, vec![object.into()]),
                Meaning::Property(None) | Meaning::Missing => {
                    Ok(this.fail(Failure::MissingAttribute))
                }
            }
        })
    }

    pub fn has_attribute(&mut self, object: Term, name: &Name) -> Typed {
        let groups = self.meanings(object.ty, name);
        self.by_class(vec![object], groups, &mut |this, _, meaning, _| {
            Ok(this.bool(*meaning != Meaning::Missing))
        })
    }

    fn is_defined_below(&mut self, class: ClassId, name: &Name) -> bool {
        self.member(class, name).is_some()
            || self.classes.attribute(class, name).is_some()
            || self.classes[class].initialised.as_ref().is_some_and(|names| names.contains(name))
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
            self.classes[attribute]
                .writers
                .iter()
                .any(|&writer| self.classes.extends(class, writer))
        });
        match (member, object.as_deref()) {
            _ if is_assigned => Meaning::Field(self.classes.top(class)),
            (None, _) => Meaning::Missing,
            (Some(Value::Object(method)), Some(Object::Function(_))) => Meaning::Method(method),
            (_, Some(Object::StaticMethod(function))) => Meaning::Callable(function.clone()),
            (_, Some(Object::ClassMethod(_))) => {
                let class = self.classes[class].handle.map_or(Value::None, Value::Object);
                self.world.host.attribute(&class, name).map_or(Meaning::Missing, Meaning::Callable)
            }
            (Some(value), _) => Meaning::Constant(value),
        }
    }

    /// Watches the attributes of this name, and types them in the prebuilt instances.
    fn note_read(&mut self, class: ClassId, name: &Name) {
        let is_new = !self.classes.is_read(class, name);
        let namesakes = self.classes.namesakes.entry((self.classes.top(class), name.clone()));
        let namesakes = namesakes.or_default();
        watch(&mut namesakes.watchers, self.site);
        if !is_new {
            return;
        }
        namesakes.read_through.push(class);
        for &exact in &self.classes[class].population {
            for &object in &self.classes[exact].prebuilt {
                let Object::Instance { attributes, .. } = &*self.world.describe(object) else {
                    continue;
                };
                if let Some((_, value)) = attributes.iter().find(|(found, _)| found == name) {
                    self.prebuilt
                        .push((Prebuilt::Attribute(exact, name.clone(), value.clone()), self.site));
                }
            }
        }
    }

    fn get_field(&mut self, object: Term, classes: &[ClassId], name: &Name) -> Typed {
        let Shape::Instance(class) = object.ty.shape else { unreachable!("it is an instance") };
        let attribute = self.place_attribute(class, name);
        let cell = self.classes[attribute].cell;
        let what = format_args!("the attribute `{name}`");
        let mut may_be_unset = false;
        for &exact in classes {
            let is_set = |names: &std::collections::BTreeSet<Name>| names.contains(name);
            if self.classes[exact].initialised.as_ref().is_some_and(is_set) {
                continue;
            }
            let Some(default) = self.member(exact, name) else {
                may_be_unset = true;
                continue;
            };
            if let Some(Object::Function(_)) = self.world.object(&default).as_deref() {
                return refuse(
                    "unsupported",
                    format!("`{name}` is both a method and an attribute"),
                );
            }
            let ty = self.type_of(&default)?;
            self.write(cell, ty, &what);
            self.classes[exact].defaults.insert(name.clone(), default);
        }
        let checked = may_be_unset && self.world.is_python3() && !self.in_library();
        self.classes.attributes[attribute].is_tracked |= checked;
        if may_be_unset && !checked {
            let zero = match self.types.held_by(cell) {
                ty if ty.shape.is_numeric() || matches!(ty.shape, Shape::Char(_)) => {
                    Type::of(ty.shape)
                }
                ty if ty.is_never() => ty,
                _ => Type::NONE,
            };
            self.write(cell, zero, &what);
        }
        let read = Prim::GetAttribute { class, name: name.clone(), checked };
        Ok(Term::prim(read, self.read(cell), [object]))
    }

    /// The attribute that this class has or inherits, made or moved up from subclasses if need be.
    fn place_attribute(&mut self, class: ClassId, name: &Name) -> AttributeId {
        if let Some(attribute) = self.classes.attribute(class, name) {
            return attribute;
        }
        let key = (self.classes.top(class), name.clone());
        let mut namesakes = self.classes.namesakes.remove(&key).unwrap_or_default();
        let mut placed = Attribute {
            name: name.clone(),
            owner: class,
            cell: self.types.new_cell(),
            writers: Vec::new(),
            is_tracked: false,
        };
        let is_below =
            |old: &mut AttributeId| self.classes.extends(self.classes[*old].owner, class);
        for old in namesakes.attributes.extract_if(.., is_below).collect::<Vec<_>>() {
            let old = &mut self.classes.attributes[old];
            placed.writers.append(&mut old.writers);
            placed.is_tracked |= old.is_tracked;
            let (cell, owner) = (old.cell, self.classes[class].name.clone());
            self.unify(placed.cell, cell, &format_args!("`{name}`, used through `{owner}`,"));
        }
        let attribute = self.classes.attributes.push(placed);
        namesakes.attributes.push(attribute);
        self.classes.namesakes.insert(key, namesakes);
        attribute
    }

    fn allow_assignment(&mut self, class: ClassId, name: &Name) -> Typed<()> {
        let (is_checked, owner) =
            (self.world.is_python3() && !self.in_library(), self.classes[class].name.clone());
        let mut has = |member: &str| is_checked && self.member(class, &member.into()).is_some();
        if has("_keelback_frozen_") {
            return refuse(
                "read-only",
                format!("`{name}` cannot be assigned, since `{owner}` is frozen"),
            );
        }
        if has("__setattr__") {
            return refuse(
                "unsupported",
                format!("the `__setattr__` of `{owner}` cannot be compiled"),
            );
        }
        Ok(())
    }

    /// Makes a contract hold for all that an attribute gets.
    pub fn declare_attribute(
        &mut self,
        class: ClassId,
        name: &Name,
        contract: &Value,
        stated: Option<Location>,
    ) {
        if let Some(contract) = self.contract(contract) {
            let attribute = self.place_attribute(class, name);
            self.impose(self.classes[attribute].cell, &contract, &stated);
        }
    }

    pub fn assign_attribute(&mut self, class: ClassId, name: &Name, ty: Type) {
        let attribute = self.place_attribute(class, name);
        let Attribute { cell, ref writers, .. } = self.classes[attribute];
        if !writers.iter().any(|&writer| self.classes.extends(class, writer)) {
            self.classes.attributes[attribute].writers.push(class);
            let namesakes =
                self.classes.namesakes.get_mut(&(self.classes.top(class), name.clone()));
            let watchers = namesakes.map(|namesakes| {
                namesakes.meanings.clear();
                std::mem::take(&mut namesakes.watchers)
            });
            self.wake(watchers.unwrap_or_default());
            if let (Some(handle), Some(_)) =
                (self.classes[class].handle, self.member(class, &"__annotations__".into()))
            {
                let contract = self.ask_contracts(
                    "of_attribute",
                    &[Value::Object(handle), self.world.string(name)],
                );
                let Object::Class(info) = &*self.world.describe(handle) else {
                    unreachable!("it is a class")
                };
                self.declare_attribute(class, name, &contract, info.location.clone());
            }
        }
        self.write(cell, ty, &format_args!("the attribute `{name}`"));
    }

    pub fn set_attribute(&mut self, object: Term, name: &Name, value: Term) -> Typed {
        let object = self.present(object, Failure::NoneAttribute)?;
        match object.ty.shape {
            Shape::Instance(_) => {
                let population = self.population(object.ty);
                let setter = |class| {
                    let member = self.member(class, name).and_then(|x| self.world.object(&x));
                    match member.as_deref() {
                        Some(Object::Property { setter, .. }) => (class, Ok(*setter)),
                        _ => (class, Err(self.classes.top(class))),
                    }
                };
                let groups = dispatch::group(population.into_iter().map(setter));
                self.by_class(vec![object, value], groups, &mut |this, _, property, args| match (
                    property,
                    args[0].ty.shape,
                ) {
                    (Err(_), Shape::Instance(class)) => {
                        this.allow_assignment(class, name)?;
                        this.assign_attribute(class, name, args[1].ty);
                        Ok(Term::prim(
                            Prim::SetAttribute { class, name: name.clone() },
                            Type::NONE,
                            args,
                        ))
                    }
                    (Ok(Some(setter)), _) => {
                        let args = args.into_iter().map(Into::into).collect();
                        Ok(this.call_function(*setter, args)?.then(Term::NONE))
                    }
                    _ => refuse("read-only", format!("the property `{name}` has no setter")),
                })
            }
            Shape::Record(record) if name.starts_with('_') => {
                let slot = self.types.slot(record, name);
                self.write(slot, value.ty, &"the contents of this container");
                Ok(Term::prim(Prim::SetSlot(name.clone()), Type::NONE, [object, value]))
            }
            _ if self.world.prelude(&self.prelude_module(object.ty), "op_setattr").is_some() => {
                let name = self.string(name)?;
                self.prelude_operator("setattr", vec![object, name, value])
            }
            _ => {
                let message =
                    format!("`{name}` cannot be assigned on {}", self.describe(object.ty));
                let help =
                    "modules, classes and frozen objects are constants once the target is imported";
                Err(Diagnostic::error("read-only", message).help(help).into())
            }
        }
    }
}

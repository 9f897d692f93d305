//! Instance attributes: where each lives, what it holds, and whether it can be unset.

use keelback_diagnostics::{Diagnostic, Location};
use keelback_host::{Name, Object, Value};
use keelback_ir::Failure;

use crate::constants::Prebuilt;
use crate::engine::{Engine, Typed, refuse, watch};
use crate::*;

impl Engine<'_> {
    /// Watches the attributes of this name, and types them in the prebuilt instances.
    pub fn note_read(&mut self, class: ClassId, name: &Name) {
        let is_new = !self.classes.is_read(class, name);
        let namesakes = self.classes.namesakes.entry((self.classes.top(class), name.clone()));
        let namesakes = namesakes.or_default();
        watch(namesakes.watchers.entry(class).or_default(), self.site);
        if !is_new {
            return;
        }
        namesakes.read_through.insert(class);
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

    pub fn get_field(&mut self, object: Term, classes: &[ClassId], name: &Name) -> Typed {
        let Shape::Instance(class) = object.ty.shape else { unreachable!("it is an instance") };
        let attribute = self.place_attribute(class, name);
        let cell = self.classes[attribute].cell;
        let what = format_args!("the attribute `{name}`");
        let mut may_be_unset = false;
        for &exact in classes {
            if self.classes[exact].always_has(name) {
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
            if self.world.is_global_cell(&default) {
                let message = format!("`{name}` is assigned both on the class and on instances");
                return refuse("unsupported", message);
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
            writers: Default::default(),
            is_tracked: false,
        };
        for below in self.classes.descendants(class) {
            let Some(old) = namesakes.attributes.remove(&below) else { continue };
            let old = &mut self.classes.attributes[old];
            placed.writers.extend(&old.writers);
            placed.is_tracked |= old.is_tracked;
            let (cell, owner) = (old.cell, self.classes[class].name.clone());
            self.unify(placed.cell, cell, &format_args!("`{name}`, used through `{owner}`,"));
        }
        let attribute = self.classes.attributes.push(placed);
        namesakes.attributes.insert(class, attribute);
        self.classes.namesakes.insert(key, namesakes);
        attribute
    }

    fn allow_assignment(&mut self, class: ClassId, name: &Name) -> Typed<()> {
        let (is_checked, owner) =
            (self.world.is_python3() && !self.in_library(), self.classes[class].name.clone());
        let mut has = |member: &str| is_checked && self.member(class, &member.into()).is_some();
        if has("_keelback_frozen_") {
            let message = format!("`{name}` cannot be assigned, since `{owner}` is frozen");
            return self.refuse_unless_handled(("read-only", message), class, name);
        }
        if has("__setattr__") {
            return refuse(
                "unsupported",
                format!("the `__setattr__` of `{owner}` cannot be compiled"),
            );
        }
        let function = self.site.map(|site| self.instances[site.instance].function().name.clone());
        if is_checked && !matches!(function.as_deref(), Some("__init__" | "__post_init__")) {
            let finals =
                self.member(class, &"_keelback_final_".into()).and_then(|x| self.world.items(&x));
            if finals.is_some_and(|finals| finals.contains(&self.world.string(name))) {
                return refuse(
                    "read-only",
                    format!("`{name}` is `Final`, so only `__init__` may assign it"),
                );
            }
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
            self.impose(self.classes[attribute].cell, &contract, stated.as_ref());
        }
    }

    /// Applies what the body of the class says of the attribute.
    fn declare_as_annotated(&mut self, class: ClassId, name: &Name) {
        let owner = self.classes[class].value();
        if self.member(class, &"__annotations__".into()).is_some()
            && let Some(Object::Class(info)) = self.world.object(&owner).as_deref()
        {
            let contract = self.ask_contracts("of_attribute", &[owner, self.world.string(name)]);
            self.declare_attribute(class, name, &contract, info.location.clone());
        }
    }

    pub fn assign_attribute(&mut self, class: ClassId, name: &Name, ty: Type) {
        let attribute = self.place_attribute(class, name);
        let Attribute { cell, ref writers, .. } = self.classes[attribute];
        if !self.classes.extends_any(class, writers) {
            self.classes.attributes[attribute].writers.insert(class);
            // Only readers above or below the class can tell, and its siblings may be many.
            let mut related = self.classes.descendants(class);
            related.extend(self.classes.lineage(class).skip(1));
            let namesakes =
                self.classes.namesakes.entry((self.classes.top(class), name.clone())).or_default();
            let forget = |class| {
                namesakes.meanings.remove(class);
                namesakes.watchers.remove(class)
            };
            let watchers = related.iter().filter_map(forget).flatten().collect();
            self.wake(watchers);
            self.declare_as_annotated(class, name);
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
                self.by_class(vec![object, value], groups, &mut |this, classes, property, args| {
                    match (property, args[0].ty.shape) {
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
                        _ => {
                            let message = format!("the property `{name}` has no setter");
                            this.refuse_unless_handled(("read-only", message), classes[0], name)
                        }
                    }
                })
            }
            Shape::Record(record) if name.starts_with('_') => {
                let slot = self.types.slot(record, name);
                self.types.cell_mut(slot).mutated = true;
                self.write(slot, value.ty, &"the contents of this container");
                Ok(Term::prim(Prim::SetSlot(name.clone()), Type::NONE, [object, value]))
            }
            Shape::Classes(_) | Shape::Constants(_) if self.world.is_python3() => {
                self.split(vec![object, value], 0, &mut |this, owner, mut args| {
                    let Some(cell) = this.own_cell(owner, name) else {
                        return this.read_only(args[0].ty, name);
                    };
                    let cell = this.constant(&cell)?;
                    this.set_attribute(cell, &"value".into(), args.remove(1))
                })
            }
            _ if self.find_operator(object.ty, "setattr").is_some() => {
                let name = self.string(name)?;
                self.prelude_operator("setattr", vec![object, name, value])
            }
            _ => self.read_only(object.ty, name),
        }
    }

    /// The cell of a variable that this very class or module has.
    fn own_cell(&mut self, owner: &Value, name: &str) -> Option<Value> {
        let found = match &*self.world.object(owner)? {
            Object::Class(class) => class.member(name).cloned(),
            _ => self.world.host.attribute(owner, name).ok(),
        };
        found.filter(|found| self.world.is_global_cell(found))
    }

    fn read_only(&self, ty: Type, name: &str) -> Typed {
        let help = match ty.shape {
            Shape::Classes(_) if self.world.is_python3() => {
                "define it in the body of a class, and assign it as `Class.name = ...` on that class"
            }
            _ => "modules, classes and frozen objects are constants once the target is imported",
        };
        let message = format!("`{name}` cannot be assigned on {}", self.describe(ty));
        Err(Diagnostic::error("read-only", message).help(help).into())
    }
}

//! The class tree, which classes have instances, and where attributes live.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, entity_impl};
use keelback_diagnostics::Diagnostic;
use keelback_host::{Handle, Name, Object, Value};
use rustc_hash::FxHashMap;

use crate::constants::Prebuilt;
use crate::engine::{Engine, Typed, refuse, settled, watch};
use crate::instances::Site;
use crate::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(u32);
entity_impl!(ClassId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AttributeId(u32);
entity_impl!(AttributeId);

impl ClassId {
    /// The base of all classes, for their layout. No type names it: unrelated classes meet in a union.
    pub const OBJECT: ClassId = ClassId(0);
}

#[derive(Debug, Default)]
pub struct Class {
    pub name: Name,
    pub handle: Option<Handle>,
    pub base: Option<ClassId>,
    pub subclasses: Vec<ClassId>,
    /// From the top of its tree down to itself, so that a test of ancestry is one comparison.
    path: Vec<ClassId>,
    /// For a union, its classes, each from another tree. A union has nothing else but a name.
    united: Vec<ClassId>,
    /// This class and those below it, as far as they have instances.
    pub population: Vec<ClassId>,
    /// The class attributes that its own instances start with, since they may be assigned.
    pub defaults: BTreeMap<Name, Value>,
    /// The call of `__del__` on `Param(0)`.
    pub finalizer: Option<Term>,
    /// The attributes that no instance is ever seen without; `None` while there is no instance.
    pub(crate) initialised: Option<BTreeSet<Name>>,
    pub(crate) prebuilt: Vec<Handle>,
    pub(crate) watchers: Vec<Site>,
}

impl Class {
    /// Whether it has instances, and none is ever seen without this attribute.
    pub(crate) fn always_has(&self, name: &Name) -> bool {
        self.initialised.as_ref().is_some_and(|names| names.contains(name))
    }

    /// The class as the host knows it.
    pub(crate) fn value(&self) -> Value {
        self.handle.map_or(Value::None, Value::Object)
    }
}

/// An instance attribute. It lives in the lowest class that all its uses allow.
#[derive(Debug)]
pub struct Attribute {
    pub name: Name,
    pub owner: ClassId,
    pub cell: CellId,
    /// The classes through which it is assigned. Only they and their subclasses have it.
    pub writers: BTreeSet<ClassId>,
    /// Some read must find out whether it has been assigned.
    pub is_tracked: bool,
}

/// The attributes of one name in one tree of classes. None lives below another.
#[derive(Debug, Default)]
pub(crate) struct Namesakes {
    /// By owner.
    pub attributes: BTreeMap<ClassId, AttributeId>,
    pub read_through: BTreeSet<ClassId>,
    /// What the name means for each class that has been asked about, until a new class assigns it.
    pub meanings: FxHashMap<ClassId, crate::attributes::Meaning>,
    /// The nodes that read it through each class.
    pub watchers: FxHashMap<ClassId, Vec<Site>>,
}

#[derive(Debug)]
pub struct Classes {
    classes: PrimaryMap<ClassId, Class>,
    ids: FxHashMap<Handle, ClassId>,
    unions: FxHashMap<Vec<ClassId>, ClassId>,
    pub(crate) attributes: PrimaryMap<AttributeId, Attribute>,
    pub(crate) namesakes: FxHashMap<(ClassId, Name), Namesakes>,
    pub(crate) members: FxHashMap<(ClassId, Name), Option<Value>>,
}

impl Default for Classes {
    fn default() -> Classes {
        Classes {
            classes: PrimaryMap::from_iter([Class { name: "object".into(), ..Class::default() }]),
            ids: FxHashMap::default(),
            unions: FxHashMap::default(),
            attributes: PrimaryMap::new(),
            namesakes: FxHashMap::default(),
            members: FxHashMap::default(),
        }
    }
}

impl Index<ClassId> for Classes {
    type Output = Class;

    fn index(&self, class: ClassId) -> &Class {
        &self.classes[class]
    }
}

impl IndexMut<ClassId> for Classes {
    fn index_mut(&mut self, class: ClassId) -> &mut Class {
        &mut self.classes[class]
    }
}

impl Index<AttributeId> for Classes {
    type Output = Attribute;

    fn index(&self, attribute: AttributeId) -> &Attribute {
        &self.attributes[attribute]
    }
}

impl Classes {
    pub fn all(&self) -> impl Iterator<Item = (ClassId, &Class)> {
        self.classes.iter()
    }

    pub fn id(&self, class: Handle) -> Option<ClassId> {
        self.ids.get(&class).copied()
    }

    /// The class, then its bases, without `object`.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self[class].path.iter().rev().copied()
    }

    /// The class and all below it.
    pub(crate) fn descendants(&self, class: ClassId) -> Vec<ClassId> {
        let (mut all, mut next) = (vec![class], 0);
        while let Some(&base) = all.get(next) {
            all.extend(&self[base].subclasses);
            next += 1;
        }
        all
    }

    /// The classes of a union, or else just the class.
    pub fn trees(&self, class: ClassId) -> Vec<ClassId> {
        if self[class].united.is_empty() { vec![class] } else { self[class].united.clone() }
    }

    pub fn extends(&self, class: ClassId, base: ClassId) -> bool {
        match (&self[class].united[..], &self[base].united[..]) {
            ([], []) => self[class].path.get(self[base].path.len() - 1) == Some(&base),
            ([], bases) => bases.iter().any(|&base| self.extends(class, base)),
            (classes, _) => classes.iter().all(|&class| self.extends(class, base)),
        }
    }

    pub fn extends_any(&self, class: ClassId, bases: &BTreeSet<ClassId>) -> bool {
        self.lineage(class).any(|base| bases.contains(&base))
    }

    /// The lowest class or union that all of these extend.
    pub(crate) fn common_base(&mut self, classes: &[ClassId]) -> ClassId {
        if let [only] = *classes {
            return only;
        }
        let mut by_top = BTreeMap::new();
        let trees = classes.iter().flat_map(|class| match &self[*class].united[..] {
            [] => std::slice::from_ref(class),
            united => united,
        });
        for &class in trees {
            let base = by_top.entry(self.top(class)).or_insert(class);
            *base = self.lineage(*base).find(|&base| self.extends(class, base)).unwrap_or(class);
        }
        let united: Vec<_> = by_top.into_values().collect();
        if let [only] = united[..] {
            return only;
        }
        *self.unions.entry(united).or_insert_with_key(|united| {
            let mut names: Vec<_> =
                united.iter().take(4).map(|&class| &*self.classes[class].name).collect();
            names.extend((united.len() > names.len()).then_some("..."));
            let name = names.join(" | ").into();
            self.classes.push(Class { name, united: united.clone(), ..Class::default() })
        })
    }

    /// The top of the class's tree, below `object`.
    pub(crate) fn top(&self, class: ClassId) -> ClassId {
        self[class].path.first().copied().unwrap_or(class)
    }

    /// The attribute that the class has or inherits.
    pub fn attribute(&self, class: ClassId, name: &Name) -> Option<AttributeId> {
        let namesakes = self.namesakes.get(&(self.top(class), name.clone()))?;
        self.lineage(class).find_map(|owner| namesakes.attributes.get(&owner).copied())
    }

    /// Every attribute, in a fixed order.
    pub fn attributes(&self) -> Vec<AttributeId> {
        let mut all: Vec<_> =
            self.namesakes.values().flat_map(|x| x.attributes.values().copied()).collect();
        all.sort();
        all
    }

    /// Whether some instance of the class or of a subclass is known to get this attribute.
    pub fn is_assigned(&self, class: ClassId, name: &Name) -> bool {
        self[class]
            .population
            .iter()
            .any(|&exact| self.attribute(exact, name).is_some() || self[exact].always_has(name))
    }

    /// Whether the program can read this attribute of an instance of exactly this class.
    pub fn is_read(&self, class: ClassId, name: &Name) -> bool {
        let namesakes = self.namesakes.get(&(self.top(class), name.clone()));
        namesakes.is_some_and(|all| self.extends_any(class, &all.read_through))
    }

    pub(crate) fn handles(&self, classes: &[ClassId]) -> Vec<Handle> {
        classes.iter().filter_map(|&class| self[class].handle).collect()
    }
}

impl Engine<'_> {
    pub fn class(&mut self, handle: Handle) -> Typed<ClassId> {
        if let Some(id) = self.classes.id(handle) {
            return Ok(id);
        }
        let Object::Class(info) = &*self.world.describe(handle) else {
            let name = self.world.name_of(&Value::Object(handle));
            return refuse("unsupported", format!("{name} cannot be a base"));
        };
        if let Some(hook) = info.member("_keelback_unsupported_").and_then(Value::to_text) {
            return refuse("unsupported", format!("{hook} cannot be compiled"));
        }
        let base = match info.bases[..] {
            [] => ClassId::OBJECT,
            [base] => self.class(base)?,
            _ => {
                let message = format!("`{}` has more than one base", info.name);
                let help = "mark all bases but one with `_mixin_ = True`";
                return Err(Diagnostic::error("multiple-inheritance", message).help(help).into());
            }
        };
        let path = [&self.classes[base].path[..], &[self.classes.classes.next_key()]].concat();
        let id = self.classes.classes.push(Class {
            name: info.name.clone(),
            handle: Some(handle),
            base: Some(base),
            path,
            ..Class::default()
        });
        self.classes.ids.insert(handle, id);
        self.classes[base].subclasses.push(id);
        Ok(id)
    }

    pub fn builtin_class(&mut self, name: &str) -> ClassId {
        let class = self.world.builtin(name).handle().and_then(|class| self.class(class).ok());
        class.unwrap_or_else(|| panic!("the host has no class {name}"))
    }

    /// What the class or one of its bases defines under this name.
    pub fn member(&mut self, class: ClassId, name: &Name) -> Option<Value> {
        let handle = self.classes[class].handle?;
        let member = self.classes.members.entry((class, name.clone()));
        member.or_insert_with(|| self.world.class_member(handle, name).map(|found| found.0)).clone()
    }

    /// The classes that an instance of this type can have. The current node is evaluated again
    /// when there are more.
    pub fn population(&mut self, ty: Type) -> Vec<ClassId> {
        let Shape::Instance(class) = ty.shape else { return Vec::new() };
        let mut population = Vec::new();
        for tree in self.classes.trees(class) {
            watch(&mut self.classes[tree].watchers, self.site);
            population.extend(&self.classes[tree].population);
        }
        if ty.constant.is_some() { vec![class] } else { population }
    }

    /// Notes that the class has an instance which nothing sees before it has these attributes.
    pub fn instantiate(&mut self, class: ClassId, initialised: &BTreeSet<Name>) {
        let is_first = match &mut self.classes[class].initialised {
            Some(known) if known.is_subset(initialised) => return,
            Some(known) => {
                known.retain(|name| initialised.contains(name));
                false
            }
            unknown => {
                *unknown = Some(initialised.clone());
                true
            }
        };
        for base in self.classes.lineage(class).collect::<Vec<_>>() {
            let base = &mut self.classes[base];
            base.population.extend(is_first.then_some(class));
            let watchers = std::mem::take(&mut base.watchers);
            self.wake(watchers);
        }
        if is_first && let Some(finalizer) = self.member(class, &"__del__".into()) {
            let this = Term { ty: Type::of(Shape::Instance(class)), form: Form::Param(0) };
            match settled(self.call_constant(&finalizer, vec![this.into()])) {
                Ok(call) => self.classes[class].finalizer = Some(call),
                Err(error) => self.clashes.push((self.site, *error)),
            }
        }
    }

    /// Only the attributes that the program reads are typed, so the others may hold anything.
    pub fn add_prebuilt_instance(
        &mut self,
        class: ClassId,
        object: Handle,
        attributes: &[(Name, Value)],
    ) {
        self.instantiate(class, &attributes.iter().map(|(name, _)| name.clone()).collect());
        self.classes[class].prebuilt.push(object);
        for (name, value) in attributes.iter().filter(|(name, _)| self.classes.is_read(class, name))
        {
            self.prebuilt
                .push((Prebuilt::Attribute(class, name.clone(), value.clone()), self.site));
        }
    }
}

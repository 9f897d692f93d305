//! Generic classes and closures that one program uses with types which cannot meet.
//!
//! Each place that makes an instance then makes one of a copy of the class, with attributes and
//! methods of its own. Copies that meet form a union, which costs a dispatch, so a program is
//! first inferred without them. The second attempt also unrolls each loop over a tuple display.
//! Further ones guess that a class is generic if one of its methods is given such types.

use keelback_host::{Handle, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{Engine, Typed};
use crate::instances::Site;
use crate::*;

/// The most copies of one class. Further places share the last.
const COPIES_LIMIT: usize = 64;
const ATTEMPTS_LIMIT: usize = 6;

#[derive(Default)]
pub struct Copies {
    /// How many attempts have failed. The first makes no copies.
    attempt: usize,
    /// The classes that count as generic though they do not say so, and those that might.
    guessed: FxHashSet<Handle>,
    suspected: FxHashSet<Handle>,
    /// Whether a second attempt could succeed where the first fails.
    pub are_possible: bool,
    /// The attempts start over with these, once all have failed without.
    pub has_boxes: bool,
    by_site: FxHashMap<(Site, ClassId), ClassId>,
    by_original: FxHashMap<ClassId, Vec<ClassId>>,
    /// The original of each copy, and the place that it was made for.
    origins: FxHashMap<ClassId, (ClassId, Site)>,
}

impl Copies {
    pub fn has_guesses(&self) -> bool {
        !self.guessed.is_empty()
    }

    pub fn same_attempt(&self) -> Copies {
        let Copies { attempt, has_boxes, .. } = *self;
        Copies { attempt, has_boxes, guessed: self.guessed.clone(), ..Copies::default() }
    }

    pub fn with_boxes() -> Copies {
        Copies { has_boxes: true, ..Copies::default() }
    }

    /// How to try again after a failure, if anything would be different.
    pub fn next_attempt(&self) -> Option<Copies> {
        let guessed = match self.attempt {
            0 if self.are_possible => FxHashSet::default(),
            ..ATTEMPTS_LIMIT if !self.suspected.is_subset(&self.guessed) => {
                &self.guessed | &self.suspected
            }
            _ => return None,
        };
        Some(Copies {
            attempt: self.attempt + 1,
            guessed,
            has_boxes: self.has_boxes,
            ..Copies::default()
        })
    }

    pub fn original(&self, class: ClassId) -> ClassId {
        self.origins.get(&class).map_or(class, |&(original, _)| original)
    }
}

impl Engine<'_> {
    /// A copy that an instance of this type can have as its class.
    pub fn copy_in(&self, ty: Type) -> Option<ClassId> {
        let (Shape::Instance(class), true) = (ty.shape, self.copies.attempt > 0) else {
            return None;
        };
        self.classes.trees(class).into_iter().find(|tree| self.copies.origins.contains_key(tree))
    }

    fn is_generic(&mut self, class: ClassId) -> bool {
        let top = self.classes[self.classes.top(class)].handle;
        top.is_some_and(|top| self.copies.guessed.contains(&top))
            || self.member(class, &"_keelback_generic_".into()).is_some()
    }

    /// Notes that types have clashed in a parameter of this function. A constructor alone makes no
    /// container, but it may make the nodes of one.
    pub fn suspect_owner_of(&mut self, method: InstanceId) {
        let method = &self.instances[method];
        let receiver = method.params().first().map(|&first| method.types[first].shape);
        let Some(Shape::Instance(class)) = receiver else { return };
        let is_method = method.function().params.first().is_some_and(|it| &*it.name == "self");
        let is_container = &*method.function().name != "__init__" || self.copies.attempt > 0;
        if is_method && is_container && self.world.is_python3() && method.is_the_programs() {
            let exception = self.builtin_class("BaseException");
            let tops = self.classes.trees(class).into_iter().map(|tree| self.classes.top(tree));
            let tops = tops.filter(|&top| top != exception && self.copies.original(top) == top);
            let suspects = self.classes.handles(&tops.collect::<Vec<_>>());
            self.copies.suspected.extend(suspects);
        }
    }

    /// The class whose instance the current node makes when it calls this one.
    pub fn class_to_construct(&mut self, class: ClassId) -> Typed<ClassId> {
        let class = self.copies.original(class);
        let Some(site) = self.site.filter(|_| self.is_generic(class)) else { return Ok(class) };
        self.copies.are_possible = true;
        if self.copies.attempt == 0 {
            return Ok(class);
        }
        if let Some(&copy) = self.copies.by_site.get(&(site, class)) {
            return Ok(copy);
        }
        let known = self.copies.by_original.get(&class);
        let last = known.and_then(|all| all.get(COPIES_LIMIT - 1)).copied();
        let copy = match self.copy_to_reuse(class, site).or(last) {
            Some(copy) => copy,
            None => self.new_copy(class, site)?,
        };
        self.copies.by_site.insert((site, class), copy);
        Ok(copy)
    }

    /// A method that makes an instance of its own class must not lead to copies without end.
    fn copy_to_reuse(&self, class: ClassId, site: Site) -> Option<ClassId> {
        let receiver = |site: Site| {
            let instance = &self.instances[site.instance];
            self.copy_in(instance.types[*instance.params().first()?])
        };
        let makers = std::iter::successors(receiver(site), |copy| {
            receiver(self.copies.origins[copy].1).filter(|maker| maker < copy)
        });
        let mut alike = makers.filter(|&maker| self.copies.original(maker) == class);
        let nearest = alike.next()?;
        alike.next().map(|_| nearest)
    }

    fn new_copy(&mut self, class: ClassId, site: Site) -> Typed<ClassId> {
        let original = self.classes[class].value();
        // The host gives one answer to one question, so each has its own number.
        let args = [original, Value::Int(self.copies.origins.len() as i64)];
        let Some(Value::Object(copy)) = self.world.ask_agent("classes", "copy_of", &args) else {
            return Ok(class);
        };
        let copy = self.class(copy)?;
        self.copies.origins.insert(copy, (class, site));
        self.copies.by_original.entry(class).or_default().push(copy);
        Ok(copy)
    }

    /// Whether instances of exactly this class are instances of `base`, as Python sees it.
    pub fn is_subclass(&mut self, class: ClassId, base: Handle) -> bool {
        let class = self.copies.original(class);
        match self.classes.id(base).map(|base| self.copies.original(base)) {
            Some(base) if !self.is_outside_tree(base) && !self.is_box(class) => {
                self.classes.extends(class, base)
            }
            _ => {
                let class = self.classes[class].value();
                let args = [class, Value::Object(base)];
                self.world.ask_agent("classes", "is_subclass", &args) == Some(Value::Bool(true))
            }
        }
    }
}

//! Terms that depend on which class or constant a value turns out to be.

use std::hash::Hash;

use indexmap::IndexMap;
use keelback_host::{Handle, Value};
use keelback_ir::Failure;
use rustc_hash::FxBuildHasher;

use crate::engine::{Engine, Typed, settled};
use crate::*;

/// Sorts classes by a key, keeping their order.
pub fn group<K: Eq + Hash>(
    keyed: impl IntoIterator<Item = (ClassId, K)>,
) -> Vec<(Vec<ClassId>, K)> {
    let mut groups = IndexMap::<K, Vec<ClassId>, FxBuildHasher>::default();
    keyed.into_iter().for_each(|(class, key)| groups.entry(key).or_default().push(class));
    groups.into_iter().map(|(key, classes)| (classes, key)).collect()
}

pub fn params(args: &[Term]) -> Vec<Term> {
    args.iter()
        .enumerate()
        .map(|(index, arg)| Term { ty: arg.ty, form: Form::Param(index) })
        .collect()
}

fn is_failure(term: &Term) -> bool {
    term.ty.is_never() && matches!(term.form, Form::Prim(Prim::Check(Failure::MissingAttribute), _))
}

type ForMember<'f, 'h> = &'f mut dyn FnMut(&mut Engine<'h>, &Value, Vec<Term>) -> Typed;
type ForClasses<'f, 'h, K> = &'f mut dyn FnMut(&mut Engine<'h>, &[ClassId], &K, Vec<Term>) -> Typed;

impl<'h> Engine<'h> {
    /// A check that always fails.
    pub fn fail(&mut self, failure: Failure) -> Term {
        Term::prim(Prim::Check(failure), Type::NEVER, [self.bool(false)])
    }

    pub fn check(&mut self, condition: Term, failure: Failure) -> Term {
        match self.constant_int(&condition) {
            Some(0) => condition.then(self.fail(failure)),
            Some(_) => condition.then(Term::NONE),
            None => Term::prim(Prim::Check(failure), Type::NONE, [condition]),
        }
    }

    /// An operand, checked not to be `None`.
    pub fn not_none(&mut self, value: Term) -> Typed {
        self.present(value, Failure::NoneOperand)
    }

    pub fn present(&mut self, value: Term, failure: Failure) -> Typed {
        if !value.ty.nullable {
            return value.alive();
        }
        let (ty, is_none) = (self.types.not_none(value.ty), self.is_none(value.clone()));
        let is_present = self.not(is_none);
        self.check(is_present, failure).alive().map(|check| check.then(value.converted(ty)))
    }

    pub fn choose(&mut self, condition: Term, then: Term, otherwise: Term) -> Typed {
        Ok(match self.constant_int(&condition) {
            Some(0) => condition.then(otherwise),
            Some(_) => condition.then(then),
            None => {
                let ty = self.join_all([then.ty, otherwise.ty], "the result")?;
                Term::prim(Prim::If, ty, [condition, then, otherwise])
            }
        })
    }

    /// Types something once for each value that `args[key]` can have: a bool, or one of a set of
    /// classes or constants.
    pub fn split(&mut self, mut args: Vec<Term>, key: usize, each: ForMember<'_, 'h>) -> Typed {
        let ty = args[key].ty;
        let mut with = |this: &mut Self, value: &Value, mut args: Vec<Term>| {
            args[key] = this.constant(value)?;
            Typed::Ok(settled(each(this, value, args))?)
        };
        if let Some(value) = self.types.constant(ty).cloned() {
            return Ok(args[key].clone().then(with(self, &value, args)?));
        }
        if ty.nullable {
            let (is_none, none) =
                (self.is_none(args[key].clone()), with(self, &Value::None, args.clone())?);
            args[key] = args[key].clone().converted(self.types.not_none(ty));
            let others = self.split(args, key, each)?;
            return self.choose(is_none, none, others);
        }
        let (Shape::Classes(set) | Shape::Constants(set)) = ty.shape else {
            let yes = with(self, &Value::Bool(true), args.clone())?;
            let no = with(self, &Value::Bool(false), args.clone())?;
            return self.choose(args.swap_remove(key), yes, no);
        };
        args.swap(0, key);
        let mut inner = params(&args);
        inner.swap(0, key);
        let members = self.types.members(set);
        let target =
            |&member| Ok((vec![member], with(self, &Value::Object(member), inner.clone())?));
        let targets = members.iter().map(target).collect::<Typed<_>>()?;
        self.dispatch(args, targets)
    }

    /// Types something once for each class that `args[0]` can have.
    pub fn by_exact_class(&mut self, args: Vec<Term>, each: ForClasses<'_, 'h, ClassId>) -> Typed {
        let groups = group(self.population(args[0].ty).into_iter().map(|class| (class, class)));
        self.by_class(args, groups, each)
    }

    /// Types something once for each group of the classes that `args[0]` can have.
    pub fn by_class<K>(
        &mut self,
        mut args: Vec<Term>,
        groups: Vec<(Vec<ClassId>, K)>,
        each: ForClasses<'_, 'h, K>,
    ) -> Typed {
        let mut with =
            |this: &mut Self, (classes, key): &(Vec<ClassId>, K), mut args: Vec<Term>| {
                let base = this.classes.common_base(classes);
                let ty = Type { shape: Shape::Instance(base), ..args[0].ty };
                args[0] = args[0].clone().converted(ty);
                settled(each(this, classes, key, args))
            };
        match &groups[..] {
            [] => return Ok(args.swap_remove(0).then(Term::constant(Type::NEVER))),
            [only] => {
                let checks = args[0].clone();
                args[0] = checks.unchecked();
                return Ok(checks.then(with(self, only, args)?));
            }
            _ => {}
        }
        let inner = params(&args);
        let mut targets = Vec::new();
        for group in &groups {
            targets.push((self.classes.handles(&group.0), with(self, group, inner.clone())?));
        }
        // One target and a check are cheaper than a call through a table.
        if let [(_, first), (_, second)] = &targets[..]
            && is_failure(first) != is_failure(second)
        {
            let present = &groups[usize::from(is_failure(first))];
            let test = self.has_class_among(args[0].clone(), &present.0);
            let check = self.check(test, Failure::MissingAttribute);
            args[0] = args[0].unchecked();
            return Ok(check.then(with(self, present, args)?));
        }
        self.dispatch(args, targets)
    }

    fn has_class_among(&mut self, instance: Term, classes: &[ClassId]) -> Term {
        let base = self.classes.common_base(classes);
        if self.classes[base].population.len() == classes.len() {
            return Term::prim(Prim::IsInstance(base), Type::BOOL, [instance]);
        }
        let all = self.population(instance.ty);
        let answers = all.iter().map(|class| Value::Bool(classes.contains(class)));
        let table: Vec<_> = self.classes.handles(&all).into_iter().zip(answers).collect();
        Term::prim(Prim::Lookup(table.into()), Type::BOOL, [instance])
    }

    fn dispatch(&mut self, mut args: Vec<Term>, targets: Vec<(Vec<Handle>, Term)>) -> Typed {
        let types = targets.iter().map(|(_, target)| target.ty);
        let mut ty = match self
            .join_all(types, "the result, which depends on the class or function used,")
        {
            Err(_)
                if self
                    .site
                    .is_some_and(|site| self.instances[site.instance].is_discarded(site.node)) =>
            {
                self.sharing.keep_private();
                Type::NONE
            }
            joined => {
                self.copies.are_possible |= joined.is_err() && self.world.is_python3();
                joined?
            }
        };
        // An int would have fewer bits among floats than it has in its box.
        if ty.shape == Shape::Number && self.is_mixed(args[0].ty) && self.copies.has_boxes {
            ty.shape = self.as_instance(ty).map_or(ty.shape, Shape::Instance);
        }
        let constant = |(keys, target): &(Vec<Handle>, Term)| {
            let value =
                self.types.constant(target.ty).filter(|_| matches!(target.form, Form::Constant))?;
            Some(keys.iter().map(|&key| (key, value.clone())).collect::<Vec<_>>())
        };
        Ok(match targets.iter().map(constant).collect::<Option<Vec<_>>>() {
            Some(table) => {
                Term::prim(Prim::Lookup(table.concat().into()), ty, [args.swap_remove(0)])
            }
            None => Term { ty, form: Form::Dispatch(args, targets.into()) },
        })
    }
}

//! Python asks the right operand first if it is of a subclass of the left one's class, and either
//! overrides the reflected method or is being compared.

use std::collections::{BTreeMap, BTreeSet};

use keelback_host::{Name, Value};

use crate::dispatch::group;
use crate::engine::{Engine, Typed};
use crate::*;

/// For each class of a left operand, the classes of a right one that have priority over it.
type Priorities = BTreeMap<ClassId, BTreeSet<ClassId>>;

impl Engine<'_> {
    /// Calls the method `reflected` of `right` where that has priority, and `usual` elsewhere.
    /// `None` if it never has.
    pub fn subclass_first(
        &mut self,
        reflected: &str,
        [left, right]: [&Term; 2],
        usual: impl Fn(&mut Self, Term, Term) -> Typed,
    ) -> Option<Typed> {
        let reflected = Name::from(reflected);
        let priorities = self.priorities(&reflected, left.ty, right.ty);
        priorities.first_key_value()?;
        let otherwise = |this: &mut Self| usual(this, left.clone(), right.clone());
        Some(self.none_or_else(left.clone(), otherwise, |this, left| {
            let otherwise = |this: &mut Self| usual(this, left.clone(), right.clone());
            this.none_or_else(right.clone(), otherwise, |this, right| {
                this.by_priority(&reflected, &priorities, vec![left.clone(), right], &usual)
            })
        }))
    }

    fn by_priority(
        &mut self,
        reflected: &Name,
        priorities: &Priorities,
        operands: Vec<Term>,
        usual: &impl Fn(&mut Self, Term, Term) -> Typed,
    ) -> Typed {
        let lefts = self.population(operands[0].ty).into_iter();
        let lefts = group(lefts.map(|class| (class, priorities.get(&class))));
        self.by_class(operands, lefts, &mut |this, _, subclasses, mut args| {
            args.reverse();
            let rights = this.population(args[0].ty).into_iter();
            let rights = group(
                rights.map(|class| (class, subclasses.is_some_and(|all| all.contains(&class)))),
            );
            this.by_class(args, rights, &mut |this, _, &has_priority, mut args| {
                let (right, left) = (args.remove(0), args.remove(0));
                match has_priority {
                    true => this.call_method(reflected, vec![right.into(), left.into()]),
                    false => usual(this, left, right),
                }
            })
        })
    }

    fn priorities(&mut self, name: &Name, left: Type, right: Type) -> Priorities {
        let mut priorities = Priorities::new();
        if !self.world.is_python3() || !self.has_method(right, name) {
            return priorities;
        }
        let is_comparison = !name.starts_with("__r");
        let lefts = BTreeSet::from_iter(self.population(left));
        for class in self.population(right) {
            let Some(method) = self.member(class, name) else { continue };
            let bases = self.classes.lineage(class).skip(1).filter(|base| lefts.contains(base));
            for base in bases.collect::<Vec<_>>() {
                let is_inherited = self.member(base, name).as_ref() == Some(&method);
                let is_copy = self.copies.original(class) == base;
                if (is_comparison || !is_inherited) && !is_copy && !self.may_decline(&method) {
                    priorities.entry(base).or_default().insert(class);
                }
            }
        }
        priorities
    }

    /// `NotImplemented` ends the search, so a method that can return it is never asked early.
    fn may_decline(&mut self, method: &Value) -> bool {
        let answer = self.world.ask_agent("classes", "may_decline", std::slice::from_ref(method));
        answer != Some(Value::Bool(false))
    }
}

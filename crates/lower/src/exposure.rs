//! Which handlers can be on the stack while a function runs. A failed check raises only if one of
//! them sees it, and a `raise` that none of them catches stops the program on the spot, with its
//! traceback.

use std::collections::BTreeSet;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use keelback_flow::Catches;
use keelback_infer::{ClassId, InstanceId, Outcome, Program};
use keelback_ir::Failure;

pub type Handlers = Rc<BTreeSet<Catches>>;

pub struct Exposure(SecondaryMap<InstanceId, Handlers>);

impl Exposure {
    pub fn of(program: &Program) -> Exposure {
        let mut calls = SecondaryMap::<InstanceId, Vec<(InstanceId, &[Catches])>>::new();
        for &caller in &program.reachable {
            let instance = &program.instances[caller];
            for id in instance.live_nodes() {
                let Outcome::Typed(term) = &instance.outcomes[id] else { continue };
                let catch = instance.graph().nodes[id].catch.as_ref();
                let handlers = catch.map_or(&[][..], |catch| &catch.handlers);
                term.for_each_callee(&mut |callee| calls[caller].push((callee, handlers)));
            }
        }
        let mut exposure = SecondaryMap::<InstanceId, Handlers>::new();
        for finalizer in program.classes.all().filter_map(|(_, class)| class.finalizer.as_ref()) {
            finalizer.for_each_callee(&mut |callee| {
                exposure[callee] = Rc::new([Catches::Everything].into())
            });
        }
        let mut pending: Vec<_> = program.reachable.iter().rev().copied().collect();
        while let Some(caller) = pending.pop() {
            let outer = exposure[caller].clone();
            for &(callee, own) in &calls[caller] {
                let known = &mut exposure[callee];
                if own.iter().all(|handler| known.contains(handler)) {
                    if Rc::ptr_eq(known, &outer) || outer.is_subset(known) {
                        continue;
                    }
                    if known.is_subset(&outer) {
                        *known = outer.clone();
                        pending.push(callee);
                        continue;
                    }
                }
                Rc::make_mut(known).extend(outer.iter().chain(own));
                pending.push(callee);
            }
        }
        Exposure(exposure)
    }

    pub fn around(&self, instance: InstanceId) -> Handlers {
        self.0[instance].clone()
    }
}

pub fn sees(program: &Program, handler: &Catches, failure: Failure) -> bool {
    program.seen_by.get(handler).is_some_and(|seen| seen.contains(&failure))
}

/// Whether the handler can catch an instance of this class or of a subclass.
pub fn can_catch(program: &Program, handler: &Catches, raised: ClassId) -> bool {
    let Catches::Class(caught) = *handler else { return true };
    let classes = &program.classes;
    classes
        .id(caught)
        .is_some_and(|caught| classes.extends(raised, caught) || classes.extends(caught, raised))
}

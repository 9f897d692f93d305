//! Which handlers can be on the stack while a function runs. A failed check raises only if one of
//! them sees it, and a `raise` that none of them catches stops the program on the spot, with its
//! traceback.

use std::collections::BTreeSet;
use std::rc::Rc;

use keelback_flow::Catches;
use keelback_infer::{Callee, ClassId, InstanceId, Outcome, Program};
use keelback_ir::Failure;
use rustc_hash::FxHashMap;

pub type Handlers = Rc<BTreeSet<Catches>>;

pub struct Exposure(FxHashMap<Callee, Handlers>);

/// What it calls, each with the handlers that it has around that call.
fn calls_of<'p>(program: &'p Program, caller: &Callee) -> Vec<(Callee, &'p [Catches])> {
    let mut calls = Vec::new();
    match caller {
        Callee::Table(targets) => targets.for_each_callee(&mut |it| calls.push((it, &[][..]))),
        Callee::Instance(instance) => {
            let instance = &program.instances[*instance];
            for id in instance.live_nodes() {
                let Outcome::Typed(term) = &instance.outcomes[id] else { continue };
                let catch = instance.graph().nodes[id].catch.as_ref();
                let handlers = catch.map_or(&[][..], |catch| &catch.handlers);
                term.for_each_callee(&mut |callee| calls.push((callee, handlers)));
            }
        }
    }
    calls
}

impl Exposure {
    pub fn of(program: &Program) -> Exposure {
        let mut calls = FxHashMap::default();
        let mut exposure = FxHashMap::<Callee, Handlers>::default();
        let mut pending: Vec<_> =
            program.reachable.iter().rev().copied().map(Callee::Instance).collect();
        for finalizer in program.classes.all().filter_map(|(_, class)| class.finalizer.as_ref()) {
            finalizer.for_each_callee(&mut |callee| {
                exposure.insert(callee.clone(), Rc::new([Catches::Everything].into()));
                pending.push(callee);
            });
        }
        while let Some(caller) = pending.pop() {
            let outer = exposure.entry(caller.clone()).or_default().clone();
            let calls = calls.entry(caller).or_insert_with_key(|caller| calls_of(program, caller));
            for &(ref callee, own) in &*calls {
                let known = exposure.entry(callee.clone()).or_default();
                if own.iter().all(|handler| known.contains(handler)) {
                    if Rc::ptr_eq(known, &outer) || outer.is_subset(known) {
                        continue;
                    }
                    if known.is_subset(&outer) {
                        *known = outer.clone();
                        pending.push(callee.clone());
                        continue;
                    }
                }
                Rc::make_mut(known).extend(outer.iter().chain(own));
                pending.push(callee.clone());
            }
        }
        Exposure(exposure)
    }

    pub fn around(&self, instance: InstanceId) -> Handlers {
        self.0.get(&Callee::Instance(instance)).cloned().unwrap_or_default()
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

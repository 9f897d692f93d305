//! Follows an object through a function and, by their summaries, through those that it calls.
//!
//! An escape in a cold block does not count, because `remove-mallocs` allocates only there. An
//! object that is kept in the field of another is followed once that other has been removed.

use keelback_ir::*;
use smallvec::SmallVec;

use crate::context::Context;
use crate::edit::{definitions, sites};
use crate::heat;
use crate::slots::Slots;

/// What a function does with objects. Each cost is the size of the code that must be inlined
/// before the object can become variables.
#[derive(Clone, Default)]
pub struct Escapes {
    /// `None` for a parameter that escapes, as do those past the end.
    params: SmallVec<[Option<Passage>; 4]>,
    /// Set if all that it returns is fresh objects of one type, which escape in no other way.
    pub fresh_result: Option<u32>,
}

#[derive(Clone, Copy)]
struct Passage {
    cost: u32,
    is_returned: bool,
}

/// Where an object goes that does not escape.
#[derive(Default)]
pub struct Journey {
    pub calls: Vec<Site>,
    pub cost: u32,
    pub is_returned: bool,
}

#[derive(Clone, Copy)]
enum Use {
    Argument(Site, usize),
    Returned,
    Escapes,
}

pub struct Tracker<'a> {
    function: &'a Function,
    cx: &'a Context<'a>,
    pub cold: Vec<bool>,
    uses: Vec<SmallVec<[Use; 1]>>,
}

impl<'a> Tracker<'a> {
    pub fn new(function: &'a Function, cx: &'a Context) -> Tracker<'a> {
        let cold = heat::cold_blocks(function);
        let mut uses = vec![SmallVec::new(); function.values.len()];
        let mut note = |operand: &Operand, how| {
            if let Some(value) = operand.var().filter(|&it| function.values[it] == Kind::Ref) {
                uses[value.index()].push(how);
            }
        };
        for (site, inst) in sites(function).filter(|(site, _)| !cold[site.0.index()]) {
            for (index, operand) in inst.args.iter().enumerate() {
                match inst.op {
                    Op::Call(_) => note(operand, Use::Argument(site, index)),
                    _ if Slots::only_accesses(inst, index) => {}
                    _ => note(operand, Use::Escapes),
                }
            }
        }
        for (_, block) in function.blocks.iter().filter(|(id, _)| !cold[id.index()]) {
            let how =
                if matches!(block.exit, Exit::Return(_)) { Use::Returned } else { Use::Escapes };
            block.exit.operands().for_each(|operand| note(operand, how));
        }
        Tracker { function, cx, cold, uses }
    }

    /// `None` if it escapes, merges with another value, or reaches an indirect or external call.
    pub fn follow(&self, object: Value) -> Option<Journey> {
        let mut journey = Journey::default();
        let mut names = vec![object];
        while let Some(name) = names.pop() {
            for &how in &self.uses[name.index()] {
                match how {
                    Use::Escapes => return None,
                    Use::Returned => journey.is_returned = true,
                    Use::Argument(site, index) => {
                        let call = &self.function.blocks[site.0].insts[site.1];
                        let passage = (*self.callee(call.op)?.params.get(index)?)?;
                        let is_new = journey.calls.last() != Some(&site);
                        names.extend(call.result.filter(|_| passage.is_returned && is_new));
                        journey.calls.push(site);
                        journey.cost = journey.cost.checked_add(passage.cost)?;
                    }
                }
            }
        }
        Some(journey)
    }

    fn callee(&self, op: Op) -> Option<&Escapes> {
        match op {
            Op::Call(callee) if callee != self.cx.id => {
                Some(&self.cx.known.profiles[callee].escapes)
            }
            _ => None,
        }
    }

    /// If an instruction makes an object that could be removed, the cost of seeing it made.
    pub fn site_cost(&self, inst: &Inst) -> Option<u32> {
        match Slots::of(self.cx.module, inst) {
            Some(_) => Some(0),
            None => self.callee(inst.op)?.fresh_result,
        }
    }
}

impl Escapes {
    pub fn of(function: &Function, cx: &Context, size: u32) -> Escapes {
        if function.attributes.inline == Inline::Never {
            return Escapes::default();
        }
        let tracker = Tracker::new(function, cx);
        let passage = |&param: &Value| {
            let Journey { cost, is_returned, .. } = tracker.follow(param)?;
            Some(Passage { cost: cost.checked_add(size)?, is_returned })
        };
        let fresh_result = fresh_result(&tracker).and_then(|cost| cost.checked_add(size));
        Escapes { params: function.params().iter().map(passage).collect(), fresh_result }
    }
}

fn fresh_result(tracker: &Tracker) -> Option<u32> {
    let function = tracker.function;
    function.result.filter(|&kind| kind == Kind::Ref)?;
    let definitions = definitions(function);
    let (mut cost, mut made) = (None, None);
    for (_, block) in function.blocks.iter().filter(|(id, _)| !tracker.cold[id.index()]) {
        if let Exit::Return(Some(result)) = block.exit {
            let inst = definitions[result.var()?.index()]?;
            if matches!(inst.op, Op::New(_)) && *made.get_or_insert(inst.op) != inst.op {
                return None;
            }
            let own = tracker.site_cost(inst)?.checked_add(tracker.follow(result.var()?)?.cost)?;
            cost = Some(own.checked_add(cost.unwrap_or(0))?);
        }
    }
    cost
}

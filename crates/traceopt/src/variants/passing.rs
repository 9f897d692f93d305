//! Chooses the variant for a call or a jump, and its arguments.

use keelback_trace::{EntityRef, Kind, LoopId, Op, Val};

use super::{Object, Part, Signature};
use crate::context::{Context, NULL, Vals, is_zero, zero};
use crate::resume::{Form, Key};

const MAX_OBJECTS: usize = 16;
const MAX_PARAMS: usize = 24;
/// Each variant that gets hot is compiled anew, with all its bridges.
const MAX_VARIANTS_FOR_CALLS: usize = 16;
const MAX_VARIANTS_FOR_JUMPS: usize = 4;
/// A loop that has this many variants gets none for constants that the callee could overwrite.
const MAX_EXACT_VARIANTS: usize = 3;

/// How arguments fit a signature.
struct Fit {
    params: Vals,
    /// The objects that stay virtual.
    objects: Vals,
}

impl Context<'_> {
    /// The loop to call and its arguments. What the caller can still reach afterwards is forced,
    /// since the callee gets a copy.
    pub fn pass_to_call(&mut self, base: LoopId, args: &[Val]) -> (LoopId, Vals) {
        self.flush_all_stores();
        let mut passed = self.reach(args.iter().copied()).virtuals;
        if !passed.is_empty() {
            let kept = self.live_after_this();
            let kept = self.reach(kept).virtuals;
            passed.retain(|object| kept.contains(object));
            self.force_all(passed);
        }
        self.pass(base, args, MAX_VARIANTS_FOR_CALLS)
    }

    pub fn pass_to_jump(&mut self, base: LoopId) -> (LoopId, Vals) {
        self.flush_all_stores();
        let args = self.end_operands();
        self.pass(base, &args, MAX_VARIANTS_FOR_JUMPS)
    }

    /// The virtual objects that are named after the recorded instruction that is being optimised.
    fn live_after_this(&mut self) -> Vals {
        if self.last_uses.is_empty() {
            self.last_uses = self.find_last_uses();
        }
        let uses = self.results.iter().zip(&self.last_uses);
        let live = uses.filter(|&(&value, &last)| {
            last as usize > self.results.len() && self.is_virtual(value)
        });
        live.map(|(&value, _)| value).collect()
    }

    fn find_last_uses(&self) -> Vec<u32> {
        let trace = self.recorded;
        let mut last_uses = vec![0; trace.insts.len()];
        let mut is_seen = vec![false; trace.snapshots.len()];
        for (index, inst) in trace.insts.iter().enumerate().rev() {
            let frames = std::iter::successors(inst.snapshot, |&id| trace.snapshots[id].parent);
            let frames = frames.take_while(|id| !std::mem::replace(&mut is_seen[id.index()], true));
            for span in frames.map(|id| trace.snapshots[id].values).chain([inst.args]) {
                for value in trace.values(span).iter().filter(|value| !value.is_constant()) {
                    last_uses[value.index()] = last_uses[value.index()].max(index as u32);
                }
            }
        }
        last_uses
    }

    fn pass(&mut self, base: LoopId, args: &[Val], max_variants: usize) -> (LoopId, Vals) {
        let mut odd = self.reach(args.iter().copied()).virtuals;
        odd.retain(|&mut it| !matches!(self.form(it), Some(Form::Struct(_) | Form::Array(_))));
        self.force_all(odd);
        let count = self.reach(args.iter().copied()).virtuals.len();
        if count == 0 {
            return (base, args.into());
        }
        let known = self.variants.of_base.get(&base).map_or(&[][..], Vec::as_slice);
        let fits = known.iter().rev().filter_map(|&variant| {
            Some((variant, self.fit(&self.variants.signatures[&variant], args)?))
        });
        let (mut best, others) = (fits.max_by_key(|(_, fit)| fit.objects.len()), known.len());
        if best.as_ref().is_none_or(|(_, fit)| fit.objects.len() < count) && others < max_variants {
            best = self.add_variant(base, args, others < MAX_EXACT_VARIANTS).or(best);
        }
        let Some((variant, fit)) = best else { return (base, args.into()) };
        self.force_all(fit.params.iter().copied());
        match fit.objects.iter().all(|&object| self.is_virtual(object)) {
            true => (variant, fit.params),
            false => (base, args.into()),
        }
    }

    /// What an object holds that a new one does not. A number is data, even if it is zero.
    fn contents(&self, object: Val) -> impl Iterator<Item = (Key, Val)> {
        let slots = self.slots_of(object).iter().map(|slot| (slot.key, self.resolve(slot.value)));
        slots.filter(|&(key, value)| {
            !is_zero(value) || matches!(key, Key::Field(_)) && self.history.kind(value) != Kind::Ref
        })
    }

    fn add_variant(&mut self, base: LoopId, args: &[Val], is_exact: bool) -> Option<(LoopId, Fit)> {
        let mut fit = Fit { params: Vals::new(), objects: Vals::new() };
        let part = |value: Val, may_be_constant: bool, fit: &mut Fit| {
            if self.is_virtual(value) {
                let known = fit.objects.iter().position(|&object| object == value);
                fit.objects.extend(known.is_none().then_some(value));
                Part::Object(known.unwrap_or(fit.objects.len() - 1))
            } else if may_be_constant
                && value.is_constant()
                && self.history.kind(value) == Kind::Ref
            {
                Part::Constant(self.history.constants[value.index()])
            } else {
                fit.params.push(value);
                Part::Param(fit.params.len() - 1)
            }
        };
        // Most of a new virtualizable's parts are null or one placeholder.
        let is_filler =
            |arg: Val| arg == NULL || is_exact && args.iter().filter(|&&it| it == arg).count() > 2;
        let arguments = args.iter().map(|&arg| part(arg, is_filler(arg), &mut fit)).collect();
        let mut objects = Vec::new();
        while let Some(&object) = fit.objects.get(objects.len()) {
            if fit.objects.len() > MAX_OBJECTS {
                return None;
            }
            let slots = self.contents(object).map(|(key, value)| {
                let is_fixed =
                    matches!(key, Key::Field(field) if self.is_frozen(Op::GetField(field)));
                (key, part(value, is_exact || is_fixed, &mut fit))
            });
            let length = self.bits(self.size_of(object))? as usize;
            objects.push(Object { form: self.form(object)?, length, slots: slots.collect() });
        }
        let params: Vec<Kind> = fit.params.iter().map(|&value| self.history.kind(value)).collect();
        let variant =
            (params.len() <= MAX_PARAMS).then(|| self.heap.add_variant(base, &params))??;
        self.variants.signatures.insert(variant, Signature { base, params, arguments, objects });
        self.variants.of_base.entry(base).or_default().push(variant);
        Some((variant, fit))
    }

    fn fit(&self, signature: &Signature, args: &[Val]) -> Option<Fit> {
        let mut fit = Fit {
            params: signature.params.iter().map(|&kind| zero(kind)).collect(),
            objects: Vals::new(),
        };
        let mut pairs: Vec<_> =
            signature.arguments.iter().copied().zip(args.iter().copied()).collect();
        let mut next = 0;
        // Objects are met in the order in which they were numbered.
        while let Some(&(part, value)) = pairs.get(next) {
            next += 1;
            match part {
                Part::Constant(constant) if self.bits(value) == Some(constant.bits) => {}
                Part::Param(index) => fit.params[index] = value,
                Part::Object(index) if fit.objects.get(index) == Some(&value) => {}
                Part::Object(index)
                    if index == fit.objects.len() && !fit.objects.contains(&value) =>
                {
                    let Object { form, length, slots } = &signature.objects[index];
                    let has_room =
                        |(key, value)| is_zero(value) || slots.iter().any(|slot| slot.0 == key);
                    if self.form(value) != Some(*form)
                        || self.bits(self.size_of(value)) != Some(*length as u64)
                        || !self.contents(value).all(has_room)
                    {
                        return None;
                    }
                    for &(key, part) in slots {
                        let unset = match part {
                            Part::Param(index) => zero(signature.params[index]),
                            _ => zero(Kind::Ref),
                        };
                        pairs.push((part, self.get_slot(value, key).unwrap_or(unset)));
                    }
                    fit.objects.push(value);
                }
                _ => return None,
            }
        }
        Some(fit)
    }
}

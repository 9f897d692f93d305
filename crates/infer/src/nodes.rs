//! Evaluates one node, and passes control and types on.

use std::rc::Rc;

use keelback_diagnostics::Diagnostic;
use keelback_flow::{Arg, BlockId, Graph, Node, Op, Passing, Var};
use keelback_host::Value;
use keelback_host::syntax::Span;

use crate::binding::Argument;
use crate::contracts::Contract;
use crate::engine::{Engine, Stop, Typed, refuse, settled};
use crate::instances::{Origin, Site};
use crate::*;

impl Engine<'_> {
    pub fn evaluate(&mut self, site: Site) {
        let Site { instance, node: id } = site;
        let indexed = self.instances[instance].indexed.clone();
        let node = &indexed.graph.nodes[id];
        if let Some(catch) = &node.catch {
            self.reach_handler(instance, catch);
        }
        let outcome = match self.instances[instance].outcomes[id] {
            Outcome::Poisoned => Outcome::Poisoned,
            _ => settled(self.rule(instance, node)).map_or_else(Outcome::Refused, Outcome::Typed),
        };
        let ty = match &outcome {
            Outcome::Typed(term) => term.ty,
            Outcome::Poisoned => Type::POISON,
            _ => Type::NEVER,
        };
        self.instances[instance].outcomes[id] = outcome;
        // Library code tests types, so going on with a poisoned one would find false errors.
        if ty == Type::POISON && (self.in_library() || matches!(node.op, Op::Return)) {
            return self.write(self.instances[instance].result, ty, &"the result");
        }
        if let Some(next) = indexed.next[id].filter(|_| !ty.is_never()) {
            self.reach(instance, next);
            self.set_type(instance, node.result, ty);
        }
    }

    fn operand(&mut self, instance: InstanceId, arg: &Arg) -> Typed {
        match arg {
            Arg::Var(var) => {
                Ok(Term { ty: self.instances[instance].types[*var], form: Form::Var(*var) })
            }
            Arg::Const(value) => self.constant(value),
            Arg::Unbound => Ok(Term::constant(Type::NEVER)),
        }
    }

    fn rule(&mut self, instance: InstanceId, node: &Node) -> Typed {
        self.require_bound(instance, node)?;
        let args = node.args.iter().map(|arg| self.operand(instance, arg));
        let mut args = args.collect::<Typed<Vec<_>>>()?;
        let passes_poison_on = match node.op {
            Op::Jump(..) | Op::Return | Op::Raise | Op::Yield => true,
            Op::Branch { .. } => !self.in_library(),
            Op::Call(_) | Op::SetAttr(_) => args[0].ty != Type::POISON,
            _ => false,
        };
        let is_poisoned = args.iter().any(|arg| arg.ty == Type::POISON);
        if is_poisoned && !passes_poison_on {
            return Ok(Term::POISON);
        }
        let mut next = || args.remove(0);
        match &node.op {
            Op::Call(passing) => {
                let callee = next();
                if *passing == [Passing::Star] && self.takes_any_number(&callee, args[0].ty) {
                    return self.call_prelude("objects", "array_of", vec![callee, args.remove(0)]);
                }
                let args = self.spread(passing, args)?;
                self.call(callee, args)
            }
            Op::GetAttr(name) => self.get_attribute(next(), name),
            Op::SetAttr(name) => self.set_attribute(next(), name, next()),
            Op::Binary { op, in_place, overflow } => {
                self.binary(*op, next(), next(), *in_place, *overflow)
            }
            Op::Unary(op, overflow) => self.unary(*op, next(), *overflow),
            Op::Compare(op) => self.compare(*op, next(), next()),
            Op::Truth => self.truth(next()),
            Op::Not => Ok(self.not(next())),
            Op::Operator(name) => self.operator(name, args),
            Op::Tuple => self.tuple(args),
            Op::List => Ok(self.list(args)),
            Op::Unpack { count, or_more } => self.unpack(next(), *count, *or_more),
            Op::SoleItem => self.sole_item(next()),
            Op::Exception => self.exception(next()),
            Op::Narrow { test, holds } => {
                let (value, other) = (next(), next());
                let ty = self.narrow(value.ty, *test, other.ty, *holds);
                Ok(value.converted(ty))
            }
            Op::Invalid(error) => Err(Stop::Refused(error.clone())),
            Op::Yield => self.yield_value(instance, next()),
            Op::Jump(_, spans) => self.jump(instance, node, spans, &args),
            Op::Branch { then, otherwise } => {
                for (target, ruled_out_by) in [(otherwise, true), (then, false)] {
                    if self.types.constant(args[0].ty) != Some(&Value::Bool(ruled_out_by)) {
                        self.reach_block(instance, *target);
                    }
                }
                Ok(args.remove(0))
            }
            Op::Return | Op::End => {
                self.return_value(instance, next(), matches!(node.op, Op::Return))
            }
            Op::Raise | Op::FailAssertion => Ok(next()),
        }
    }

    /// Only a jump may pass on a local that some path has not assigned.
    fn require_bound(&self, instance: InstanceId, node: &Node) -> Typed<()> {
        let owner = &self.instances[instance];
        let is_unbound = |&var: &Var| owner.unbound.contains(var) || owner.types[var].is_never();
        match node.args.iter().filter_map(Arg::var).find(is_unbound) {
            Some(var) if !matches!(node.op, Op::Jump(..)) => {
                let name = owner.graph().vars[var].as_deref().unwrap_or("a local");
                let message = format!("`{name}` is not assigned on every path");
                let help = "give it a value before the paths part";
                Err(Diagnostic::error("maybe-unbound", message).help(help).into())
            }
            _ => Ok(()),
        }
    }

    fn yield_value(&mut self, instance: InstanceId, value: Term) -> Typed {
        let promise = self.instances[instance].promise().and_then(|all| all.of_each_item());
        self.give(instance, value.ty, promise, "what this function yields")?;
        Ok(Term::prim(Prim::Yield, Type::NONE, [value]))
    }

    fn return_value(&mut self, instance: InstanceId, value: Term, is_explicit: bool) -> Typed {
        let owner = &self.instances[instance];
        if !owner.function().is_generator {
            // A `match` that covers an enum never reaches the end, though inference cannot see that.
            let promise = owner.promise().filter(|_| is_explicit);
            self.give(instance, value.ty, promise, "the result of this function")?;
        } else if value.ty != Type::NONE {
            return refuse("unsupported", "a generator cannot return a value");
        }
        Ok(value)
    }

    fn give(
        &mut self,
        instance: InstanceId,
        ty: Type,
        promise: Option<Rc<Contract>>,
        what: &str,
    ) -> Typed<()> {
        if let Some(promise) = promise {
            let stated = self.instances[instance].function().location.clone();
            self.expect(ty, &promise, Some(&stated), |_| what.into())?;
        }
        self.write(self.instances[instance].result, ty, &what);
        Ok(())
    }

    fn jump(&mut self, instance: InstanceId, node: &Node, spans: &[Span], args: &[Term]) -> Typed {
        let indexed = self.instances[instance].indexed.clone();
        let target = node.successors().next().expect("a jump has a target");
        let params = &indexed.graph.blocks[target].params;
        let is_flagged =
            !self.world.is_python3() && decides_first_test(&indexed.graph, target, args);
        for (position, (&param, &span)) in params.iter().zip(spans).enumerate() {
            let (Instance { tracked, .. }, arg) =
                (&mut self.instances[instance], &node.args[position]);
            let is_excused = *arg == Arg::Unbound
                && (is_flagged || indexed.graph.blocks[target].lenient.contains(&param));
            if is_excused || arg.var().is_some_and(|var| tracked.contains(var)) {
                if tracked.insert(param) {
                    self.revisit_users(instance, param);
                }
                if is_excused {
                    continue;
                }
            }
            let unbound = &mut self.instances[instance].unbound;
            if *arg == Arg::Unbound || arg.var().is_some_and(|var| unbound.contains(var)) {
                if unbound.insert(param) {
                    self.revisit_users(instance, param);
                }
                continue;
            }
            let origin = self.site.map(|site| Origin { site, span, carried: Some(position) });
            self.widen(instance, param, args[position].ty, origin);
        }
        self.reach_block(instance, target);
        Ok(Term::NONE)
    }

    /// Replaces each `*tuple` with its items.
    fn spread(&mut self, passing: &[Passing], args: Vec<Term>) -> Typed<Vec<Argument>> {
        let mut spread = Vec::new();
        for (passing, value) in passing.iter().zip(args) {
            let value = if *passing == Passing::Star { self.plain(value)? } else { value };
            match (passing, value.ty.shape) {
                (Passing::Positional, _) => spread.push(value.into()),
                (Passing::Keyword(name), _) => {
                    spread.push(Argument { name: Some(name.clone()), value })
                }
                (Passing::DoubleStar, _) if &*self.types.kind(value.ty) == "dicts" => {
                    spread.push(Argument { name: Some(binding::DOUBLE_STAR.into()), value });
                }
                (Passing::Star, Shape::Tuple(_)) => {
                    spread.extend(self.tuple_items(value)?.into_iter().map(Argument::from));
                }
                (Passing::Star, _) if self.types.is_long_tuple(value.ty) => {
                    spread.push(Argument { name: Some(binding::STAR.into()), value });
                }
                (_, Shape::Poison) => return Err(Stop::Diverges(Term::POISON)),
                (Passing::DoubleStar, _) => {
                    let found = self.describe(value.ty);
                    return refuse("arguments", format!("`**` needs a dict, not {found}"));
                }
                (Passing::Star, _) => {
                    let found = self.describe(value.ty);
                    return refuse("arguments", format!("`*` needs a tuple, not {found}"));
                }
            }
        }
        Ok(spread)
    }
}

/// Whether a block starts by testing a flag for which a jump passes a constant. The original merges
/// such a path only after the test, so it need not assign what the other branch alone reads.
fn decides_first_test(graph: &Graph, block: BlockId, args: &[Term]) -> bool {
    let block = &graph.blocks[block];
    let test = &graph.nodes[block.nodes[0]];
    let is_known = |(&param, arg): (&Var, &Term)| {
        arg.ty.constant.is_some() && test.args.contains(&Arg::Var(param))
    };
    matches!(test.op, Op::Truth | Op::Compare(_)) && block.params.iter().zip(args).any(is_known)
}

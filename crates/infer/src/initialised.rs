//! Which attributes a constructor always assigns before anything can read them. The others may be
//! unset, which costs a check or makes their type hold `None`.

use std::collections::BTreeSet;
use std::rc::Rc;

use cranelift_entity::{EntitySet, SecondaryMap};
use keelback_flow::{Arg, BlockId, Node, Op, Passing, Var, Variant};
use keelback_host::{Handle, Name, Object, Value};
use rustc_hash::FxHashMap;

use crate::ClassId;
use crate::engine::Engine;

/// How many calls deep the new object is followed.
const DEPTH: usize = 6;

type Names = BTreeSet<Name>;

pub type Summaries = FxHashMap<(ClassId, Handle, usize), Rc<Summary>>;

/// What a function does with the object in one of its parameters.
#[derive(Default)]
pub struct Summary {
    /// Assigned on every path that returns; `None` if none does.
    at_return: Option<Names>,
    /// Assigned wherever other code gets hold of the object; `None` if none does.
    at_escape: Option<Names>,
    read_early: Names,
}

fn intersect(known: &mut Option<Names>, names: &Names) {
    known.get_or_insert_with(|| names.clone()).retain(|name| names.contains(name));
}

/// The walk over one function.
struct Tracker {
    class: ClassId,
    depth: usize,
    aliases: EntitySet<Var>,
    /// The methods that have been read from the object.
    methods: SecondaryMap<Var, Option<Handle>>,
    summary: Summary,
}

impl Engine<'_> {
    pub fn initialised_by(&mut self, class: ClassId, init: Option<&Value>) -> Names {
        // A finalizer sees the object even if `__init__` raised.
        let has_finalizer = self.member(class, &"__del__".into()).is_some();
        let init = init.and_then(Value::handle).filter(|_| !has_finalizer);
        let Some(summary) = init.and_then(|init| self.summary(class, init, 0, DEPTH)) else {
            return Names::new();
        };
        let mut names = summary.at_return.clone();
        summary.at_escape.iter().for_each(|assigned| intersect(&mut names, assigned));
        &names.unwrap_or_default() - &summary.read_early
    }

    fn summary(
        &mut self,
        class: ClassId,
        function: Handle,
        param: usize,
        depth: usize,
    ) -> Option<Rc<Summary>> {
        if let Some(summary) = self.summaries.get(&(class, function, param)) {
            return Some(summary.clone());
        }
        let Object::Function(info) = &*self.world.describe(function) else { return None };
        let is_compiled = !info.not_rpython && info.mark("_keelback_intrinsic_").is_none();
        (is_compiled && !info.is_generator && param < info.positional).then_some(())?;
        let depth = depth.checked_sub(1)?;
        // With the items of `*args` unknown, a test of their number must not be folded.
        (info.star_args.is_none() || info.is_library).then_some(())?;
        let indexed = self.graph(function, &Variant::plain(info.params.len())).ok()?;
        let graph = &indexed.graph;
        let mut aliases = EntitySet::new();
        aliases.insert(graph.blocks[graph.entry()].params[param]);
        let mut tracker = Tracker {
            class,
            depth,
            aliases,
            methods: SecondaryMap::new(),
            summary: Summary::default(),
        };
        let mut at_entry = SecondaryMap::<BlockId, Option<Names>>::new();
        at_entry[graph.entry()] = Some(Names::new());
        // Only a loop's back edge leads to an earlier block, and it cannot have assigned less.
        for (id, block) in &graph.blocks {
            let Some(mut assigned) = at_entry[id].take() else { continue };
            for node in block.nodes.iter().map(|&node| &graph.nodes[node]) {
                node.successors().for_each(|next| intersect(&mut at_entry[next], &assigned));
                self.track(&mut tracker, node, &mut assigned);
            }
        }
        Some(
            self.summaries
                .entry((class, function, param))
                .or_insert(tracker.summary.into())
                .clone(),
        )
    }

    fn track(&mut self, tracker: &mut Tracker, node: &Node, assigned: &mut Names) {
        let holds = |arg: &Arg| {
            arg.var()
                .is_some_and(|var| tracker.aliases.contains(var) || tracker.methods[var].is_some())
        };
        let uses: Vec<_> = (0..node.args.len()).filter(|&index| holds(&node.args[index])).collect();
        let method = node.args.first().and_then(Arg::var).and_then(|var| tracker.methods[var]);
        let mut member = |name| {
            let member = self.member(tracker.class, name)?;
            Some((member.handle()?, self.world.object(&member)?))
        };
        let callee = match (&node.op, &uses[..]) {
            (Op::Return | Op::End, []) => {
                return intersect(&mut tracker.summary.at_return, assigned);
            }
            (_, []) | (Op::Truth | Op::Compare(keelback_host::syntax::CompareOp::Is), _) => return,
            (Op::Call(_), [0]) => method.map(|method| (method, 0)),
            _ if method.is_some() => None,
            (Op::Narrow { .. }, [0]) => {
                tracker.aliases.insert(node.result);
                return;
            }
            (Op::GetAttr(name) | Op::SetAttr(name), [0]) => match (member(name), &node.op) {
                (Some((_, object)), _) if matches!(*object, Object::Property { .. }) => None,
                (Some((function, object)), Op::GetAttr(_))
                    if matches!(*object, Object::Function(_)) =>
                {
                    return tracker.methods[node.result] = Some(function);
                }
                (_, Op::GetAttr(_)) if assigned.contains(name) => return,
                (_, Op::GetAttr(_)) => {
                    tracker.summary.read_early.insert(name.clone());
                    return;
                }
                _ => {
                    assigned.insert(name.clone());
                    return;
                }
            },
            (Op::Call(passing), &[index])
                if passing[..index].iter().all(|x| *x == Passing::Positional) =>
            {
                let callee = node.args[0].constant();
                if callee.is_some_and(|callee| self.is_hint(callee)) {
                    tracker.aliases.insert(node.result);
                    return;
                }
                callee.and_then(Value::handle).map(|callee| (callee, index - 1))
            }
            _ => None,
        };
        let summary =
            callee.and_then(|(f, param)| self.summary(tracker.class, f, param, tracker.depth));
        let Some(inner) = summary else {
            intersect(&mut tracker.summary.at_escape, assigned);
            if let Op::Return = node.op {
                intersect(&mut tracker.summary.at_return, assigned);
            }
            return;
        };
        tracker.summary.read_early.extend(inner.read_early.difference(assigned).cloned());
        if let Some(at_escape) = &inner.at_escape {
            intersect(&mut tracker.summary.at_escape, &(at_escape | assigned));
        }
        assigned.extend(inner.at_return.iter().flatten().cloned());
    }

    /// These keep no hold of their argument, and `jit.hint` gives it back.
    fn is_hint(&mut self, callee: &Value) -> bool {
        let object = self.world.object(callee);
        matches!(object.as_deref(), Some(Object::Function(f)) if f.is_library && &*f.name == "hint")
            || self.world.intrinsic_name(callee).as_deref() == Some("declare")
    }
}

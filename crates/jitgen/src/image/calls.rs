//! How each call is traced, and what the JIT must know of those that are not followed.

use keelback_abi::natives::NativeEffect;
use keelback_ir::analysis::{CallGraph, LocationSet, Summary, every_location};
use keelback_ir::*;
use keelback_jitcode::{Call, Callee, Image};
use keelback_trace::{CallId, Purity};

use super::{Writer, index_in};
use crate::policy::{Policy, opaque_loop, policy};
use crate::portal::Portal;

/// The functions from which a portal can be reached.
pub fn portal_runners(graph: &CallGraph, portals: &[Portal]) -> EntitySet<FuncId> {
    let mut runners = EntitySet::new();
    portals.iter().for_each(|portal| _ = runners.insert(portal.function));
    for group in graph.components() {
        let reached = group.iter().flat_map(|&member| graph.callees(member).chain([member]));
        if reached.into_iter().any(|function| runners.contains(function)) {
            group.into_iter().for_each(|member| _ = runners.insert(member));
        }
    }
    runners
}

/// What a function from outside the program does, which at most uses raw memory.
fn leaf_summary(effect: NativeEffect) -> Summary {
    let touched = LocationSet::union((!effect.is_pure()).then_some(Location::Raw), []);
    let mut summary = Summary::default();
    (summary.reads, summary.writes) = (touched.clone(), touched);
    summary.can_collect = effect == NativeEffect::Collects;
    summary
}

impl Writer<'_> {
    pub fn callee(&mut self, id: FuncId) -> Callee {
        if let Some(&callee) = self.callees.get(&id) {
            return callee;
        }
        let function = &self.module.functions[id];
        let callee = match (self.portal(id), function.attributes.role.as_deref()) {
            (Some(portal), _) => Callee::Portal(portal.driver.as_u32()),
            (_, Some("conditional_call")) if !function.params().is_empty() => {
                let follows = matches!(policy(self.module, function), Policy::Follow);
                let code = follows.then(|| index_in(&mut self.codes, id));
                Callee::Conditional { code, compiled: self.call(id) }
            }
            (_, Some("conditional_call_elidable")) if self.can_return_first_param(function) => {
                Callee::ConditionalValue(self.call(id))
            }
            (_, Some("not_in_trace")) if function.result.is_none() => {
                Callee::Unrecorded(self.call(id))
            }
            _ => match policy(self.module, function) {
                Policy::Follow => {
                    // Anything else is too short to be worth keeping a compiled copy of.
                    let compiled = self.graph.is_recursive(id).then(|| self.call(id));
                    Callee::Inline { code: index_in(&mut self.codes, id), compiled }
                }
                Policy::FollowIfBounded(_) => {
                    Callee::Bounded { code: index_in(&mut self.codes, id), compiled: self.call(id) }
                }
                Policy::Call => Callee::Residual(self.call(id)),
            },
        };
        self.callees.insert(id, callee);
        callee
    }

    fn can_return_first_param(&self, function: &Function) -> bool {
        function.params().first().is_some_and(|&it| Some(function.values[it]) == function.result)
    }

    pub fn native(&mut self, native: Native) -> Callee {
        Callee::Residual(self.add_call(Export::Native(native), |this| {
            let (info, signature) =
                (native.info(), Op::Native(native).signature(this.module, None));
            let mut summary = leaf_summary(info.effect);
            summary.walks_the_heap = native.walks_the_heap();
            if native == Native::gc_guard {
                // A guardian's finalizer reads its ward, and from now on so does the collector.
                summary.reads =
                    LocationSet::union([], [&summary.reads, &this.effects.finalizers().reads]);
            }
            Call {
                name: info.name.into(),
                role: info.name.into(),
                params: signature.params.unwrap_or_default().to_vec(),
                result: signature.result,
                ..this.describe_leaf(info.effect, &summary)
            }
        }))
    }

    pub fn c_function(&mut self, id: CFuncId, params: Vec<Kind>, result: Option<Kind>) -> Callee {
        let describe = |this: &mut Self| Call {
            name: id.to_string(),
            params,
            result,
            ..this.describe_leaf(NativeEffect::Impure, &leaf_summary(NativeEffect::Impure))
        };
        Callee::Residual(self.add_call(Export::C(id), describe))
    }

    pub(super) fn call(&mut self, id: FuncId) -> CallId {
        self.add_call(Export::Function(id), |this| this.describe_call(id))
    }

    fn add_call(&mut self, export: Export, describe: impl FnOnce(&mut Self) -> Call) -> CallId {
        let (index, is_new) = self.calls.insert_full(export);
        if is_new {
            let call = Call { export: index_in(&mut self.exports, export), ..describe(self) };
            self.image.calls.push(call);
        }
        CallId::new(index)
    }

    fn describe_leaf(&mut self, effect: NativeEffect, summary: &Summary) -> Call {
        Call {
            purity: if effect.is_pure() { Purity::Elidable } else { Purity::Impure },
            folds: effect.is_pure(),
            can_collect: effect.can_collect(),
            ..self.describe_accesses(summary)
        }
    }

    /// Finalizers wait while a trace itself allocates, so only its calls have their effects.
    fn describe_accesses(&mut self, summary: &Summary) -> Call {
        let &Summary { ref reads, ref writes, can_collect: runs_finalizers, .. } = summary;
        let shows_deaths = summary.walks_the_heap && self.sees_deaths;
        let walked = shows_deaths.then(|| every_location(self.module)).into_iter().flatten();
        let finalizers = runs_finalizers.then(|| self.effects.finalizers());
        let reads =
            LocationSet::union(walked, finalizers.map(|it| &it.reads).into_iter().chain([reads]));
        let writes =
            LocationSet::union([], finalizers.map(|it| &it.writes).into_iter().chain([writes]));
        let is_quasi_immutable = |location| match location {
            Location::Field(field) => self.image.fields[field.index()].1.quasi_immutable,
            _ => false,
        };
        let can_invalidate = writes.iter().any(is_quasi_immutable);
        Call {
            can_invalidate,
            shows_deaths,
            runs_portals: runs_finalizers && self.finalizers_run_portals,
            reads: index_in(&mut self.location_sets, reads),
            writes: index_in(&mut self.location_sets, writes),
            ..Call::default()
        }
    }

    fn describe_call(&mut self, id: FuncId) -> Call {
        let (function, summary) = (&self.module.functions[id], self.effects.function(id).clone());
        let accesses = self.describe_accesses(&summary);
        let only_reads = summary.writes.is_empty() && !summary.is_pinned && !summary.can_collect;
        let purity = match function.attributes {
            Attributes { elidable: true, .. } => Purity::Elidable,
            Attributes { loop_invariant: true, .. } => Purity::LoopInvariant,
            // A signal handler or another process may change raw memory while a loop polls it.
            _ if only_reads && !summary.reads.contains(Location::Raw) => Purity::ReadOnly,
            _ => Purity::Impure,
        };
        let Image { types, fields, .. } = &self.image;
        let is_immutable = |location| match location {
            Location::Raw => false,
            Location::Field(field) => fields[field.index()].0.immutable,
            Location::Items(ty) => {
                matches!(
                    types[ty.index()].shape,
                    keelback_trace::Shape::Array { immutable: true, .. }
                )
            }
        };
        Call {
            name: function.name.clone(),
            role: function.attributes.role.clone().unwrap_or_default(),
            params: function.params().iter().map(|&param| function.values[param]).collect(),
            result: function.result,
            purity,
            folds: purity == Purity::Elidable
                || only_reads && summary.reads.iter().all(is_immutable),
            loops_at: opaque_loop(self.module, function)
                .filter(|_| self.portal(id).is_none())
                .map_or(0, PosId::as_u32),
            runs_portals: accesses.runs_portals || self.runs_portals.contains(id),
            ..accesses
        }
    }
}

//! Runs inference to its end, and decides which errors are real.

use keelback_diagnostics::Diagnostic;
use keelback_flow::Op;
use keelback_host::{Name, Value};
use rustc_hash::FxHashSet;

use crate::engine::{Engine, Stop, Typed};
use crate::instances::Site;
use crate::*;

/// What can run, in a program that has no error.
pub struct Verdict {
    reachable: Vec<InstanceId>,
    explain: Option<InstanceId>,
}

/// In order, and each mistake once.
fn independent(mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    // Poison takes both ways at a branch, and so may seem to skip an assignment.
    if errors.iter().any(|error| error.code != "maybe-unbound") {
        errors.retain(|error| error.code != "maybe-unbound");
    }
    errors.sort_by(|a, b| (&a.location, a.code).cmp(&(&b.location, b.code)));
    errors.dedup_by(|a, b| (&a.location, a.code) == (&b.location, b.code));
    let mut missing = FxHashSet::default();
    errors.retain(|error| error.code != "no-attribute" || missing.insert(error.message.clone()));
    errors
}

impl Engine<'_> {
    pub fn run(&mut self) -> Result<Verdict, Vec<Diagnostic>> {
        let root = match self.start() {
            Ok(Term { form: Form::Call(root, _), .. }) => root,
            Err(Stop::Refused(error)) => return Err(vec![*error]),
            _ => unreachable!("the prelude's `main` is a plain function"),
        };
        let explain = self.explainer();
        let (mut errors, mut consequences) = (Vec::new(), Vec::new());
        let reachable = loop {
            self.reach_fixed_point();
            let (reachable, mut refused) = self.survey([root].into_iter().chain(explain));
            if refused.is_empty() {
                break reachable;
            }
            let hidden = self.hidden_assignments(&reachable);
            let is_doubtful =
                |(site, error): &(Site, Diagnostic)| self.is_doubtful(*site, error, &hidden);
            let are_all_doubtful = refused.iter().all(is_doubtful);
            refused.retain(|error| are_all_doubtful || !is_doubtful(error));
            let are_consequences =
                are_all_doubtful && !(errors.is_empty() && self.clashes.is_empty());
            for (site, error) in refused {
                let mut error = self.locate(Some(site), error);
                let suspect = self.suspect(site, &mut error);
                if are_consequences { &mut consequences } else { &mut errors }
                    .push((error, suspect));
                self.instances[site.instance].outcomes[site.node] = Outcome::Poisoned;
                self.enqueue(site);
            }
        };
        let mut errors = blame::blame(errors);
        errors.extend(self.real_clashes(&reachable));
        if errors.is_empty() {
            errors = blame::blame(consequences);
        }
        if errors.is_empty() {
            errors = self.changes_to_kept_arguments(&reachable);
        }
        if errors.is_empty() {
            Ok(Verdict { reachable, explain })
        } else {
            Err(independent(errors))
        }
    }

    /// An attribute may be missing only because another error hides its assignment, or the class of
    /// a union that has it.
    fn is_doubtful(&self, site: Site, error: &Diagnostic, hidden: &FxHashSet<Name>) -> bool {
        let instance = &self.instances[site.instance];
        let node = &instance.graph().nodes[site.node];
        let is_union = |var| match instance.types[var].shape {
            Shape::Instance(class) => self.classes.trees(class).len() > 1,
            _ => false,
        };
        let Op::GetAttr(name) = &node.op else { return false };
        let may_lack_a_class = node.args[0].var().is_some_and(is_union) && !self.clashes.is_empty();
        error.code == "no-attribute" && (hidden.contains(name) || may_lack_a_class)
    }

    pub fn into_program(self, Verdict { reachable, explain }: Verdict) -> Program {
        Program {
            warnings: self.resized_lists(),
            dialect: self.world.dialect,
            types: self.types,
            classes: self.classes,
            instances: self.instances,
            reachable,
            drivers: self.drivers,
            erasures: self.erasures,
            seen_by: self.seen_by,
            failure_classes: self.failure_classes,
            has_prebuilt_weak_refs: self.has_prebuilt_weak_refs,
            wrappers: self.wrappers,
            explain,
            callbacks: self.c.callbacks,
        }
    }

    fn start(&mut self) -> Typed {
        let entry_point = self.constant(&Value::Object(self.world.host.entry_point()))?;
        self.call_prelude("startup", "main", vec![entry_point])
    }

    /// Python 2 programs keep no messages.
    fn explainer(&mut self) -> Option<InstanceId> {
        self.world.is_python3().then_some(())?;
        let ty = Type::of(Shape::Instance(self.builtin_class("BaseException")));
        match self
            .call_prelude("startup", "explain", vec![Term { ty, form: Form::Param(0) }])
            .ok()?
            .form
        {
            Form::Call(explain, _) => Some(explain),
            _ => None,
        }
    }

    /// The instances that can run, and the errors in them.
    fn survey(
        &mut self,
        roots: impl Iterator<Item = InstanceId>,
    ) -> (Vec<InstanceId>, Vec<(Site, Diagnostic)>) {
        let (mut reachable, mut refused, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        let mut pending: Vec<_> = roots.map(|root| (Callee::Instance(root), None)).collect();
        let finalizers = self.classes.all().filter_map(|(_, class)| class.finalizer.as_ref());
        for callback in finalizers.chain(self.drivers.iter().flat_map(Driver::callbacks)) {
            callback.for_each_callee(&mut |callee| pending.push((callee, None)));
        }
        pending.extend(self.c.callbacks.iter().map(|&(_, id)| (Callee::Instance(id), None)));
        pending.reverse();
        while let Some((callee, caller)) = pending.pop() {
            let id = match callee {
                _ if !seen.insert(callee.clone()) => continue,
                Callee::Instance(id) => id,
                Callee::Table(targets) => {
                    targets.for_each_callee(&mut |callee| pending.push((callee, caller)));
                    continue;
                }
            };
            reachable.push(id);
            let instance = &mut self.instances[id];
            instance.caller = caller.or(instance.caller);
            for node in instance.live_nodes() {
                let site = Site { instance: id, node };
                match &instance.outcomes[node] {
                    Outcome::Typed(term) => {
                        term.for_each_callee(&mut |callee| pending.push((callee, Some(site))));
                    }
                    Outcome::Refused(error) => refused.push((site, (**error).clone())),
                    Outcome::Unreached | Outcome::Poisoned => {}
                }
            }
        }
        (reachable, refused)
    }

    /// No error, since the original lets a loop that only appends count as making the list.
    fn resized_lists(&self) -> Vec<Diagnostic> {
        let warning = |&(site, list): &(Site, CellId)| {
            let culprit = self.program_location(self.types.cell(list).resized_at?)?;
            let warning =
                Diagnostic::warning("resized", "this list is declared never to be resized")
                    .at(self.program_location(self.origin_of(site))?)
                    .label(culprit, "but it, or a list that it meets, is resized here");
            Some(warning.help("`[*]` hints do not apply to it: keep a copy made with `[:]`"))
        };
        let mut warnings: Vec<_> = self.declared_fixed.iter().filter_map(warning).collect();
        warnings.sort_by(|a, b| a.location.cmp(&b.location));
        warnings.dedup_by(|a, b| a.location == b.location);
        warnings
    }

    /// The attributes whose assignment inference has not been able to type.
    fn hidden_assignments(&self, reachable: &[InstanceId]) -> FxHashSet<Name> {
        let mut names = FxHashSet::default();
        for instance in reachable.iter().map(|&id| &self.instances[id]) {
            for (id, node) in &instance.graph().nodes {
                let is_typed =
                    matches!(&instance.outcomes[id], Outcome::Typed(term) if term.ty == Type::NONE);
                if let (Op::SetAttr(name), false) = (&node.op, is_typed) {
                    names.insert(name.clone());
                }
            }
        }
        names
    }

    /// Leaves out the clashes in specialisations that were made for a passing type, unless their
    /// poison has spread to code that can run.
    fn real_clashes(&mut self, reachable: &[InstanceId]) -> Vec<Diagnostic> {
        let mut clashes = std::mem::take(&mut self.clashes);
        let can_run = FxHashSet::from_iter(reachable);
        let is_real =
            |site: &Option<Site>| site.is_none_or(|site| can_run.contains(&site.instance));
        let is_poisoned = |&id: &InstanceId| self.instances[id].has_poison();
        if clashes.is_empty()
            || clashes.iter().any(|(site, _)| is_real(site))
            || !reachable.iter().any(is_poisoned)
        {
            clashes.retain(|(site, _)| is_real(site));
        }
        clashes.into_iter().map(|(site, error)| self.locate(site, error)).collect()
    }

    /// An error inside Python's own library means that the function which the program called is not
    /// one that compiles.
    fn blame_standard_library(&self, site: Option<Site>) -> Option<Diagnostic> {
        let instances = self.callers(site).map(|site| &self.instances[site.instance]);
        let called = instances.take_while(|instance| !instance.is_the_programs()).last()?;
        let (module, name) = (called.standard_module()?, &called.function().name);
        let message = format!("`{name}`, of Python's `{module}`, cannot be compiled");
        let help =
            "call it while importing, or see docs/library.md for what a built program can use";
        Some(Diagnostic::error("not-callable", message).help(help))
    }

    fn locate(&mut self, site: Option<Site>, mut error: Diagnostic) -> Diagnostic {
        if let Some(mut error) = self.blame_standard_library(site) {
            error.location = site.and_then(|site| self.program_location(self.origin_of(site)));
            return error;
        }
        if error.location.is_some() {
            return error;
        }
        let origin = site.map(|site| self.origin_of(site));
        let inside =
            origin.map(|origin| self.instances[origin.site.instance].location(origin.span));
        error.location = origin.and_then(|origin| self.program_location(origin));
        if error.location.is_none() {
            let entry_point = self.world.describe(self.world.host.entry_point());
            if let keelback_host::Object::Function(entry_point) = &*entry_point {
                error.location = Some(entry_point.location.clone());
            }
        }
        if let Some(inside) = inside.filter(|inside| Some(inside) != error.location.as_ref())
            && !matches!(error.code, "rejected" | "annotation")
            && inside.line != 0
        {
            error.labels.push((inside, "which leads here, in the library".into()));
        }
        error
    }
}

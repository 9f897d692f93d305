//! Refuses an extension module that changes a list or dict which it has kept from an earlier call.
//!
//! Such an argument is a copy, whose changes reach the caller's object only until the call returns.
//! The glue marks it with `lent`. From there it is followed along the program's assignments, which
//! unlike types have a direction: a list that merely meets an argument is not taken for one. It
//! counts as kept once it is read from a place that a prebuilt object can reach, as nothing else
//! outlasts a call, and so do the lists and dicts inside it. The order of statements is ignored.

use std::collections::BTreeSet;

use keelback_diagnostics::{Diagnostic, Location};
use keelback_flow::{Op, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::Engine;
use crate::instances::Site;
use crate::*;

/// The type of a list or dict.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Container {
    List(CellId),
    Record(RecordId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Loan {
    container: Container,
    /// The first lasting place that it was read from.
    kept_in: Option<Place>,
}

/// The arguments that a value may be, or hold as a tuple, a box or a bound method does.
type Loans = BTreeSet<Loan>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Place {
    Var(InstanceId, Var),
    Cell(CellId),
}

fn container(types: &Types, ty: Type) -> Option<Container> {
    match ty.shape {
        Shape::List(items) => Some(Container::List(types.root(items))),
        Shape::Record(record) => Some(Container::Record(types.root_record(record))),
        _ => None,
    }
}

/// A value of this type, if all of it is an argument or part of one.
fn loans_of(types: &Types, ty: Type, kept_in: Option<Place>) -> Loans {
    match ty.shape {
        Shape::Tuple(tuple) => {
            types.items(tuple).iter().flat_map(|&item| loans_of(types, item, kept_in)).collect()
        }
        _ => {
            container(types, ty).map(|container| Loan { container, kept_in }).into_iter().collect()
        }
    }
}

impl Engine<'_> {
    pub fn changes_to_kept_arguments(&self, reachable: &[InstanceId]) -> Vec<Diagnostic> {
        if self.lent.is_empty() {
            return Vec::new();
        }
        let mut flow = Flow {
            engine: self,
            lasting: self.lasting_places(),
            held: FxHashMap::default(),
            has_grown: true,
            passed_at: FxHashMap::default(),
            kept_at: FxHashMap::default(),
            changes: Vec::new(),
        };
        while std::mem::take(&mut flow.has_grown) {
            flow.changes.clear();
            for &instance in reachable {
                for node in self.instances[instance].live_nodes() {
                    flow.visit(Site { instance, node });
                }
            }
        }
        flow.changes.iter().map(|&(site, kept_in)| flow.error(site, kept_in)).collect()
    }

    /// The places that can still hold a value when a call has returned.
    fn lasting_places(&self) -> FxHashSet<Place> {
        let types = &self.types;
        let slots = |record| types.record(record).slots.values().copied();
        let mut attributes = FxHashMap::<ClassId, Vec<CellId>>::default();
        for attribute in self.classes.attributes().into_iter().map(|id| &self.classes[id]) {
            attributes.entry(attribute.owner).or_default().push(attribute.cell);
        }
        // The glue's own tables are prebuilt too, but it empties them after each call.
        let mut tables = FxHashSet::default();
        for &table in self.lent.values().flatten() {
            if let Shape::Record(record) = table.shape {
                let parts = slots(record).map(|slot| types.held_by(slot)).chain([table]);
                tables.extend(parts.filter_map(|part| container(types, part)));
            }
        }
        let (mut places, mut seen) = (FxHashSet::default(), FxHashSet::default());
        let mut pending: Vec<_> = self.constant_types.values().copied().collect();
        while let Some(ty) = pending.pop() {
            let is_table = container(types, ty).is_some_and(|it| tables.contains(&it));
            if is_table || !seen.insert(ty.shape) {
                continue;
            }
            let mut cells = Vec::new();
            match ty.shape {
                Shape::List(cell) | Shape::WeakRef(cell) => cells.push(cell),
                Shape::Record(record) => cells.extend(slots(record)),
                Shape::Erased => cells.extend(self.erasures.values()),
                Shape::Tuple(tuple) => pending.extend(types.items(tuple).iter()),
                Shape::Method(method) => pending.push(types.method(method).0),
                Shape::Instance(class) => {
                    let trees = self.classes.trees(class);
                    let population = trees.iter().flat_map(|&tree| &self.classes[tree].population);
                    let owners = population.flat_map(|&class| self.classes.lineage(class));
                    cells.extend(owners.filter_map(|owner| attributes.get(&owner)).flatten());
                }
                Shape::Generator(bodies) => {
                    for &body in types.bodies(bodies).iter() {
                        for (var, &ty) in self.instances[body].types.iter() {
                            places.insert(Place::Var(body, var));
                            pending.push(ty);
                        }
                    }
                }
                _ => {}
            }
            places.extend(cells.iter().map(|&cell| Place::Cell(types.root(cell))));
            pending.extend(cells.iter().map(|&cell| types.held_by(cell)));
        }
        places
    }
}

struct Flow<'e, 'h> {
    engine: &'e Engine<'h>,
    lasting: FxHashSet<Place>,
    held: FxHashMap<Place, Loans>,
    has_grown: bool,
    /// The first call that gave a function an argument, and the first that gave it a kept one.
    passed_at: FxHashMap<(InstanceId, bool), Site>,
    kept_at: FxHashMap<Place, Location>,
    /// Each with the place that keeps what it changes.
    changes: Vec<(Site, Place)>,
}

impl Flow<'_, '_> {
    fn visit(&mut self, site: Site) {
        let instance = &self.engine.instances[site.instance];
        let (graph, var) = (instance.graph(), |var| Place::Var(site.instance, var));
        let node = &graph.nodes[site.node];
        let Outcome::Typed(term) = &instance.outcomes[site.node] else { return };
        let mut loans = self.evaluate(site, term, &[]);
        if self.engine.lent.contains_key(&site) {
            loans.extend(loans_of(&self.engine.types, term.ty, None));
        }
        match node.op {
            Op::Jump(..) => {
                let target = node.successors().next().expect("a jump has a target");
                for (&param, arg) in graph.blocks[target].params.iter().zip(&node.args) {
                    let loans = arg.var().map(|arg| self.load(var(arg))).unwrap_or_default();
                    self.store(site, var(param), &loans);
                }
            }
            Op::Return | Op::End => self.store(site, self.cell(instance.result), &loans),
            _ => self.store(site, var(node.result), &loans),
        }
    }

    fn evaluate(&mut self, site: Site, term: &Term, params: &[Loans]) -> Loans {
        let (types, instances) = (&self.engine.types, &self.engine.instances);
        let mut all = |terms: &[Term]| -> Vec<Loans> {
            terms.iter().map(|term| self.evaluate(site, term, params)).collect()
        };
        let mut loans = match &term.form {
            Form::Constant | Form::Constructed => Loans::new(),
            Form::Var(var) => self.load(Place::Var(site.instance, *var)),
            Form::Param(index) => params.get(*index).cloned().unwrap_or_default(),
            Form::Prim(prim, args) => {
                let given = all(args);
                self.primitive(site, prim, term.ty, args, given)
            }
            Form::Call(callee, args) => {
                for (loans, &param) in all(args).iter().zip(instances[*callee].params()) {
                    for loan in loans {
                        self.passed_at.entry((*callee, loan.kept_in.is_some())).or_insert(site);
                    }
                    self.store(site, Place::Var(*callee, param), loans);
                }
                self.load(self.cell(instances[*callee].result))
            }
            Form::Dispatch(args, targets) => {
                let (given, targets) = (all(args), targets.iter());
                targets.flat_map(|(_, target)| self.evaluate(site, target, &given)).collect()
            }
        };
        if !matches!(term.ty.shape, Shape::Tuple(_) | Shape::Method(_))
            && !types.is_long_tuple(term.ty)
            && !self.engine.is_mixed(term.ty)
        {
            loans.retain(|loan| Some(loan.container) == container(types, term.ty));
        }
        loans
    }

    fn primitive(
        &mut self,
        site: Site,
        prim: &Prim,
        result: Type,
        args: &[Term],
        mut given: Vec<Loans>,
    ) -> Loans {
        let (types, instances) = (&self.engine.types, &self.engine.instances);
        let changed = match prim {
            Prim::SetItem | Prim::FillItems | Prim::ClearItems | Prim::SetLength => given.first(),
            Prim::CopyItems => given.get(2),
            // A lookup may build a dict's index, but only a change assigns its size or a value.
            Prim::SetSlot(name) if &**name == "_live" => given.first(),
            _ => None,
        };
        let kept = changed.into_iter().flatten().filter_map(|loan| loan.kept_in);
        self.changes.extend(kept.map(|place| (site, place)));

        let (target, stored) = match prim {
            Prim::Sequence => return given.pop().unwrap_or_default(),
            Prim::Item => return self.items(args[0].ty, &given[0]),
            Prim::GetSlot(name) if &**name == "_values" => {
                let values = |loan: &Loan| loans_of(types, result, loan.kept_in);
                return given[0].iter().flat_map(values).collect();
            }
            Prim::GetAttribute { name, .. } if &**name == boxes::BOXED => return given.remove(0),
            Prim::GetSlot(_) | Prim::GetAttribute { .. } | Prim::Unerase(_) => {
                let source = self.field(prim, args[0].ty);
                return source.map(|source| self.load(source)).unwrap_or_default();
            }
            Prim::Yielded if let Shape::Generator(bodies) = args[0].ty.shape => {
                let yielded = |&body: &InstanceId| self.load(self.cell(instances[body].result));
                return types.bodies(bodies).iter().flat_map(yielded).collect();
            }
            Prim::SetSlot(_) | Prim::SetAttribute { .. } | Prim::Erase(_) => {
                (self.field(prim, args[0].ty), given.pop())
            }
            Prim::SetItem | Prim::FillItems => (self.item_place(args[0].ty), given.pop()),
            Prim::CopyItems => {
                (self.item_place(args[2].ty), Some(self.items(args[0].ty, &given[0])))
            }
            Prim::List => (self.item_place(result), Some(given.into_iter().flatten().collect())),
            Prim::Yield => (Some(self.cell(instances[site.instance].result)), given.pop()),
            _ => return given.into_iter().flatten().collect(),
        };
        if let (Some(target), Some(stored)) = (target, stored) {
            self.store(site, target, &stored);
        }
        Loans::new()
    }

    fn cell(&self, cell: CellId) -> Place {
        Place::Cell(self.engine.types.root(cell))
    }

    /// What a primitive reads or assigns in an object of this type.
    fn field(&self, prim: &Prim, object: Type) -> Option<Place> {
        let Engine { types, classes, .. } = self.engine;
        let cell = match (prim, object.shape) {
            (Prim::GetSlot(name) | Prim::SetSlot(name), Shape::Record(record)) => {
                *types.record(record).slots.get(name)?
            }
            (Prim::GetAttribute { class, name, .. } | Prim::SetAttribute { class, name }, _) => {
                classes[classes.attribute(*class, name)?].cell
            }
            (Prim::Erase(cell) | Prim::Unerase(cell), _) => *cell,
            _ => return None,
        };
        Some(self.cell(cell))
    }

    fn item_place(&self, sequence: Type) -> Option<Place> {
        let Shape::List(items) = sequence.shape else { return None };
        Some(self.cell(items))
    }

    /// What has been stored in a sequence, and what it came with if it is an argument itself.
    fn items(&self, sequence: Type, own: &Loans) -> Loans {
        let types = &self.engine.types;
        let Shape::List(items) = sequence.shape else { return Loans::new() };
        let mut loans = self.load(self.cell(items));
        for loan in own {
            match Some(loan.container) == container(types, sequence) {
                true => loans.extend(loans_of(types, types.held_by(items), loan.kept_in)),
                // It is a tuple of varying length, converted from one that holds its items itself.
                false => loans.extend([loan]),
            }
        }
        loans
    }

    fn load(&self, place: Place) -> Loans {
        let lasting = self.lasting.get(&place).copied();
        let keep = |&loan: &Loan| Loan { kept_in: loan.kept_in.or(lasting), ..loan };
        self.held.get(&place).into_iter().flatten().map(keep).collect()
    }

    fn store(&mut self, site: Site, place: Place, loans: &Loans) {
        for &loan in loans {
            if !self.held.entry(place).or_default().insert(loan) {
                continue;
            }
            self.has_grown = true;
            if self.lasting.contains(&place)
                && let Some(location) = self.location(site, loan.kept_in.is_some())
            {
                self.kept_at.entry(place).or_insert(location);
            }
        }
    }

    /// The place in the program that passed the argument on to this one.
    fn location(&self, site: Site, is_kept: bool) -> Option<Location> {
        let instances = &self.engine.instances;
        let caller = |site: &Site| self.passed_at.get(&(site.instance, is_kept)).copied();
        let mut callers = std::iter::successors(Some(site), caller).take(instances.len());
        let site = callers.find(|site| instances[site.instance].is_the_programs()).unwrap_or(site);
        self.engine.program_location(self.engine.origin_of(site))
    }

    fn error(&self, site: Site, kept_in: Place) -> Diagnostic {
        let message = "this changes a list or dict that the module has kept from its caller, \
                       whose own object would not change";
        let mut error = Diagnostic::error("kept-argument", message)
            .help("keep a copy made with `list(...)` or `dict(...)`, or pass it to each call");
        error.location = self.location(site, true);
        if let Some(kept) = self.kept_at.get(&kept_in) {
            error.labels.push((kept.clone(), "it is kept here".into()));
        }
        error
    }
}

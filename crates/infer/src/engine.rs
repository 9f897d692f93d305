//! The worklist, and the state that the rules share.

use std::collections::VecDeque;
use std::rc::Rc;

use keelback_diagnostics::Diagnostic;
use keelback_flow::{BlockId, Catches, NodeId, Var, Variant, World};
use keelback_host::Handle;
use keelback_ir::Failure;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::calls::Callable;
use crate::constants::Prebuilt;
use crate::initialised::Summaries;
use crate::instances::{IndexedGraph, Origin, Site};
use crate::specialisation::Key;
use crate::*;

/// Why a rule gives no value.
pub enum Stop {
    Refused(Box<Diagnostic>),
    /// This term, which never finishes, is all that runs.
    Diverges(Term),
}

pub type Typed<T = Term> = Result<T, Stop>;

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Stop {
        Stop::Refused(Box::new(error))
    }
}

impl From<Box<Diagnostic>> for Stop {
    fn from(error: Box<Diagnostic>) -> Stop {
        Stop::Refused(error)
    }
}

pub fn refuse<T>(code: &'static str, message: impl Into<String>) -> Typed<T> {
    Err(Diagnostic::error(code, message).into())
}

impl Term {
    pub(crate) fn alive(self) -> Typed {
        if self.ty.is_never() { Err(Stop::Diverges(self)) } else { Ok(self) }
    }
}

/// Treats a rule that diverges as one that gave a term.
pub fn settled(typed: Typed) -> Result<Term, Box<Diagnostic>> {
    match typed {
        Ok(term) | Err(Stop::Diverges(term)) => Ok(term),
        Err(Stop::Refused(error)) => Err(error),
    }
}

pub struct Engine<'h> {
    pub world: World<'h>,
    pub has_jit: bool,
    pub types: Types,
    pub classes: Classes,
    pub instances: Instances,
    pub drivers: Vec<Driver>,
    pub erasures: FxHashMap<Handle, CellId>,
    pub seen_by: FxHashMap<Catches, Vec<Failure>>,
    pub failure_classes: FxHashMap<Failure, ClassId>,
    pub has_prebuilt_weak_refs: bool,
    /// The target of each prebuilt weak reference that is dead, which can stand among any others.
    pub no_target: Option<CellId>,
    pub wrappers: Wrappers,
    pub c: crate::c::Interface,

    pub copies: crate::generics::Copies,
    pub sharing: crate::sharing::Sharing,
    pub graphs: FxHashMap<(Handle, Variant), Rc<IndexedGraph>>,
    /// The items of the tuple of varying length that two tuples make where they meet.
    pub merged_tuples: FxHashMap<(Option<Site>, TupleId, TupleId), CellId>,
    pub specialisations: FxHashMap<(Handle, Key), InstanceId>,
    pub deep_copies: FxHashMap<Handle, usize>,
    /// How many calls of memo functions in a row led to each object that one gave.
    pub memo_depths: FxHashMap<Handle, usize>,
    pub callables: FxHashMap<Handle, Callable>,
    pub summaries: Summaries,
    pub signatures: FxHashMap<Handle, crate::contracts::Signature>,
    pub constant_types: FxHashMap<Handle, Type>,
    /// Prebuilt objects whose contents are yet to be typed, and where each was first seen.
    pub prebuilt: Vec<(Prebuilt, Option<Site>)>,
    /// The list, record or weak reference that each node makes.
    pub made_at: FxHashMap<Site, Shape>,
    /// The lists that `make_sure_not_resized` was given.
    pub declared_fixed: Vec<(Site, CellId)>,
    /// The calls of `lent`, each with the types of its tables.
    pub lent: FxHashMap<Site, Vec<Type>>,
    /// Types that met and could not merge.
    pub clashes: Vec<(Option<Site>, Diagnostic)>,

    /// The node being evaluated.
    pub site: Option<Site>,
    /// Nodes that are new or whose operands have changed.
    urgent: Vec<Site>,
    /// Nodes that read something shared. They wait, so that one evaluation sees many changes.
    deferred: VecDeque<Site>,
    /// The calls of `settle` that wait for all other work, and those that have done so.
    settling: Vec<Site>,
    settled: FxHashSet<Site>,
}

impl<'h> Engine<'h> {
    pub fn new(world: World<'h>, has_jit: bool) -> Engine<'h> {
        Engine {
            world,
            has_jit,
            types: Types::default(),
            classes: Classes::default(),
            instances: Instances::new(),
            drivers: Vec::new(),
            erasures: FxHashMap::default(),
            seen_by: FxHashMap::default(),
            failure_classes: FxHashMap::default(),
            has_prebuilt_weak_refs: false,
            no_target: None,
            wrappers: Wrappers::default(),
            signatures: FxHashMap::default(),
            c: Default::default(),
            copies: Default::default(),
            sharing: Default::default(),
            graphs: FxHashMap::default(),
            merged_tuples: FxHashMap::default(),
            specialisations: FxHashMap::default(),
            deep_copies: FxHashMap::default(),
            memo_depths: FxHashMap::default(),
            callables: FxHashMap::default(),
            summaries: Summaries::default(),
            constant_types: FxHashMap::default(),
            prebuilt: Vec::new(),
            made_at: FxHashMap::default(),
            declared_fixed: Vec::new(),
            lent: FxHashMap::default(),
            clashes: Vec::new(),
            site: None,
            urgent: Vec::new(),
            deferred: VecDeque::new(),
            settling: Vec::new(),
            settled: FxHashSet::default(),
        }
    }

    pub fn reach_fixed_point(&mut self) {
        loop {
            if let Some((prebuilt, site)) = self.prebuilt.pop() {
                self.site = site;
                self.type_contents(prebuilt);
            } else if let Some(site) = self.urgent.pop().or_else(|| self.deferred.pop_front()) {
                self.site = Some(site);
                self.instances[site.instance].queued.remove(site.node);
                let followers = self.sharing.withdraw_stale(site);
                self.defer(followers);
                self.evaluate(site);
            } else if self.settling.is_empty() {
                return;
            } else {
                let sites = std::mem::take(&mut self.settling);
                self.settled.extend(&sites);
                self.wake(sites);
            }
        }
    }

    /// Holds up the current node until there is nothing else to do.
    pub fn settle(&mut self) -> Typed {
        let Some(site) = self.site.filter(|site| !self.settled.contains(site)) else {
            return Ok(Term::NONE);
        };
        self.settling.push(site);
        refuse("rejected", "inference has not settled")
    }

    pub fn enqueue(&mut self, site: Site) {
        if self.instances[site.instance].queued.insert(site.node) {
            self.urgent.push(site);
        }
    }

    pub fn reach(&mut self, instance: InstanceId, node: NodeId) {
        if self.instances[instance].reached.insert(node) {
            self.enqueue(Site { instance, node });
        }
    }

    pub fn reach_block(&mut self, instance: InstanceId, block: BlockId) {
        self.reach(instance, self.instances[instance].graph().blocks[block].nodes[0]);
    }

    pub fn wake(&mut self, watchers: Vec<Site>) {
        watchers.iter().for_each(|&site| self.sharing.outdate(site));
        self.defer(watchers);
    }

    fn defer(&mut self, sites: Vec<Site>) {
        for site in sites {
            if self.instances[site.instance].queued.insert(site.node) {
                self.deferred.push_back(site);
            }
        }
    }

    pub fn set_type(&mut self, instance: InstanceId, var: Var, ty: Type) {
        if self.instances[instance].types[var] == ty {
            return;
        }
        self.instances[instance].types[var] = ty;
        self.revisit_users(instance, var);
    }

    pub fn revisit_users(&mut self, instance: InstanceId, var: Var) {
        for &node in self.instances[instance].indexed.clone().users[var].iter().rev() {
            if self.instances[instance].reached.contains(node) {
                self.enqueue(Site { instance, node });
            }
        }
    }

    pub fn origin(&self) -> Option<Origin> {
        self.site.map(|site| self.origin_of(site))
    }

    pub fn origin_of(&self, site: Site) -> Origin {
        Origin {
            site,
            span: self.instances[site.instance].graph().nodes[site.node].span,
            carried: None,
        }
    }

    /// The node, then a call of the function that it is in, and so on. Recursion may repeat some.
    pub fn callers(&self, site: Option<Site>) -> impl Iterator<Item = Site> {
        let callers = std::iter::successors(site, |site| self.instances[site.instance].caller);
        callers.take(self.instances.len())
    }

    /// The place in the program of the current node.
    pub fn location(&self) -> Option<keelback_diagnostics::Location> {
        self.program_location(self.origin()?)
    }

    pub fn in_library(&self) -> bool {
        self.site.is_none_or(|site| self.instances[site.instance].function().is_library)
    }

    /// A cell's type. The current node is evaluated again when that changes.
    pub fn read(&mut self, cell: CellId) -> Type {
        let cell = self.types.cell_mut(cell);
        watch(&mut cell.watchers, self.site);
        cell.ty
    }

    /// The shape of what the current node makes, the same each time that it is evaluated.
    pub fn made_here(&mut self, make: impl FnOnce(&mut Types) -> Shape) -> Shape {
        let site = self.site.expect("only nodes make containers");
        *self.made_at.entry(site).or_insert_with(|| make(&mut self.types))
    }
}

pub fn watch(watchers: &mut Vec<Site>, site: Option<Site>) {
    if watchers.last() != site.as_ref() {
        watchers.extend(site);
    }
}

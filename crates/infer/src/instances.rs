//! A function, once for each of its specialisations, and what is known inside it.

use std::rc::Rc;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use keelback_diagnostics::{Diagnostic, Location};
use keelback_flow::{Graph, NodeId, Var};
use keelback_host::syntax::Span;
use keelback_host::{Function, Object};

use crate::contracts::{Contract, Signature};
use crate::{CellId, Term, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId(u32);
entity_impl!(InstanceId);

pub type Instances = PrimaryMap<InstanceId, Instance>;

/// A node of one instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub instance: InstanceId,
    pub node: NodeId,
}

/// Where in the source a fact came from.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub site: Site,
    pub span: Span,
    /// Which of the node's operands has the type, unless that is its result's.
    pub carried: Option<usize>,
}

/// A graph with the indices that the worklist needs. Instances share it.
pub struct IndexedGraph {
    pub graph: Graph,
    pub users: SecondaryMap<Var, Vec<NodeId>>,
    pub next: SecondaryMap<NodeId, Option<NodeId>>,
}

impl IndexedGraph {
    pub fn new(graph: Graph) -> IndexedGraph {
        let mut users = SecondaryMap::<Var, Vec<NodeId>>::new();
        let mut next = SecondaryMap::new();
        for block in graph.blocks.values() {
            for (position, &node) in block.nodes.iter().enumerate() {
                next[node] = block.nodes.get(position + 1).copied();
                for var in graph.nodes[node].args.iter().filter_map(|arg| arg.var()) {
                    users[var].push(node);
                }
            }
        }
        IndexedGraph { graph, users, next }
    }
}

#[derive(Clone, Debug, Default)]
pub enum Outcome {
    #[default]
    Unreached,
    /// For a node that leaves its block, the term of its first operand, or `None`.
    Typed(Term),
    Refused(Box<Diagnostic>),
    /// Its error has been reported.
    Poisoned,
}

pub struct Instance {
    pub(crate) object: Rc<Object>,
    pub(crate) indexed: Rc<IndexedGraph>,
    pub types: SecondaryMap<Var, Type>,
    pub outcomes: SecondaryMap<NodeId, Outcome>,
    /// What it returns, or for a generator what it yields.
    pub result: CellId,
    /// The block parameters that some path leaves unassigned. Using one is an error.
    pub unbound: EntitySet<Var>,
    /// Those that are unassigned until a loop assigns them, or unless a flag is set. Using one is a check.
    pub tracked: EntitySet<Var>,
    pub(crate) origins: SecondaryMap<Var, Option<Origin>>,
    pub(crate) reached: EntitySet<NodeId>,
    pub(crate) queued: EntitySet<NodeId>,
    /// A call of it: at first the earliest, in the end one that can run.
    pub(crate) caller: Option<Site>,
    /// How many specialisations in a row led to this one.
    pub(crate) depth: usize,
    /// Whether it is a copy for one class of an argument, as a visitor has.
    pub(crate) is_for_one_class: bool,
    pub(crate) signature: Signature,
}

impl Instance {
    pub(crate) fn new(object: Rc<Object>, indexed: Rc<IndexedGraph>, result: CellId) -> Instance {
        Instance {
            object,
            indexed,
            types: SecondaryMap::with_default(Type::NEVER),
            outcomes: SecondaryMap::new(),
            result,
            unbound: EntitySet::new(),
            tracked: EntitySet::new(),
            origins: SecondaryMap::new(),
            reached: EntitySet::new(),
            queued: EntitySet::new(),
            caller: None,
            depth: 0,
            is_for_one_class: false,
            signature: Default::default(),
        }
    }

    pub fn graph(&self) -> &Graph {
        &self.indexed.graph
    }

    pub fn function(&self) -> &Function {
        match &*self.object {
            Object::Function(function) => function,
            _ => unreachable!("only functions have instances"),
        }
    }

    /// The module of Python's own library that it is in.
    pub(crate) fn standard_module(&self) -> Option<String> {
        self.function().mark("_keelback_standard_")?.to_text()
    }

    pub(crate) fn is_the_programs(&self) -> bool {
        !self.function().is_library && self.standard_module().is_none()
    }

    /// What its annotation says of its result.
    pub(crate) fn promise(&self) -> Option<Rc<Contract>> {
        let found = self.signature.iter().find(|(name, _)| &**name == "return");
        found.map(|(_, contract)| contract.clone())
    }

    pub fn params(&self) -> &[Var] {
        &self.graph().blocks[self.graph().entry()].params
    }

    pub(crate) fn location(&self, span: Span) -> Location {
        self.graph().location(span)
    }

    pub(crate) fn has_poison(&self) -> bool {
        let is_spoilt =
            |outcome: &Outcome| matches!(outcome, Outcome::Typed(term) if term.has_poison());
        self.types.values().any(|&ty| ty == Type::POISON) || self.outcomes.values().any(is_spoilt)
    }

    pub(crate) fn is_discarded(&self, node: NodeId) -> bool {
        self.indexed.users[self.graph().nodes[node].result].is_empty()
    }

    /// The nodes that can run, by what inference last found of each.
    pub fn live_nodes(&self) -> Vec<NodeId> {
        let graph = self.graph();
        let (mut live, mut seen, mut blocks) = (Vec::new(), EntitySet::new(), vec![graph.entry()]);
        while let Some(block) = blocks.pop() {
            if !seen.insert(block) {
                continue;
            }
            for &id in &graph.blocks[block].nodes {
                let (node, outcome) = (&graph.nodes[id], &self.outcomes[id]);
                if let Outcome::Unreached = outcome {
                    break;
                }
                live.push(id);
                blocks.extend(node.successors());
                match outcome {
                    Outcome::Typed(term) if term.ty.is_never() => break,
                    Outcome::Refused(_) => break,
                    _ => {}
                }
            }
        }
        live
    }
}

//! An untyped function in SSA form.

use std::rc::Rc;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use keelback_diagnostics::{Diagnostic, Location};
use keelback_host::syntax::{BinaryOp, CompareOp, Span};
use keelback_host::{Handle, Name, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(u32);
entity_impl!(Var, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(u32);
entity_impl!(BlockId, "b");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);
entity_impl!(NodeId, "n");

#[derive(Debug)]
pub struct Graph {
    pub file: Arc<str>,
    /// The first is the entry. It takes the function's parameters, then each item of `*args`.
    pub blocks: PrimaryMap<BlockId, Block>,
    pub nodes: PrimaryMap<NodeId, Node>,
    /// The local that each variable was made for, if any.
    pub vars: PrimaryMap<Var, Option<Name>>,
}

#[derive(Debug, Default)]
pub struct Block {
    /// The parameters that may come unassigned on a path which the program probably never takes.
    /// Using one is a check, not an error.
    pub lenient: Vec<Var>,
    pub params: Vec<Var>,
    /// The last, and only the last, leaves the block.
    pub nodes: Vec<NodeId>,
}

#[derive(Debug)]
pub struct Node {
    pub op: Op,
    pub args: Vec<Arg>,
    pub result: Var,
    pub span: Span,
    /// Where an exception goes, if not out of the function.
    pub catch: Option<Catch>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Arg {
    Var(Var),
    Const(Value),
    /// What a jump passes for a local that has not been assigned.
    Unbound,
}

#[derive(Clone, Debug)]
pub struct Catch {
    /// Its one parameter is the exception.
    pub pad: BlockId,
    /// Every handler around the node in this function.
    pub handlers: Rc<[Catches]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Catches {
    Class(Handle),
    /// A bare `except`, a `finally` or a `with`.
    Everything,
}

#[derive(Clone, Debug)]
pub enum Op {
    /// The callee, then one argument for each entry.
    Call(Vec<Passing>),
    GetAttr(Name),
    /// `(object, value)`
    SetAttr(Name),
    Binary {
        op: BinaryOp,
        in_place: bool,
        overflow: Overflow,
    },
    Unary(UnaryOp, Overflow),
    /// Never `IsNot` or `NotIn`.
    Compare(CompareOp),
    Truth,
    /// Of a bool.
    Not,
    /// An operation that the prelude spells `op_NAME`, such as `getitem` or `iter_more`.
    Operator(&'static str),
    Tuple,
    List,
    /// `(iterable)`: its items as something that can be indexed, checked to be so many.
    Unpack {
        count: usize,
        or_more: bool,
    },
    /// `(value)`: the only item of a tuple, or else the value. For the right side of `%`.
    SoleItem,
    /// `(class or instance)`: the instance that `raise` raises.
    Exception,
    /// `(value, other)`: the value, where a test has shown something about it.
    Narrow {
        test: Test,
        holds: bool,
    },
    Yield,
    Invalid(Box<Diagnostic>),

    /// One argument for each of the target's parameters, and where each was assigned.
    Jump(BlockId, Vec<Span>),
    /// `(bool)`. The targets have no parameters.
    Branch {
        then: BlockId,
        otherwise: BlockId,
    },
    Return,
    /// `(None)`: the return at the end of the body.
    End,
    Raise,
    /// `(message)`, a constant.
    FailAssertion,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    Positional,
    Keyword(Name),
    Star,
    /// A dict, whose keys only the run knows.
    DoubleStar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Neg,
    Pos,
    Invert,
    Abs,
}

/// What signed arithmetic does past 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Wraps,
    /// A failed check.
    Fails,
    /// Inside `ovfcheck`.
    Raises,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Truth,
    IsInstance,
    /// `type(value) is other`
    HasClass,
    /// `value OP other`
    Compare(CompareOp),
}

impl Graph {
    pub fn entry(&self) -> BlockId {
        BlockId(0)
    }

    pub fn location(&self, span: Span) -> Location {
        Location {
            file: self.file.clone(),
            line: span.line,
            column: span.column,
            width: span.width,
        }
    }
}

impl Node {
    /// The blocks that control can go to from here.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        let targets = match self.op {
            Op::Jump(target, _) => [Some(target), None],
            Op::Branch { then, otherwise } => [Some(then), Some(otherwise)],
            _ => [None, None],
        };
        targets.into_iter().flatten().chain(self.catch.as_ref().map(|catch| catch.pad))
    }
}

impl Arg {
    pub const NONE: Arg = Arg::Const(Value::None);

    pub fn int(value: i64) -> Arg {
        Arg::Const(Value::Int(value))
    }

    pub fn bool(value: bool) -> Arg {
        Arg::Const(Value::Bool(value))
    }

    pub fn var(&self) -> Option<Var> {
        match self {
            Arg::Var(var) => Some(*var),
            _ => None,
        }
    }

    pub fn constant(&self) -> Option<&Value> {
        match self {
            Arg::Const(value) => Some(value),
            _ => None,
        }
    }
}

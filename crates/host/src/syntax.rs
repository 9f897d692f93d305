//! One syntax tree for every version of Python. Private names are already mangled.

use std::sync::Arc;

use serde::Deserialize;

use crate::{Name, Value};

#[derive(Debug, Deserialize)]
pub struct Body {
    pub file: Arc<str>,
    /// A lambda's body is one `Return`.
    pub statements: Vec<Stmt>,
    /// The live value of each global, builtin and closure cell that the body names. One that is
    /// unbound is left out.
    pub outer: Vec<(Name, Value)>,
    /// Whether `/` is true division here.
    pub true_division: bool,
}

/// As in [`keelback_diagnostics::Location`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct Span {
    pub line: u32,
    pub column: u32,
    pub width: u32,
}

#[derive(Debug, Deserialize)]
pub struct Stmt {
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Debug, Deserialize)]
pub enum StmtKind {
    Expr(Expr),
    /// Also an annotated assignment, and a nested `def`. A bare annotation is left out, as are
    /// `pass` and docstrings.
    Assign {
        targets: Vec<Expr>,
        value: Expr,
    },
    AugAssign {
        target: Expr,
        op: BinaryOp,
        value: Expr,
    },
    Delete(Vec<Expr>),
    Return(Option<Expr>),
    /// `if`, its `elif`s (flat, so that a long chain is not a deep tree) and `else`.
    If {
        arms: Vec<(Expr, Vec<Stmt>)>,
        otherwise: Vec<Stmt>,
    },
    While {
        test: Expr,
        body: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    For {
        target: Expr,
        iterable: Expr,
        body: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    Break,
    Continue,
    /// Python 2's `raise E, value` arrives as `raise E(value)`, and `raise E, value, traceback`
    /// as `raise value`.
    Raise(Option<Expr>),
    Try {
        body: Vec<Stmt>,
        handlers: Vec<Handler>,
        otherwise: Vec<Stmt>,
        finally: Vec<Stmt>,
    },
    /// Several items arrive nested.
    With {
        manager: Expr,
        target: Option<Expr>,
        body: Vec<Stmt>,
    },
    Assert {
        test: Expr,
        message: Option<Expr>,
    },
    /// One for each name that the statement binds.
    Import {
        import: Import,
        target: Expr,
    },
    /// Python 2's statement.
    Print {
        items: Vec<Expr>,
        newline: bool,
    },
    Global(Vec<Name>),
    /// Names the construct, as in "a class definition".
    Unsupported(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Import {
    pub module: String,
    /// The number of leading dots.
    pub level: u32,
    /// `import a.b as c` arrives as `from a import b as c`.
    pub member: Option<Name>,
}

#[derive(Debug, Deserialize)]
pub struct Handler {
    pub span: Span,
    pub class: Option<Expr>,
    pub target: Option<Expr>,
    pub body: Vec<Stmt>,
}

#[derive(Debug, Deserialize)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug, Deserialize)]
pub enum ExprKind {
    /// A literal, or an object that the agent has made. Nested functions and generator expressions
    /// arrive as such functions, or as calls of such classes.
    Constant(Value),
    Name(Name),
    Attribute(Box<Expr>, Name),
    Subscript(Box<Expr>, Box<Expr>),
    /// Start, stop and step, only as the index of a `Subscript`.
    Slice(Box<[Option<Expr>; 3]>),
    Call(Box<Expr>, Vec<Argument>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Compare(Box<Expr>, Vec<(CompareOp, Expr)>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Not(Box<Expr>),
    /// The test, then the two values.
    Conditional(Box<[Expr; 3]>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Set(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    /// One element, or a key and a value. Its variables are locals of the function, which the agent
    /// has renamed: only what comes before the first `.` of a name is the program's.
    Comprehension {
        kind: ComprehensionKind,
        elements: Vec<Expr>,
        clauses: Vec<Clause>,
    },
    Yield(Option<Box<Expr>>),
    YieldFrom(Box<Expr>),
    /// `target := value`
    Named(Box<Expr>, Box<Expr>),
    /// Assigns like `Named`, and is true. A `match` statement arrives as tests with these in them.
    Let(Box<Expr>, Box<Expr>),
    /// `*items`, in a display or among targets.
    Starred(Box<Expr>),
    /// An f-string, whose parts are `Constant` and `Formatted`.
    Joined(Vec<Expr>),
    /// The conversion is `r`, `s` or `a`.
    Formatted {
        value: Box<Expr>,
        conversion: Option<char>,
        spec: Option<Box<Expr>>,
    },
    /// Names the construct, as in "`await`".
    Unsupported(String),
}

/// In the order of evaluation.
#[derive(Debug, Deserialize)]
pub enum Argument {
    Positional(Expr),
    Keyword(Name, Expr),
    Star(Expr),
    DoubleStar(Expr),
}

#[derive(Debug, Deserialize)]
pub struct Clause {
    pub target: Expr,
    pub iterable: Expr,
    pub conditions: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum ComprehensionKind {
    List,
    Set,
    Dict,
    /// A generator expression that its call consumes at once, so that a list will do.
    Generator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum UnaryOp {
    Neg,
    Pos,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Mod,
    Pow,
    LShift,
    RShift,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum CompareOp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Is,
    IsNot,
    In,
    NotIn,
}

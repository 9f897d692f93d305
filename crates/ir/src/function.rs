//! Functions, their blocks and the ways out of a block.

use smallvec::SmallVec;

use crate::{BlockId, CheckedOp, EntityRef, Failure, Kind, Op, Operand, PosId, PrimaryMap, Value};

pub type Operands = SmallVec<[Operand; 3]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    /// For people; not unique, and any text.
    pub name: String,
    pub result: Option<Kind>,
    /// The first block is the entry. Its parameters are the function's, and no edge leads to it.
    pub blocks: PrimaryMap<BlockId, Block>,
    pub values: PrimaryMap<Value, Kind>,
    pub attributes: Attributes,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    pub inline: Inline,
    /// A stack overflow here raises [`crate::Module::stack_overflow`] instead of stopping the
    /// program. The back end checks the stack in call-graph cycles.
    pub overflow_raises: bool,
    // The rest is the program's word, which only the JIT takes.
    pub elidable: bool,
    pub loop_invariant: bool,
    pub unroll_safe: bool,
    pub dont_look_inside: bool,
    /// A name by which the JIT knows what a library function does.
    pub role: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Inline {
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
    pub exit_pos: PosId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub args: Operands,
    /// Present exactly when the operation gives a result.
    pub result: Option<Value>,
    pub pos: PosId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub target: BlockId,
    pub args: Vec<Operand>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Exit {
    Jump(Edge),
    /// The condition is 0 or 1.
    Branch {
        condition: Operand,
        then: Edge,
        otherwise: Edge,
    },
    /// The cases are distinct.
    Switch {
        value: Operand,
        cases: Vec<(i64, Edge)>,
        default: Edge,
    },
    /// Defines `result`, which has wrapped on the `overflows` edge.
    Checked {
        op: CheckedOp,
        result: Value,
        args: [Operand; 2],
        fits: Edge,
        overflows: Edge,
    },
    /// Follows a `Call` or `Dispatch`, and defines `exception`. That is null on the `returned`
    /// edge; the call's result is zero on the `raised` edge.
    Catch {
        exception: Value,
        returned: Edge,
        raised: Edge,
    },
    Return(Option<Operand>),
    /// Leaves the function with an exception, which is not null. Here and in a trap, a position of
    /// [`PosId::UNKNOWN`] says that the exception is not new, but passed on by a handler.
    Raise(Operand),
    /// Stops the program. The operand is the exception for [`Failure::Uncaught`]; otherwise it is
    /// null or a string to show in place of the usual message.
    Trap(Failure, Operand),
}

impl Function {
    /// Whether it is called `wanted`, with or without its class and its specialisation.
    pub fn is_named(&self, wanted: &str) -> bool {
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        self.name.match_indices(wanted).any(|(start, _)| {
            let (before, after) = (&self.name[..start], &self.name[start + wanted.len()..]);
            (before.is_empty() || before.ends_with('.')) && !after.starts_with(is_word)
        })
    }

    /// A function with an entry block that is yet to be filled.
    pub fn new(name: String, params: &[Kind], result: Option<Kind>) -> Function {
        let mut function = Function {
            name,
            result,
            blocks: PrimaryMap::new(),
            values: PrimaryMap::new(),
            attributes: Attributes::default(),
        };
        function.add_block(params);
        function
    }

    pub fn entry(&self) -> BlockId {
        BlockId::new(0)
    }

    pub fn params(&self) -> &[Value] {
        &self.blocks[self.entry()].params
    }

    /// Adds an empty block that traps until it is given an exit.
    pub fn add_block(&mut self, params: &[Kind]) -> BlockId {
        let params = params.iter().map(|&kind| self.values.push(kind)).collect();
        let exit = Exit::Trap(Failure::Unreachable, Operand::Null);
        self.blocks.push(Block { params, insts: Vec::new(), exit, exit_pos: PosId::UNKNOWN })
    }

    pub fn kind_of(&self, operand: Operand) -> Kind {
        match operand {
            Operand::Var(value) => self.values[value],
            Operand::Int(_) => Kind::Int,
            Operand::Float(_) => Kind::Float,
            Operand::Null | Operand::Object(_) => Kind::Ref,
        }
    }
}

impl Edge {
    pub fn to(target: BlockId) -> Edge {
        Edge { target, args: Vec::new() }
    }
}

/// Splits an exit, shared or mutable, into its own operands and its edges.
macro_rules! parts {
    ($exit:expr, $one:path, $iter:ident) => {
        match $exit {
            Exit::Jump(edge) => (Default::default(), SmallVec::from_iter([edge])),
            Exit::Branch { condition, then, otherwise } => {
                ($one(condition), SmallVec::from_iter([then, otherwise]))
            }
            Exit::Switch { value, cases, default } => {
                ($one(value), cases.$iter().map(|(_, edge)| edge).chain([default]).collect())
            }
            Exit::Checked { args, fits, overflows, .. } => {
                (args, SmallVec::from_iter([fits, overflows]))
            }
            Exit::Catch { returned, raised, .. } => {
                (Default::default(), SmallVec::from_iter([returned, raised]))
            }
            Exit::Return(None) => Default::default(),
            Exit::Return(Some(operand)) | Exit::Raise(operand) | Exit::Trap(_, operand) => {
                ($one(operand), SmallVec::new())
            }
        }
    };
}

impl Exit {
    fn parts(&self) -> (&[Operand], SmallVec<[&Edge; 2]>) {
        parts!(self, std::slice::from_ref, iter)
    }

    fn parts_mut(&mut self) -> (&mut [Operand], SmallVec<[&mut Edge; 2]>) {
        parts!(self, std::slice::from_mut, iter_mut)
    }

    pub fn edges(&self) -> SmallVec<[&Edge; 2]> {
        self.parts().1
    }

    pub fn edges_mut(&mut self) -> SmallVec<[&mut Edge; 2]> {
        self.parts_mut().1
    }

    /// One of [`Exit::edges`], in constant time.
    pub fn edge(&self, index: usize) -> &Edge {
        match self {
            Exit::Switch { cases, default, .. } => cases.get(index).map_or(default, |case| &case.1),
            _ => self.edges()[index],
        }
    }

    pub fn edge_mut(&mut self, index: usize) -> &mut Edge {
        match self {
            Exit::Switch { cases, default, .. } => {
                cases.get_mut(index).map_or(default, |case| &mut case.1)
            }
            _ => self.edges_mut().swap_remove(index),
        }
    }

    pub fn own_operands_mut(&mut self) -> &mut [Operand] {
        self.parts_mut().0
    }

    /// The operands that the exit itself reads, without those that its edges pass on.
    pub fn own_operands(&self) -> &[Operand] {
        self.parts().0
    }

    /// Its own operands, then its edges' arguments.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        let (own, edges) = self.parts();
        own.iter().chain(edges.into_iter().flat_map(|edge| &edge.args))
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let (own, edges) = self.parts_mut();
        own.iter_mut().chain(edges.into_iter().flat_map(|edge| &mut edge.args))
    }

    pub fn defines_mut(&mut self) -> Option<&mut Value> {
        match self {
            Exit::Checked { result: value, .. } | Exit::Catch { exception: value, .. } => {
                Some(value)
            }
            _ => None,
        }
    }

    /// The value that the exit defines. Its edges may pass it on.
    pub fn defines(&self) -> Option<Value> {
        match *self {
            Exit::Checked { result, .. } => Some(result),
            Exit::Catch { exception, .. } => Some(exception),
            _ => None,
        }
    }
}

//! The low-level form: SSA over words and floats, with nothing implicit.
//!
//! Only a jump passes arguments, so a back end never has to split an edge. Of the dividing scalars,
//! only `IntTruncDiv`, `UintDiv` and `UintMod` occur, and never so that they overflow.

mod builder;
mod print;

pub use builder::Builder;
pub use keelback_ir::{BlockId, CheckedOp, FuncId, PosId, PrimaryMap, Scalar, Storage, Value};
use keelback_ir::{EntitySet, FieldId, Kind, TypeId};
pub use print::list;
use smallvec::SmallVec;

pub type Operands = SmallVec<[Operand; 3]>;

pub struct Function {
    pub symbol: String,
    pub results: SmallVec<[Type; 2]>,
    pub values: PrimaryMap<Value, Type>,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// The reachable blocks, each after those that dominate it. The first has the parameters.
    pub order: Vec<BlockId>,
    /// The bytes of the native frame that [`Operand::Frame`] points to.
    pub frame_size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Word,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Var(Value),
    Int(i64),
    Float(u64),
    Symbol(Symbol),
    /// The address of the function's own space on the stack.
    Frame,
}

/// An address that the linker settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    State,
    /// That many bytes into the program's data.
    Data(u32),
    Function(FuncId),
    /// A function of the runtime or of the C library.
    Runtime(&'static str),
    C(keelback_ir::CFuncId),
}

pub struct Block {
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
    pub cold: bool,
    pub loop_depth: u32,
}

pub enum Inst {
    Scalar(Value, Scalar, Operands),
    Load(Value, Place),
    Store(Place, Operand),
    Call(Box<Call>),
    /// An address in the function's native frame.
    FramePointer(Value),
    /// What follows in the block comes from this place in the source.
    Source(PosId),
}

/// The memory at `base + index * storage.size() + offset`.
#[derive(Clone, Copy)]
pub struct Place {
    pub base: Operand,
    pub index: Option<Operand>,
    pub offset: i32,
    pub storage: Storage,
    pub region: Region,
}

/// Places in different regions never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    /// Type ids and lengths.
    Shape,
    Flags,
    Field(FieldId),
    Items(TypeId),
    State,
    ShadowStack,
    /// Never written.
    Table,
    Raw,
}

pub struct Call {
    pub target: Operand,
    pub args: Vec<Operand>,
    pub results: SmallVec<[Value; 2]>,
    /// The callee changes no register.
    pub preserves_registers: bool,
    pub pos: PosId,
}

pub enum Exit {
    Jump(BlockId, Vec<Operand>),
    /// Takes the first block unless the operand is zero.
    Branch(Operand, BlockId, BlockId),
    Switch {
        value: Operand,
        cases: Vec<(i64, BlockId)>,
        default: BlockId,
    },
    Checked {
        op: CheckedOp,
        result: Value,
        args: [Operand; 2],
        fits: BlockId,
        overflows: BlockId,
    },
    Return(Operands),
    Unreachable,
}

impl Function {
    pub fn params(&self) -> &[Value] {
        &self.blocks[self.order[0]].params
    }

    /// The blocks that more than one edge leads to.
    pub fn joins(&self) -> EntitySet<BlockId> {
        let (mut entered, mut joins) = (EntitySet::new(), EntitySet::new());
        let targets = self.order.iter().flat_map(|&id| self.blocks[id].exit.targets());
        joins.extend(targets.filter(|&target| !entered.insert(target)));
        joins
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Var(value) => self.values[value],
            Operand::Float(_) => Type::Float,
            Operand::Int(_) | Operand::Symbol(_) | Operand::Frame => Type::Word,
        }
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Type {
        match kind {
            Kind::Int | Kind::Ref => Type::Word,
            Kind::Float => Type::Float,
        }
    }
}

impl Operand {
    pub fn var(self) -> Option<Value> {
        if let Operand::Var(value) = self { Some(value) } else { None }
    }

    pub fn zero(ty: Type) -> Operand {
        match ty {
            Type::Word => Operand::Int(0),
            Type::Float => Operand::Float(0),
        }
    }

    pub fn size(size: usize) -> Operand {
        Operand::Int(size as i64)
    }
}

impl Place {
    pub fn new(base: Operand, offset: usize, storage: Storage, region: Region) -> Place {
        Place { base, index: None, offset: offset as i32, storage, region }
    }

    pub fn indexed(self, index: Operand) -> Place {
        let displaced = |index: i64| {
            let bytes = i32::try_from(index).ok()?.checked_mul(self.storage.size() as i32)?;
            self.offset.checked_add(bytes)
        };
        match index {
            Operand::Int(index) if let Some(offset) = displaced(index) => Place { offset, ..self },
            _ => Place { index: Some(index), ..self },
        }
    }
}

impl Exit {
    pub fn targets(&self) -> SmallVec<[BlockId; 2]> {
        match *self {
            Exit::Jump(target, _) => [target].into_iter().collect(),
            Exit::Branch(_, first, second)
            | Exit::Checked { fits: first, overflows: second, .. } => [first, second].into(),
            Exit::Switch { ref cases, default, .. } => {
                cases.iter().map(|&(_, target)| target).chain([default]).collect()
            }
            Exit::Return(_) | Exit::Unreachable => SmallVec::new(),
        }
    }
}

pub fn c_symbol(function: keelback_ir::CFuncId) -> String {
    format!("{}{}", keelback_abi::c::FUNCTION_PREFIX, function.as_u32())
}

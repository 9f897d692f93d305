//! What inference makes of a node: a typed tree that says how to compute it.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use keelback_flow::{Overflow, Var};
use keelback_host::syntax::{BinaryOp, CompareOp};
use keelback_host::{Handle, Name, Value};
use keelback_ir::{Failure, Hint, Native, Scalar, Storage};

use crate::{CellId, ClassId, InstanceId, Type};

/// A term whose type is a constant is still evaluated, for its effects.
#[derive(Clone, Debug)]
pub struct Term {
    pub ty: Type,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// The constant of its type.
    Constant,
    Var(Var),
    /// An argument of the innermost [`Form::Dispatch`] or driver callback.
    Param(usize),
    /// The object that the innermost [`Prim::Construct`] is making.
    Constructed,
    Prim(Prim, Vec<Term>),
    /// One argument for each parameter of the graph.
    Call(InstanceId, Vec<Term>),
    /// Chooses a target by the class of an instance, or by which class or constant a value is. That
    /// key is the first argument, and is not `None`.
    Dispatch(Vec<Term>, Targets),
}

/// A term for each group of keys.
pub type Targets = Shared<(Vec<Handle>, Term)>;

/// A table that many terms may hold, all with operands of the same types. It equals only itself.
#[derive(Clone, Debug)]
pub struct Shared<T>(Rc<[T]>);

impl<T> From<Vec<T>> for Shared<T> {
    fn from(entries: Vec<T>) -> Self {
        Shared(entries.into())
    }
}

impl<T> Deref for Shared<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Shared<T> {}

impl<T> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}

/// A node of the call graph. Tables are nodes too, which keeps it as small as the program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Instance(InstanceId),
    Table(Targets),
}

impl Targets {
    pub fn for_each_callee(&self, visit: &mut impl FnMut(Callee)) {
        self.iter().for_each(|(_, target)| target.for_each_callee(visit));
    }
}

/// Each comment gives the operands. They are evaluated in order, and are never `None` where an
/// object is needed.
#[derive(Clone, Debug)]
pub enum Prim {
    /// `(value)`: the same value in another type, wider or narrower.
    Convert,
    /// `(terms...)`: the last one's value.
    Sequence,
    /// `(condition, then, otherwise)`: evaluates only one of the two.
    If,
    /// `(condition)`
    Check(Failure),
    /// `(message)`: stops the program.
    Stop(Failure),
    /// `(value)`: the same bits in another type.
    Reinterpret,

    Scalar(Scalar),
    /// `(left, right)`, integers, in the type of the result.
    Arithmetic(BinaryOp, Overflow),
    /// `(left, right)`: two integers, floats or characters.
    Compare(CompareOp),
    /// `(integer)`: wraps it to the type of the result.
    Truncate,
    /// `(number)`: whether it is an int.
    HoldsInt,
    /// `(value)`
    IsNone,
    /// `(left, right)`, with the same representation.
    Is,

    Tuple,
    /// `(tuple)`
    TupleItem(usize),
    /// `(tuple, index)`
    TupleSelect,

    /// `(length)`: a zeroed list or string.
    NewSequence,
    /// `(sequence)`
    Length,
    /// `(length, index)`: counts a negative index from the end, and checks it.
    Index,
    /// `(sequence, index)`
    Item,
    /// `(sequence, index, value)`
    SetItem,
    /// `(items...)`
    List,
    /// `(source, source_start, target, target_start, count)`
    CopyItems,
    /// `(sequence, start, count, value)`
    FillItems,
    /// `(list, start, count)`
    ClearItems,
    /// `(list)`
    Capacity,
    /// `(list, capacity)`
    Reallocate,
    /// `(list, length)`
    SetLength,

    NewRecord,
    /// `(record)`
    GetSlot(Name),
    /// `(record, value)`
    SetSlot(Name),

    /// `(initialiser)`: allocates an instance, and evaluates the initialiser, if there is one.
    Construct(ClassId),
    /// `(instance)`: the attribute that this class has or inherits. `checked` tests that it has
    /// been assigned.
    GetAttribute {
        class: ClassId,
        name: Name,
        checked: bool,
    },
    /// `(instance)`: whether that attribute has been assigned.
    IsAssigned {
        class: ClassId,
        name: Name,
    },
    /// `(instance, value)`
    SetAttribute {
        class: ClassId,
        name: Name,
    },
    /// `(instance)`
    ClassOf,
    /// `(instance)`
    IsInstance(ClassId),
    /// `(key)`, as for [`Form::Dispatch`]: a constant for each key.
    Lookup(Shared<(Handle, Value)>),

    /// `(generator)`: runs it, which is one of these, to its next `yield`. Gives whether it got there.
    Resume(Rc<[InstanceId]>),
    /// `(generator)`: what it last yielded.
    Yielded,
    /// `(value)`
    Yield,

    /// `(value)`, which the cell's type holds.
    Erase(CellId),
    /// `(erased)`
    Unerase(CellId),
    /// `(weak reference)`
    Dereference,
    KeepAlive,
    Native(Native),
    /// `(words and floats...)`: a frozen object describes the function.
    CallC {
        function: Handle,
        calls_back: bool,
    },
    RawLoad(Storage),
    RawStore(Storage),
    Hint(Hint),
    MergePoint(usize),
    CanEnterJit(usize),
}

impl Term {
    pub const NONE: Term = Term::constant(Type::NONE);
    pub const POISON: Term = Term::constant(Type::POISON);

    pub(crate) const fn constant(ty: Type) -> Term {
        Term { ty, form: Form::Constant }
    }

    /// A primitive, which gives nothing if one of its operands does not.
    pub(crate) fn prim(prim: Prim, ty: Type, args: impl Into<Vec<Term>>) -> Term {
        let args = args.into();
        let strict = if matches!(prim, Prim::If) { &args[..1] } else { &args[..] };
        let ty = if strict.iter().any(|arg| arg.ty.is_never()) { Type::NEVER } else { ty };
        Term { ty, form: Form::Prim(prim, args) }
    }

    pub(crate) fn converted(self, ty: Type) -> Term {
        if self.ty == ty { self } else { Term::prim(Prim::Convert, ty, [self]) }
    }

    /// Evaluates `self`, if that can have an effect, then gives `next`.
    pub(crate) fn then(self, next: Term) -> Term {
        match self.form {
            Form::Constant | Form::Var(_) | Form::Param(_) => next,
            _ => Term::prim(Prim::Sequence, next.ty, [self, next]),
        }
    }

    /// The value without the checks that come before it, for a second use.
    pub(crate) fn unchecked(&self) -> Term {
        match &self.form {
            Form::Prim(Prim::Sequence, parts) => parts.last().map_or(Term::NONE, Term::unchecked),
            _ => self.clone(),
        }
    }

    /// Whether an error has taken the place of any part of it.
    pub(crate) fn has_poison(&self) -> bool {
        self.ty == Type::POISON
            || match &self.form {
                Form::Prim(_, args) | Form::Call(_, args) => args.iter().any(Term::has_poison),
                Form::Dispatch(args, targets) => args
                    .iter()
                    .chain(targets.iter().map(|(_, target)| target))
                    .any(Term::has_poison),
                Form::Constant | Form::Var(_) | Form::Param(_) | Form::Constructed => false,
            }
    }

    /// Visits all that the term calls or resumes.
    pub fn for_each_callee(&self, visit: &mut impl FnMut(Callee)) {
        match &self.form {
            Form::Prim(prim, args) => {
                args.iter().for_each(|arg| arg.for_each_callee(visit));
                if let Prim::Resume(bodies) = prim {
                    bodies.iter().copied().map(Callee::Instance).for_each(visit);
                }
            }
            Form::Call(callee, args) => {
                args.iter().for_each(|arg| arg.for_each_callee(visit));
                visit(Callee::Instance(*callee));
            }
            Form::Dispatch(args, targets) => {
                args.iter().for_each(|arg| arg.for_each_callee(visit));
                visit(Callee::Table(targets.clone()));
            }
            Form::Constant | Form::Var(_) | Form::Param(_) | Form::Constructed => {}
        }
    }
}

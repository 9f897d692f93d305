//! The text format: [`Trace::display`], [`Trace::parse`] and [`Program::parse`].
//!
//! ```
//! use keelback_trace::{Program, Trace};
//!
//! let program = Program::parse("
//!     struct Node { next: ref, value: i64 immutable }
//!     struct Leaf: Node { tag: u8 }
//!     array Ints of i64
//!     array Bytes of u8 immutable
//!     call grow(ref, int) -> int raises collects reads(Node.next) writes(Ints, raw)
//! ").unwrap();
//! let trace = Trace::parse(&program, "
//!     node: ref = input
//!     guard_nonnull_type Leaf node [@1 node | @7]   // frames, outermost first: place and values
//!     value = get_field Node.value node
//!     sum = checked_add value, 1 [@2 node, value]
//!     guard_true sum [fatal @3]
//!     size = call grow &0x1000, sum                 // a constant object is `&` and its address
//!     error = caught
//!     guard_null error [@4 error]
//!     other: float = call_loop loop1 null, 1.5
//!     error = caught
//!     jump loop0 node [@1 node]
//! ").unwrap();
//! trace.verify(&program).unwrap();
//! ```
//!
//! A declared type's id counts from 1. A call's other words are `elidable`, `read_only`,
//! `loop_invariant`, `invalidates`, `runs_portals` and `role(name)`; its address is zero.

mod declarations;
mod parse;
mod print;

use keelback_ir::ParseError;
use keelback_ir::text::tokens::Cursor;
use keelback_ir::text::{KINDS, STORAGES};

use crate::{CheckedOp, Op, Test};

/// Spells each operation once, for the printer and the parser alike.
macro_rules! spellings {
    ($($name:literal [$($op:tt)*] $($immediate:ident)*;)*) => {
        /// The word that begins each kind of operation.
        pub fn operation_names() -> impl Iterator<Item = &'static str> {
            [$($name),*].into_iter().chain(crate::Scalar::ALL.iter().map(|scalar| scalar.name()))
        }

        fn write_op(op: Op, printer: &mut print::Printer) -> std::fmt::Result {
            match op {
                Op::Scalar(scalar) => printer.word(scalar.name()),
                $($($op)* => {
                    printer.word($name)?;
                    $(print::Print::print($immediate, printer)?;)*
                    Ok(())
                })*
            }
        }

        fn read_op(line: &mut Cursor, program: &crate::Program) -> Result<Op, ParseError> {
            match line.word()? {
                $($name => {
                    $(let $immediate = parse::Named::read(line, program)?;)*
                    Ok($($op)*)
                })*
                name => crate::Scalar::named(name)
                    .map(Op::Scalar)
                    .ok_or_else(|| line.error(format!("`{name}` is no operation"))),
            }
        }
    };
}

spellings! {
    "input" [Op::Input];
    "new" [Op::New(ty)] ty;
    "new_array" [Op::NewArray(ty)] ty;
    "get_field" [Op::GetField(field)] field;
    "set_field" [Op::SetField(field)] field;
    "length" [Op::Length];
    "get_item" [Op::GetItem(ty)] ty;
    "get_frozen_item" [Op::GetFrozenItem(ty)] ty;
    "set_item" [Op::SetItem(ty)] ty;
    "copy_items" [Op::CopyItems { source, target }] source target;
    "fill_items" [Op::FillItems(ty)] ty;
    "type_of" [Op::TypeOf];
    "is_instance" [Op::IsInstance(ty)] ty;
    "is_watched" [Op::IsWatched];
    "lookup" [Op::Lookup];
    "raw_load" [Op::RawLoad(storage)] storage;
    "raw_store" [Op::RawStore(storage)] storage;
    "keep_alive" [Op::KeepAlive];
    "assume_type" [Op::AssumeType(ty)] ty;
    "call" [Op::Call(call)] call;
    "call_if" [Op::CallIf(call)] call;
    "call_if_zero" [Op::CallIfZero(call)] call;
    "call_loop" [Op::CallLoop(target)] target;
    "caught" [Op::Caught];
    "guard_true" [Op::Guard(Test::True)];
    "guard_false" [Op::Guard(Test::False)];
    "guard_null" [Op::Guard(Test::Null)];
    "guard_nonnull" [Op::Guard(Test::NonNull)];
    "guard_value" [Op::Guard(Test::Value)];
    "guard_type" [Op::Guard(Test::Type(ty))] ty;
    "guard_nonnull_type" [Op::Guard(Test::NonNullType(ty))] ty;
    "guard_add_overflows" [Op::Guard(Test::Overflows(CheckedOp::Add))];
    "guard_sub_overflows" [Op::Guard(Test::Overflows(CheckedOp::Sub))];
    "guard_mul_overflows" [Op::Guard(Test::Overflows(CheckedOp::Mul))];
    "guard_not_invalidated" [Op::Guard(Test::NotInvalidated)];
    "checked_add" [Op::Checked(CheckedOp::Add)];
    "checked_sub" [Op::Checked(CheckedOp::Sub)];
    "checked_mul" [Op::Checked(CheckedOp::Mul)];
    "label" [Op::Label];
    "goto" [Op::Goto(unit)] unit;
    "jump" [Op::Jump(target)] target;
    "return" [Op::Return];
    "raise" [Op::Raise];
}

fn spelling<T: PartialEq>(table: &[(&'static str, T)], meaning: T) -> &'static str {
    keelback_ir::text::spelling(table, meaning).expect("the table is complete")
}

fn read_one_of<T: Copy>(line: &mut Cursor, table: &[(&str, T)]) -> Result<T, ParseError> {
    let words = || Vec::from_iter(table.iter().map(|row| row.0)).join(", ");
    line.one_of(table).ok_or_else(|| line.error(format!("expected one of {}", words())))
}

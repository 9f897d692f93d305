//! The text format: `Display` for [`Module`], [`Module::display`] for one function, and [`parse`].
//!
//! ```
//! let module = keelback_ir::parse(r#"
//!     struct Node { next: ref, value: i64 immutable }
//!     struct Leaf: Node { tag: u8 }
//!     array Ints of i64
//!     object $end = Leaf { value: 1, tag: 2 }
//!     object $primes = Ints [2, 3, 5]
//!     object $greeting = bytes "hello\n"
//!     table #value from &Node = [@value, _]        // `&Node` is the type's id
//!     entry @main
//!
//!     fn @value(node: ref) -> int inline_never {
//!         value = get_field Node.value node
//!         return value
//!     }
//!
//!     fn @main() -> int {
//!         x = dispatch #value &Node, $end
//!         error = catch returned, failed
//!     returned:
//!         sum = checked_add x, 1, done(sum), done(0)
//!     failed:
//!         trap uncaught error
//!     done(status: int):
//!         return status
//!     }
//! "#).unwrap();
//! keelback_ir::verify(&module).unwrap();
//! ```
//!
//! Each declaration, label and instruction takes one line. The other exits are `jump b`,
//! `branch c, b1, b2`, `switch x, 1: b1, 2: b2, default: b3` and `raise e`. A name that is no
//! identifier is quoted, and `'1`, `'2` and so on tell equal names apart. Source positions are
//! printed only in the alternate form, `{:#}`.

mod names;
mod parse;
mod parse_function;
mod print;
pub mod tokens;

pub(crate) use names::{Immediate, Line, Names};
pub use parse::{ParseError, parse};
pub use print::Listing;

use crate::*;

/// The words after a function's result, each with the flag that it sets.
type Flag<T> = (&'static str, fn(&mut T) -> &mut bool);

const ATTRIBUTES: &[Flag<Attributes>] = &[
    ("overflow_raises", |it| &mut it.overflow_raises),
    ("elidable", |it| &mut it.elidable),
    ("loop_invariant", |it| &mut it.loop_invariant),
    ("unroll_safe", |it| &mut it.unroll_safe),
    ("dont_look_inside", |it| &mut it.dont_look_inside),
];

const FIELD_HINTS: &[Flag<FieldHints>] = &[
    ("immutable_items", |it| &mut it.immutable_items),
    ("virtualizable", |it| &mut it.virtualizable),
    ("virtualizable_items", |it| &mut it.virtualizable_items),
];

const INLINE: &[(&str, Inline)] =
    &[("inline_always", Inline::Always), ("inline_never", Inline::Never)];

const MUTABILITY: &[(&str, Mutability)] =
    &[("immutable", Mutability::Immutable), ("quasi_immutable", Mutability::QuasiImmutable)];

const CHECKED: &[(&str, CheckedOp)] = &[
    ("checked_add", CheckedOp::Add),
    ("checked_sub", CheckedOp::Sub),
    ("checked_mul", CheckedOp::Mul),
];

pub const KINDS: &[(&str, Kind)] =
    &[("int", Kind::Int), ("float", Kind::Float), ("ref", Kind::Ref)];

pub const STORAGES: &[(&str, Storage)] = &[
    ("i8", Storage::I8),
    ("u8", Storage::U8),
    ("i16", Storage::I16),
    ("u16", Storage::U16),
    ("i32", Storage::I32),
    ("u32", Storage::U32),
    ("i64", Storage::I64),
    ("f64", Storage::F64),
    ("ref", Storage::Ref),
];

pub fn spelling<T: PartialEq>(words: &[(&'static str, T)], value: T) -> Option<&'static str> {
    words.iter().find(|(_, other)| *other == value).map(|(word, _)| *word)
}

pub fn meaning<T: Copy>(words: &[(&str, T)], word: &str) -> Option<T> {
    words.iter().find(|(other, _)| *other == word).map(|(_, value)| *value)
}

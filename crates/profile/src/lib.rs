//! The records of the `jit-profile` sections of `PYPYLOG`, which the JIT writes and `keelback
//! trace` reads. A record is one line: its name, then its fields, each after a tab. Times are
//! nanoseconds.
//!
//! Nothing here knows what the records are used for.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter, Write};

/// The name of the sections that hold records.
pub const SECTION: &str = "jit-profile";

/// Names a [`Record::Source`] that came earlier. Zero is nowhere.
pub type SourceId = u32;

trait Field<'a>: Sized {
    fn write(&self, out: &mut Formatter) -> fmt::Result;
    fn read(text: &'a str) -> Option<Self>;
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Field<'_> for $type {
            fn write(&self, out: &mut Formatter) -> fmt::Result {
                self.fmt(out)
            }

            fn read(text: &str) -> Option<$type> {
                text.parse().ok()
            }
        }
    )*};
}

numbers!(u32 u64);

/// Each character that a field cannot hold, with the letter that follows a backslash in its place.
const ESCAPES: [(char, char); 4] = [('\\', '\\'), ('\t', 't'), ('\n', 'n'), ('\r', 'r')];

impl<'a> Field<'a> for Cow<'a, str> {
    fn write(&self, out: &mut Formatter) -> fmt::Result {
        self.chars().try_for_each(|next| match ESCAPES.iter().find(|&&(plain, _)| plain == next) {
            Some((_, letter)) => write!(out, "\\{letter}"),
            None => out.write_char(next),
        })
    }

    fn read(text: &'a str) -> Option<Cow<'a, str>> {
        if !text.contains('\\') {
            return Some(text.into());
        }
        let (mut plain, mut characters) = (String::new(), text.chars());
        while let Some(mut next) = characters.next() {
            if next == '\\' {
                let given = characters.next()?;
                (next, _) = *ESCAPES.iter().find(|&&(_, letter)| letter == given)?;
            }
            plain.push(next);
        }
        Some(plain.into())
    }
}

macro_rules! notes {
    ($($(#[$doc:meta])* $variant:ident $name:literal;)*) => {
        /// What the JIT knows of an operation that its text does not show. Each says what the
        /// operation's second source is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Note { $($(#[$doc])* $variant),* }

        impl Field<'_> for Note {
            fn write(&self, out: &mut Formatter) -> fmt::Result {
                out.write_str(match self { $(Note::$variant => $name),* })
            }

            fn read(text: &str) -> Option<Note> {
                match text { $($name => Some(Note::$variant),)* _ => None }
            }
        }
    };
}

notes! {
    Nothing "-";
    /// A call that is not followed because the callee, which starts there, has a loop.
    HasLoop "loop";
    /// A load of a field with no hint, that is stored only in `__init__`: there, for one.
    SetOnce "once";
    /// A load of any other field with no hint, which is stored there, for one.
    Mutable "mutable";
    /// A load of an item of a field's list, which has no hint. The field is stored there.
    Item "item";
    /// An allocation that would have been removed if the object did not escape there.
    Escapes "escapes";
}

macro_rules! records {
    ($($(#[$doc:meta])* $variant:ident $name:literal { $($field:ident: $type:ty),* })*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Record<'a> { $($(#[$doc])* $variant { $($field: $type),* }),* }

        impl Display for Record<'_> {
            fn fmt(&self, out: &mut Formatter) -> fmt::Result {
                match self {$(
                    Record::$variant { $($field),* } => {
                        out.write_str($name)?;
                        $(out.write_str("\t").and_then(|()| Field::write($field, out))?;)*
                    }
                )*}
                Ok(())
            }
        }

        impl<'a> Record<'a> {
            pub fn parse(line: &'a str) -> Option<Record<'a>> {
                let mut fields = line.split('\t');
                let record = match fields.next()? {
                    $($name => Record::$variant { $($field: Field::read(fields.next()?)?),* },)*
                    _ => return None,
                };
                fields.next().is_none().then_some(record)
            }
        }
    };
}

records! {
    /// A line of the interpreter.
    Source "source" { id: SourceId, file: Cow<'a, str>, line: u32, function: Cow<'a, str> }
    /// A trace was recorded for this long, up to the section's time less the times that follow.
    Traced "traced" { tracing: u64, compiling: u64 }
    /// A loop's entry was compiled. Its operations follow. A unit's number may be used again.
    Entry "entry" { unit: u32, location: Cow<'a, str>, bytes: u32 }
    /// Likewise a bridge, from the parent's guard of this index.
    Bridge "bridge" { unit: u32, parent: u32, guard: u32, location: Cow<'a, str>, bytes: u32 }
    /// The operations that follow are at this place in the guest's program.
    Guest "guest" { location: Cow<'a, str> }
    /// An optimised operation. The field is the one that the note is about, if any.
    Op "op" { text: Cow<'a, str>, source: SourceId, note: Note, other: SourceId, field: Cow<'a, str> }
    /// A recording has stored to a field of an object that it did not make, or with `[*]` after the
    /// name to an item of the field's list.
    Stored "stored" { field: Cow<'a, str> }
    /// A recording was given up at this line of the interpreter.
    Abort "abort" { reason: Cow<'a, str>, location: Cow<'a, str>, length: u32, source: SourceId }
    /// How often a unit was entered, and how often it passed its label.
    Counts "counts" { unit: u32, entered: u64, turns: u64 }
    /// How often a guard failed with no bridge to take.
    Failures "failures" { unit: u32, guard: u32, count: u64 }
    /// One of the values for which a promotion failed.
    Value "value" { unit: u32, guard: u32, bits: u64 }
    /// The collector ran for this long, up to the section's time.
    Pause "pause" { length: u64 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_survives() {
        let record = Record::Guest { location: "a\tb\\n\r\né\\".into() };
        assert_eq!(Record::parse(&record.to_string()), Some(record));
    }

    #[test]
    fn damaged_lines_are_refused() {
        for line in ["", "pause", "pause\tx", "pause\t1\t2", "guest\ta\\", "guest\t\\q", "what\t1"]
        {
            assert_eq!(Record::parse(line), None, "{line:?}");
        }
    }
}

//! The ways in which a built program stops early.

macro_rules! failures {
    ($($variant:ident $name:literal $exception:literal $message:literal;)*) => {
        /// A check that failed with no handler to see it.
        #[repr(u8)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Failure { $($variant),* }

        impl Failure {
            pub const ALL: &[Failure] = &[$(Failure::$variant),*];

            /// The spelling in IR text and in the prelude.
            pub fn name(self) -> &'static str {
                match self { $(Failure::$variant => $name),* }
            }

            /// The built-in exception that Python raises for it.
            pub fn exception(self) -> &'static str {
                match self { $(Failure::$variant => $exception),* }
            }

            pub fn message(self) -> &'static str {
                match self { $(Failure::$variant => $message),* }
            }
        }
    };
}

failures! {
    Index "index" "IndexError" "index out of range";
    NoneAttribute "none" "AttributeError" "an attribute of None";
    NoneOperand "none_operand" "TypeError" "an operation on None";
    MissingAttribute "attribute" "AttributeError" "the object has no such attribute";
    ZeroDivision "zero_division" "ZeroDivisionError" "division by zero";
    Assertion "assertion" "AssertionError" "assertion failed";
    Overflow "overflow" "OverflowError" "integer result does not fit in 64 bits";
    NegativeShift "negative_shift" "ValueError" "negative shift count";
    BadValue "value" "ValueError" "value out of range";
    Unbound "unbound" "UnboundLocalError" "a loop has not assigned the local";
    Unpack "unpack" "ValueError" "wrong number of values to unpack";
    StackOverflow "stack_overflow" "RecursionError" "maximum recursion depth exceeded";
    OutOfMemory "memory" "MemoryError" "out of memory";
    Uncaught "uncaught" "BaseException" "uncaught exception";
    Unreachable "unreachable" "SystemError" "reached code that inference found unreachable";
}

impl Failure {
    pub fn named(name: &str) -> Option<Failure> {
        Failure::ALL.iter().copied().find(|failure| failure.name() == name)
    }
}

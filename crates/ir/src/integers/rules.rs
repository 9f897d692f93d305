//! The identities of integer arithmetic.
//!
//! `x` and `y` match anything, and `C` and `D` match constants. A condition, and any part of a
//! result that has only constants in it, is worked out when the rule is applied; `(min x)`,
//! `(max x)`, `(zeros x)` and `(ones x)` are the constants that [`IntFacts`] knows.
//!
//! Callers put constants on the right of operations that commute. Each result is an operand, a
//! constant, or one operation that is cheaper, nearer to canonical form or on earlier values, so
//! the rules cannot cycle.
//!
//! [`IntFacts`]: crate::IntFacts

use crate::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// By its index among `x`, `y`, `C` and `D`.
    Variable(usize),
    Literal(i64),
    Apply(Scalar, &'static [Term; 2]),
    Known(Fact, usize),
    /// The index of a constant's lowest set bit.
    Log(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Min,
    Max,
    Zeros,
    Ones,
}

/// The variables from this index on match only constants.
pub const FIRST_CONSTANT: usize = 2;
pub const VARIABLES: [&str; 4] = ["x", "y", "C", "D"];

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub name: &'static str,
    pub operands: [Term; 2],
    /// None of them may be zero.
    pub conditions: &'static [Term],
    pub result: Term,
}

#[rustfmt::skip]
macro_rules! index { (x) => { 0 }; (y) => { 1 }; (C) => { 2 }; (D) => { 3 }; }

macro_rules! term {
    ((min $name:ident)) => { Term::Known(Fact::Min, index!($name)) };
    ((max $name:ident)) => { Term::Known(Fact::Max, index!($name)) };
    ((zeros $name:ident)) => { Term::Known(Fact::Zeros, index!($name)) };
    ((ones $name:ident)) => { Term::Known(Fact::Ones, index!($name)) };
    ((log $name:ident)) => { Term::Log(index!($name)) };
    ((natural $name:ident)) => { term!((IntLe 0 (min $name))) };
    ((boolean $name:ident)) => { term!((IntAnd (natural $name) (IntLe (max $name) 1))) };
    ((power $name:ident)) => { term!((IntAnd (IntLt 0 $name) (IntEq $name (IntShl 1 (log $name))))) };
    (($op:ident $a:tt $b:tt)) => { Term::Apply(Scalar::$op, &[term!($a), term!($b)]) };
    (($value:literal)) => { Term::Literal($value) };
    ($name:ident) => { Term::Variable(index!($name)) };
    ($value:literal) => { Term::Literal($value) };
}

macro_rules! rules {
    ($($op:ident { $($name:ident: $a:tt $b:tt $(if $condition:tt)* => $result:tt;)* })*) => {
        /// An operation's rules, in the order in which they are tried.
        pub fn of(op: Scalar) -> &'static [Rule] {
            match op {
                $(Scalar::$op => &[$(Rule {
                    name: stringify!($name),
                    operands: [term!($a), term!($b)],
                    conditions: &[$(term!($condition)),*],
                    result: term!($result),
                }),*],)*
                _ => &[],
            }
        }
    };
}

rules! {
    IntAdd {
        add_zero:       x 0                             => x;
        add_add:        (IntAdd x C) D                  => (IntAdd x (IntAdd C D));
        add_sub:        (IntSub x C) D                  => (IntAdd x (IntSub D C));
        add_back:       (IntSub x y) y                  => x;
        add_back_left:  y (IntSub x y)                  => x;
    }
    IntSub {
        sub_self:       x x                             => 0;
        sub_constant:   x C                             => (IntAdd x (IntSub 0 C));
        sub_added:      (IntAdd x y) y                  => x;
        sub_added_left: (IntAdd x y) x                  => y;
        sub_difference: x (IntSub x y)                  => y;
        sub_offset:     x (IntAdd x C)                  => (IntSub 0 C);
        sub_offsets:    (IntAdd x C) (IntAdd x D)       => (IntSub C D);
    }
    IntMul {
        mul_zero:       x 0                             => 0;
        mul_mul:        (IntMul x C) D                  => (IntMul x (IntMul C D));
        mul_power:      x C if (power C)                => (IntShl x (log C));
    }
    IntFloorDiv {
        floor_power:    x C if (power C)                => (IntShr x (log C));
        floor_natural:  x y if (natural x) if (natural y) => (UintDiv x y);
    }
    IntTruncDiv {
        trunc_one:      x 1                             => x;
        trunc_natural:  x y if (natural x) if (natural y) => (UintDiv x y);
    }
    UintDiv {
        div_power:      x C if (power C)                => (UintShr x (log C));
    }
    IntMod {
        mod_power:      x C if (power C)                => (IntAnd x (IntSub C 1));
        mod_natural:    x y if (natural x) if (natural y) => (UintMod x y);
    }
    IntRem {
        rem_natural:    x y if (natural x) if (natural y) => (UintMod x y);
    }
    UintMod {
        umod_power:     x C if (power C)                => (IntAnd x (IntSub C 1));
        umod_small:     x y if (natural x) if (IntLt (max x) (min y)) => x;
    }
    IntAnd {
        and_self:       x x                             => x;
        and_zero:       x 0                             => 0;
        and_and:        (IntAnd x C) D                  => (IntAnd x (IntAnd C D));
        and_idle:       x y if (IntEq (IntOr (zeros x) (ones y)) (-1)) => x;
        and_idle_left:  x y if (IntEq (IntOr (ones x) (zeros y)) (-1)) => y;
    }
    IntOr {
        or_self:        x x                             => x;
        or_or:          (IntOr x C) D                   => (IntOr x (IntOr C D));
        or_idle:        x y if (IntEq (IntOr (ones x) (zeros y)) (-1)) => x;
        or_idle_left:   x y if (IntEq (IntOr (zeros x) (ones y)) (-1)) => y;
    }
    IntXor {
        xor_self:       x x                             => 0;
        xor_zero:       x 0                             => x;
        xor_xor:        (IntXor x C) D                  => (IntXor x (IntXor C D));
    }
    IntShl {
        shl_zero:       x 0                             => x;
        shl_shl:        (IntShl x C) D if (UintLt (IntOr (IntOr C D) (IntAdd C D)) 64)
                                                        => (IntShl x (IntAdd C D));
    }
    IntShr {
        shr_zero:       x 0                             => x;
        shr_shr:        (IntShr x C) D if (UintLt (IntOr (IntOr C D) (IntAdd C D)) 64)
                                                        => (IntShr x (IntAdd C D));
        // A sign extension of what fits already.
        shr_shl:        (IntShl x C) C if (IntEq (IntShr (IntShl (min x) C) C) (min x))
                                       if (IntEq (IntShr (IntShl (max x) C) C) (max x)) => x;
    }
    UintShr {
        ushr_zero:      x 0                             => x;
        ushr_ushr:      (UintShr x C) D if (UintLt (IntOr (IntOr C D) (IntAdd C D)) 64)
                                                        => (UintShr x (IntAdd C D));
    }
    IntEq {
        eq_self:        x x                             => 1;
        eq_true:        x 1 if (boolean x)              => x;
        eq_false:       x 0 if (boolean x)              => (IntXor x 1);
        eq_offset:      x (IntAdd x C)                  => (IntEq C 0);
        eq_offset_left: (IntAdd x C) x                  => (IntEq C 0);
        eq_offsets:     (IntAdd x C) (IntAdd x D)       => (IntEq C D);
    }
    IntNe {
        ne_self:        x x                             => 0;
        ne_false:       x 0 if (boolean x)              => x;
        ne_true:        x 1 if (boolean x)              => (IntXor x 1);
        ne_offset:      x (IntAdd x C)                  => (IntNe C 0);
        ne_offset_left: (IntAdd x C) x                  => (IntNe C 0);
        ne_offsets:     (IntAdd x C) (IntAdd x D)       => (IntNe C D);
    }
    IntLt {
        lt_self:        x x                             => 0;
    }
    IntLe {
        le_self:        x x                             => 1;
    }
    UintLt {
        below_self:     x x                             => 0;
        below_zero:     x 0                             => 0;
    }
    UintLe {
        at_most_self:   x x                             => 1;
    }
}

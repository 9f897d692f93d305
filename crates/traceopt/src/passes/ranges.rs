//! Guards on the order of two integers, each a base plus a constant.
//!
//! Of the guards on one pair of bases only the strongest is kept, in the place of the first. So
//! one guard serves for the constant indices of an array, or for a run of neighbouring ones.

use keelback_ir::IntFacts;
use keelback_ir::algebra::opposite;
use keelback_trace::{CheckedOp, Kind, Op, Scalar, Test, Val};
use rustc_hash::FxHashMap;

use super::Pass;
use crate::Outcome;
use crate::context::{Context, Ins, ZERO};

/// The bridge of a merged guard repeats the code that the guard moved across.
const MAX_DISTANCE: u32 = 96;

/// That `low + gap <= high`, without wrapping. Either base may be the constant zero.
#[derive(Clone, Copy)]
pub(super) struct Order {
    low: Val,
    gap: i64,
    high: Val,
    /// The test says no more than this.
    is_exact: bool,
}

/// The strongest order of each pair of bases that has been guarded since the label.
#[derive(Default)]
pub struct Orders(FxHashMap<(Val, Val), Guarded>);

#[derive(Clone, Copy)]
struct Guarded {
    gap: i64,
    /// A guard that tests just this, and what was known of the lower base there.
    guard: Option<(Val, IntFacts)>,
}

impl Context<'_> {
    /// What an outcome of a condition says.
    pub(super) fn as_order(&self, condition: Val, outcome: bool) -> Option<Order> {
        use Scalar::*;
        let (Op::Scalar(scalar), args) = self.definition(condition)? else { return None };
        let (scalar, [a, b]) = if outcome { (scalar, args) } else { opposite(scalar, args)? };
        let is_natural = |value| self.int_facts(value).is_non_negative();
        let (low, high, strict, is_exact) = match scalar {
            _ if !self.passes.has(Pass::IntBounds) => return None,
            IntLt | IntLe => (a, b, scalar == IntLt, true),
            UintLt | UintLe if is_natural(b) => (a, b, scalar == UintLt, is_natural(a)),
            IntNe if self.as_int(b) == Some(self.int_facts(a).min()) => (b, a, true, true),
            _ => return None,
        };
        let ((low, c), (high, d)) = (self.split(low), self.split(high));
        let gap = c.checked_sub(d)?.checked_add(strict.into()).filter(|&gap| gap != i64::MIN)?;
        (low != high).then_some(Order { low, gap, high, is_exact })
    }

    fn split(&self, value: Val) -> (Val, i64) {
        if let Some(constant) = self.as_int(value) {
            return (ZERO, constant);
        }
        let (base, offset) = self.base_and_offset(value);
        if base.is_constant() || may_wrap(self.int_facts(base), offset) {
            (value, 0)
        } else {
            (base, offset)
        }
    }

    pub(super) fn guard_order(&mut self, order: Order, ins: Ins) -> Outcome<()> {
        let Order { low, gap, high, is_exact } = order;
        let known = self.orders.0.get(&(low, high)).copied();
        if is_exact && known.is_some_and(|known| gap <= known.gap) {
            return Ok(());
        }
        let earlier = known.and_then(|known| known.guard);
        let guard = match earlier
            .filter(|&(guard, facts)| is_exact && self.widen_guard(guard, facts, order))
        {
            Some(earlier) => Some(earlier),
            None => {
                Some((self.after(Pass::Rewrite, ins)?, self.int_facts(low))).filter(|_| is_exact)
            }
        };
        if known.is_none_or(|known| known.gap < gap) {
            self.orders.0.insert((low, high), Guarded { gap, guard });
        }
        Ok(())
    }

    /// Makes an earlier guard demand this wider gap.
    fn widen_guard(&mut self, guard: Val, facts: IntFacts, order: Order) -> bool {
        let Order { low, gap, high, .. } = order;
        let is_shape = low == ZERO && self.node(high).op == Op::Length;
        let is_far = self.schedule.len() as u32 - self.node(guard).position > MAX_DISTANCE;
        if is_far && !is_shape || high != ZERO && may_wrap(facts, gap) {
            return false;
        }
        let args = match (low, high) {
            (ZERO, _) => [self.int(gap), high],
            (_, ZERO) => [low, self.int(-gap)],
            _ => {
                let gap = self.int(gap);
                [self.compute_before(guard, Scalar::IntAdd, [low, gap]), high]
            }
        };
        let comparison = self.compute_before(guard, Scalar::IntLe, args);
        self.change_guard(guard, Test::True, &[comparison])
    }

    /// A value for a guard's use alone, which is written just before it.
    fn compute_before(&mut self, guard: Val, scalar: Scalar, args: [Val; 2]) -> Val {
        let value = self.create(Op::Scalar(scalar), &args, Some(Kind::Int));
        self.node_mut(value).position = self.node(guard).position;
        value
    }
}

fn may_wrap(base: IntFacts, offset: i64) -> bool {
    IntFacts::can_overflow(CheckedOp::Add, base, IntFacts::constant(offset))
}

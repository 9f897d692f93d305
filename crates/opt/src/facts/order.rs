//! Which variables are known to be below which others, as an index is below a length.

use keelback_ir::{SecondaryMap, Value};

/// Only the latest few bounds of a variable are looked at.
const MAX_BOUNDS: usize = 6;

#[derive(Clone, Copy)]
pub struct Bound {
    pub limit: Value,
    pub is_strict: bool,
    pub is_unsigned: bool,
}

/// A stack of bounds, chained by the variable that they bound.
#[derive(Default)]
pub struct Order {
    stack: Vec<(Value, Bound, Option<u32>)>,
    latest: SecondaryMap<Value, Option<u32>>,
}

impl Order {
    pub fn push(&mut self, value: Value, bound: Bound) {
        let previous = self.latest[value].replace(self.stack.len() as u32);
        self.stack.push((value, bound, previous));
    }

    pub fn height(&self) -> usize {
        self.stack.len()
    }

    pub fn rewind(&mut self, height: usize) {
        for (value, _, previous) in self.stack.drain(height..).rev() {
            self.latest[value] = previous;
        }
    }

    pub fn bounds(&self, value: Value) -> impl Iterator<Item = Bound> {
        let chain = std::iter::successors(self.latest[value], |&at| self.stack[at as usize].2);
        chain.take(MAX_BOUNDS).map(|at| self.stack[at as usize].1)
    }
}

//! Unpacking into several targets, and `*` in displays.

use keelback_host::syntax::{BinaryOp, Expr, ExprKind};

use crate::builder::Builder;
use crate::{Arg, Op, Passing};

pub fn starred(expression: &Expr) -> Option<&Expr> {
    match &expression.kind {
        ExprKind::Starred(inner) => Some(inner),
        _ => None,
    }
}

impl<'a> Builder<'a, '_> {
    pub fn unpack(&mut self, sequence: Arg, count: usize) -> Vec<Arg> {
        let known = self.tuple_items(&sequence).or_else(|| self.list_items(&sequence));
        if let Some(items) = known.filter(|items| items.len() == count) {
            return items;
        }
        let sequence = self.emit(Op::Unpack { count, or_more: false }, vec![sequence]);
        let item = |index| self.get_item(vec![sequence.clone(), Arg::int(index)], false);
        (0..count as i64).map(item).collect()
    }

    pub fn assign_all(&mut self, targets: &'a [Expr], value: Arg) {
        let Some(star) = targets.iter().position(|target| starred(target).is_some()) else {
            let items = self.unpack(value, targets.len());
            return targets.iter().zip(items).for_each(|(target, item)| self.assign(target, item));
        };
        let sequence =
            self.emit(Op::Unpack { count: targets.len() - 1, or_more: true }, vec![value]);
        let (star, count) = (star as i64, targets.len() as i64);
        let item = |position: i64| {
            if position != star {
                let index = if position < star { position } else { position - count };
                return self.get_item(vec![sequence.clone(), Arg::int(index)], false);
            }
            let stop = if star + 1 == count { Arg::NONE } else { Arg::int(star + 1 - count) };
            let rest = self.get_item(vec![sequence.clone(), Arg::int(star), stop, Arg::NONE], true);
            self.call_builtin("list", vec![rest])
        };
        for (target, item) in targets.iter().zip((0..count).map(item).collect::<Vec<_>>()) {
            self.assign(starred(target).unwrap_or(target), item);
        }
    }

    /// Adds the items of a display to an empty list or set, with the methods for one and for many.
    pub fn fill(&mut self, container: Arg, items: &'a [Expr], one: &str, many: &str) -> Arg {
        for item in items {
            let value = self.expression(starred(item).unwrap_or(item));
            let method = if starred(item).is_some() { many } else { one };
            self.call_method(container.clone(), method, vec![value]);
        }
        container
    }

    /// A tuple display with starred items.
    pub fn spliced_tuple(&mut self, items: &'a [Expr]) -> Arg {
        items.iter().fold(self.tuple(Vec::new()), |all, item| {
            let value = self.expression(starred(item).unwrap_or(item));
            let part = match starred(item) {
                Some(_) => self.call_builtin("tuple", vec![value]),
                None => self.tuple(vec![value]),
            };
            self.binary(BinaryOp::Add, all, part, false)
        })
    }

    /// Sorts the arguments that no parameter names: gives `*args`, and keeps the keywords.
    pub fn gather(&mut self, passing: &[Passing], args: Vec<Arg>) -> Arg {
        let (mut items, mut parts) = (Vec::new(), Vec::new());
        for (passing, value) in passing.iter().zip(args) {
            match passing {
                Passing::Positional => items.push(value),
                Passing::Keyword(_) | Passing::DoubleStar => {
                    self.keywords.push((passing.clone(), value))
                }
                Passing::Star => parts.extend([self.tuple(std::mem::take(&mut items)), value]),
            }
        }
        let last = self.tuple(items);
        parts.into_iter().rfold(last, |rest, part| self.binary(BinaryOp::Add, part, rest, false))
    }
}

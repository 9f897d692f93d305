//! Keeps a string of any length virtual, as the pieces that were copied into it. So a slice or a
//! concatenation that is only measured, indexed or compared is never made, and `a + b + c` is made
//! once. Short strings of a known length are ordinary virtual arrays.

use keelback_trace::{Location, Op, Scalar, TypeId, Val};
use smallvec::SmallVec;

use super::Pass;
use super::virtuals::MAX_VIRTUAL_LENGTH;
use crate::Outcome;
use crate::context::{Context, Ins, NOTHING, ONE, ZERO};
use crate::resume::{Form, Piece};

const MAX_PIECES: usize = 16;
/// The longest strings whose comparison is unrolled.
const MAX_COMPARED: i64 = 8;
/// Longer strings, such as names, are seldom all of one length.
const MAX_GUESSED: i64 = 2;

type Pieces = SmallVec<[Piece; 4]>;

impl Context<'_> {
    pub(super) fn strings(&mut self, ins: Ins) -> Outcome {
        let in_pieces = |value| matches!(self.form(value), Some(Form::Pieces(_)));
        let result = match (ins.op, ins.args) {
            (Op::NewArray(ty), &[length]) if self.program.is_string(ty) => {
                let is_short = self.as_int(length).is_some_and(|it| it <= MAX_VIRTUAL_LENGTH);
                self.force(length);
                (!is_short).then(|| self.make_virtual(ins, Form::Pieces(ty)))
            }
            (Op::Length, &[string]) if in_pieces(string) => Some(self.size_of(string)),
            (Op::GetItem(_) | Op::GetFrozenItem(_), &[string, index]) if in_pieces(string) => {
                self.character(string, index)?
            }
            (Op::SetItem(ty), &[string, at, item]) if in_pieces(string) => {
                let source = self.truncate(item, self.program.item_storage(ty))?;
                self.add_pieces(string, &[Piece { source, from: None, at, count: ONE }])
            }
            (Op::CopyItems { source: ty, .. }, &[source, start, string, at, count])
                if in_pieces(string) =>
            {
                match self.cut(ty, source, start, at, count)? {
                    Some(pieces) => self.add_pieces(string, &pieces),
                    None => None,
                }
            }
            (Op::Call(call), &[a, b]) if self.program.calls[call].role == "str_eq" => {
                self.compare(a, b)?
            }
            _ => None,
        };
        if result.is_none()
            && matches!(ins.op, Op::GetItem(_) | Op::GetFrozenItem(_) | Op::SetItem(_))
            && matches!(self.form(ins.args[0]), Some(Form::Pieces(_)))
        {
            self.force(ins.args[0]);
        }
        result.map_or_else(|| self.after(Pass::String, ins), Ok)
    }

    fn pieces(&self, string: Val) -> Pieces {
        self.history.pieces(string, self.now).collect()
    }

    fn add_pieces(&mut self, string: Val, pieces: &[Piece]) -> Option<Val> {
        if !self.is_virtual(string) || self.pieces(string).len() + pieces.len() > MAX_PIECES {
            return None;
        }
        for piece in pieces {
            // So no string waits for another to be filled, be that virtual or have pending stores.
            if let Some((ty, _)) = piece.from {
                self.expose(Location::items(ty), piece.source, false);
            }
            self.history.add_slots(string, &piece.slots(self.now));
        }
        Some(NOTHING)
    }

    /// The pieces that put a range of a source at an index, unless the source may change.
    fn cut(
        &mut self,
        ty: TypeId,
        source: Val,
        start: Val,
        at: Val,
        count: Val,
    ) -> Outcome<Option<Pieces>> {
        let mut pieces = Pieces::new();
        match (self.form(source), self.as_int(start).zip(self.as_int(count))) {
            _ if count == ZERO => {}
            (Some(Form::Array(_)), Some((start, count))) if count <= MAX_PIECES as i64 => {
                for offset in 0..count {
                    let (index, offset) = (self.int(start.wrapping_add(offset)), self.int(offset));
                    let source = self.emit(Op::GetItem(ty), &[source, index])?;
                    pieces.push(Piece {
                        source,
                        from: None,
                        at: self.sum(at, offset)?,
                        count: ONE,
                    });
                }
            }
            (Some(Form::Pieces(_)), _)
                if start == ZERO && count == self.size_of(source) && self.is_tiled(source) =>
            {
                for piece in self.pieces(source) {
                    pieces.push(Piece { at: self.sum(at, piece.at)?, ..piece });
                }
            }
            _ if !self.program.is_string(ty) => return Ok(None),
            _ => pieces.push(match self.as_slice(source) {
                Some((source, ty, base)) => {
                    Piece { source, from: Some((ty, self.sum(base, start)?)), at, count }
                }
                None => Piece { source, from: Some((ty, start)), at, count },
            }),
        }
        Ok(Some(pieces))
    }

    /// Whether the pieces are seen to follow each other from the string's start to its end.
    fn is_tiled(&mut self, string: Val) -> bool {
        let mut end = Ok(ZERO);
        for piece in self.pieces(string) {
            if end != Ok(piece.at) {
                return false;
            }
            end = self.sum(piece.at, piece.count);
        }
        end == Ok(self.size_of(string))
    }

    /// The source, its type and the start in it, of a virtual string that is all one piece.
    fn as_slice(&self, string: Val) -> Option<(Val, TypeId, Val)> {
        match self.pieces(string)[..] {
            [Piece { source, from: Some((ty, start)), at: ZERO, count }]
                if count == self.size_of(string) =>
            {
                Some((source, ty, start))
            }
            _ => None,
        }
    }

    fn character(&mut self, string: Val, index: Val) -> Outcome<Option<Val>> {
        if let Some((source, ty, start)) = self.as_slice(string) {
            let index = self.sum(start, index)?;
            return self.emit(Op::GetItem(ty), &[source, index]).map(Some);
        }
        let wanted = self.int_facts(index);
        for piece in self.pieces(string).into_iter().rev() {
            let (at, count) = (self.int_facts(piece.at), self.int_facts(piece.count));
            let covers = piece.at == index && count.min() > 0
                || at.max() <= wanted.min() && wanted.max() < at.min().saturating_add(count.min());
            match piece.from {
                None if covers => return Ok(Some(piece.source)),
                Some((ty, start)) if covers => {
                    let offset = self.emit(Op::Scalar(Scalar::IntSub), &[index, piece.at])?;
                    let index = self.sum(start, offset)?;
                    return self.emit(Op::GetItem(ty), &[piece.source, index]).map(Some);
                }
                _ if wanted.max() < at.min() => {}
                _ if at.max().saturating_add(count.max()) <= wanted.min() => {}
                _ => break,
            }
        }
        Ok(None)
    }

    fn compare(&mut self, a: Val, b: Val) -> Outcome<Option<Val>> {
        if a == b {
            return Ok(Some(ONE));
        }
        let known = [a, b].into_iter().find(|&it| it.is_constant() || self.is_virtual(it));
        let Some(ty) = known.and_then(|it| self.types(it)?.exact()) else { return Ok(None) };
        self.guess_length(a, b)?;
        self.guess_length(b, a)?;
        let lengths = [self.emit(Op::Length, &[a])?, self.emit(Op::Length, &[b])?];
        let mut equal = self.emit(Op::Scalar(Scalar::IntEq), &lengths)?;
        let length = self.as_int(lengths[0]).filter(|&it| it <= MAX_COMPARED && equal == ONE);
        for index in 0..length.unwrap_or(0) {
            let index = self.int(index);
            let left = self.emit(Op::GetItem(ty), &[a, index])?;
            let right = self.emit(Op::GetItem(ty), &[b, index])?;
            let same = self.emit(Op::Scalar(Scalar::IntEq), &[left, right])?;
            equal = self.emit(Op::Scalar(Scalar::IntAnd), &[equal, same])?;
        }
        Ok((length.is_some() || equal == ZERO).then_some(equal))
    }

    /// A string that was as long as the short constant that it is compared with is likely to stay so.
    fn guess_length(&mut self, string: Val, constant: Val) -> Outcome<()> {
        if string.is_constant() || !constant.is_constant() || self.node(string).observed == 0 {
            return Ok(());
        }
        let Some(seen) = self.heap.observed_length(self.node(string).observed) else {
            return Ok(());
        };
        let seen = seen.cast_signed();
        let lengths = [self.emit(Op::Length, &[string])?, self.emit(Op::Length, &[constant])?];
        let is_open = !lengths[0].is_constant() && self.int_facts(lengths[0]).contains(seen);
        if is_open && seen <= MAX_GUESSED && self.as_int(lengths[1]) == Some(seen) {
            self.guess(Scalar::IntEq, lengths, true)?;
        }
        Ok(())
    }

    fn sum(&mut self, a: Val, b: Val) -> Outcome {
        self.emit(Op::Scalar(Scalar::IntAdd), &[a, b])
    }
}

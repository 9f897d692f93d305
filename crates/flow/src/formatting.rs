//! `%` with a constant format, and f-strings, as calls of the prelude.

use keelback_diagnostics::Diagnostic;
use keelback_host::Value;
use keelback_host::syntax::{BinaryOp, Expr};

use crate::builder::Builder;
use crate::{Arg, Op, Passing};

#[derive(Debug, PartialEq)]
enum Piece {
    Literal(Vec<u32>),
    Field { conversion: char, flags: String, width: i64, precision: i64 },
}

fn parse(format: &[u32]) -> Result<Vec<Piece>, String> {
    let as_char = |point: &u32| char::from_u32(*point).unwrap_or(char::REPLACEMENT_CHARACTER);
    let (mut pieces, mut literal) = (Vec::new(), Vec::new());
    let mut points = format.iter().peekable();
    while let Some(point) = points.next() {
        if as_char(point) != '%' || points.next_if(|next| as_char(next) == '%').is_some() {
            literal.push(*point);
            continue;
        }
        let mut run = |allowed: &str, limit: usize| -> String {
            let next = || points.next_if(|point| allowed.contains(as_char(point))).map(as_char);
            std::iter::from_fn(next).take(limit).collect()
        };
        let flags = run("-+ #0", usize::MAX);
        let width = run("0123456789", 9).parse().unwrap_or(-1);
        let has_precision = !run(".", 1).is_empty();
        let precision = if has_precision { run("0123456789", 9).parse().unwrap_or(0) } else { -1 };
        run("hlL", 1);
        let conversion = match points.next().map(as_char) {
            Some(conversion) if "diuoxXeEfFgGcrsa".contains(conversion) => conversion,
            Some(other) => return Err(format!("`%{other}` in a format cannot be compiled")),
            None => return Err("the format ends in the middle of a field".into()),
        };
        pieces.push(Piece::Literal(std::mem::take(&mut literal)));
        pieces.push(Piece::Field { conversion, flags, width, precision });
    }
    pieces.push(Piece::Literal(literal));
    pieces.retain(|piece| *piece != Piece::Literal(Vec::new()));
    Ok(pieces)
}

impl<'a> Builder<'a, '_> {
    pub fn percent(&mut self, format: &Value, values: Arg) -> Arg {
        let string = |points: Vec<u32>| match format {
            Value::Bytes(_) => Value::Bytes(points.into_iter().map(|point| point as u8).collect()),
            _ => Value::Text(points.into()),
        };
        let pieces = match format {
            Value::Bytes(bytes) => parse(&bytes.iter().map(|&x| x.into()).collect::<Vec<_>>()),
            Value::Text(text) => parse(text),
            _ => unreachable!("a format is a string"),
        };
        let pieces = match pieces {
            Ok(pieces) => pieces,
            Err(message) => return self.invalid(Diagnostic::error("format", message)),
        };
        let count = pieces.iter().filter(|piece| matches!(piece, Piece::Field { .. })).count();
        let mut values = match self.tuple_items(&values) {
            // The original ignores spare values, and its programs have some.
            Some(mut items) if items.len() > count && !self.world.is_python3() => {
                items.truncate(count);
                items
            }
            Some(items) if items.len() != count => {
                let message = format!("the format has {count} fields for {} values", items.len());
                return self.invalid(Diagnostic::error("format", message));
            }
            Some(items) => items,
            None if count == 0 && !self.world.is_python3() => Vec::new(),
            None if count == 1 => vec![self.emit(Op::SoleItem, vec![values])],
            None => self.unpack(values, count),
        }
        .into_iter();
        let empty = string(Vec::new());
        let part = |piece| match piece {
            Piece::Literal(points) => Arg::Const(string(points)),
            Piece::Field { conversion, flags, width, precision } => {
                let args = vec![
                    Arg::Const(empty.clone()),
                    values.next().expect("there is a value for each field"),
                    Arg::Const(self.world.string(&conversion.to_string())),
                    Arg::Const(self.world.string(&flags)),
                    Arg::int(width),
                    Arg::int(precision),
                ];
                self.call_prelude("formatting", "percent", args)
            }
        };
        let parts = pieces.into_iter().map(part).collect();
        self.concatenate(parts, empty)
    }

    /// `str.format`, which the host takes apart.
    pub fn format_method(&mut self, format: &Value, passing: &[Passing], args: &[Arg]) -> Arg {
        let pieces =
            match self.world.ask_prelude("formatting", "pieces_of", std::slice::from_ref(format)) {
                Ok(pieces) => self.world.items(&pieces).unwrap_or_default(),
                Err(raised) => return self.invalid(Diagnostic::error("format", raised.0)),
            };
        let mut parts = Vec::new();
        for piece in pieces {
            let Some([key, path, conversion, spec]) =
                self.world.items(&piece).and_then(|x| <[Value; 4]>::try_from(x).ok())
            else {
                parts.push(Arg::Const(piece));
                continue;
            };
            let index = match &key {
                Value::Int(index) => {
                    Some(*index as usize).filter(|&x| passing.get(x) == Some(&Passing::Positional))
                }
                name => passing.iter().position(
                    |x| matches!(x, Passing::Keyword(x) if Some(x.to_string()) == name.to_text()),
                ),
            };
            let Some(index) = index else {
                let message =
                    format!("the format has no argument for the field {}", Arg::Const(key));
                return self.invalid(Diagnostic::error("format", message));
            };
            let spec = if spec == self.world.string("") {
                Arg::Const(spec)
            } else {
                self.format_method(&spec, passing, args)
            };
            let value = match path {
                Value::None => args[index].clone(),
                path => self.call_positional(Arg::Const(path), vec![args[index].clone()]),
            };
            parts.push(self.call_prelude(
                "formatting",
                "field",
                vec![value, Arg::Const(conversion), spec],
            ));
        }
        self.concatenate(parts, self.world.string(""))
    }

    pub fn concatenate(&mut self, mut parts: Vec<Arg>, empty: Value) -> Arg {
        let are_constants = parts.iter().all(|part| part.constant().is_some());
        let add = |all, part| self.fold_binary(BinaryOp::Add, &Arg::Const(all), part);
        match are_constants.then(|| parts.iter().try_fold(empty, add)).flatten() {
            Some(all) => Arg::Const(all),
            None if parts.len() == 1 => parts.remove(0),
            None => self.call_prelude("strings", "concat", parts),
        }
    }

    pub fn formatted(
        &mut self,
        value: &'a Expr,
        conversion: Option<char>,
        spec: Option<&'a Expr>,
    ) -> Arg {
        let value = self.expression(value);
        if let (Arg::Const(Value::Text(_)), None, None) = (&value, conversion, spec) {
            return value;
        }
        let conversion = Arg::Const(self.world.string(&String::from_iter(conversion)));
        let spec = spec.map_or(Arg::Const(self.world.string("")), |spec| self.expression(spec));
        self.call_prelude("formatting", "field", vec![value, conversion, spec])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(text: &str) -> Vec<u32> {
        text.chars().map(u32::from).collect()
    }

    #[test]
    fn splits_a_format_into_literals_and_fields() {
        let field = Piece::Field { conversion: 'f', flags: "-0".into(), width: 12, precision: 3 };
        assert_eq!(parse(&points("5%% %-012.3f")), Ok(vec![Piece::Literal(points("5% ")), field]));
    }

    #[test]
    fn refuses_named_and_unfinished_fields() {
        assert!(parse(&points("%(name)s")).unwrap_err().contains("`%(`"));
        assert!(parse(&points("100%")).unwrap_err().contains("ends"));
    }
}

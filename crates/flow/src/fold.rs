//! Operations on constants. The host does them, so the result is exactly Python's; one that raises
//! there is left for run time.

use keelback_host::syntax::{BinaryOp, CompareOp};
use keelback_host::{Object, Raised, Value};

use crate::builder::Builder;
use crate::{Arg, Passing, Specialize, UnaryOp, World};

/// Builtins whose result depends on their arguments alone.
const PURE_BUILTINS: &[&str] = &[
    "len",
    "ord",
    "chr",
    "unichr",
    "int",
    "long",
    "float",
    "bool",
    "str",
    "unicode",
    "repr",
    "hex",
    "oct",
    "min",
    "max",
    "pow",
    "divmod",
    "type",
    "isinstance",
    "issubclass",
    "hasattr",
    "getattr",
    "callable",
];

/// The most repetitions, the widest shift and the greatest power that are folded.
const REPEAT_LIMIT: i64 = 4096;
/// The longest string or tuple that an operator makes at build time, and the bits of the largest
/// integer that it makes much larger. Without them, a constant could double until memory ran out.
const LENGTH_LIMIT: usize = 1 << 16;
const BITS_LIMIT: i64 = 1024;

/// The function of Python's `operator` module.
pub fn operator_name(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "add",
        BinaryOp::Sub => "sub",
        BinaryOp::Mul => "mul",
        BinaryOp::Div => "truediv",
        BinaryOp::FloorDiv => "floordiv",
        BinaryOp::Mod => "mod",
        BinaryOp::Pow => "pow",
        BinaryOp::LShift => "lshift",
        BinaryOp::RShift => "rshift",
        BinaryOp::And => "and_",
        BinaryOp::Or => "or_",
        BinaryOp::Xor => "xor",
    }
}

/// The items that `[start:stop]` takes from a sequence of this length.
pub fn slice_range(start: &Value, stop: &Value, length: usize) -> Option<std::ops::Range<usize>> {
    let position = |bound: &Value, missing: usize| match *bound {
        Value::None => Some(missing),
        Value::Int(back) if back < 0 => Some(length.saturating_sub(back.unsigned_abs() as usize)),
        Value::Int(index) => Some(length.min(index as usize)),
        _ => None,
    };
    let start = position(start, 0)?;
    Some(start..position(stop, length)?.max(start))
}

impl World<'_> {
    /// Whether the result is better left for run time.
    pub fn is_too_large(&mut self, op: BinaryOp, left: &Value, right: &Value) -> bool {
        let lengths = [self.length_of(left), self.length_of(right)];
        match (op, left, right, lengths) {
            (BinaryOp::Add | BinaryOp::Mod, .., [Some(first), Some(second)]) => {
                first + second > LENGTH_LIMIT
            }
            (BinaryOp::Mul, _, &Value::Int(count), [Some(length), _])
            | (BinaryOp::Mul, &Value::Int(count), _, [_, Some(length)]) => {
                count > REPEAT_LIMIT || length * count.max(0) as usize > LENGTH_LIMIT
            }
            (BinaryOp::LShift | BinaryOp::Pow, _, &Value::Int(count), _) => {
                count > REPEAT_LIMIT || self.is_huge_int(left)
            }
            (BinaryOp::Mul, ..) => self.is_huge_int(left) || self.is_huge_int(right),
            _ => false,
        }
    }

    fn length_of(&mut self, value: &Value) -> Option<usize> {
        match (value, self.object(value).as_deref()) {
            (Value::Bytes(bytes), _) => Some(bytes.len()),
            (Value::Text(text), _) => Some(text.len()),
            (_, Some(Object::Tuple(items))) => Some(items.len()),
            _ => None,
        }
    }

    fn is_huge_int(&mut self, value: &Value) -> bool {
        matches!(self.object(value).as_deref(), Some(Object::BigInt { .. }))
            && !matches!(
                self.operate("rshift", &[value.clone(), Value::Int(BITS_LIMIT)]),
                Some(Value::Int(0 | -1))
            )
    }
}

impl Builder<'_, '_> {
    pub fn immutable_constants<'v>(
        &mut self,
        args: impl IntoIterator<Item = &'v Arg>,
    ) -> Option<Vec<Value>> {
        let immutable = |arg: &Arg| arg.constant().filter(|x| self.world.is_immutable(x)).cloned();
        args.into_iter().map(immutable).collect()
    }

    /// Keeps a result that the program could not tell from one made at run time.
    fn shareable(&mut self, result: Option<Value>) -> Option<Value> {
        result.filter(|value| self.world.is_immutable(value))
    }

    fn fold_operator(&mut self, operator: &str, args: &[&Arg]) -> Option<Value> {
        let args = self.immutable_constants(args.iter().copied())?;
        let result = self.world.operate(operator, &args);
        self.shareable(result)
    }

    pub fn fold_unary(&mut self, op: UnaryOp, operand: &Arg) -> Option<Value> {
        let operator = match op {
            UnaryOp::Neg => "neg",
            UnaryOp::Pos => "pos",
            UnaryOp::Invert => "invert",
            UnaryOp::Abs => "abs",
        };
        self.fold_operator(operator, &[operand])
    }

    pub fn fold_binary(&mut self, op: BinaryOp, left: &Arg, right: &Arg) -> Option<Value> {
        let operator = match op {
            _ if self.world.is_too_large(op, left.constant()?, right.constant()?) => return None,
            BinaryOp::Div if !self.true_division => "div",
            _ => operator_name(op),
        };
        self.fold_operator(operator, &[left, right])
    }

    pub fn fold_comparison(&mut self, op: CompareOp, left: &Arg, right: &Arg) -> Option<Value> {
        let operator = match op {
            CompareOp::Is => return Some(Value::Bool(left.constant()? == right.constant()?)),
            CompareOp::In => {
                let found = self.fold_container("contains", right, std::slice::from_ref(left));
                return found.or_else(|| self.fold_operator("contains", &[right, left]));
            }
            CompareOp::Eq => "eq",
            CompareOp::Ne => "ne",
            CompareOp::Lt => "lt",
            CompareOp::Le => "le",
            CompareOp::Gt => "gt",
            CompareOp::Ge => "ge",
            CompareOp::IsNot | CompareOp::NotIn => return None,
        };
        self.fold_operator(operator, &[left, right])
    }

    /// `None` if the attribute can change at run time.
    pub fn fold_attribute(&mut self, object: &Value, name: &str) -> Option<Result<Value, Raised>> {
        use Object::*;
        match &*self.world.object(object)? {
            Instance { .. } | List(_) | Record { .. } | WeakRef(_) => None,
            Tuple(_) => self.world.host.attribute(object, name).ok().map(Ok),
            Class(_) | Builtin { .. } => Some(self.world.class_attribute(object, name)),
            _ => Some(self.world.host.attribute(object, name)),
        }
    }

    /// Takes a container with an index, or with three bounds.
    pub fn fold_item(&mut self, args: &[Arg]) -> Option<Arg> {
        if let [tuple, Arg::Const(Value::Int(index))] = args
            && let Some(items) = self.tuple_items(tuple)
        {
            let index = if *index < 0 { index + items.len() as i64 } else { *index };
            return items.get(usize::try_from(index).ok()?).cloned();
        }
        if let [tuple, Arg::Const(start), Arg::Const(stop), Arg::Const(Value::None)] = args
            && let Some(items) = self.tuple_items(tuple)
            && let Some(range) = slice_range(start, stop, items.len())
        {
            return Some(self.tuple(items[range].to_vec()));
        }
        if let [container, _] = args
            && let Some(item) = self.fold_container("getitem", container, &args[1..])
        {
            return Some(Arg::Const(item));
        }
        let mut values = self.immutable_constants(args)?;
        if values.len() > 2 {
            let slice = self.world.builtin("slice");
            let slice = self.world.host.call(&slice, &values.split_off(1)).ok()?;
            values.push(slice);
        }
        let item = self.world.operate("getitem", &values);
        self.shareable(item).map(Arg::Const)
    }

    pub fn fold_method(
        &mut self,
        string: &Value,
        name: &str,
        passing: &[Passing],
        args: &[Arg],
    ) -> Option<Value> {
        let args = self.immutable_constants(args)?;
        passing.iter().all(|passing| *passing == Passing::Positional).then_some(())?;
        let method = self.world.host.attribute(string, name).ok()?;
        let result = self.world.host.call(&method, &args).ok();
        self.shareable(result)
    }

    pub fn fold_call(&mut self, callee: &Value, args: &[Arg]) -> Option<Value> {
        let values: Vec<_> =
            args.iter().map(|arg| arg.constant().cloned()).collect::<Option<_>>()?;
        let mut object = self.world.object(callee)?;
        if let Object::BoundMethod { function, .. } = *object {
            object = self.world.describe(function);
        }
        let is_pure = match &*object {
            Object::Function(function) => {
                // What these give is a prebuilt object by design, even if it is mutable.
                if Specialize::of(function) == Ok(Specialize::Memo)
                    || function.mark("_keelback_foldable_").is_some()
                {
                    return self.world.host.call(callee, &values).ok();
                }
                false
            }
            // The host would name the target's own module, or an address.
            Object::Builtin { name }
                if matches!(&**name, "str" | "repr") && self.world.is_python3() =>
            {
                values.iter().all(|value| {
                    !matches!(
                        self.world.object(value).as_deref(),
                        Some(Object::Class(_) | Object::Function(_))
                    )
                })
            }
            Object::Builtin { name } if PURE_BUILTINS.contains(&&**name) => true,
            _ => values.len() == 1 && self.world.sized_int_class(callee).is_some(),
        };
        is_pure.then_some(())?;
        let values = self.immutable_constants(args)?;
        let result = self.world.host.call(callee, &values).ok();
        self.shareable(result)
    }
}

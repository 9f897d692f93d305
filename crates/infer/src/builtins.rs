//! The builtins that depend on types in ways that the prelude cannot express.

use keelback_diagnostics::Diagnostic;
use keelback_flow::{Arg, Node, Op, UnaryOp};
use keelback_host::syntax::CompareOp;
use keelback_host::{Name, Object, Value};
use keelback_ir::Failure;

use crate::binding::Argument;
use crate::calls::Callable;
use crate::engine::{Engine, Typed, refuse};
use crate::*;

pub const NAMES: &[&str] = &[
    "isinstance",
    "issubclass",
    "type",
    "len",
    "bool",
    "ord",
    "abs",
    "getattr",
    "setattr",
    "hasattr",
];

pub const BLURRED: &str =
    "this is a bool on some paths and an int on others, so its class is unknown";

impl Engine<'_> {
    pub fn builtin(&mut self, name: &str, args: Vec<Argument>) -> Typed {
        let has_keywords = args.iter().any(|arg| arg.name.is_some());
        let args: Vec<_> = args.into_iter().map(|arg| arg.value).collect();
        match (name, &args[..]) {
            _ if has_keywords => refuse("arguments", format!("`{name}` takes no keywords")),
            ("len", [value]) => self.length(value.clone()),
            ("bool", []) => Ok(self.bool(false)),
            ("bool", [value]) => self.truth(value.clone()),
            ("abs", [value]) => self.unary(UnaryOp::Abs, value.clone(), self.world.overflow()),
            ("ord", [value]) => self.ord(value.clone()),
            ("type", [value]) => self.type_for_users(value.clone()),
            ("isinstance", [value, class]) => self.is_instance(value.clone(), class.clone()),
            ("issubclass", [_, _]) => self.ask_host(name, args),
            ("getattr", [object, name]) => {
                let name = self.attribute_name(name)?;
                // A type often allows classes, or `None`, that a visitor never meets.
                if self.site.is_some_and(|site| self.instances[site.instance].is_for_one_class) {
                    let is_present = self.has(object.clone(), &name)?;
                    if self.constant_int(&is_present) == Some(0) {
                        return Ok(self.fail(Failure::MissingAttribute));
                    }
                }
                self.get_attribute(object.clone(), &name)
            }
            ("getattr", [object, name, default]) => {
                let name = self.attribute_name(name)?;
                let is_present = self.has(object.clone(), &name)?.alive()?;
                let value = match self.constant_int(&is_present) {
                    Some(0) => return Ok(default.clone()),
                    _ => self.get_attribute(object.clone(), &name)?,
                };
                self.choose(is_present, value, default.clone())
            }
            ("setattr", [object, name, value]) => {
                self.set_attribute(object.clone(), &self.attribute_name(name)?, value.clone())
            }
            ("hasattr", [object, name]) => self.has(object.clone(), &self.attribute_name(name)?),
            _ => refuse("arguments", format!("`{name}` cannot take {} arguments", args.len())),
        }
    }

    fn attribute_name(&self, name: &Term) -> Typed<Name> {
        self.constant_text(name).map(Name::from).ok_or_else(|| {
            let help = "loop over `unrolling_iterable(names)`, or use `specialize.arg`";
            Diagnostic::error("not-constant", "the name of an attribute must be a constant")
                .help(help)
                .into()
        })
    }

    pub fn none_or_else(
        &mut self,
        value: Term,
        for_none: impl FnOnce(&mut Self) -> Typed,
        otherwise: impl FnOnce(&mut Self, Term) -> Typed,
    ) -> Typed {
        if value.ty == Type::NONE {
            return for_none(self);
        }
        if !value.ty.nullable {
            return otherwise(self, value);
        }
        let present = value.clone().converted(self.types.not_none(value.ty));
        let (is_none, first, second) =
            (self.is_none(value), for_none(self)?, otherwise(self, present)?);
        self.choose(is_none, first, second)
    }

    fn has(&mut self, object: Term, name: &Name) -> Typed {
        self.none_or_else(
            object,
            |this| Ok(this.bool(false)),
            |this, object| match object.ty.shape {
                Shape::Instance(_) => this.has_attribute(object, name),
                Shape::Classes(_) | Shape::Constants(_) => {
                    let name = this.string(name)?;
                    this.ask_host("hasattr", vec![object, name])
                }
                _ => {
                    let method = this.find_method(object.ty, name);
                    Ok(this.bool(method.is_some()))
                }
            },
        )
    }

    /// Calls a builtin in the host, for each combination of the classes or constants given.
    fn ask_host(&mut self, name: &str, args: Vec<Term>) -> Typed {
        let Some(open) = args.iter().position(|arg| arg.ty.constant.is_none()) else {
            let values: Vec<_> =
                args.iter().filter_map(|arg| self.types.constant(arg.ty).cloned()).collect();
            let builtin = self.world.builtin(name);
            return match self.world.host.call(&builtin, &values) {
                Ok(answer) => self.constant(&answer),
                Err(_) if values.contains(&Value::None) => Ok(self.fail(Failure::NoneOperand)),
                Err(raised) => refuse("operand", raised.0),
            };
        };
        if !matches!(args[open].ty.shape, Shape::Classes(_) | Shape::Constants(_)) {
            return refuse(
                "operand",
                format!("`{name}` does not work on {}", self.describe(args[open].ty)),
            );
        }
        self.split(args, open, &mut |this, _, args| this.ask_host(name, args))
    }

    fn ord(&mut self, value: Term) -> Typed {
        match self.types.constant(value.ty) {
            Some(Value::Bytes(bytes)) if bytes.len() == 1 => return Ok(self.int(bytes[0].into())),
            Some(Value::Text(text)) if text.len() == 1 => return Ok(self.int(text[0].into())),
            _ => {}
        }
        let value = self.not_none(value)?;
        if value.ty.alphabet().is_none() {
            return refuse(
                "operand",
                format!("`ord` needs a character, not {}", self.describe(value.ty)),
            );
        }
        let (length, one, zero) = (self.length(value.clone())?, self.int(1), self.int(0));
        let is_single = self.compare_scalars(CompareOp::Eq, length, one);
        let (check, first) = (self.check(is_single, Failure::BadValue), self.item(value, zero)?);
        Ok(check.then(self.truncate(first, Int::WORD)?))
    }

    /// The names of the built-in types that a value is an instance of, its own first.
    fn builtin_types(&self, ty: Type) -> &'static [&'static str] {
        match (ty.shape, ty.alphabet(), self.world.is_python3()) {
            (Shape::Bool, ..) => &["bool", "int"],
            (Shape::Int(int), _, false) if int.is_unsigned_word() => &["long"],
            (Shape::Int(_), ..) => &["int"],
            (Shape::Float | Shape::Number, ..) => &["float"],
            (_, Some(Alphabet::Bytes), true) => &["bytes"],
            (_, Some(Alphabet::Text), true) => &["str"],
            (_, Some(Alphabet::Bytes), false) => &["str", "basestring"],
            (_, Some(Alphabet::Text), false) => &["unicode", "basestring"],
            (Shape::Tuple(_), ..) => &["tuple"],
            _ if self.types.is_long_tuple(ty) => &["tuple"],
            (Shape::List(_), ..) => &["list"],
            _ => match &*self.types.kind(ty) {
                "dicts" => &["dict"],
                "sets" => &["set"],
                "bytearrays" => &["bytearray"],
                _ => &[],
            },
        }
    }

    /// No one type holds both the program's classes and that of `None`, but two uses need none.
    fn type_for_users(&mut self, value: Term) -> Typed {
        let may_be_none = value.ty.nullable
            && matches!(value.ty.shape, Shape::Instance(_))
            && !self.is_mixed(value.ty)
            && self.world.is_python3();
        let Some(site) = self.site.filter(|_| may_be_none) else {
            return self.type_as_value(value);
        };
        let indexed = self.instances[site.instance].indexed.clone();
        let nodes = &indexed.graph.nodes;
        let mut users = indexed.users[nodes[site.node].result].iter().map(|&user| &nodes[user]);
        if users.clone().all(|user| matches!(&user.op, Op::GetAttr(name) if &**name == "__name__"))
        {
            self.class_of_boxed(value)
        } else if users.all(|user| self.compares_with_program_class(user)) {
            self.none_or_else(value, |_| Ok(Term::NONE), Self::class_of)
        } else {
            self.type_as_value(value)
        }
    }

    fn compares_with_program_class(&mut self, node: &Node) -> bool {
        let (Op::Compare(CompareOp::Is | CompareOp::Eq | CompareOp::Ne), [_, Arg::Const(class)]) =
            (&node.op, &node.args[..])
        else {
            return false;
        };
        self.world.builtin_name(class).is_none()
            && class.handle().is_some_and(|class| self.is_program_class(class))
    }

    pub fn type_as_value(&mut self, value: Term) -> Typed {
        if self.is_mixed(value.ty) {
            return self.class_of_boxed(value);
        }
        if value.ty.nullable && !matches!(value.ty.shape, Shape::Instance(_)) {
            return self.none_or_else(value, Self::none_type, Self::type_as_value);
        }
        let value = self.not_none(value)?;
        match (value.ty.shape, self.builtin_types(value.ty)) {
            (Shape::Instance(_), _) => self.class_of(value),
            (Shape::Int(Int { may_be_bool: true, .. }), _) => refuse("operand", BLURRED),
            (Shape::Record(_), _) if let Some(function) = self.type_finder(value.ty) => {
                self.apply(&function, vec![value])
            }
            (Shape::Number, _) => self.int_or_float(value, &mut Self::type_as_value),
            (_, [name, ..]) => {
                let builtin = self.world.builtin(name);
                self.constant(&builtin)
            }
            _ => self.ask_host("type", vec![value]),
        }
    }

    fn type_finder(&mut self, record: Type) -> Option<Value> {
        self.find_operator(record, "type").filter(|_| self.world.is_python3())
    }

    pub fn none_type(&mut self) -> Typed {
        self.ask_host("type", vec![Term::NONE])
    }

    /// Whether `None` may be an instance of the class, or of one in a tuple of them.
    pub fn admits_none(&mut self, class: Type) -> bool {
        match class.shape {
            Shape::Tuple(tuple) => self.types.items(tuple).iter().any(|&it| self.admits_none(it)),
            Shape::Constants(set) => self.types.members(set).iter().any(|&member| {
                match self.world.builtin_name(&Value::Object(member)).as_deref() {
                    Some("NoneType") => true,
                    name => name == Some("object") && self.world.is_python3(),
                }
            }),
            _ => false,
        }
    }

    /// That of the built-in type or function which is the type's one value.
    pub fn builtin_name(&mut self, ty: Type) -> Option<Name> {
        self.world.builtin_name(self.types.constant(ty)?)
    }

    fn is_instance(&mut self, value: Term, class: Term) -> Typed {
        if let Shape::Tuple(_) = class.ty.shape {
            let (mut answer, yes) = (self.bool(false), self.bool(true));
            for class in self.tuple_items(class)?.into_iter().rev() {
                let matches = self.is_instance(value.clone(), class)?;
                answer = self.choose(matches, yes.clone(), answer)?;
            }
            return Ok(answer);
        }
        if !matches!(class.ty.shape, Shape::Classes(_) | Shape::Constants(_)) {
            return refuse("operand", format!("{} is not a class", self.describe(class.ty)));
        }
        let class = self.not_none(class)?;
        self.split(vec![class, value], 0, &mut |this, class, mut args| {
            let admits_none = this.admits_none(args[0].ty);
            this.none_or_else(
                args.remove(1),
                |this| Ok(this.bool(admits_none)),
                |this, value| this.is_instance_of(value, class),
            )
        })
    }

    /// Whether a class can have instances that inference does not place below it.
    pub fn is_outside_tree(&mut self, class: ClassId) -> bool {
        let object = self.classes[class].handle.map(|class| self.world.describe(class));
        let Some(Object::Class(info)) = object.as_deref() else { return false };
        ["_mixin_", "_is_protocol", "_keelback_transparent_", "_keelback_virtual_"]
            .iter()
            .any(|mark| info.member(mark) == Some(&Value::Bool(true)))
    }

    fn is_instance_of(&mut self, value: Term, class: &Value) -> Typed {
        let handle = class.handle().expect("a class is an object");
        let answer = match (value.ty.shape, self.world.builtin_name(class), self.classes.id(handle))
        {
            (_, Some(name), _) if &*name == "object" => true,
            (Shape::Classes(_) | Shape::Constants(_), ..) => {
                let class = self.constant(class)?;
                return self.ask_host("isinstance", vec![value, class]);
            }
            (Shape::Number, Some(name), _) if matches!(&*name, "int" | "float") => {
                let is_int = Term::prim(Prim::HoldsInt, Type::BOOL, [value]);
                return Ok(if &*name == "int" { is_int } else { self.not(is_int) });
            }
            (Shape::Instance(_), name, base)
                if base.is_none_or(|base| self.is_outside_tree(base))
                    || self.copy_in(value.ty).is_some()
                    || self.is_mixed(value.ty) =>
            {
                let (is_askable, population) =
                    (name.is_none() || self.world.is_python3(), self.population(value.ty));
                let answer = |id: ClassId| (id, is_askable && self.is_subclass(id, handle));
                let groups = dispatch::group(population.into_iter().map(answer));
                return self.by_class(vec![value], groups, &mut |this, _, &answer, _| {
                    Ok(this.bool(answer))
                });
            }
            (Shape::Instance(_), _, Some(base)) => {
                let population = self.population(value.ty);
                let matching =
                    population.iter().filter(|&&x| self.classes.extends(x, base)).count();
                if matching != 0 && matching != population.len() {
                    return Ok(Term::prim(Prim::IsInstance(base), Type::BOOL, [value]));
                }
                matching != 0
            }
            (Shape::Int(int), ..) if let Callable::SizedInt(wanted) = self.callable(handle)? => {
                (int.bits, int.signed) == (wanted.bits, wanted.signed)
            }
            (Shape::Int(Int { may_be_bool: true, .. }), Some(name), _) if &*name == "bool" => {
                return refuse("operand", BLURRED);
            }
            (Shape::Generator(_) | Shape::Method(_), ..) if self.world.is_python3() => {
                let args = [self.world.string(&self.types.kind(value.ty)), class.clone()];
                self.world.ask_agent("classes", "is_kind_of", &args) == Some(Value::Bool(true))
            }
            // An abstract class such as `Sequence`, or a container that has several classes.
            (shape, name, _)
                if self.world.is_python3()
                    && match shape {
                        Shape::Record(_) => self.type_finder(value.ty).is_some(),
                        _ => name.is_none() && !self.builtin_types(value.ty).is_empty(),
                    } =>
            {
                let args = vec![self.type_as_value(value)?.alive()?, self.constant(class)?];
                return Ok(args[0].clone().then(self.ask_host("issubclass", args)?));
            }
            (_, name, _) => name.is_some_and(|name| self.builtin_types(value.ty).contains(&&*name)),
        };
        Ok(value.then(self.bool(answer)))
    }
}

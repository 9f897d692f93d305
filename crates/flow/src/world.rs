//! The host's objects as the front end looks them up.

use std::rc::Rc;

use keelback_diagnostics::Diagnostic;
use keelback_host::{Dialect, Handle, Host, Name, Object, Raised, Value};
use rustc_hash::FxHashMap;

use crate::{Containers, Overflow};

type Members = FxHashMap<Name, Option<Value>>;

pub struct World<'h> {
    pub host: &'h mut dyn Host,
    pub dialect: Dialect,
    pub containers: Containers,
    /// Inference has failed once. Now a loop over a tuple display is unrolled, so that its items may
    /// differ in type, and `isinstance` narrows attributes.
    pub tries_harder: bool,
    /// By package, then by module.
    members: FxHashMap<&'static str, FxHashMap<Name, Members>>,
    exception_members: FxHashMap<(Name, Name), Option<Value>>,
}

impl<'h> World<'h> {
    pub fn new(host: &'h mut dyn Host) -> World<'h> {
        let (containers, tries_harder, members, exception_members) = Default::default();
        World {
            dialect: host.dialect(),
            host,
            containers,
            tries_harder,
            members,
            exception_members,
        }
    }

    pub fn is_python3(&self) -> bool {
        self.dialect == Dialect::Python3
    }

    pub fn describe(&mut self, handle: Handle) -> Rc<Object> {
        self.host.describe(handle)
    }

    pub fn object(&mut self, value: &Value) -> Option<Rc<Object>> {
        value.handle().map(|handle| self.describe(handle))
    }

    /// What signed arithmetic does outside `ovfcheck`.
    pub fn overflow(&self) -> Overflow {
        if self.is_python3() { Overflow::Fails } else { Overflow::Wraps }
    }

    /// A member of the module whose name is `package` followed by `module`.
    fn member(&mut self, package: &'static str, module: &str, name: &str) -> Option<Value> {
        let modules = self.members.entry(package).or_default();
        if let Some(known) = modules.get(module).and_then(|members| members.get(name)) {
            return known.clone();
        }
        let path = format!("{package}{module}");
        // A module of ours that does not import is a bug in keelback, not in the program.
        let imported = self.host.module(path.trim_end_matches('.'));
        let imported = imported.unwrap_or_else(|Raised(why)| panic!("cannot import {path}: {why}"));
        let found = self.host.attribute(&imported, name).ok();
        modules.entry(module.into()).or_default().insert(name.into(), found.clone());
        found
    }

    /// A member of a module of the prelude, or of the prelude itself if `module` is empty.
    pub fn prelude(&mut self, module: &str, name: &str) -> Option<Value> {
        self.member("rpython._prelude.", module, name)
    }

    /// A member of the prelude that the compiler itself names.
    pub fn required(&mut self, module: &str, name: &str) -> Value {
        self.prelude(module, name).unwrap_or_else(|| panic!("the prelude has no {module}.{name}"))
    }

    /// Runs a function of the prelude in the host.
    pub fn ask_prelude(
        &mut self,
        module: &str,
        name: &str,
        args: &[Value],
    ) -> Result<Value, Raised> {
        let function = self.required(module, name);
        self.host.call(&function, args)
    }

    /// Calls a function of a module of the host's agent.
    pub fn ask_agent(&mut self, module: &str, name: &str, args: &[Value]) -> Option<Value> {
        let function = self.member("keelback_agent.", module, name)?;
        self.host.call(&function, args).ok().filter(|answer| *answer != Value::None)
    }

    pub fn builtin(&mut self, name: &str) -> Value {
        let module = if self.is_python3() { "builtins" } else { "__builtin__" };
        self.member("", module, name).unwrap_or(Value::None)
    }

    /// Applies a function of Python's `operator` module.
    pub fn operate(&mut self, operator: &str, args: &[Value]) -> Option<Value> {
        let function = self.member("", "operator", operator)?;
        self.host.call(&function, args).ok()
    }

    /// A string of the dialect's `str` type.
    pub fn string(&self, text: &str) -> Value {
        match self.dialect {
            Dialect::Python2 => Value::Bytes(text.as_bytes().into()),
            Dialect::Python3 => Value::Text(text.chars().map(u32::from).collect()),
        }
    }

    /// What a class or its bases define under this name, and whether that is the prelude's doing.
    pub fn class_member(&mut self, mut class: Handle, name: &str) -> Option<(Value, bool)> {
        loop {
            let Object::Class(info) = &*self.describe(class) else { return None };
            let own = match info.is_builtin {
                true => self.exception_member(&info.name, name),
                false => info.member(name).cloned(),
            };
            if let Some(member) = own {
                return Some((member, info.is_builtin));
            }
            class = *info.bases.first()?;
        }
    }

    fn exception_member(&mut self, class: &Name, name: &str) -> Option<Value> {
        let key = (class.clone(), Name::from(name));
        if !self.exception_members.contains_key(&key) {
            let table = self.prelude("exceptions", "MEMBERS")?;
            let members = self.operate("getitem", &[table, self.string(class)]);
            let member = members.and_then(|all| self.operate("getitem", &[all, self.string(name)]));
            self.exception_members.insert(key.clone(), member);
        }
        self.exception_members[&key].clone()
    }

    /// `getattr(class, name)`, with the stand-ins for methods that are not RPython.
    pub fn class_attribute(&mut self, class: &Value, name: &str) -> Result<Value, Raised> {
        match (class.handle().and_then(|class| self.class_member(class, name)), name) {
            (Some((member, true)), _) => Ok(member),
            (Some((member, _)), _)
                if matches!(self.object(&member).as_deref(), Some(Object::Function(_))) =>
            {
                Ok(member)
            }
            (None, "__init__") => Ok(self.required("objects", "init")),
            (None, "__setattr__") => Ok(self.required("objects", "set_attribute")),
            _ => self.host.attribute(class, name),
        }
    }

    /// What `super(class, ...)` finds, before it is bound.
    pub fn inherited(&mut self, class: &Value, name: &str) -> Option<Value> {
        let args = [class.clone(), self.string(name)];
        if let Some(member) = self.ask_agent("mixins", "inherited", &args) {
            return Some(member);
        }
        let owner = self.ask_agent("mixins", "owner_of", &args[..1])?;
        let Object::Class(info) = &*self.object(&owner)? else { return None };
        let member = info.bases.first().and_then(|&base| self.class_member(base, name));
        let object = self.builtin("object");
        member.map(|(member, _)| member).or_else(|| self.class_attribute(&object, name).ok())
    }

    /// Names a constant that something is wrong with.
    pub fn name_of(&mut self, value: &Value) -> String {
        match self.object(value).as_deref() {
            Some(Object::Function(function)) => format!("`{}`", function.name),
            Some(Object::Class(class)) => format!("`{}`", class.name),
            Some(Object::Builtin { name }) => format!("`{name}`"),
            Some(Object::Frozen { name }) => format!("`{name}`"),
            Some(Object::Opaque { type_name }) => format!("an object of type `{type_name}`"),
            _ => "this object".into(),
        }
    }

    /// Why the host could not give an attribute of a constant.
    pub fn attribute_error(
        &mut self,
        owner: &Value,
        name: &str,
        Raised(why): Raised,
    ) -> Diagnostic {
        let message = match why.starts_with("AttributeError") {
            true => format!("{} has no attribute `{name}`", self.name_of(owner)),
            false => why,
        };
        Diagnostic::error("no-attribute", message)
    }

    /// Whether a module's attribute stands for a global that its functions assign.
    pub fn is_global_cell(&mut self, value: &Value) -> bool {
        let Some(&Object::Instance { class, .. }) = self.object(value).as_deref() else {
            return false;
        };
        self.class_member(class, "_keelback_global_").is_some()
    }

    /// Whether it is a builtin or a function of the library.
    pub fn is_provided(&mut self, callee: &Value) -> bool {
        match self.object(callee).as_deref() {
            Some(Object::Function(function)) => function.is_library,
            object => matches!(object, Some(Object::Builtin { .. })),
        }
    }

    pub fn builtin_name(&mut self, value: &Value) -> Option<Name> {
        match &*self.object(value)? {
            Object::Builtin { name } => Some(name.clone()),
            _ => None,
        }
    }

    /// An attribute that the library has set on a function or a class.
    pub fn mark(&mut self, value: &Value, name: &str) -> Option<Value> {
        match &*self.object(value)? {
            Object::Function(function) => function.mark(name).cloned(),
            Object::Class(class) => class.member(name).cloned(),
            _ => None,
        }
    }

    pub fn intrinsic_name(&mut self, value: &Value) -> Option<String> {
        self.mark(value, "_keelback_intrinsic_")?.to_text()
    }

    /// The bits and signedness of a class such as `r_uint`.
    pub fn sized_int_class(&mut self, value: &Value) -> Option<(u8, bool)> {
        if matches!(*self.object(value)?, Object::Function(_) | Object::Instance { .. }) {
            return None;
        }
        let mark = self.host.attribute(value, "_keelback_int_").ok()?;
        match self.items(&mark)?[..] {
            [Value::Int(bits), Value::Bool(signed)] => Some((bits as u8, signed)),
            _ => None,
        }
    }

    /// The items of a tuple or list.
    pub fn items(&mut self, value: &Value) -> Option<Vec<Value>> {
        match &*self.object(value)? {
            Object::Tuple(items) | Object::List(items) => Some(items.clone()),
            _ => None,
        }
    }

    /// Whether the value is the same at run time as now, all the way down.
    pub fn is_immutable(&mut self, value: &Value) -> bool {
        match self.object(value).as_deref() {
            Some(Object::Tuple(items)) => items.iter().all(|item| self.is_immutable(item)),
            Some(Object::Instance { .. } | Object::List(_) | Object::Record { .. }) => false,
            Some(Object::WeakRef(_)) => false,
            _ => true,
        }
    }

    /// The truth of a constant, unless the program can change it.
    pub fn truth(&mut self, value: &Value) -> Option<bool> {
        Some(match value {
            Value::None => false,
            Value::Bool(value) => *value,
            Value::Int(value) | Value::Sized { value, .. } => *value != 0,
            Value::Float(bits) => f64::from_bits(*bits) != 0.0,
            Value::Bytes(bytes) => !bytes.is_empty(),
            Value::Text(text) => !text.is_empty(),
            Value::Object(handle) => match &*self.describe(*handle) {
                Object::Tuple(items) => !items.is_empty(),
                Object::Instance { .. } | Object::List(_) | Object::Record { .. } => return None,
                _ => self.operate("truth", std::slice::from_ref(value))? == Value::Bool(true),
            },
        })
    }
}

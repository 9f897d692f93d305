//! Functions and bound methods that meet closures, which are instances, become instances too.

use keelback_host::{Handle, Name, Object, Value};
use rustc_hash::FxHashMap;

use crate::calls::Callable;
use crate::engine::Engine;
use crate::*;

#[derive(Default)]
pub struct Wrappers {
    /// The prebuilt instance that stands for each function or class.
    pub functions: FxHashMap<Handle, Value>,
    /// The class that holds the `receiver` of each method.
    pub methods: FxHashMap<Name, ClassId>,
    /// The class that holds each kind of built-in value.
    pub(crate) boxes: FxHashMap<&'static str, ClassId>,
}

impl Engine<'_> {
    /// The class of a callable value, once it is an instance.
    pub fn closure_class(&mut self, ty: Type) -> Option<ClassId> {
        match ty.shape {
            Shape::Instance(class) => {
                let (call, trees) = ("__call__".into(), self.classes.trees(class));
                trees.into_iter().any(|tree| self.member(tree, &call).is_some()).then_some(class)
            }
            Shape::Classes(set) | Shape::Constants(set) => {
                let members = self.types.members(set);
                let classes = members.iter().map(|&member| self.function_class(member));
                let classes = classes.collect::<Option<Vec<_>>>()?;
                Some(self.classes.common_base(&classes))
            }
            Shape::Method(method) => self.method_class(method),
            Shape::Record(_) if self.find_operator(ty, "call").is_some() => self.box_class(ty),
            _ => None,
        }
    }

    fn wrapper(&mut self, maker: &str, argument: Value) -> Option<Value> {
        self.world.ask_prelude("callables", maker, &[argument]).ok()
    }

    fn function_class(&mut self, function: Handle) -> Option<ClassId> {
        if let Object::Frozen { .. } = *self.world.describe(function) {
            return None;
        }
        if let Ok(Callable::Nothing) = self.callable(function) {
            return None;
        }
        if !self.wrappers.functions.contains_key(&function) {
            let wrapper = self.wrapper("wrap_function", Value::Object(function))?;
            self.wrappers.functions.insert(function, wrapper);
        }
        match self.type_of(&self.wrappers.functions[&function].clone()).ok()?.shape {
            Shape::Instance(class) => Some(class),
            _ => None,
        }
    }

    fn method_class(&mut self, method: MethodId) -> Option<ClassId> {
        let (receiver, name) = self.types.method(method);
        if !self.wrappers.methods.contains_key(&name) {
            let class = self.wrapper("method_class", self.world.string(&name))?;
            let class = self.class(class.handle()?).ok()?;
            self.wrappers.methods.insert(name.clone(), class);
        }
        let (class, field) = (self.wrappers.methods[&name], Name::from("receiver"));
        self.instantiate(class, &[field.clone()].into());
        self.assign_attribute(class, &field, receiver);
        Some(class)
    }
}

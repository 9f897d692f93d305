//! Annotations, which are checked where the program states them. They never change a type.

use std::rc::Rc;

use keelback_diagnostics::{Diagnostic, Location};
use keelback_host::{Function, Handle, Name, Value};

use crate::engine::{Engine, Typed};
use crate::*;

/// As `rpython/_prelude/contracts.py` gives it.
#[derive(Debug)]
pub struct Contract {
    spelling: String,
    kind: String,
    class: Option<Handle>,
    parts: Vec<Rc<Contract>>,
}

/// The contracts of a function's parameters, and of `return`.
pub type Signature = Rc<[(Name, Rc<Contract>)]>;

/// A contract that everything stored in a cell must meet, and where it was stated.
pub type Standing = (Rc<Contract>, Option<Location>);

impl Contract {
    /// For an `Iterator[T]` or the like, that of `T`.
    pub fn of_each_item(&self) -> Option<Rc<Contract>> {
        self.parts.first().filter(|_| self.kind == "iterable").cloned()
    }
}

impl Engine<'_> {
    pub fn contract(&mut self, value: &Value) -> Option<Rc<Contract>> {
        let items = self.world.items(value)?;
        let (spelling, kind) = (items.first()?.to_text()?, items.get(1)?.to_text()?);
        let class = items.get(2).and_then(Value::handle).filter(|_| kind == "class");
        let parts = items[2..].iter().filter_map(|part| self.contract(part)).collect();
        Some(Rc::new(Contract { spelling, kind, class, parts }))
    }

    pub fn ask_contracts(&mut self, question: &str, args: &[Value]) -> Value {
        self.world.ask_prelude("contracts", question, args).unwrap_or(Value::None)
    }

    pub fn signature(&mut self, handle: Handle, function: &Function) -> Signature {
        if function.mark("_keelback_annotated_").is_none() {
            return Signature::default();
        }
        if !self.signatures.contains_key(&handle) {
            let pairs = self.ask_contracts("of_function", &[Value::Object(handle)]);
            let pairs = self.world.items(&pairs).unwrap_or_default();
            let entry = |pair: &Value| {
                let pair = self.world.items(pair)?;
                Some((pair[0].to_text()?.into(), self.contract(&pair[1])?))
            };
            let signature = pairs.iter().filter_map(entry).collect();
            self.signatures.insert(handle, signature);
        }
        self.signatures[&handle].clone()
    }

    /// Refuses a type that does not meet the contract. `what` names the value, for the error.
    pub fn expect(
        &mut self,
        ty: Type,
        contract: &Rc<Contract>,
        stated: Option<&Location>,
        what: impl FnOnce(&Self) -> String,
    ) -> Typed<()> {
        let allows_none = |contract: &Contract| matches!(&*contract.kind, "none" | "any");
        let is_met = match ty {
            Type::NONE => {
                allows_none(contract)
                    || contract.kind == "union" && contract.parts.iter().any(|x| allows_none(x))
            }
            _ => self.meets(ty, contract, stated),
        };
        if is_met {
            Ok(())
        } else {
            Err(self.breach(ty, contract, &what(self), stated.cloned()).into())
        }
    }

    pub fn breach(
        &self,
        ty: Type,
        contract: &Contract,
        what: &str,
        stated: Option<Location>,
    ) -> Diagnostic {
        let message = format!("{what} must be `{}`, not {}", contract.spelling, self.describe(ty));
        let error = Diagnostic::error("annotation", message)
            .help("convert the value, or change the annotation");
        match stated.filter(|stated| stated.line != 0) {
            Some(stated) => error.label(stated, "the annotation is here"),
            None => error,
        }
    }

    /// Whether the values besides `None` can meet it. A type may hold `None`, or be a base of the
    /// class wanted, only because inference is coarser than the program.
    pub fn meets(&mut self, ty: Type, contract: &Rc<Contract>, stated: Option<&Location>) -> bool {
        use Shape::*;
        let parts = &contract.parts[..];
        match (&*contract.kind, ty.shape) {
            ("any", _) | (_, Never | Poison) => true,
            _ if self.is_mixed(ty) => true,
            ("union", _) => parts.iter().any(|part| self.meets(ty, part, stated)),
            ("bool", Bool) | ("int" | "float", Bool | Int(_) | Number) | ("float", Float) => true,
            ("bool", Int(int)) => int.may_be_bool,
            ("str", _) => ty.alphabet() == Some(Alphabet::Text) || self.is_plain_value(ty),
            ("bytes", _) => {
                ty.alphabet() == Some(Alphabet::Bytes) || &*self.types.kind(ty) == "bytearrays"
            }
            ("tuple", Tuple(tuple)) => {
                let items = self.types.items(tuple);
                parts.is_empty()
                    || parts.len() == items.len()
                        && items
                            .iter()
                            .zip(parts)
                            .all(|(&item, part)| self.meets(item, part, stated))
            }
            ("int" | "float" | "tuple" | "long_tuple", Instance(_)) => self.is_plain_value(ty),
            ("tuple", List(_)) => self.types.is_long_tuple(ty),
            ("iterable" | "long_tuple", Tuple(tuple)) => {
                self.types.items(tuple).iter().all(|&item| self.meets(item, &parts[0], stated))
            }
            ("long_tuple", List(_)) if !self.types.is_long_tuple(ty) => false,
            ("iterable" | "long_tuple", List(items)) => {
                let item = self.read(items);
                self.meets(item, &parts[0], stated)
            }
            ("iterable", shape) => !shape.is_numeric(),
            ("list", List(items)) if !self.types.is_long_tuple(ty) => {
                parts.first().is_none_or(|part| self.impose(items, part, stated))
            }
            ("dict" | "set", Record(record))
                if self.types.record(record).kind.starts_with(&contract.kind) =>
            {
                ["_keys", "_values"].into_iter().zip(parts).all(|(slot, part)| {
                    let slot = self.types.slot(record, &slot.into());
                    let List(items) = self.read(slot).shape else { return true };
                    self.impose(items, part, stated)
                })
            }
            ("class", Instance(class)) => {
                let Some(Ok(wanted)) = contract.class.map(|wanted| self.class(wanted)) else {
                    return true;
                };
                if self.is_outside_tree(wanted) {
                    return true;
                }
                let (classes, copies) = (&self.classes, &self.copies);
                classes
                    .trees(class)
                    .into_iter()
                    .map(|tree| copies.original(tree))
                    .any(|x| classes.extends(x, wanted) || classes.extends(wanted, x))
            }
            // A frozen object, or something that the library models.
            ("class", Constants(_) | Record(_)) => true,
            _ => false,
        }
    }

    /// Makes the contract hold for all that the cell gets from now on, if it does so far.
    pub fn impose(
        &mut self,
        cell: CellId,
        contract: &Rc<Contract>,
        stated: Option<&Location>,
    ) -> bool {
        if self
            .types
            .cell(cell)
            .contract
            .as_ref()
            .is_some_and(|(known, _)| known.spelling == contract.spelling)
        {
            return true;
        }
        let is_met = self.meets(self.types.held_by(cell), contract, stated);
        if is_met {
            self.types.cell_mut(cell).contract.get_or_insert((contract.clone(), stated.cloned()));
        }
        is_met
    }
}

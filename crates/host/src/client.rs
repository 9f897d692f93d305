//! The [`Host`] that asks a real Python, and remembers its answers.

use std::ffi::OsStr;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use keelback_diagnostics::Diagnostic;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

use crate::marshal::{self, Encode};
use crate::process::{Process, SUPPORTED};
use crate::{Dialect, Handle, Host, Object, Raised, Value, syntax};

/// The process ends when this is dropped, or when the thread that started it ends.
pub struct Python {
    process: Process,
    dialect: Dialect,
    pub(crate) entry_point: Option<Handle>,
    /// Why the conversation broke off.
    failure: Option<String>,
    /// Whether [`Python::while_alive`] is running.
    unwinds: bool,
    /// The descriptions that have been given out, and those that cannot go stale, by handle.
    objects: Vec<Option<Rc<Object>>>,
    /// Mutable objects that were described unasked. Running the program's code may change them.
    ahead: FxHashMap<Handle, Object>,
    bodies: FxHashMap<Handle, Result<Rc<syntax::Body>, Raised>>,
    /// By the question, as it was sent.
    values: FxHashMap<Vec<u8>, Result<Value, Raised>>,
}

impl Python {
    pub fn start(python: &OsStr) -> Result<Python, Diagnostic> {
        Python::greet(Process::spawn(python)?, python)
    }

    /// Talks over standard input, a socket, to an agent that a test has forked from itself.
    pub fn attach() -> Result<Python, Diagnostic> {
        Python::greet(Process::attach()?, OsStr::new("standard input"))
    }

    fn greet(mut process: Process, python: &OsStr) -> Result<Python, Diagnostic> {
        let greeting = process.receive().ok();
        let version = greeting.and_then(|bytes| marshal::from_bytes::<(u32, u32)>(&bytes).ok());
        let dialect = match version {
            Some((2, 7)) => Dialect::Python2,
            Some((3, 9..)) => Dialect::Python3,
            _ => {
                let name = python.display();
                let message = match version {
                    Some((major, minor)) => format!("`{name}` is Python {major}.{minor}"),
                    None => format!("`{name}` did not start as a Python"),
                };
                return Err(Diagnostic::error("unsupported-python", message).help(SUPPORTED));
            }
        };
        Ok(Python {
            process,
            dialect,
            entry_point: None,
            failure: None,
            unwinds: false,
            objects: Vec::new(),
            ahead: FxHashMap::default(),
            bodies: FxHashMap::default(),
            values: FxHashMap::default(),
        })
    }

    /// The text of a file that a location names, which may be source that the program compiled.
    pub fn source(&mut self, file: &str) -> Option<String> {
        self.ask("source", &[&file]).ok().flatten()
    }

    /// A warning for each `JitDriver` that was made and that inference has not met.
    pub fn unreached_drivers(&mut self) -> Vec<Diagnostic> {
        let drivers: Vec<(String, String, u32)> =
            self.ask("unreached_drivers", &[]).unwrap_or_default();
        let warn = |(name, file, line): (String, String, u32)| {
            let message = format!("the merge point of the driver `{name}` is never reached");
            let location =
                keelback_diagnostics::Location { file: file.into(), line, column: 0, width: 0 };
            Diagnostic::warning("missing-merge-point", message).at(location)
        };
        drivers.into_iter().map(warn).collect()
    }

    /// Abandons `work` at once if the process dies, so that it never sees a meaningless answer.
    pub fn while_alive<T>(&mut self, work: impl FnOnce(&mut Python) -> T) -> Result<T, Diagnostic> {
        self.unwinds = true;
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
        self.unwinds = false;
        match &self.failure {
            Some(message) => Err(Diagnostic::error("host-died", message)),
            None => Ok(outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))),
        }
    }

    pub(crate) fn ask<T: DeserializeOwned>(
        &mut self,
        name: &str,
        args: &[&dyn Encode],
    ) -> Result<T, Raised> {
        self.converse(&marshal::question(self.dialect, name, args))
    }

    fn converse<T: DeserializeOwned>(&mut self, question: &[u8]) -> Result<T, Raised> {
        if let Some(failure) = &self.failure {
            return Err(Raised(failure.clone()));
        }
        self.exchange(question).unwrap_or_else(|error| {
            let failure = match self.process.stop() {
                Ok(status) if error.is::<std::io::Error>() => {
                    format!("the host Python stopped unexpectedly ({status})")
                }
                _ => format!("the host Python gave an unreadable answer: {error}"),
            };
            self.failure = Some(failure.clone());
            if self.unwinds {
                panic::resume_unwind(Box::new(()));
            }
            Err(Raised(failure))
        })
    }

    fn exchange<T: DeserializeOwned>(
        &mut self,
        question: &[u8],
    ) -> Result<Result<T, Raised>, Box<dyn std::error::Error>> {
        self.process.send(question)?;
        let answer: Result<T, String> = marshal::from_bytes(&self.process.receive()?)?;
        let (ran_program, descriptions): (bool, Vec<(Handle, Object)>) =
            marshal::from_bytes(&self.process.receive()?)?;
        if ran_program && !self.ahead.is_empty() {
            self.ahead = FxHashMap::default();
        }
        for (handle, object) in descriptions {
            match object {
                Object::Instance { .. } | Object::List(_) | Object::Record { .. } => {
                    self.ahead.insert(handle, object);
                }
                _ => *self.slot(handle) = Some(Rc::new(object)),
            }
        }
        Ok(answer.map_err(Raised))
    }

    fn slot(&mut self, handle: Handle) -> &mut Option<Rc<Object>> {
        let index = handle.0 as usize;
        if index >= self.objects.len() {
            self.objects.resize(index + 1, None);
        }
        &mut self.objects[index]
    }

    fn value(&mut self, name: &str, args: &[&dyn Encode]) -> Result<Value, Raised> {
        let question = marshal::question(self.dialect, name, args);
        if let Some(answer) = self.values.get(&question) {
            return answer.clone();
        }
        let answer = self.converse(&question);
        self.values.insert(question, answer.clone());
        answer
    }
}

impl Host for Python {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn entry_point(&self) -> Handle {
        self.entry_point.expect("the target is loaded before the front end runs")
    }

    fn describe(&mut self, handle: Handle) -> Rc<Object> {
        if let Some(object) = self.slot(handle) {
            return object.clone();
        }
        let object = self.ahead.remove(&handle).unwrap_or_else(|| {
            self.ask("describe", &[&handle.0]).unwrap_or_else(|Raised(error)| Object::Opaque {
                type_name: format!("object whose inspection raised {error}"),
            })
        });
        self.slot(handle).insert(Rc::new(object)).clone()
    }

    fn body(&mut self, function: Handle) -> Result<Rc<syntax::Body>, Raised> {
        if !self.bodies.contains_key(&function) {
            let body = self.ask("body", &[&function.0]).map(Rc::new);
            self.bodies.insert(function, body);
        }
        self.bodies[&function].clone()
    }

    fn attribute(&mut self, object: &Value, name: &str) -> Result<Value, Raised> {
        self.value("attribute", &[object, &name])
    }

    fn call(&mut self, callable: &Value, args: &[Value]) -> Result<Value, Raised> {
        self.value("call", &[callable, &args])
    }

    fn module(&mut self, name: &str) -> Result<Value, Raised> {
        self.value("module", &[&name])
    }

    fn import(&mut self, function: Handle, import: &syntax::Import) -> Result<Value, Raised> {
        let syntax::Import { module, level, member } = import;
        self.value("import", &[&function.0, &module.as_str(), level, &member.as_deref()])
    }

    fn tuple(&mut self, items: &[Value]) -> Value {
        // Only a dead process fails here, and then no value matters.
        self.value("tuple", &[&items]).unwrap_or(Value::None)
    }
}

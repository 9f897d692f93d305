//! Writes modules and functions as text.

use std::fmt::{self, Display, Formatter};

use super::names::quote;
use super::*;

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let names = Names::of(self);
        let mut printer = Printer::new(self, &names, f);
        printer.declarations();
        for id in self.functions.keys() {
            if !printer.out.is_empty() {
                printer.text("\n");
            }
            printer.function(id);
        }
        f.write_str(&printer.out)
    }
}

impl Module {
    /// The text of one function.
    pub fn display(&self, function: FuncId) -> impl Display {
        self.display_all(vec![function])
    }

    /// The text of some functions, with no declarations.
    pub fn display_all(&self, functions: Vec<FuncId>) -> impl Display {
        fmt::from_fn(move |f| {
            let names = Names::of(self);
            let mut printer = Printer::new(self, &names, f);
            printer.separated("\n", &functions, |printer, &id| printer.function(id));
            f.write_str(&printer.out)
        })
    }
}

/// The lines of a module's functions one by one, for tools that lay them out themselves.
pub struct Listing<'a> {
    module: &'a Module,
    names: Names,
}

impl<'a> Listing<'a> {
    pub fn new(module: &'a Module) -> Listing<'a> {
        Listing { module, names: Names::of(module) }
    }

    fn line(&self, write: impl FnOnce(&mut Printer)) -> String {
        let mut printer = Printer {
            module: self.module,
            names: &self.names,
            positions: false,
            out: String::new(),
        };
        write(&mut printer);
        printer.out
    }

    pub fn header(&self, function: FuncId) -> String {
        self.line(|printer| printer.header(function))
    }

    pub fn label(&self, function: &Function, block: BlockId) -> String {
        self.line(|printer| printer.label(function, block))
    }

    pub fn inst(&self, function: &Function, inst: &Inst) -> String {
        self.line(|printer| _ = printer.inst(function, inst))
    }

    pub fn exit(&self, exit: &Exit) -> String {
        self.line(|printer| _ = printer.exit(exit))
    }
}

struct Printer<'a> {
    module: &'a Module,
    names: &'a Names,
    positions: bool,
    out: String,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, names: &'a Names, f: &Formatter) -> Self {
        Printer { module, names, positions: f.alternate(), out: String::new() }
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    fn put(&mut self, item: impl Immediate) -> &mut Self {
        item.write(self.names, &mut self.out);
        self
    }

    fn optional(&mut self, before: &str, item: Option<impl Immediate>) -> &mut Self {
        match item {
            Some(item) => self.text(before).put(item),
            None => self,
        }
    }

    fn word(&mut self, word: Option<&str>) {
        if let Some(word) = word {
            self.text(" ").text(word);
        }
    }

    fn flags<T>(&mut self, flags: &[Flag<T>], mut source: T) {
        for (word, flag) in flags {
            self.word(flag(&mut source).then_some(word));
        }
    }

    fn separated<T, R>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> R,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            write(self.text(if index == 0 { "" } else { separator }), item);
        }
        self
    }

    fn operands(&mut self, operands: &[Operand]) -> &mut Self {
        self.separated(", ", operands, |this, &operand| _ = this.put(operand))
    }

    fn list(&mut self, before: &str, items: &[impl Immediate + Copy]) -> &mut Self {
        self.text(before).separated(", ", items, |this, &item| _ = this.put(item)).text(")")
    }

    fn strings(&mut self, before: &str, strings: &[String]) {
        self.text(before).separated(", ", strings, |this, it| _ = this.text(&quote(it))).text(")");
    }

    fn declarations(&mut self) {
        let module = self.module;
        for (id, ty) in module.types.iter().skip(Module::default().types.len()) {
            self.ty(id, ty);
        }
        for (id, object) in &module.objects {
            self.object(id, object);
        }
        for (id, table) in &module.tables {
            self.text("table ").put(id).text(" from ").put(table.first).text(" = [");
            match &table.entries {
                Entries::Constants(constants) => self.operands(constants),
                Entries::Functions(entries) => {
                    self.separated(", ", entries, |this, entry| match *entry {
                        Some(function) => _ = this.put(function),
                        None => _ = this.text("_"),
                    })
                }
            };
            self.text("]\n");
        }
        for (id, driver) in &module.drivers {
            self.driver(id, driver);
        }
        for (id, at) in module.positions.iter().skip(if self.positions { 1 } else { usize::MAX }) {
            let (file, function) = (quote(&*at.file), quote(&*at.function));
            self.text(&format!("position {id} = {file} {function} {} {}", at.line, at.column));
            self.optional(" at ", at.inlined_at).text("\n");
        }
        if let Some(entry) = module.entry {
            self.text("entry ").put(entry).text("\n");
        }
        for &callback in &module.c.callbacks {
            self.text("callback ").put(callback).text("\n");
        }
        if let Some(exception) = module.stack_overflow {
            self.text("stack_overflow ").put(exception).text("\n");
        }
        if let Some(jit) = &module.jit {
            self.text("jit ").text(&quote(&jit.blob)).list(" exports(", &jit.exports);
            self.list(" fields(", &jit.stored_fields)
                .list(" arrays(", &jit.stored_arrays)
                .text("\n");
        }
    }

    fn ty(&mut self, id: TypeId, ty: &Type) {
        match &ty.shape {
            Shape::Struct { base, fields, finalizer, .. } => {
                let space = if fields.is_empty() { "" } else { " " };
                self.text("struct ").put(id).optional(": ", *base).text(" {").text(space);
                self.separated(", ", fields, |this, &id| {
                    let Field { storage, hints, .. } = this.module.fields[id];
                    this.text(&this.names.fields[id.index()].1).text(": ").put(storage);
                    this.word(spelling(MUTABILITY, hints.mutability));
                    this.flags(FIELD_HINTS, hints);
                });
                self.text(space).text("}").optional(" finalizer ", *finalizer);
            }
            Shape::Array { item, immutable } => {
                self.text("array ").put(id).text(" of ").put(*item);
                self.word(immutable.then_some("immutable"));
            }
        }
        self.text("\n");
    }

    fn object(&mut self, id: ObjectId, object: &Object) {
        self.text("object ").put(id).text(" = ").put(object.ty);
        match &object.contents {
            Contents::Fields(fields) if fields.is_empty() => self.text(" {}"),
            Contents::Fields(fields) => self
                .text(" { ")
                .separated(", ", fields, |this, &(field, value)| {
                    this.put(field).text(": ").put(value);
                })
                .text(" }"),
            Contents::Items(items) => self.text(" [").operands(items).text("]"),
            Contents::Bytes(bytes) => self.text(" ").text(&quote(bytes)),
        };
        self.text("\n");
    }

    fn driver(&mut self, id: DriverId, driver: &Driver) {
        self.text("driver ").put(id).strings(" greens(", &driver.greens);
        if let Some(reds) = &driver.reds {
            self.strings(" reds(", reds);
        }
        self.optional(" virtualizable ", driver.virtualizable.map(|index| index as i64));
        self.word(driver.is_recursive.then_some("recursive"));
        self.optional(" location ", driver.get_printable_location);
        self.optional(" unroll ", driver.should_unroll_one_iteration);
        self.optional(" never_inline ", driver.can_never_inline);
        self.optional(" confirm ", driver.confirm_enter_jit);
        for &index in &driver.string_greens {
            self.text(" string ").put(index as i64);
        }
        self.text("\n");
    }

    fn function(&mut self, id: FuncId) {
        let function = &self.module.functions[id];
        self.header(id);
        self.text(" {\n");
        for (id, block) in &function.blocks {
            if id != function.entry() {
                self.label(function, id);
                self.text(":\n");
            }
            for inst in &block.insts {
                self.text("    ").inst(function, inst).end_line(inst.pos);
            }
            self.text("    ").exit(&block.exit).end_line(block.exit_pos);
        }
        self.text("}\n");
    }

    fn header(&mut self, id: FuncId) {
        let function = &self.module.functions[id];
        let attributes = &function.attributes;
        self.text("fn ").put(id).params(function, function.params());
        self.optional(" -> ", function.result).word(spelling(INLINE, attributes.inline));
        self.flags(ATTRIBUTES, attributes.clone());
        self.word(attributes.role.as_ref().map(|role| format!("role {}", quote(role))).as_deref());
    }

    fn label(&mut self, function: &Function, id: BlockId) {
        self.text(&id.to_string());
        if !function.blocks[id].params.is_empty() {
            self.params(function, &function.blocks[id].params);
        }
    }

    fn inst(&mut self, function: &Function, inst: &Inst) -> &mut Self {
        self.result(inst.result);
        inst.op.write(self.names, &mut self.out);
        self.text(if inst.args.is_empty() { "" } else { " " });
        let free = inst.result.filter(|_| inst.op.has_free_result());
        self.operands(&inst.args).optional(" -> ", free.map(|it| function.values[it]))
    }

    fn params(&mut self, function: &Function, params: &[Value]) {
        self.text("(").separated(", ", params, |this, &param| {
            this.put(Operand::Var(param)).text(": ").put(function.values[param]);
        });
        self.text(")");
    }

    fn result(&mut self, result: Option<Value>) -> &mut Self {
        self.text(&result.map(|result| format!("{result} = ")).unwrap_or_default())
    }

    fn end_line(&mut self, pos: PosId) {
        let shown = self.positions && pos != PosId::UNKNOWN;
        self.optional(" ; ", shown.then_some(pos)).text("\n");
    }

    fn edge(&mut self, edge: &Edge) {
        self.text(&edge.target.to_string());
        if !edge.args.is_empty() {
            self.text("(").operands(&edge.args).text(")");
        }
    }

    fn exit(&mut self, exit: &Exit) -> &mut Self {
        self.result(exit.defines());
        match exit {
            Exit::Jump(_) => self.text("jump "),
            Exit::Branch { condition, .. } => self.text("branch ").put(*condition).text(", "),
            Exit::Switch { value, cases, default } => {
                self.text("switch ").put(*value);
                for (case, edge) in cases {
                    self.text(", ").put(*case).text(": ").edge(edge);
                }
                self.text(", default: ").edge(default);
                return self;
            }
            Exit::Checked { op, args, .. } => {
                let name = spelling(CHECKED, *op).unwrap_or_default();
                self.text(name).text(" ").operands(args).text(", ")
            }
            Exit::Catch { .. } => self.text("catch "),
            Exit::Return(value) => self.text("return").optional(" ", *value),
            Exit::Raise(exception) => self.text("raise ").put(*exception),
            Exit::Trap(failure, operand) => {
                let operand = (*operand != Operand::Null).then_some(*operand);
                self.text("trap ").put(*failure).optional(" ", operand)
            }
        };
        self.separated(", ", exit.edges(), Self::edge)
    }
}

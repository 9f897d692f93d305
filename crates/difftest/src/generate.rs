//! Expands the grammar into a program: some functions, each of which may call those before it.

use std::collections::HashMap;
use std::fmt::Write;

use fastrand::Rng;

use crate::Host;
use crate::features::{Checks, Features};
use crate::grammar::{Piece, Rule};
use crate::program::{Program, part};

const RUN: &str = include_str!("python/run.py");
/// How often a loop is taken to repeat, and about how many operations one call may run.
const REPEATS: u32 = 5;
const BUDGET: u32 = 1500;
const DECORATORS: [&str; 8] = [
    "",
    "@jit.unroll_safe\n",
    "@jit.unroll_safe\n",
    "@jit.unroll_safe\n@dont_inline\n",
    "@jit.unroll_safe\n@dont_inline\n",
    "@jit.dont_look_inside\n",
    "@always_inline\n",
    "@specialize.call_location()\n",
];

pub fn generate(seed: u64, host: Host) -> Program {
    let mut rng = Rng::with_seed(seed);
    let features = Features::choose(&mut rng, host);
    let mut handlers = String::new();
    if features.checks == Checks::AreHandled {
        for (number, check) in host.checks().iter().enumerate() {
            write!(handlers, "        except {check}:\n            note({number})\n").unwrap();
        }
    }
    let mut generator = Generator {
        rng,
        features,
        functions: Vec::new(),
        method_cost: None,
        prebuilt_count: 0,
        body: Body::default(),
        text: String::new(),
    };
    generator.functions();
    let run = RUN.replace("        # The handlers of failed checks\n", &handlers);
    Program { seed, marked: run + &generator.text }
}

#[derive(Clone, Default)]
struct Function {
    name: String,
    params: Vec<&'static str>,
    result: &'static str,
    cost: u32,
}

#[derive(Clone)]
struct Variable {
    name: String,
    kind: &'static str,
}

/// The function that is being written.
#[derive(Default)]
struct Body {
    function: Function,
    /// How many more calls of itself it may have.
    recursions_left: u32,
    /// The parameters, then the locals, which are all assigned on entry.
    variables: Vec<Variable>,
    /// The names that loops and handlers bind. Nothing assigns them.
    bound: Vec<Variable>,
    names_made: u32,
    indent: usize,
    loop_depth: u32,
    /// Whether `break` has a loop to leave.
    in_loop: bool,
}

struct Generator {
    rng: Rng,
    features: Features,
    functions: Vec<Function>,
    /// Known once the methods have been written.
    method_cost: Option<u32>,
    prebuilt_count: u32,
    body: Body,
    text: String,
}

impl Generator {
    fn functions(&mut self) {
        if self.rng.bool() {
            self.random_function();
        }
        if self.rng.u32(0..4) == 0 {
            let methods = ["visit_base", "visit_left"]
                .map(|name| self.function(name.into(), vec!["obj", "int"], "int", 1).cost);
            self.method_cost = methods.into_iter().max();
        } else {
            self.random_function();
        }
        self.function("step".into(), vec!["int", "int", "obj"], "obj", 4);
    }

    fn random_function(&mut self) {
        let params = (0..self.rng.u32(1..4)).map(|_| self.random_type()).collect();
        let result = if self.rng.u32(0..6) == 0 { "generator" } else { self.random_type() };
        let function = self.function(format!("f{}", self.functions.len()), params, result, 2);
        self.functions.push(function);
    }

    fn random_type(&mut self) -> &'static str {
        self.features.types[self.rng.usize(0..self.features.types.len())]
    }

    fn function(
        &mut self,
        name: String,
        params: Vec<&'static str>,
        result: &'static str,
        length: u32,
    ) -> Function {
        let named =
            params.iter().enumerate().map(|(n, kind)| Variable { name: format!("p{n}"), kind });
        let variables: Vec<_> = named.collect();
        let mut declared: Vec<_> = variables.iter().map(|it| it.name.clone()).collect();
        let is_recursive = name.starts_with('f') && result != "generator" && self.rng.u8(..4) == 0;
        let decorator = match result {
            "generator" => "",
            _ if name == "step" || is_recursive => DECORATORS[1],
            _ => DECORATORS[self.rng.usize(0..DECORATORS.len())],
        };
        self.body = Body {
            function: Function { name: name.clone(), params, result, cost: 0 },
            recursions_left: if is_recursive { 2 } else { 0 },
            variables,
            indent: 1,
            ..Body::default()
        };
        let calls = if name == "step" { self.calls_of_all() } else { String::new() };
        let statements = calls + &self.statements(length, 2) + &self.shown_variables();
        let last = match result {
            "generator" => format!("yield {}", self.expression("int", 1)),
            _ => format!("return {}", self.placeholder("result", 1)),
        };
        let locals = self.body.variables.split_off(declared.len());
        if is_recursive {
            declared.push("depth=2".into());
            self.body.function.cost *= 7;
        }
        let mut text = format!("\n\n{}def {name}({}):", part("", decorator), declared.join(", "));
        for Variable { name, kind } in locals {
            let value = part(self.features.simplest(kind), &self.first_value(kind));
            text += &part("", &format!("\n    {name} = {value}"));
        }
        self.text += &format!("{text}{statements}\n    {last}\n");
        self.body.function.clone()
    }

    /// A leaf, or a global that holds one and so keeps its changes from call to call.
    fn first_value(&mut self, kind: &str) -> String {
        let leaf = self.choose(kind, |rule| rule.has("leaf")).template.clone();
        let is_local = self.features.show(kind).is_some_and(|rule| rule.has("local"));
        if is_local || self.rng.u8(..6) != 0 {
            return leaf;
        }
        self.prebuilt_count += 1;
        let name = format!("PREBUILT{}", self.prebuilt_count);
        self.text += &part("", &format!("\n\n{name} = {leaf}\n"));
        name
    }

    /// Without these, most of a program would never run.
    fn calls_of_all(&mut self) -> String {
        let mut text = String::new();
        if self.method_cost.is_some() {
            text += &part("", "\n    note(p2.visit(p0))");
        }
        for index in 0..self.functions.len() {
            let statement = match (self.functions[index].result, self.call_of(index, 1)) {
                ("generator", call) => format!("for number in {call}: note(number)"),
                (result, call) => format!("{} = {call}", self.assignable(result)),
            };
            text += &part("", &format!("\n    {statement}"));
        }
        text
    }

    /// Without these, most wrong values would go unseen. A few are left for the optimiser to drop.
    fn shown_variables(&mut self) -> String {
        let shown = self.body.variables.iter().filter(|_| self.rng.u32(0..8) != 0);
        let lines = shown.map(|Variable { name, kind }| {
            let show = self.features.show(kind).expect("variables can have the type");
            part("", &format!("\n    {}", show.template.replace('#', name)))
        });
        lines.collect()
    }

    fn statements(&mut self, most: u32, depth: u32) -> String {
        let newline = format!("\n{}", "    ".repeat(self.body.indent));
        let mut text = String::new();
        for index in 0..self.rng.u32(most.div_ceil(2)..=most) {
            let statement = self.statement(depth);
            text += &match index {
                0 => newline.clone() + &part("pass", &statement),
                _ => part("", &(newline.clone() + &statement)),
            };
        }
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        let fits =
            |rule: &Rule| depth > 0 || !rule.pieces().any(|it| matches!(it.word, "block" | "case"));
        let favourite = self.features.favourites[self.rng.usize(..self.features.favourites.len())];
        if self.rng.bool() || !fits(favourite) || !self.allows(favourite) {
            let rule = self.choose("stmt", fits);
            return self.expand(rule, depth);
        }
        if favourite.head == "stmt" {
            return self.expand(favourite, depth);
        }
        let kind = &favourite.head;
        let value = part(self.features.simplest(kind), &self.expand(favourite, 1));
        format!("{} = {}", self.assignable(kind), self.bounded(kind, value))
    }

    /// Strings must not grow from call to call.
    fn bounded(&self, kind: &str, value: String) -> String {
        let grows = self.features.show(kind).is_some_and(|rule| rule.has("grows"));
        if grows { value + "[:40]" } else { value }
    }

    fn expression(&mut self, kind: &'static str, depth: u32) -> String {
        self.spend(1);
        let has_variables = self.features.show(kind).is_some();
        let text = if has_variables && (depth == 0 || self.rng.u32(0..3) == 0) {
            match self.rng.u32(0..4) {
                0 => self.choose(kind, |rule| rule.has("leaf")).template.clone(),
                _ => self.readable(kind),
            }
        } else {
            let rule = self.choose(kind, |rule| !rule.has("leaf"));
            self.expand(rule, depth.saturating_sub(1))
        };
        part(self.features.simplest(kind), &text)
    }

    fn choose(&mut self, head: &str, wanted: impl Fn(&Rule) -> bool) -> &'static Rule {
        let rules = self.features.rules(head).iter();
        let fitting: Vec<_> = rules.filter(|(it, _)| wanted(it) && self.allows(it)).collect();
        let mut left = self.rng.f64() * fitting.iter().map(|(_, weight)| weight).sum::<f64>();
        let chosen = fitting.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        chosen.unwrap_or(&fitting[0]).0
    }

    fn allows(&self, rule: &Rule) -> bool {
        let is_generator = self.body.function.result == "generator";
        let conditions = [
            ("loop", self.body.loop_depth < 2),
            ("inloop", self.body.in_loop),
            ("method", self.method_cost.is_some_and(|cost| self.affords(cost))),
            ("recursive", self.body.recursions_left > 0 && self.body.loop_depth == 0),
            ("plain", !is_generator),
            ("yields", is_generator),
        ];
        conditions.iter().all(|&(flag, holds)| holds || !rule.has(flag))
    }

    fn affords(&self, cost: u32) -> bool {
        self.body.function.cost + cost * REPEATS.pow(self.body.loop_depth) < BUDGET
    }

    fn spend(&mut self, cost: u32) {
        self.body.function.cost += cost * REPEATS.pow(self.body.loop_depth);
    }

    fn expand(&mut self, rule: &'static Rule, depth: u32) -> String {
        if rule.has("method") {
            self.spend(self.method_cost.unwrap_or(0));
        }
        let mut names: HashMap<(&str, &str), String> = HashMap::new();
        let mut bound = Vec::new();
        for (letter, kind) in rule.bindings() {
            self.body.names_made += 1;
            let name = format!("{letter}{}", self.body.names_made);
            names.insert(("#", letter), name.clone());
            bound.push(Variable { name, kind });
        }
        let newline = format!("\n{}", "    ".repeat(self.body.indent));
        let operand_depth = if rule.head == "stmt" { 2 } else { depth };
        let may_keep_operands = !matches!(&*rule.head, "int" | "bool" | "float" | "str" | "bytes");
        let mut expanded = String::new();
        for Piece { text, sigil, word } in rule.pieces() {
            expanded += &text.replace('\n', &newline);
            expanded += &match (sigil, word) {
                ("" | "#", _) => {
                    names.get(&(sigil, word)).cloned().unwrap_or_else(|| [sigil, word].concat())
                }
                ("@", "result") => self.assignable(self.body.function.result),
                ("@" | "@@", _) => {
                    names.entry((sigil, word)).or_insert_with(|| self.assignable(word)).clone()
                }
                ("$", "block") => self.inside(rule, &bound, |it| it.block(rule, 1, depth - 1)),
                ("$", "case") => self.block(rule, 2, 0),
                ("$", "call") => {
                    self.call(&rule.head, depth).unwrap_or_else(|| self.readable(&rule.head))
                }
                ("$", _) if may_keep_operands => {
                    let operand = self.placeholder(word, operand_depth);
                    self.bounded(word, operand)
                }
                ("$", _) => self.placeholder(word, operand_depth),
                _ => self.inside(rule, &bound, |it| it.expression(word, operand_depth)),
            };
        }
        expanded
    }

    fn placeholder(&mut self, word: &'static str, depth: u32) -> String {
        match word {
            "result" => {
                let value = self.expression(self.body.function.result, depth);
                self.bounded(self.body.function.result, value)
            }
            "again" => {
                self.body.recursions_left -= 1;
                let Function { name, params, .. } = self.body.function.clone();
                format!("{name}({}, depth=depth - 1)", self.arguments(&params, 1))
            }
            "generator" => self.call(word, 1).unwrap_or_else(|| "range(2)".into()),
            _ => self.expression(word, depth),
        }
    }

    /// Writes what sees the rule's bound names.
    fn inside(
        &mut self,
        rule: &Rule,
        bound: &[Variable],
        write: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let outside = (self.body.bound.len(), self.body.loop_depth);
        self.body.bound.extend_from_slice(bound);
        self.body.loop_depth += u32::from(rule.has("loop"));
        let text = write(self);
        self.body.bound.truncate(outside.0);
        self.body.loop_depth = outside.1;
        text
    }

    fn block(&mut self, rule: &Rule, indent: usize, depth: u32) -> String {
        let was_in_loop = self.body.in_loop;
        self.body.in_loop |= rule.has("loop");
        self.body.indent += indent;
        let text = self.statements(if indent == 1 { 2 } else { 1 }, depth);
        self.body.indent -= indent;
        self.body.in_loop = was_in_loop;
        text
    }

    fn call(&mut self, result: &str, depth: u32) -> Option<String> {
        let fits = |it: &Function| it.result == result && self.affords(it.cost);
        let fitting: Vec<_> =
            (0..self.functions.len()).filter(|&it| fits(&self.functions[it])).collect();
        let index = self.rng.choice(fitting)?;
        Some(self.call_of(index, depth))
    }

    fn call_of(&mut self, index: usize, depth: u32) -> String {
        let Function { name, params, cost, .. } = self.functions[index].clone();
        self.spend(cost);
        format!("{name}({})", self.arguments(&params, depth))
    }

    fn arguments(&mut self, params: &[&'static str], depth: u32) -> String {
        let first_keyword = self.rng.usize(0..8);
        let arguments = params.iter().enumerate().map(|(index, kind)| {
            let keyword = if index >= first_keyword { format!("p{index}=") } else { String::new() };
            keyword + &self.expression(kind, depth)
        });
        arguments.collect::<Vec<_>>().join(", ")
    }

    fn readable(&mut self, kind: &'static str) -> String {
        let bound: Vec<_> = self.body.bound.iter().filter(|it| it.kind == kind).collect();
        match self.rng.choice(bound) {
            Some(variable) if self.rng.bool() => variable.name.clone(),
            _ => self.assignable(kind),
        }
    }

    fn assignable(&mut self, kind: &'static str) -> String {
        let existing: Vec<_> = self.body.variables.iter().filter(|it| it.kind == kind).collect();
        let is_new = self.rng.usize(0..=3 * existing.len().pow(2)) == 0;
        if let Some(variable) = self.rng.choice(existing).filter(|_| !is_new) {
            return variable.name.clone();
        }
        let name = format!("{kind}{}", self.body.variables.len());
        self.body.variables.push(Variable { name: name.clone(), kind });
        name
    }
}

//! Expands the grammar into a program: some functions, each of which may call those before it.

use std::collections::HashMap;
use std::fmt::Write;

use fastrand::Rng;

use crate::grammar::{Rule, TYPES, rules};
use crate::program::{Program, part};

const SKELETON: &str = include_str!("skeleton.py");
const CHECKS: [&str; 7] = [
    "IndexError",
    "KeyError",
    "OverflowError",
    "ZeroDivisionError",
    "AttributeError",
    "ValueError",
    "AssertionError",
];
/// How often a loop is taken to repeat, and about how many operations one call may run.
const REPEATS: u32 = 5;
const BUDGET: u32 = 1500;

pub fn generate(seed: u64, is_python_3: bool) -> Program {
    let mut rng = Rng::with_seed(seed);
    // The others have no handler for a failed check, so their checks are traps.
    let is_risky = rng.bool();
    let mut generator = Generator {
        rng,
        is_python_3,
        is_risky,
        functions: Vec::new(),
        method_cost: None,
        body: Body::default(),
        text: String::new(),
    };
    generator.functions();
    let mut handlers = String::new();
    for (number, check) in CHECKS.iter().enumerate().filter(|_| is_risky) {
        write!(handlers, "        except {check}:\n            note({number})\n").unwrap();
    }
    let skeleton = SKELETON.replace("        # The handlers of failed checks\n", &handlers);
    Program { seed, marked: skeleton + &generator.text }
}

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
    result: &'static str,
    /// The parameters, then the locals, which are all assigned on entry.
    variables: Vec<Variable>,
    /// The names that loops and handlers bind. Nothing assigns them.
    bound: Vec<Variable>,
    names_made: u32,
    indent: usize,
    loop_depth: u32,
    /// Whether `break` has a loop to leave.
    in_loop: bool,
    cost: u32,
}

struct Generator {
    rng: Rng,
    is_python_3: bool,
    is_risky: bool,
    functions: Vec<Function>,
    /// Known once the methods have been written.
    method_cost: Option<u32>,
    body: Body,
    text: String,
}

impl Generator {
    fn functions(&mut self) {
        self.random_function();
        let methods = ["Base", "Left", "Right"].map(|class| {
            self.function(format!("visit_{class}"), vec!["obj", "int"], "int", 1).cost
        });
        self.method_cost = methods.into_iter().max();
        for _ in 0..self.rng.u32(1..4) {
            self.random_function();
        }
        self.function("step".into(), vec!["int", "int", "obj"], "obj", 7);
    }

    fn random_function(&mut self) {
        let params = (0..self.rng.u32(1..4)).map(|_| self.random_type()).collect();
        let result = match self.rng.u32(0..6) {
            0 => "generator",
            1 => "obj",
            2..4 => "int",
            _ => self.random_type(),
        };
        let function = self.function(format!("f{}", self.functions.len()), params, result, 3);
        self.functions.push(function);
    }

    fn random_type(&mut self) -> &'static str {
        let count = TYPES.len() - if self.is_python_3 { 0 } else { 2 };
        if self.rng.u32(0..3) == 0 { "int" } else { TYPES[self.rng.usize(0..count)] }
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
        self.body = Body { result, variables: named.collect(), indent: 1, ..Body::default() };
        let calls = if name == "step" { self.calls_of_all() } else { String::new() };
        let statements = calls + &self.statements(length, 2) + &self.shown_variables();
        let last = match result {
            "generator" => format!("yield {}", self.expression("int", 2)),
            _ => format!("return {}", self.placeholder("result", 2)),
        };
        let variables = std::mem::take(&mut self.body.variables);
        let (declared, locals) = variables.split_at(params.len());
        let declared: Vec<_> = declared.iter().map(|it| it.name.as_str()).collect();
        let hints = ["", "@jit.dont_look_inside\n", "@jit.unroll_safe\n", "@jit.unroll_safe\n"];
        let hint = if result == "generator" { "" } else { hints[self.rng.usize(0..hints.len())] };
        let mut text = format!("\n\n{}def {name}({}):", part("", hint), declared.join(", "));
        for Variable { name, kind } in locals {
            let leaf = self.choose(kind, |rule| rule.has("leaf"));
            text += &part("", &format!("\n    {name} = {}", part(simplest(kind), &leaf.template)));
        }
        self.text += &format!("{text}{statements}\n    {last}\n");
        Function { name, params, result, cost: self.body.cost }
    }

    /// Without these, most of a program would never run.
    fn calls_of_all(&mut self) -> String {
        let mut text = part("", "\n    note(p2.visit(p0))");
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
            let template = &rules(&format!("show_{kind}"))[0].template;
            part("", &format!("\n    {}", template.replace('#', name)))
        });
        lines.collect()
    }

    fn statements(&mut self, most: u32, depth: u32) -> String {
        let newline = format!("\n{}", "    ".repeat(self.body.indent));
        let mut text = String::new();
        for index in 0..self.rng.u32(most.div_ceil(2)..=most) {
            let rule = self.choose("stmt", |rule| depth > 0 || !rule.template.contains("$block"));
            let statement = self.expand(rule, "stmt", depth);
            text += &match index {
                0 => newline.clone() + &part("pass", &statement),
                _ => part("", &(newline.clone() + &statement)),
            };
        }
        text
    }

    fn expression(&mut self, kind: &'static str, depth: u32) -> String {
        self.body.cost += REPEATS.pow(self.body.loop_depth);
        let has_variables = TYPES.contains(&kind);
        let text = if has_variables && (depth == 0 || self.rng.u32(0..4) == 0) {
            match self.rng.u32(0..4) {
                0 => self.choose(kind, |rule| rule.has("leaf")).template.clone(),
                _ => self.readable(kind),
            }
        } else {
            let rule = self.choose(kind, |rule| !rule.has("leaf"));
            self.expand(rule, kind, depth.saturating_sub(1))
        };
        part(if has_variables { simplest(kind) } else { "1" }, &text)
    }

    fn choose(&mut self, head: &str, wanted: impl Fn(&Rule) -> bool) -> &'static Rule {
        let fitting: Vec<_> =
            rules(head).iter().filter(|it| wanted(it) && self.allows(it)).collect();
        let mut left = self.rng.f64() * fitting.iter().map(|rule| rule.weight).sum::<f64>();
        let chosen = fitting.iter().find(|rule| {
            left -= rule.weight;
            left < 0.0
        });
        chosen.unwrap_or(&fitting[0])
    }

    fn allows(&self, rule: &Rule) -> bool {
        let is_generator = self.body.result == "generator";
        let conditions = [
            ("py3", self.is_python_3),
            ("risky", self.is_risky),
            ("loop", self.body.loop_depth < 2),
            ("inloop", self.body.in_loop),
            ("method", self.method_cost.is_some_and(|cost| self.affords(cost))),
            ("plain", !is_generator),
            ("yields", is_generator),
        ];
        conditions.iter().all(|&(flag, holds)| holds || !rule.has(flag))
    }

    fn affords(&self, cost: u32) -> bool {
        self.body.cost + cost * REPEATS.pow(self.body.loop_depth) < BUDGET
    }

    fn expand(&mut self, rule: &'static Rule, kind: &'static str, depth: u32) -> String {
        if rule.has("method") {
            self.body.cost += self.method_cost.unwrap_or(0) * REPEATS.pow(self.body.loop_depth);
        }
        let mut names: HashMap<&str, String> = HashMap::new();
        let mut bound = Vec::new();
        for (letter, kind) in rule.bindings() {
            self.body.names_made += 1;
            let name = format!("{letter}{}", self.body.names_made);
            names.insert(letter, name.clone());
            bound.push(Variable { name, kind });
        }
        let newline = format!("\n{}", "    ".repeat(self.body.indent));
        let operand_depth = if kind == "stmt" { 2 } else { depth };
        let (mut text, mut rest) = (String::new(), rule.template.as_str());
        while let Some(start) = rest.find(['$', '@', '#']) {
            text += &rest[..start].replace('\n', &newline);
            let word = rest[start..].trim_start_matches(['$', '^', '@', '#']);
            let sigil = &rest[start..rest.len() - word.len()];
            let length = word.find(|it: char| !it.is_ascii_lowercase() && it != '_');
            let (word, after) = word.split_at(length.unwrap_or(word.len()));
            let whole = &rest[start..rest.len() - after.len()];
            rest = after;
            text += &match (sigil, word) {
                ("#", _) => names.get(word).cloned().unwrap_or_else(|| whole.to_owned()),
                ("@" | "@@", _) => {
                    names.entry(whole).or_insert_with(|| self.assignable(word)).clone()
                }
                ("$", "block") => self.inside(rule, &bound, |it| it.block(rule, depth - 1)),
                ("$", "call") => self.call(kind, depth).unwrap_or_else(|| self.readable(kind)),
                ("$", _) => self.placeholder(word, operand_depth),
                _ => self.inside(rule, &bound, |it| it.expression(word, operand_depth)),
            };
        }
        text + &rest.replace('\n', &newline)
    }

    fn placeholder(&mut self, word: &'static str, depth: u32) -> String {
        match word {
            // Strings must not grow from call to call.
            "result" if self.body.result == "str" => self.expression("str", depth) + "[:20]",
            "result" => self.expression(self.body.result, depth),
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

    fn block(&mut self, rule: &Rule, depth: u32) -> String {
        let was_in_loop = self.body.in_loop;
        self.body.in_loop |= rule.has("loop");
        self.body.indent += 1;
        let text = self.statements(2, depth);
        self.body.indent -= 1;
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
        let callee = &self.functions[index];
        self.body.cost += callee.cost * REPEATS.pow(self.body.loop_depth);
        let (name, params) = (callee.name.clone(), callee.params.clone());
        let first_keyword = self.rng.usize(0..8);
        let arguments = params.into_iter().enumerate().map(|(index, kind)| {
            let keyword = if index >= first_keyword { format!("p{index}=") } else { String::new() };
            keyword + &self.expression(kind, depth)
        });
        format!("{name}({})", arguments.collect::<Vec<_>>().join(", "))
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

fn simplest(kind: &str) -> &'static str {
    &rules(kind).iter().find(|rule| rule.has("leaf")).expect("each type has a leaf").template
}

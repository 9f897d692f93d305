//! Writes safe, terminating programs in the naive form that lowering gives: every block takes
//! every variable as a parameter.

const INTS: usize = 4;
const NODES: usize = 3;
/// After the integers and the nodes comes one array, then the counter of each open loop.
const ARRAY: usize = INTS + NODES;
const FUNCTIONS: usize = 7;

const DECLARATIONS: &str = r#"
    struct Node { next: ref, value: i64, small: i8, fixed: i64, array: ref }
    struct Left: Node { flag: u8 }
    struct Inner: Left {}
    struct Right: Node {}
    array Ints of i64
    array Nodes of ref
    object $first = Left { next: $second, value: 3, fixed: 9 }
    object $second = Right { value: -4 }
    object $table = Ints [5, -1, 2]
    object $nodes = Nodes [$first, null]
    object $space = bytes " "
    table #method from &Node = [@f0, @f1, @f1, @f2]
    entry @main
    fn @print(x: int) inline_never {
        digits = native int_to_bytes x
        first = native stdout_write digits
        second = native stdout_write $space
        return
    }
"#;

struct Generator {
    rng: fastrand::Rng,
    text: String,
    names: usize,
    variables: Vec<String>,
    function: usize,
    returns_node: bool,
}

pub fn program(seed: u64) -> String {
    let text = DECLARATIONS.into();
    let mut it = Generator {
        rng: fastrand::Rng::with_seed(seed),
        text,
        names: 0,
        variables: Vec::new(),
        function: 0,
        returns_node: false,
    };
    (0..=FUNCTIONS).for_each(|function| it.function(function));
    it.text
}

macro_rules! line {
    ($it:ident, $($format:tt)*) => {{
        let line = format!($($format)*);
        $it.text += &(line + "\n");
    }};
}

macro_rules! value {
    ($it:ident, $($format:tt)*) => {{
        let (operation, name) = (format!($($format)*), $it.name());
        line!($it, "{name} = {operation}");
        name
    }};
}

fn returns_node(function: usize) -> bool {
    function == 3 || function == 5
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.usize(..bound)
    }

    fn pick(&mut self, words: &str) -> String {
        let words: Vec<&str> = words.split(' ').collect();
        words[self.below(words.len())].into()
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn int(&mut self) -> String {
        let index = self.below(INTS + 2);
        match self.variables.get(ARRAY + 1..).and_then(<[_]>::last) {
            _ if index < INTS => self.variables[index].clone(),
            Some(counter) if index == INTS => counter.clone(),
            _ => {
                self.pick("0 0 1 1 2 3 4 -1 -2 7 255 300 9223372036854775807 -9223372036854775808")
            }
        }
    }

    fn node(&mut self) -> String {
        let index = INTS + self.below(NODES);
        self.variables[index].clone()
    }

    fn set_int(&mut self, value: String) {
        let index = self.below(INTS);
        self.variables[index] = value;
    }

    fn set_node(&mut self, value: String) {
        let index = INTS + self.below(NODES);
        self.variables[index] = value;
    }

    fn edge(&self, label: &str) -> String {
        format!("{label}({})", self.variables.join(", "))
    }

    fn start(&mut self, label: &str) {
        self.variables = (0..self.variables.len()).map(|_| self.name()).collect();
        let kind = |index| if (INTS..=ARRAY).contains(&index) { "ref" } else { "int" };
        let params =
            self.variables.iter().enumerate().map(|(index, it)| format!("{it}: {}", kind(index)));
        line!(self, "{label}({}):", params.collect::<Vec<_>>().join(", "));
    }

    fn function(&mut self, function: usize) {
        (self.function, self.returns_node) = (function, returns_node(function));
        if function == FUNCTIONS {
            line!(self, "fn @main() -> int {{\nx = native argument_count\ny = int_mul x, -3");
            line!(self, "node = new Inner\narray = new_array Ints 4");
        } else {
            let result = if self.returns_node { "ref" } else { "int" };
            let attribute = if self.below(3) == 0 { "inline_never" } else { "" };
            line!(
                self,
                "fn @f{function}(node: ref, x: int, y: int, array: ref) -> {result} {attribute} {{"
            );
        }
        let fresh = self.new_node(&"x".into());
        let other = self.pick("null $first node node");
        self.variables =
            ["x", "y", "0", "1", "node", &fresh, &other, "array"].map(String::from).into();
        let count = 1 + self.below(function + 2) + 8 * (function / FUNCTIONS);
        keelback_testkit::parts(self, |it| &mut it.rng, count, |it| it.statement(0));
        self.finish();
        line!(self, "}}");
    }

    fn finish(&mut self) {
        let result = if self.returns_node { self.node() } else { self.int() };
        line!(self, "return {result}");
    }

    fn new_node(&mut self, value: &String) -> String {
        let node = value!(self, "new {}", self.pick("Node Node Node Left Inner Right"));
        line!(self, "set_field Node.{} {node}, {value}", self.pick("value value fixed"));
        node
    }

    fn choose(
        &mut self,
        condition: &str,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        self.fork(|yes, no| format!("branch {condition}, {yes}, {no}"), then, otherwise);
    }

    fn fork(
        &mut self,
        exit: impl FnOnce(&str, &str) -> String,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let ([yes, no, join], before) = ([(); 3].map(|()| self.name()), self.variables.clone());
        line!(self, "{}\n{yes}:", exit(&yes, &no));
        then(self);
        line!(self, "jump {}\n{no}:", self.edge(&join));
        self.variables = before;
        otherwise(self);
        line!(self, "jump {}", self.edge(&join));
        self.start(&join);
    }

    /// Runs `body` where a condition holds: usually behind a branch, now and then behind a check.
    fn guard(&mut self, condition: &str, body: impl FnOnce(&mut Self)) {
        if self.below(20) == 0 {
            line!(self, "check {} {condition}", self.pick("index index none"));
            body(self);
        } else {
            self.choose(condition, body, |_| {});
        }
    }

    fn with_node(&mut self, body: impl FnOnce(&mut Self, String)) {
        let node = self.node();
        let exists = value!(self, "ref_ne {node}, null");
        self.guard(&exists, |it| body(it, node));
    }

    fn with_index(&mut self, body: impl FnOnce(&mut Self, String, String)) {
        let (array, mut index) = (self.variables[ARRAY].clone(), self.int());
        let length = value!(self, "length {array}");
        if self.below(12) == 0 {
            let inside = value!(self, "uint_lt {index}, {length}");
            let [wrap, join, at] = [(); 3].map(|()| self.name());
            line!(self, "branch {inside}, {join}({index}), {wrap}\n{wrap}:");
            let wrapped = value!(self, "int_add {index}, {length}");
            line!(self, "check index {}", value!(self, "uint_lt {wrapped}, {length}"));
            line!(self, "jump {join}({wrapped})\n{join}({at}: int):");
            return body(self, array, at);
        }
        if self.below(2) == 0 {
            let is_negative = value!(self, "int_lt {index}, 0");
            let wrapped = value!(self, "int_add {index}, {length}");
            index = value!(self, "int_select {is_negative}, {wrapped}, {index}");
        }
        let fits = value!(self, "uint_lt {index}, {length}");
        self.guard(&fits, |it| body(it, array, index));
    }

    fn condition(&mut self) -> String {
        match self.below(5) {
            0 => value!(self, "{} {}, {}", self.pick("ref_eq ref_ne"), self.node(), self.node()),
            _ => {
                let op = self.pick("int_eq int_ne int_lt int_lt int_le uint_lt uint_le");
                value!(self, "{op} {}, {}", self.int(), self.int())
            }
        }
    }

    fn statements(&mut self, depth: usize) {
        let count = self.below(4);
        keelback_testkit::parts(self, |it| &mut it.rng, count, |it| it.statement(depth + 1));
    }

    fn statement(&mut self, depth: usize) {
        match self.below(if depth < 3 { 30 } else { 21 }) {
            0..=2 => {
                let op = self.pick("add add add sub mul and or xor shl shr");
                let value = value!(self, "int_{op} {}, {}", self.int(), self.int());
                self.set_int(value);
            }
            3 => {
                let (op, divisor) =
                    (self.pick("int_floordiv int_mod int_rem uint_div"), self.int());
                let is_safe = value!(self, "int_ne {divisor}, 0");
                self.guard(&is_safe, |it| {
                    let value = value!(it, "{op} {}, {divisor}", it.int());
                    it.set_int(value);
                });
            }
            4 if self.below(6) == 0 => {
                let (first, second, [join, holds]) =
                    (self.condition(), self.condition(), [(); 2].map(|()| self.name()));
                line!(self, "branch {first}, {join}({}), {join}({second})", self.pick("0 1 1 1"));
                line!(self, "{join}({holds}: int):\ncheck assertion {holds}");
            }
            4 => {
                let condition = self.condition();
                self.set_int(condition);
            }
            5..=7 => line!(self, "call @print {}", self.int()),
            8 | 9 => {
                let value = self.int();
                let node = self.new_node(&value);
                self.set_node(node);
            }
            10..=12 => self.with_node(|it, node| {
                let field = it.pick("next value value small fixed");
                let value = value!(it, "get_field Node.{field} {node}");
                if field == "next" { it.set_node(value) } else { it.set_int(value) }
            }),
            13 | 14 => self.with_node(|it, node| {
                let field = it.pick("next next value small");
                line!(
                    it,
                    "set_field Node.{field} {node}, {}",
                    if field == "next" { it.node() } else { it.int() }
                );
            }),
            15 => self.with_index(|it, array, index| {
                let value = value!(it, "get_item Ints {array}, {index}");
                it.set_int(value);
            }),
            16 => self.with_index(|it, array, index| {
                line!(it, "set_item Ints {array}, {index}, {}", it.int())
            }),
            17 => match self.below(3) {
                0 => self.new_array(),
                1 => self.keep_array(),
                _ => self.keep_nodes(),
            },
            18..=20 => self.call(depth),
            21..=23 => {
                let condition = self.condition();
                self.choose(&condition, |it| it.statements(depth), |it| it.statements(depth));
            }
            24 => self.with_node(|it, node| {
                let is_left = value!(it, "is_instance {} {node}", it.pick("Left Inner Right"));
                it.choose(&is_left, |it| it.statements(depth), |it| it.statements(depth));
            }),
            25 | 26 => self.repeat(depth),
            27 => {
                let (op, result, a, b) =
                    (self.pick("add sub mul"), self.name(), self.int(), self.int());
                let exit =
                    |yes: &str, no: &str| format!("{result} = checked_{op} {a}, {b}, {yes}, {no}");
                self.fork(exit, |it| it.set_int(result.clone()), |it| it.statements(depth));
            }
            28 => {
                let tested = self.int();
                self.chain(&tested, 4);
            }
            _ if self.function < FUNCTIONS && self.below(3) == 0 => self.recurse(),
            _ if self.function < FUNCTIONS => {
                let (condition, [leave, stay]) = (self.condition(), [(); 2].map(|()| self.name()));
                line!(self, "branch {condition}, {leave}, {stay}\n{leave}:");
                if self.below(2) == 0 {
                    self.finish();
                } else {
                    let value = self.int();
                    line!(self, "raise {}", self.new_node(&value));
                }
                line!(self, "{stay}:");
            }
            _ => {}
        }
    }

    fn new_array(&mut self) {
        let length = value!(self, "int_and {}, 3", self.int());
        let array = value!(self, "new_array Ints {length}");
        if self.below(2) == 0 {
            line!(self, "fill_items Ints {array}, 0, {length}, {}", self.int());
        } else {
            line!(self, "copy_items Ints Ints $table, 0, {array}, 0, {length}");
        }
        self.variables[ARRAY] = self.pick(&format!("{array} {array} $table"));
    }

    /// Moves the array to or from a field.
    fn keep_array(&mut self) {
        self.with_node(|it, node| {
            if it.below(2) == 0 {
                return line!(it, "set_field Node.array {node}, {}", it.variables[ARRAY]);
            }
            let array = value!(it, "get_field Node.array {node}");
            let exists = value!(it, "ref_ne {array}, null");
            it.guard(&exists, |it| it.variables[ARRAY] = array);
        });
    }

    /// Passes nodes through an array.
    fn keep_nodes(&mut self) {
        let fresh = value!(self, "new_array Nodes 2");
        let array = self.pick(&format!("{fresh} {fresh} $nodes"));
        let varying = value!(self, "int_and {}, 1", self.int());
        let indices = format!("0 1 {varying}");
        for _ in 0..self.below(3) {
            match self.below(5) {
                0 => line!(self, "fill_items Nodes {array}, 0, 2, {}", self.node()),
                1 => line!(self, "copy_items Nodes Nodes $nodes, 0, {array}, 0, 2"),
                _ => {
                    line!(self, "set_item Nodes {array}, {}, {}", self.pick(&indices), self.node())
                }
            }
        }
        let node = value!(self, "get_item Nodes {array}, {}", self.pick(&indices));
        self.set_node(node);
    }

    /// Calls the function itself with a smaller `x`, half of the time in a tail call.
    fn recurse(&mut self) {
        let smaller = value!(self, "int_sub x, 1");
        let is_shallow = value!(self, "uint_lt {smaller}, 3");
        self.choose(
            &is_shallow,
            |it| {
                let (callee, array) = (it.function, it.variables[ARRAY].clone());
                let result =
                    value!(it, "call @f{callee} {}, {smaller}, {}, {array}", it.node(), it.int());
                if it.below(2) == 0 {
                    line!(it, "return {result}\n{}:", it.name());
                } else if it.returns_node {
                    it.set_node(result);
                } else {
                    it.set_int(result);
                }
            },
            |_| {},
        );
    }

    fn chain(&mut self, tested: &str, links: usize) {
        if links > 0 {
            let is_equal = value!(self, "int_eq {tested}, {}", self.pick("0 1 2 3 -1 -3 255"));
            self.choose(&is_equal, |it| it.statement(3), |it| it.chain(tested, links - 1));
        }
    }

    fn repeat(&mut self, depth: usize) {
        let [head, body, done] = [(); 3].map(|()| self.name());
        let length = value!(self, "length {}", self.variables[ARRAY]);
        let limit = self.pick(&format!("3 {length}"));
        let goes_down = self.below(3) == 0;
        let start = if goes_down { value!(self, "int_sub {limit}, 1") } else { "0".into() };
        self.variables.push(start);
        // A generator resumes in the middle of its loop, which then has two entries.
        if self.below(5) == 0 {
            let resumes = self.condition();
            line!(self, "branch {resumes}, {}, {}", self.edge(&body), self.edge(&head));
        } else {
            line!(self, "jump {}", self.edge(&head));
        }
        self.start(&head);
        let (at_head, counter) = (self.variables.clone(), self.variables.len() - 1);
        let test = if goes_down { "int_le 0, @".into() } else { format!("int_lt @, {limit}") };
        let more = value!(self, "{}", test.replace('@', &at_head[counter]));
        let leave = format!("{done}({})", at_head[..counter].join(", "));
        line!(self, "branch {more}, {}, {leave}", self.edge(&body));
        self.start(&body);
        (0..2).for_each(|_| self.statements(depth));
        let step = if goes_down { -1 } else { 1 };
        self.variables[counter] = value!(self, "int_add {}, {step}", self.variables[counter]);
        line!(self, "jump {}", self.edge(&head));
        self.variables.truncate(counter);
        self.start(&done);
    }

    fn call(&mut self, depth: usize) {
        let call = |it: &mut Self, callee: String, node: String, returns_node| {
            let result =
                value!(it, "{callee} {node}, {}, {}, {}", it.int(), it.int(), it.variables[ARRAY]);
            let keep =
                |it: &mut Self| if returns_node { it.set_node(result) } else { it.set_int(result) };
            if it.function < FUNCTIONS && it.below(2) == 0 {
                return keep(it);
            }
            let exception = it.name();
            it.fork(
                |yes, no| format!("{exception} = catch {yes}, {no}"),
                keep,
                |it| {
                    it.set_node(exception.clone());
                    it.statements(depth + 1);
                },
            );
        };
        if self.function > 2 && self.below(3) == 0 {
            self.with_node(|it, node| {
                let key = value!(it, "type_of {node}");
                call(it, format!("dispatch #method {key},"), node, false);
            });
        } else if self.function > 0 {
            let (callee, value) = (self.below(self.function), self.int());
            let node = if self.below(2) == 0 { self.node() } else { self.new_node(&value) };
            call(self, format!("call @f{callee}"), node, returns_node(callee));
        }
    }
}

//! Reads `rules.txt`, whose head explains the notation.

use std::collections::HashMap;
use std::sync::LazyLock;

/// The types that a variable may have. The last two are for Python 3 only.
pub const TYPES: &[&str] = &[
    "int",
    "str",
    "bool",
    "float",
    "uint",
    "obj",
    "obj",
    "obj",
    "opt",
    "fn",
    "pair",
    "list_int",
    "list_int",
    "list_str",
    "list_float",
    "list_obj",
    "list_pair",
    "dict_int",
    "dict_str",
    "set",
    "maybe",
];
const ITEMS: &[&str] = &["int", "int", "obj", "str", "float", "pair"];

/// What each capital letter in a rule may stand for.
fn choices(letter: char) -> Vec<&'static str> {
    match letter {
        'A' => TYPES.to_vec(),
        'V' => TYPES.iter().copied().filter(|name| *name != "str").collect(),
        'T' => ITEMS.to_vec(),
        _ => vec!["int", "str"],
    }
}

pub struct Rule {
    pub weight: f64,
    flags: Vec<String>,
    pub template: String,
}

impl Rule {
    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|it| it == flag)
    }

    /// The letter and type of each name that it binds.
    pub fn bindings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.flags.iter().filter_map(|flag| flag.split_once(':'))
    }
}

pub fn rules(head: &str) -> &'static [Rule] {
    static RULES: LazyLock<HashMap<String, Vec<Rule>>> = LazyLock::new(parse);
    RULES.get(head).unwrap_or_else(|| panic!("there is no rule for `{head}`"))
}

fn parse() -> HashMap<String, Vec<Rule>> {
    let mut rules: HashMap<String, Vec<Rule>> = HashMap::new();
    let lines = include_str!("rules.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let instances = instantiate(line);
        for instance in &instances {
            let (left, template) = instance.split_once(" = ").expect("a rule has ` = `");
            let mut flags: Vec<String> = left.split(' ').map(str::to_owned).collect();
            let head = flags.remove(0);
            if ["$set", "@set", "$maybe", "@maybe"].iter().any(|it| template.contains(it)) {
                flags.push("py3".into());
            }
            // The instances that have one head share the rule's weight.
            let siblings =
                instances.iter().filter(|it| it.split(' ').next() == Some(&head)).count();
            let weight = flags.iter().find_map(|flag| flag.strip_prefix('*')?.parse().ok());
            let weight = weight.unwrap_or(1.0) / siblings as f64;
            let template = template.replace("\\n", "\n");
            rules.entry(head).or_default().push(Rule { weight, flags, template });
        }
    }
    rules
}

/// The rule with each type in place of its type variable, if it has one.
fn instantiate(line: &str) -> Vec<String> {
    let is_variable = |&(at, letter): &(usize, char)| {
        "AVTOK".contains(letter)
            && (at == 0
                || line[..at].ends_with(['$', '^', '@', ':'])
                || line[..at].ends_with("list_")
                || line[..at].ends_with("dict_"))
    };
    let Some((_, letter)) = line.char_indices().find(is_variable) else {
        return vec![line.to_owned()];
    };
    let substitute = |name: &str| {
        let piece =
            |it: (usize, char)| if is_variable(&it) { name.to_owned() } else { it.1.into() };
        line.char_indices().map(piece).collect()
    };
    choices(letter).into_iter().map(substitute).collect()
}

//! Reads the files in `rules/`. The head of `common.txt` explains the notation.

use std::collections::BTreeMap;
use std::sync::LazyLock;

const COMMON: &str = include_str!("rules/common.txt");

pub static PYTHON_2: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::parse([COMMON, include_str!("rules/python2.txt")]));
pub static PYTHON_3: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::parse([COMMON, include_str!("rules/python3.txt")]));

pub struct Grammar {
    /// The types that a variable may have, each with the rule that shows one.
    pub types: BTreeMap<String, Rule>,
    /// The other rules. Those that one line stands for are together.
    pub lines: Vec<Vec<Rule>>,
}

pub struct Rule {
    pub head: String,
    pub weight: f64,
    flags: Vec<String>,
    pub template: String,
    /// The types of variables that it needs.
    pub types: Vec<String>,
}

/// A piece of a template: plain text, then a sigil and its word, which are empty at the end.
pub struct Piece<'a> {
    pub text: &'a str,
    pub sigil: &'a str,
    pub word: &'a str,
}

impl Rule {
    fn parse(line: &str) -> Rule {
        let (left, template) = line.split_once(" =").expect("a rule has an `=`");
        let mut flags: Vec<String> = left.split(' ').map(str::to_owned).collect();
        let head = flags.remove(0);
        let weight = flags.iter().find_map(|flag| flag.strip_prefix('*')?.parse().ok());
        let template = template.trim_start().replace("\\n", "\n");
        Rule { head, weight: weight.unwrap_or(1.0), flags, template, types: Vec::new() }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|it| it == flag)
    }

    /// The letter and type of each name that it binds.
    pub fn bindings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.flags.iter().filter_map(|flag| flag.split_once(':'))
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let mut rest = self.template.as_str();
        std::iter::from_fn(move || {
            let (text, marked) = rest.split_at(rest.find(['$', '@', '#']).unwrap_or(rest.len()));
            let unmarked = marked.trim_start_matches(['$', '^', '@', '#']);
            let after =
                unmarked.trim_start_matches(|it: char| it.is_ascii_lowercase() || it == '_');
            let sigil = &marked[..marked.len() - unmarked.len()];
            let word = &unmarked[..unmarked.len() - after.len()];
            (!std::mem::replace(&mut rest, after).is_empty()).then_some(Piece { text, sigil, word })
        })
    }

    /// The types and helpers that it needs.
    fn mentions(&self) -> impl Iterator<Item = &str> {
        let operands = self.pieces().filter(|it| it.sigil.starts_with(['$', '@']));
        let bound = self.bindings().map(|(_, kind)| kind);
        operands.map(|it| it.word).chain(bound).chain([self.head.as_str()])
    }
}

impl Grammar {
    fn parse(files: [&str; 2]) -> Grammar {
        let lines = files.into_iter().flat_map(str::lines);
        let (mut types, mut letters, mut rules) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(list) = line[1..].strip_prefix(" := ") {
                letters.insert(char::from(line.as_bytes()[0]), list.split(' ').collect::<Vec<_>>());
            } else if Rule::parse(line).has("show") {
                types.insert(Rule::parse(line).head, Rule::parse(line));
            } else {
                rules.push(line);
            }
        }
        let bounded = types.values().filter(|it| !it.has("grows"));
        letters.insert('V', bounded.map(|it| it.head.as_str()).collect());
        letters.insert('A', types.keys().map(String::as_str).collect());
        // A letter may list types of the other dialect.
        letters.values_mut().for_each(|list| list.retain(|name| types.contains_key(*name)));
        let mut lines: Vec<_> = rules.iter().map(|line| instantiate(line, &letters)).collect();
        for rule in lines.iter_mut().flatten() {
            let needed = rule.mentions().filter(|name| types.contains_key(*name));
            rule.types = needed.map(str::to_owned).collect();
        }
        Grammar { types, lines }
    }
}

/// The rule with each type in place of its capital letter, if it has one.
fn instantiate(line: &str, letters: &BTreeMap<char, Vec<&str>>) -> Vec<Rule> {
    let is_variable = |&(at, letter): &(usize, char)| {
        let starts = ["$", "^", "@", ":", "list_", "dict_"];
        letters.contains_key(&letter)
            && (at == 0 || starts.iter().any(|it| line[..at].ends_with(it)))
    };
    let Some((_, letter)) = line.char_indices().find(is_variable) else {
        return vec![Rule::parse(line)];
    };
    let substitute = |name: &&str| {
        let piece =
            |it: (usize, char)| if is_variable(&it) { name.to_string() } else { it.1.into() };
        Rule::parse(&line.char_indices().map(piece).collect::<String>())
    };
    letters[&letter].iter().map(substitute).collect()
}

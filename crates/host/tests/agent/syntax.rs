//! The syntax trees that the agent gives for live functions.

use std::path::Path;
use std::rc::Rc;

use keelback_host::syntax::{Body, Expr, ExprKind, Import, StmtKind};
use keelback_host::{Host, Value};

use crate::Session;

crate::tests![
    a_tree_follows_the_live_code,
    compiled_source_is_recorded,
    python_2_statements,
    every_construct_is_understood,
    outer_names_and_nested_functions,
    imports_inside_functions,
    odd_source_files,
    long_and_deep_functions,
];

impl Session {
    fn body(&mut self, path: &str) -> Rc<Body> {
        let function = self.value(path).handle().unwrap();
        self.host.body(function).unwrap()
    }

    /// The constant that each function's last statement returns.
    fn assert_returns(&mut self, expected: &[(&str, i64)]) {
        for &(path, number) in expected {
            assert_eq!(returned(&self.body(path)), Value::Int(number), "{path}");
        }
    }
}

fn returned(body: &Body) -> Value {
    match &body.statements.last().unwrap().kind {
        StmtKind::Return(Some(Expr { kind: ExprKind::Constant(value), .. })) => value.clone(),
        other => panic!("{other:?}"),
    }
}

fn a_tree_follows_the_live_code(python: &Path) {
    let source = "
a, b, c = lambda: 1, lambda: 2, (lambda x, y=lambda: 4: lambda: 3)(0)
def keep(*args): return lambda function: function
@keep(1,
      2)
@keep()
def decorated(default=lambda: 6): return 5
default = decorated.__defaults__[0]
def twice(): return 7
first = twice
def twice():
    text = '''
dedented'''
# A comment at the margin.
    return 8
copy = type(first)(first.__code__, {}, 'twice')
def least(): return -9223372036854775808
";
    let expected = [("a", 1), ("b", 2), ("c", 3), ("decorated", 5), ("default", 6), ("first", 7)];
    let mut session = Session::loaded(python, source);
    session.assert_returns(&expected);
    session.assert_returns(&[("twice", 8), ("copy", 7), ("least", i64::MIN)]);
    assert_eq!(session.body("decorated").statements[0].span.line, 7);
}

fn compiled_source_is_recorded(python: &Path) {
    let source = r#"
for n in (1, 2): exec("def f%d():\n    return %d\n" % (n, n))
evaluated = eval(u"  lambda: 3")
exec(compile("def compiled(): return 4", __file__, "exec"), globals())
exec("exec('def nested(): return 5')")
def scoped(local=6): return eval("local")
six = scoped()
"#;
    let mut session = Session::loaded(python, source);
    session.assert_returns(&[
        ("f1", 1),
        ("f2", 2),
        ("evaluated", 3),
        ("compiled", 4),
        ("nested", 5),
    ]);
    assert_eq!(session.value("six"), Value::Int(6));
    let file = session.body("f2").file.clone();
    assert!(file.starts_with("<exec #2 at ") && file.ends_with("program.py:2>"), "{file}");
    assert_eq!(session.host.source(&file).unwrap(), "def f2():\n    return 2\n");
}

fn python_2_statements(python: &Path) {
    let mut session = Session::start(python);
    session.write("other.py", "def from_file(): return 1\n");
    let loaded = session.load(
        "
execfile(__file__.replace('program.py', 'other.py'))
exec 'def made(): return 2' in globals()
def main((a, b)):
    print a, b,
    raise ValueError, (a, b)
",
    );
    if !session.is_python_2() {
        return assert!(loaded.unwrap_err().help.unwrap().contains("--python"));
    }
    session.assert_returns(&[("from_file", 1), ("made", 2)]);
    let body = session.body("main");
    let kinds: Vec<_> = body.statements.iter().map(|statement| &statement.kind).collect();
    assert!(matches!(
        kinds[..],
        [
            StmtKind::Assign { .. },
            StmtKind::Print { newline: false, .. },
            StmtKind::Raise(Some(Expr { kind: ExprKind::Call(..), .. }))
        ]
    ));
    assert!(!body.true_division);
}

fn every_construct_is_understood(python: &Path) {
    let mut session = Session::start(python);
    let modern = "c: int = (d := 1); e: int; f'{a!r:>{b}} x'; raise a from None";
    let source = format!(
        "
class Hidden(object):
  def method(self, a, b):
    global g
    import os.path, os.path as p
    from . import x as y
    self.__private = a[1:], a[::2], a[b], -a, not a, a if b else ~a, [a], {{a}}, {{a: b}}, 1.5, None
    a += a(b, c=1, *b, **b) < b is not a and b or a ** b
    del a[0]
    for i in [x for x in a if x], {{x: x for x in a}}, {{x for x in a}}, (x for x in a):
        if a: break
        elif b: continue
        else: yield
    while a: pass
    try: assert a, b
    except a as error: raise
    else: raise a
    finally: pass
    with a as b, b: return
    {}
def main(argv): return 0
",
        if session.is_python_2() { "" } else { modern }
    );
    session.load(source).unwrap();
    let text = format!("{:?}", session.body("Hidden.method"));
    assert!(text.contains("_Hidden__private") && !text.contains("Unsupported"), "{text}");
}

fn outer_names_and_nested_functions(python: &Path) {
    let source = "
limit = local = 1
def make(cell):
    def user(local): return len(cell, limit, local, unbound)
    def maker(): first = lambda: 9; return lambda x=-1: cell
    def capturer(local): return lambda: local
    return user, maker, capturer
user, maker, capturer = make(2)
";
    let mut session = Session::loaded(python, source);
    let body = session.body("user");
    let names: Vec<&str> = body.outer.iter().map(|(name, _)| &**name).collect();
    assert_eq!(names, ["cell", "len", "limit"]);
    let made = returned(&session.body("maker"));
    let inner = session.host.body(made.handle().unwrap()).unwrap();
    assert!(inner.outer.contains(&("cell".into(), Value::Int(2))));
    let capturer = session.body("capturer");
    let StmtKind::Return(Some(closure)) = &capturer.statements[0].kind else {
        panic!("{capturer:?}")
    };
    assert!(matches!(&closure.kind, ExprKind::Call(_, captured) if captured.len() == 1));
}

fn imports_inside_functions(python: &Path) {
    let mut session = Session::start(python);
    session.write("package/__init__.py", "def f(): pass");
    session.write("package/inner.py", "number = 4");
    session.load("from package import f\ndef main(argv): return 0").unwrap();
    let function = session.value("f").handle().unwrap();
    let mut import = |module: &str, level, member: Option<&str>| {
        let import = Import { module: module.into(), level, member: member.map(Into::into) };
        session.host.import(function, &import)
    };
    assert_eq!(import("", 1, Some("inner")), import("package", 0, Some("inner")));
    assert_eq!(import("inner", 1, Some("number")), Ok(Value::Int(4)));
    assert_eq!(import("package.inner", 0, None), import("package", 0, None));
    assert!(import("package", 0, Some("absent")).unwrap_err().0.starts_with("ImportError"));
}

fn odd_source_files(python: &Path) {
    let sources: [&[u8]; 3] = [
        b"# coding: latin-1\r\ndef main(argv):\r\n\treturn u'\xe9'",
        b"\xef\xbb\xbfdef main(argv):\n\x0c\n    return u'\xc3\xa9'\n",
        b"# coding=utf-8\rdef main(argv):\r    return u'\xc3\xa9'\r",
    ];
    for source in sources {
        let mut session = Session::start(python);
        // Python 2 takes no lone carriage return.
        if session.is_python_2() && !source.contains(&b'\n') {
            continue;
        }
        session.load(source).unwrap();
        let body = session.body("main");
        assert_eq!(returned(&body), Value::Text([0xe9].into()));
        assert_eq!(body.statements[0].span.line, 3);
        assert!(session.host.source(&body.file).unwrap().contains("u'é'"));
    }
}

fn long_and_deep_functions(python: &Path) {
    let arms: String = (0..300).map(|n| format!("    elif x == {n}: return {n}\n")).collect();
    let sum = vec!["x"; 1100].join(" + ");
    let source = format!("def long(x):\n    if x: pass\n{arms}def deep(x): return {sum}");
    let mut session = Session::loaded(python, &source);
    let body = session.body("long");
    assert!(matches!(&body.statements[0].kind, StmtKind::If { arms, .. } if arms.len() == 301));
    let deep = session.value("deep").handle().unwrap();
    assert!(session.host.body(deep).unwrap_err().0.contains("nested more than"));
}

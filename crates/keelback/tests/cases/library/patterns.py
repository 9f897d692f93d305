"""Regular expressions agree with Python's own, and grammars give tidy trees."""

import re
import sys

from rpython.rlib.parsing.deterministic import LexerError
from rpython.rlib.parsing.ebnfparse import make_parse_function, parse_ebnf
from rpython.rlib.parsing.parsing import ParseError
from rpython.rlib.parsing.tree import RPythonVisitor
from rpython.rlib.rsre import rsre_re

SOURCES = r"""a*?b (a|ab)(c|bcd)(d*) (?i)[A-C]+\b ^\s*(\w+)=(?P<value>[^;]*);?$ (a*)*b (?:(a)|b)+
(\d+)(?:\.(\d{1,2}))? (?<=a)b(?!c) (.)\1 (a)?(?(1)b|c) (?m)^b.*$ (ab){2,3}? x* \Bb|\Z""".split()
TEXTS = ["", "aab", "abcd", "cAB x", " k=v;", "3.141", "a\nbb\nc", "ababab", "ba"]
PATTERNS = [rsre_re.compile(source) for source in SOURCES]


def spans(found, groups):
    return "-" if found is None else " ".join(["%d:%d" % found.span(n) for n in range(groups + 1)])


def expected(source):
    pattern = re.compile(source)
    return [spans(pattern.search(text), pattern.groups) for text in TEXTS]


EXPECTED = [expected(source) for source in SOURCES]

TOKENS, RULES, ToAST = parse_ebnf(r"""
IGNORE: "[ \n]+|#[^\n]*";
NUMBER: "0|[1-9][0-9]{0,3}";
NAME: "[a-z]\w*";
STRING: "\"[^\\"]*\"";
program: statement+ [EOF];
statement: "let"? NAME ["="] sum [";"];  # the keyword stays in the tree
sum: atom (["+"] atom)+ | <atom>;
atom: <NUMBER> | <STRING> | <call> | ["("] <sum> [")"];
call: NAME ["("] (sum [","])* sum? [")"];
""")
parse = make_parse_function(TOKENS, RULES, eof=True)


class Printer(RPythonVisitor):
    def visit_NUMBER(self, node):
        return "#" + node.additional_info

    def general_symbol_visit(self, node):
        return node.additional_info

    def general_nonterminal_visit(self, node):
        return "%s(%s)" % (node.symbol, " ".join([self.dispatch(each) for each in node.children]))


def entry_point(argv):
    one = len(argv)
    for number, pattern in enumerate(PATTERNS):
        found = [spans(pattern.search(text), pattern.groups) for text in TEXTS]
        print("%d %s" % (found == EXPECTED[number], " | ".join(found)))
    text = "one=1, two=22" * one
    print("|".join(rsre_re.findall(r"\d+", text) + rsre_re.split(r"(,) ", text)))
    print(rsre_re.sub(r"(\w+)=(?P<n>\d+)", r"\g<n>\\\1\041", text))
    print(rsre_re.sub("[a-z]+", lambda found: found.group().upper(), text, 1))
    print(rsre_re.match("(?:ab)*c", "ab" * 200000 * one + "c").end())
    for source in [
        "let x = 1 + f(2, g()) + (3);\n# note\nletter = h(40,);",
        "x = 1;\ny = ;",
        "x = $",
        'x = "s";',
    ]:
        try:
            print(Printer().dispatch(ToAST().transform(parse(source))))
        except ParseError as error:
            print(error.nice_error_message("file", source))
        except LexerError as error:
            print(error.nice_error_message())
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))

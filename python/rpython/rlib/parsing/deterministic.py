"""Finite automata over characters. They are made at import time, and only run afterwards."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable

ALPHABET = [chr(code) for code in range(256)]


def compress_char_set(characters):
    # type: (Iterable[str]) -> list[tuple[str, int]]
    """The first character and the length of each run of neighbours, longest first."""
    runs = []  # type: list[tuple[str, int]]
    for character in sorted(characters):
        if runs and ord(runs[-1][0]) + runs[-1][1] == ord(character):
            runs[-1] = (runs[-1][0], runs[-1][1] + 1)
        else:
            runs.append((character, 1))
    return sorted(runs, key=lambda run: -run[1])


def point_at(source, position):
    # type: (str, Any) -> list[str]
    """The line of a position, and a line with a caret under its column."""
    return [source.split("\n")[position.lineno], " " * position.columnno + "^"]


class LexerError(Exception):
    def __init__(self, input, state, source_pos):
        # type: (str, int, Any) -> None
        self.input = input
        self.state = state
        self.source_pos = source_pos

    def nice_error_message(self, filename="<unknown>"):
        # type: (str) -> str
        heading = "  File %s, line %d" % (filename, self.source_pos.lineno + 1)
        return "\n".join([heading] + point_at(self.input, self.source_pos) + ["LexerError"])

    def __str__(self):
        # type: () -> str
        return self.nice_error_message()


def table_matcher(rows, finals):
    # type: (list[dict[str, int]], Iterable[int]) -> Callable[[Any, int], int]
    """A lexer's inner loop, for an automaton with a row of transitions for each state.

    It notes the longest match from a position in the runner, and gives the position at which it
    stopped: inverted, unless the match ends with the text.
    """
    table = [row.get(character, -1) for row in rows for character in ALPHABET]
    accepts = [state in finals for state in range(len(rows))]

    def recognize(runner, position):
        # type: (Any, int) -> int
        text = runner.text
        state = 0
        while position < len(text):
            code = ord(text[position])
            following = table[state << 8 | code] if code < 256 else -1
            position += 1
            if following < 0:
                runner.state = state
                return ~position
            state = following
            if accepts[state]:
                runner.last_matched_state = state
                runner.last_matched_index = position - 1
        runner.state = state
        return position if accepts[state] else ~position

    return recognize


class DFA(object):
    """State 0 is the start. `automaton[state, character]` is the next state."""

    def __init__(
        self, num_states=0, transitions=None, final_states=None, unmergeable_states=None, names=None
    ):
        # type: (int, dict[tuple[int, str], int] | None, set[int] | None, set[int] | None, list[str] | None) -> None
        self.num_states = num_states
        self.transitions = transitions or {}
        self.final_states = final_states or set()
        self.unmergeable_states = unmergeable_states or set()
        self.names = names or []

    def __repr__(self):
        # type: () -> str
        parts = self.transitions, self.final_states, self.unmergeable_states, self.names
        return "DFA%r" % ((self.num_states,) + parts,)

    def add_state(self, name=None, final=False, unmergeable=False):
        # type: (str | None, bool, bool) -> int
        state = self.num_states
        self.num_states += 1
        self.names.append(str(state) if name is None else name)
        self.final_states.update([state] * final)
        self.unmergeable_states.update([state] * unmergeable)
        return state

    def __setitem__(self, move, state):
        # type: (tuple[int, str], int) -> None
        self.transitions[move] = state

    def __getitem__(self, move):
        # type: (tuple[int, str]) -> int
        return self.transitions[move]

    def __contains__(self, move):
        # type: (tuple[int, str]) -> bool
        return move in self.transitions

    def get_all_chars(self):
        # type: () -> set[str]
        return {character for _, character in self.transitions}

    def _rows(self):
        # type: () -> list[dict[str, int]]
        rows = [{} for _ in range(self.num_states)]  # type: list[dict[str, int]]
        for (state, character), following in self.transitions.items():
            rows[state][character] = following
        return rows

    def optimize(self):
        # type: () -> bool
        """Merges the states that no input tells apart, and says whether there were any."""
        rows = [sorted(row.items()) for row in self._rows()]
        groups = _numbered(
            [
                (state in self.final_states, state in self.unmergeable_states and name)
                for state, name in enumerate(self.names)
            ]
        )
        while True:
            moves = [tuple((each, groups[state]) for each, state in row) for row in rows]
            finer = _numbered(list(zip(groups, moves)))
            if finer == groups:
                break
            groups = finer
        names = dict(reversed(list(zip(groups, self.names))))
        self.names = [names[group] for group in range(len(names))]
        self.transitions = {
            (groups[state], character): groups[following]
            for (state, character), following in self.transitions.items()
        }
        self.final_states = {groups[state] for state in self.final_states}
        self.unmergeable_states = {groups[state] for state in self.unmergeable_states}
        self.num_states = len(names)
        return len(names) < len(groups)

    def make_code(self):
        # type: () -> Callable[[str], bool]
        """A function that says whether the automaton accepts a string."""
        return self.get_runner().recognize

    def make_lexing_code(self):
        # type: () -> Callable[[Any, int], int]
        return table_matcher(self._rows(), self.final_states)

    def generate_lexing_code(self):
        # type: () -> str
        """Source that defines `recognize`."""
        return "from %s import table_matcher\nrecognize = table_matcher(%r, %r)" % (
            __name__,
            self._rows(),
            sorted(self.final_states),
        )

    def get_runner(self):
        # type: () -> DFARunner
        return DFARunner(self)

    def make_nondeterministic(self):
        # type: () -> NFA
        automaton = NFA()
        for state, name in enumerate(self.names):
            automaton.add_state(name, state == 0, state in self.final_states)
        for (state, character), following in self.transitions.items():
            automaton.add_transition(state, following, character)
        return automaton


def _numbered(keys):
    # type: (list[Any]) -> list[int]
    numbers = {}  # type: dict[Any, int]
    return [numbers.setdefault(key, len(numbers)) for key in keys]


class DFARunner(object):
    def __init__(self, automaton):
        # type: (DFA) -> None
        self.automaton = automaton
        self.state = 0

    def nextstate(self, character):
        # type: (str) -> int
        self.state = self.automaton.transitions[self.state, character]
        return self.state

    def recognize(self, string):
        # type: (str) -> bool
        self.state = 0
        try:
            for character in string:
                self.nextstate(character)
        except KeyError:
            return False
        return self.state in self.automaton.final_states


class NFA(object):
    """`transitions[state][character]` is a set of states. None is the character of a free move."""

    def __init__(self):
        # type: () -> None
        self.num_states = 0
        self.names = []  # type: list[str]
        self.transitions = {}  # type: dict[int, dict[str | None, set[int]]]
        self.start_states = set()  # type: set[int]
        self.final_states = set()  # type: set[int]
        self.unmergeable_states = set()  # type: set[int]

    def add_state(self, name=None, start=False, final=False, unmergeable=False):
        # type: (str | None, bool, bool, bool) -> int
        state = self.num_states
        self.num_states += 1
        self.names.append(str(state) if name is None else name)
        self.start_states.update([state] * start)
        self.final_states.update([state] * final)
        self.unmergeable_states.update([state] * unmergeable)
        return state

    def add_transition(self, state, next_state, input=None):
        # type: (int, int, str | None) -> None
        self.transitions.setdefault(state, {}).setdefault(input, set()).add(next_state)

    def get_next_states(self, state, character):
        # type: (int, str | None) -> set[int]
        return self.transitions.get(state, {}).get(character, set())

    def epsilon_closure(self, states):
        # type: (Iterable[int]) -> frozenset[int]
        reached = set(states)
        pending = list(reached)
        while pending:
            fresh = self.get_next_states(pending.pop(), None) - reached
            reached |= fresh
            pending += fresh
        return frozenset(reached)

    def make_deterministic(self, name_precedence=None):
        # type: (list[str] | None) -> DFA
        """A state is named for the first in `name_precedence` of the unmergeable ones in it."""
        automaton = DFA()
        subsets = [self.epsilon_closure(self.start_states)]
        numbers = {subsets[0]: 0}
        closures = {}  # type: dict[frozenset[int], frozenset[int]]
        for subset in subsets:
            names = [self.names[state] for state in sorted(subset & self.unmergeable_states)]
            if name_precedence:
                names.sort(key=name_precedence.index)
            is_final = bool(subset & self.final_states)
            number = automaton.add_state(names[0] if names else None, is_final, bool(names))
            moves = {}  # type: dict[str, frozenset[int]]
            for state in subset:
                for character, targets in self.transitions.get(state, {}).items():
                    if character is not None:
                        moves[character] = moves.get(character, frozenset()) | targets
            for character, reached in sorted(moves.items()):
                if reached not in closures:
                    closures[reached] = self.epsilon_closure(reached)
                if numbers.setdefault(closures[reached], len(subsets)) == len(subsets):
                    subsets.append(closures[reached])
                automaton[number, character] = numbers[closures[reached]]
        return automaton

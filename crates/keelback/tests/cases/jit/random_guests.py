"""Random guest programs mean the same with the JIT as without, on six differently hinted VMs.

`random_guests FIRST COUNT` tries that many seeds. A program that disagrees is shrunk and listed.
"""
import sys

from rpython.rlib import jit
from rpython.rlib.rarithmetic import ovfcheck

NAMES = (
    "int tick load store add sub mul mod less mask float pair first second link same "
    "list append item put string concat promote global set_global remember recall inspect flush "
    "seal "
    "jump unless again call return try end_try raise print"
).split()
(INT, TICK, LOAD, STORE, ADD, SUB, MUL, MOD, LESS, MASK, FLOAT, PAIR, FIRST, SECOND, LINK, SAME,
 LIST, APPEND, ITEM, PUT, STRING, CONCAT, PROMOTE, GLOBAL, SET_GLOBAL, REMEMBER, RECALL, INSPECT, FLUSH,
 SEAL, JUMP, UNLESS, AGAIN, CALL, RETURN, TRY, END_TRY, RAISE, PRINT) = range(len(NAMES))
UNARY = [MASK, FLOAT, FIRST, SECOND, LIST, STRING, PROMOTE, RECALL, INSPECT, SEAL]
BINARY = [ADD, ADD, ADD, SUB, MUL, MOD, LESS, PAIR, PAIR, SAME, ITEM, CONCAT]
EFFECTS = [LINK, APPEND, PUT, REMEMBER, FLUSH]
VARIABLES, MAX_NESTING, FUNCTIONS, STACK = 4, 3, 3, 8


def mix(acc, value):
    return (acc * 31 + value % 1000003) % 1000000007


class Value(object):
    def digest(self, depth):
        return self.number()

    def number(self):
        return 1


class Int(Value):
    _immutable_fields_ = ["value"]

    def __init__(self, value):
        self.value = value

    def number(self):
        return self.value


class Float(Value):
    _immutable_fields_ = ["real"]

    def __init__(self, real):
        self.real = real if -1e9 < real < 1e9 else 0.5

    def number(self):
        return int(self.real * 4.0)


class Pair(Value):
    def __init__(self, first, second):
        self.first = first
        self.second = second

    def digest(self, depth):
        if depth == 0:
            return 2
        return mix(self.first.digest(depth - 1) % 1009, self.second.digest(depth - 1))


class List(Value):
    def __init__(self, items):
        self.items = items

    def number(self):
        return len(self.items)


class String(Value):
    _immutable_fields_ = ["text"]

    def __init__(self, text):
        self.text = text

    def number(self):
        return len(self.text) * 256 + ord(self.text[-1])


class Sealed(Value):
    """Its field has a default until `seal` has set it."""

    _immutable_fields_ = ["stamp"]

    def __init__(self):
        self.stamp = 0

    def number(self):
        return self.stamp


def seal(values, number):
    for value in values:
        value.stamp = number % 100


class Thrown(Exception):
    def __init__(self, value):
        self.value = value


class Code(object):
    _immutable_fields_ = ["ops[*]", "args[*]"]

    def __init__(self, ops, args):
        self.ops = ops[:]
        self.args = args[:]


class World(object):
    _immutable_fields_ = ["functions[*]", "links_frames", "hides_calls", "setting?"]

    def __init__(self, functions, links_frames, hides_calls):
        self.functions = functions[:]
        # Frames that nothing else can reach are passed between traces without being made.
        self.links_frames = links_frames
        self.hides_calls = hides_calls
        self.setting = Int(1)
        self.top = jit.vref_None
        self.memory = {}
        self.ticks = 0
        self.sum = 0


class Activation(object):
    def __init__(self, frame, back):
        self.frame = frame
        self.back = back


class Frame(object):
    _virtualizable_ = ["depth", "handler", "slots[*]"]

    def __init__(self, argument, fuel):
        self.slots = [argument] * (VARIABLES + MAX_NESTING + STACK)
        self.depth = VARIABLES + MAX_NESTING
        self.handler = -1
        self.fuel = fuel
        # For a VM that keeps its calls off the native stack.
        self.caller = None
        self.return_code = None
        self.return_pc = 0

    def push(self, value):
        depth = jit.promote(self.depth)
        self.slots[depth] = value
        self.depth = depth + 1

    def pop(self):
        self.depth = jit.promote(self.depth) - 1
        return self.slots[self.depth]


@jit.dont_look_inside
def inspect(world, key):
    """Now and then reads and writes the variables of every running frame."""
    total = 0
    activation = world.top() if key % 5 == 0 else None
    while activation is not None:
        slots = activation.frame.slots
        total = mix(total, slots[0].digest(1))
        slots[1] = slots[2]
        activation = activation.back()
    return total


@jit.elidable
def weigh(number):
    total = 0
    for bit in range(5):
        total += (number >> bit & 1) * bit
    return total


def flush(world, value):
    world.sum = mix(world.sum, value.digest(2))


def arithmetic(op, left, right):
    if isinstance(left, Float):
        other = float(right.number() % 1000)
        return Float(left.real * other if op == MUL else left.real + other)
    a, b = left.number(), right.number()
    try:
        if op == ADD:
            return Int(ovfcheck(a + b))
        if op == SUB:
            return Int(ovfcheck(a - b))
        return Int(ovfcheck(a * b))
    except OverflowError:
        return Int(a % 1000)


def unary(op, world, value):
    number = value.number()
    if op == MASK:
        return Int(number & 7)
    if op == FLOAT:
        return Float(float(number % 100) * 0.25)
    if op == FIRST or op == SECOND:
        if isinstance(value, Pair):
            return value.first if op == FIRST else value.second
        return value
    if op == LIST:
        return List([value] * (1 + number % 3))
    if op == STRING:
        return String(chr(97 + number % 3))
    if op == PROMOTE:
        if isinstance(value, String):
            return Int(len(jit.promote_string(value.text)))
        return Int(weigh(jit.promote(number % 5)))
    if op == RECALL:
        return world.memory.get(number % 4, value)
    if op == SEAL:
        sealed = Sealed()
        seal([sealed], number)
        return sealed
    return Int(inspect(world, number))


def binary(op, left, right):
    if op == MOD:
        if right.number() == 0:
            raise Thrown(left)
        return Int(left.number() % right.number())
    if op == LESS:
        return Int(int(left.number() < right.number()))
    if op == PAIR:
        return Pair(left, right)
    if op == SAME:
        return Int(int(left is right))
    if op == ITEM:
        return left.items[right.number() % len(left.items)] if isinstance(left, List) else right
    if op == CONCAT:
        if isinstance(left, String) and isinstance(right, String):
            return String((left.text + right.text)[:6])
        return right
    return arithmetic(op, left, right)


def effect(op, world, left, right):
    if op == LINK and isinstance(left, Pair):
        left.second = right
    elif op == APPEND and isinstance(left, List):
        if len(left.items) > 9:
            del left.items[1:]
        left.items.append(right)
    elif op == PUT and isinstance(left, List):
        left.items[world.ticks % len(left.items)] = right
    elif op == REMEMBER:
        world.memory[left.number() % 4] = right
    elif op == FLUSH:
        jit.conditional_call(left.number() % 3 == 0, flush, world, right)


def confirm(pc, code, world, frame):
    """It allocates, so the variables may move."""
    return len(str(pc * 37)) != 3


def make_vm(virtualizable, marks_loops, recurses=True):
    driver = jit.JitDriver(
        greens=["pc", "code", "world"],
        reds=["frame"],
        virtualizables=["frame"] if virtualizable else [],
        should_unroll_one_iteration=lambda pc, code, world: pc % 4 == 0,
        can_never_inline=lambda pc, code, world: len(code.ops) % 7 == 0,
        confirm_enter_jit=confirm if virtualizable == marks_loops else None,
        is_recursive=True,
    )

    def call(world, index, argument, fuel):
        frame = Frame(argument, fuel)
        if not world.links_frames:
            return interpret(world, world.functions[index], frame)
        activation = Activation(frame, world.top)
        reference = world.top = jit.virtual_ref(activation)
        try:
            return interpret(world, world.functions[index], frame)
        finally:
            world.top = activation.back
            jit.virtual_ref_finish(reference, activation)

    @jit.dont_look_inside
    def call_opaquely(world, index, argument, fuel):
        return call(world, index, argument, fuel)

    def step(op, arg, world, frame):
        if op == INT:
            frame.push(Int(arg))
        elif op == TICK:
            frame.push(Int(world.ticks))
        elif op == LOAD:
            frame.push(frame.slots[arg])
        elif op == STORE:
            frame.slots[arg] = frame.pop()
        elif op == GLOBAL:
            frame.push(world.setting)
        elif op == SET_GLOBAL:
            world.setting = frame.pop()
        elif op == PRINT:
            flush(world, frame.pop())
        elif op == RAISE:
            raise Thrown(frame.pop())
        elif op == TRY or op == END_TRY:
            frame.handler = arg
        elif op == CALL:
            if frame.fuel > 0 and world.ticks < 3000:
                if world.hides_calls and arg == 1:
                    frame.push(call_opaquely(world, arg, frame.pop(), frame.fuel - 1))
                else:
                    frame.push(call(world, arg, frame.pop(), frame.fuel - 1))
        elif arg == 1:
            frame.push(unary(op, world, frame.pop()))
        else:
            right = frame.pop()
            left = frame.pop()
            if arg == 2:
                frame.push(binary(op, left, right))
            else:
                effect(op, world, left, right)

    def interpret(world, code, frame):
        pc = 0
        while True:
            driver.jit_merge_point(pc=pc, code=code, world=world, frame=frame)
            op, arg = code.ops[pc], code.args[pc]
            pc += 1
            if op == RETURN:
                result = frame.pop()
                if recurses or frame.caller is None:
                    return result
                code, pc, frame = frame.return_code, frame.return_pc, frame.caller
                frame.push(result)
            elif op == CALL and not recurses:
                if frame.fuel > 0 and world.ticks < 3000:
                    callee = Frame(frame.pop(), frame.fuel - 1)
                    callee.return_code, callee.return_pc, callee.caller = code, pc, frame
                    code, pc, frame = world.functions[arg], 0, callee
            elif op == JUMP:
                pc = arg
            elif op == UNLESS:
                if frame.pop().number() & 1 == 0:
                    pc = arg
            elif op == AGAIN:
                world.ticks += 1
                if frame.pop().number() > 0 and world.ticks < 3000:
                    pc = arg
                    if marks_loops:
                        driver.can_enter_jit(pc=pc, code=code, world=world, frame=frame)
            else:
                try:
                    step(op, arg, world, frame)
                except Thrown as thrown:
                    while frame.handler < 0 and not recurses and frame.caller is not None:
                        code, frame = frame.return_code, frame.caller
                    if frame.handler < 0:
                        raise
                    pc = jit.promote(frame.handler)
                    frame.handler = -1
                    frame.depth = VARIABLES + MAX_NESTING
                    frame.push(thrown.value)

    return call


VMS = [make_vm(virtualizable, marks) for virtualizable in (False, True) for marks in (False, True)]
VMS += [make_vm(False, True, recurses=False), make_vm(True, True, recurses=False)]


class Random(object):
    def __init__(self, seed):
        self.state = seed % 2147483646 + 1

    def below(self, limit):
        self.state = self.state * 48271 % 2147483647
        return (self.state >> 5) % limit

    def choose(self, options):
        return options[self.below(len(options))]


class Generator(object):
    """Numbers the statements as it goes, and makes those in `dropped` do nothing."""

    def __init__(self, seed, dropped):
        self.random = Random(seed * 7919)
        self.dropped = dropped
        self.statements = 0
        self.ops = []
        self.args = []

    def emit(self, op, arg=0):
        self.ops.append(op)
        self.args.append(arg)
        return len(self.ops) - 1

    def land(self, jump):
        self.args[jump] = len(self.ops)

    def function(self, turns):
        self.ops, self.args = [], []
        if turns:
            self.loop(0, turns)
        else:
            self.block(1)
        self.expression(2)
        self.emit(RETURN)
        return Code(self.ops, self.args)

    def expression(self, depth):
        choice = self.random.below(12 if depth else 6)
        if choice < 3:
            self.emit(LOAD, self.random.below(VARIABLES + 1))
        elif choice < 5:
            self.emit(INT, self.random.choose([0, 1, 2, 3, -1, 7, 1000, 1 << 40, sys.maxsize]))
        elif choice == 5:
            self.emit(self.random.choose([TICK, TICK, GLOBAL]))
        else:
            self.expression(depth - 1)
            if choice == 6:
                self.emit(CALL, 1 + self.random.below(FUNCTIONS - 1))
            elif choice < 9:
                self.emit(self.random.choose(UNARY), 1)
            else:
                self.expression(depth - 1)
                self.emit(self.random.choose(BINARY), 2)

    def condition(self, is_rare):
        """Unless it is arbitrary, it changes late or holds now and then."""
        choice = 2 if is_rare else self.random.below(3)
        if choice == 0:
            self.expression(2)
            return
        self.emit(TICK)
        if choice == 2:
            self.emit(INT, self.random.choose([41, 97] if is_rare else [2, 3, 7, 19]))
            self.emit(MOD, 2)
        self.emit(INT, 1 if choice == 2 else self.random.below(300))
        self.emit(LESS, 2)

    def loop(self, nesting, turns):
        counter = VARIABLES + nesting
        self.emit(INT, turns)
        self.emit(STORE, counter)
        head = len(self.ops)
        self.block(nesting + 1)
        for op, arg in [(LOAD, counter), (INT, 1), (SUB, 2), (STORE, counter), (LOAD, counter)]:
            self.emit(op, arg)
        self.emit(AGAIN, head)

    def block(self, nesting):
        for _ in range(1 + self.random.below(7 - 2 * nesting)):
            self.statements += 1
            skip = self.emit(JUMP) if self.statements in self.dropped else -1
            self.statement(nesting)
            if skip >= 0:
                self.land(skip)

    def statement(self, nesting):
        choice = self.random.below(16 if nesting < MAX_NESTING else 10)
        if choice < 6:
            self.expression(3)
            self.emit(STORE if choice else PRINT, self.random.below(VARIABLES))
        elif choice < 9:
            self.emit(LOAD, self.random.below(VARIABLES))
            self.expression(2)
            self.emit(self.random.choose(EFFECTS))
        elif choice == 9:
            self.condition(True)
            skip = self.emit(UNLESS)
            self.expression(1)
            self.emit(self.random.choose([SET_GLOBAL, PRINT, RAISE if nesting > 1 else PRINT]))
            self.land(skip)
        elif choice < 13:
            self.condition(False)
            skip = self.emit(UNLESS)
            self.block(nesting + 1)
            self.land(skip)
        elif choice < 15:
            self.loop(nesting, 1 + self.random.below(6))
        else:
            handler = self.emit(TRY)
            self.block(nesting + 1)
            self.emit(END_TRY, -1)
            done = self.emit(JUMP)
            self.land(handler)
            self.emit(STORE, self.random.below(VARIABLES))
            self.land(done)

    def program(self):
        return [self.function(0 if index else 60) for index in range(FUNCTIONS)]


def run(seed, dropped, with_jit):
    random = Random(seed * 104729)
    if with_jit:
        for name in ["threshold", "function_threshold", "trace_eagerness", "max_unroll_recursion"]:
            jit.set_param(None, name, 1 + random.below(6))
        jit.set_param(None, "trace_limit", random.choose([300, 6000, 6000]))
        jit.set_param(None, "inlining", min(random.below(5), 1))
        jit.set_param(None, "loop_longevity", 50)
        jit.set_param(None, "variant_threshold", random.below(5))
    else:
        jit.set_user_param(None, "off")
    world = World(Generator(seed, dropped).program(), seed % 5 < 2, seed % 7 < 2)
    for turn in range(4):
        try:
            flush(world, VMS[seed % len(VMS)](world, 0, Int(turn), 2))
        except Thrown as thrown:
            flush(world, thrown.value)
    return mix(world.sum, world.ticks)


def disagrees(seed, dropped):
    return run(seed, dropped, False) != run(seed, dropped, True)


def shrink(seed):
    generator = Generator(seed, [])
    generator.program()
    dropped = []
    for statement in range(1, generator.statements + 1):
        if disagrees(seed, dropped + [statement]):
            dropped.append(statement)
    for code in Generator(seed, dropped).program():
        for pc in range(len(code.ops)):
            print("%d: %s %d" % (pc, NAMES[code.ops[pc]], code.args[pc]))


def entry_point(argv):
    first, count = (int(argv[1]), int(argv[2])) if len(argv) == 3 else (40, 40)
    total = 0
    for seed in range(first, first + count):
        expected = run(seed, [], False)
        if run(seed, [], True) != expected:
            print("seed %d disagrees" % seed)
            shrink(seed)
            return 1
        total = mix(total, expected)
    print("%d programs agree, with the sum %d" % (count, total))
    return 0


def target(driver, args):
    return entry_point, None


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))

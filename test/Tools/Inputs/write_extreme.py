"""write_extreme.py KIND SIZE: prints a module that is extreme in one way."""

import sys


def function(body, argument="f64", name="@main", result="%x"):
    head = f"func.func {name}(%x: {argument}, %c: i1) -> {argument}"
    return f"{head} {{\n{body}\nreturn {result} : {argument}\n}}\n"


def branches(depth, innermost="tgraph.neg %x : f64"):
    opening = "%r = tgraph.ifelse %c -> f64 {\n" * depth
    closing = "tgraph.yield %r : f64 } else { tgraph.yield %x : f64 }\n" * depth
    return f"{opening}%r = {innermost}\n{closing}"


def loops(depth):
    opening = "".join(
        f"%r = tgraph.scan %i{k} < %n carries(%a{k + 1} = %a{k} : f64) {{\n" for k in range(depth)
    )
    start = "%n = tgraph.cast %c : (i1) -> i64\n%a0 = tgraph.neg %x : f64\n"
    closing = "tgraph.next carries(%r : f64) }\n" * depth
    return function(f"{start}{opening}%r = tgraph.sin %a{depth} : f64\n{closing}", result="%r")


def calls(count, make_body):
    def call(k):
        return f"func.call @f{k}(%x, %c) : (f64, i1) -> f64"

    bodies = ["%r = tgraph.neg %x : f64", *(make_body(call(k)) for k in range(count))]
    return "".join(function(b, name=f"@f{k}", result="%r") for k, b in enumerate(bodies))


def aliases(count, copies):
    chain = "".join(f"#a{k + 1} = [{', '.join([f'#a{k}'] * copies)}]\n" for k in range(count))
    return f"#a0 = 1\n{chain}module attributes {{test.a = #a{count}}} {{}}"


KINDS = {
    "branches": lambda n: function(branches(n), result="%r"),
    "loops": loops,
    "types": lambda n: function("", "!tgraph.list<" * n + "f64" + ">" * n),
    "rank": lambda n: function("", f"tensor<{'1x' * n}f64>"),
    "affine": lambda n: f"#map = affine_map<(d0) -> ({'- ' * n}d0)>",
    "alias-chain": lambda n: aliases(n, 1),
    "alias-tree": lambda n: aliases(n, 2),
    "call-tree": lambda n: calls(n, lambda call: f"%q = {call}\n%r = {call}"),
    "call-chain": lambda n: calls(n, lambda call: branches(100, call)),
}
print(KINDS[sys.argv[1]](int(sys.argv[2])))

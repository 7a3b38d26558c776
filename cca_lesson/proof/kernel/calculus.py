"""Works out gradients and sums over a basis, on the tree.

Only definitions are written out. An assumption holds at one point, so it must never be differentiated.
"""

from collections.abc import Iterator

from cca_lesson.proof.kernel.tree import (
    NUMBER,
    Definitions,
    Node,
    Unsupported,
    is_symmetric,
    make,
    number,
    power,
    shape,
    symbols_in,
)

ONE = number(1)


def simpler(node: Node, definitions: Definitions) -> Node:
    """A fraction, norm, power of a norm, gradient or basis sum, in more basic operations. Else the node."""
    match node:
        case Node("fraction", (top, bottom)):
            return make("product", top, power(bottom, -1))
        case Node("norm"):
            return simpler(power(node, 1), definitions)
        case Node("power", (Node("norm", (inside,)),), exponent):
            factors = (inside, _t(inside)) if shape(inside)[0] == 1 else (_t(inside), inside)
            return power(make("trace", make("product", *factors)), exponent / 2)
        case Node("gradient" | "basis_sum", (function, variable)):
            if variable.op != "symbol" or variable.value in definitions or variable.value.is_integer:
                raise Unsupported("It can differentiate or sum only over a free variable.")
            return (_gradient if node.op == "gradient" else _basis_sum)(function, variable, definitions)
    return node


def _t(node: Node) -> Node:
    return make("transpose", node)


def _times(*factors: Node) -> Node:
    return make("product", *([factor for factor in factors if factor != ONE] or [ONE]))


def _gradient(function: Node, variable: Node, definitions: Definitions) -> Node:
    def pull_back(node: Node, slope: Node) -> Iterator[Node]:
        """If a nudge H to `node` changes the function by tr(slopeᵀH), give the gradient's terms."""
        if variable.value not in symbols_in([node], definitions):
            return
        if (basic := simpler(node, definitions)) is not node:
            yield from pull_back(basic, slope)
            return
        match node:
            case Node("symbol"):
                yield from [slope] if node == variable else pull_back(definitions[node.value], slope)
            case Node("sum", terms):
                for term in terms:
                    yield from pull_back(term, slope)
            case Node("minus" | "transpose", (inside,)):
                yield from pull_back(inside, make(node.op, slope))
            case Node("trace", (inside,)):
                yield from pull_back(inside, _times(slope, Node("identity", value=shape(inside))))
            case Node("product", (*front, last)):
                rest = make("product", *front)
                for part, other, order in [(rest, last, 1), (last, rest, -1)]:
                    if shape(part) == NUMBER:
                        yield from pull_back(part, make("trace", _times(_t(other), slope)))
                    else:
                        yield from pull_back(part, _times(*(slope, _t(other))[::order]))
            case Node("power", (base,), exponent) if shape(base) == NUMBER:
                yield from pull_back(base, _times(number(exponent), power(base, exponent - 1), slope))
            case Node("power", (base,), -1):
                yield from pull_back(base, make("minus", _times(_t(node), slope, _t(node))))
            case Node("power", (base,), exponent) if exponent.is_Integer and exponent != 0:
                factor = base if exponent > 0 else power(base, -1)
                yield from pull_back(make("product", *[factor] * abs(exponent)), slope)
            case _:
                raise Unsupported("It has no rule for that gradient.")

    total = make("sum", Node("zero", value=shape(variable)), *pull_back(function, ONE))
    # A symmetric variable can only be nudged by a symmetric H, which sees just the symmetric part.
    if shape(variable) != NUMBER and is_symmetric(variable.value):
        return _times(number("1/2"), make("sum", total, _t(total)))
    return total


def _basis_sum(term: Node, vector: Node, definitions: Definitions) -> Node:
    """The products e eᵀ add up to the identity, so the sum of eᵀAe is tr(A)."""

    def factors(node: Node) -> list[Node]:
        if node.op == "symbol" and node.value in definitions and holds_vector(node):
            return factors(definitions[node.value])
        if node.op == "transpose":
            return [_t(factor) for factor in factors(node.args[0])[::-1]]
        return [f for arg in node.args for f in factors(arg)] if node.op == "product" else [node]

    def holds_vector(node: Node) -> bool:
        return vector.value in symbols_in([node], definitions)

    word, (size, columns) = factors(term), shape(vector)
    middle = _times(Node("identity", value=(size, size)), *word[1:-1])
    if columns != 1 or (word[0], word[-1]) != (_t(vector), vector) or holds_vector(middle):
        raise Unsupported("It can only sum a term of the form eᵀAe.")
    return make("trace", middle)

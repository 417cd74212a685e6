"""Random programs of branches, loads and stores, as the text of a function."""

import random

WORDS = 24
_NAMES = "abcd"
_GOLDEN = 0x9E3779B97F4A7C15


def random_program(seed):
    """`work(whole, real, shared, n)`, over arrays of `WORDS` numbers. It only reads `shared`."""
    draw = random.Random(seed)

    def place():
        return f"({draw.choice(_NAMES)} & 15) + {draw.randrange(8)}"

    def number(depth=2):
        if not depth:
            return draw.choice([*_NAMES, *_NAMES, "n", str(draw.randrange(-9, 99))])
        left, right = number(depth - 1), number(draw.randrange(depth))
        return draw.choice(
            [
                f"({left} {draw.choice('+-*^&|')} {right})",
                f"({left} >> ({right} & 7))",
                f"{draw.choice(['min', 'max'])}({left}, {right})",
                f"({left} if {test(0)} else {right})",
                f"{draw.choice(['whole', 'shared'])}[{place()}]",
            ]
        )

    def test(depth=1):
        plain = f"{number(depth)} {draw.choice(['<', '>=', '!='])} {number(0)}"
        rare, same = f"{draw.choice(_NAMES)} & 31 == 0", f"n & {1 << draw.randrange(3)}"
        return draw.choice([plain, plain, rare, same, f"x > real[{place()}]", f"{rare} or {plain}"])

    def block(depth):
        for _ in range(draw.randint(1, 3)):
            name = draw.choice(_NAMES)
            if depth and draw.random() < 0.55:
                for head in [f"if {test()}:", f"elif {test()}:", "else:"][: draw.randint(1, 3)]:
                    yield from (head, *(f"    {line}" for line in block(depth - 1)))
                continue
            row = " + ".join(f"real[({name} & 15) + {k}]" for k in range(draw.randint(1, 8)))
            yield draw.choice(
                [
                    f"{name} = ({number()} + {draw.choice(_NAMES)}) & 0xFFFF",
                    f"{name} = ({number()} ^ left) & 0xFFFF",
                    f"{name} = split(uint64({draw.choice(_NAMES)}) * uint64({_GOLDEN}), 999)[0]",
                    f"whole[{place()}] = {number()} & 0xFFFF",
                    f"x = 0.5 * x + 0.05 * ({row})",
                    f"real[{place()}] += 0.1 * ({name} * 1e-4 - x)",
                ]
            )

    lines = [
        "(a, b, c, d), x, left = (whole[0], whole[1], whole[2], whole[3]), real[0], n",
        "while True:",
        *(f"    {line}" for _ in range(3) for line in block(2)),
        "    left -= 1",
        "    if left == 0:",
        "        break",
        "whole[0], whole[1], whole[2], whole[3], real[0] = a, b, c, d, x",
    ]
    return "\n    ".join(["def work(whole, real, shared, n):", *lines])

"""The API's example app, and its answers worked out in Python."""

from itertools import accumulate

from client import BUILD

COLLATZ = BUILD / "lib/divvy/example-collatz"


def steps_from(number):
    count = 0
    while number > 1:
        number = 3 * number + 1 if number % 2 else number // 2
        count += 1
    return count


def expected_output(rounds, items):
    lines = ""
    for index in range(rounds):
        steps = [steps_from(2**32 + index * items + item) for item in range(items)]
        lines += f"{index} {sum(steps)} {sum(accumulate(steps)) % 2**32} {max(steps)}\n"
    return lines.encode()

"""Arithmetic circuits on two's-complement vectors of literals, lowest bit first."""

from __future__ import annotations

from riata.encodings.circuit.gates import ONE, ZERO, Circuit

Vector = list[int]


def signed_width(low: int, high: int) -> int:
    return 1 + max((~end if end < 0 else end).bit_length() for end in (low, high))


def constant(value: int, width: int | None = None) -> Vector:
    return [value >> position & 1 for position in range(width or signed_width(value, value))]


def resized(vector: Vector, width: int) -> Vector:
    """Cut, or extended with the sign."""
    return vector[:width] + vector[-1:] * (width - len(vector))


def aligned(left: Vector, right: Vector) -> tuple[Vector, Vector]:
    width = max(len(left), len(right))
    return resized(left, width), resized(right, width)


def inverted(vector: Vector) -> Vector:
    return [bit ^ 1 for bit in vector]


class Arithmetic(Circuit):
    """`add`, `subtract`, `multiply` and `select` take vectors of one width, and keep it."""

    def add(self, left: Vector, right: Vector, carry: int = ZERO) -> Vector:
        if carry == ZERO and not any(right):
            return left[:]
        total = []
        for a, b in zip(left, right, strict=True):
            half = self.differ(a, b)
            total.append(self.differ(half, carry))
            carry = self.choose(half, carry, a)
        return total

    def subtract(self, left: Vector, right: Vector) -> Vector:
        return self.add(left, inverted(right), ONE)

    def negate_if(self, condition: int, vector: Vector) -> Vector:
        return self.add([self.differ(bit, condition) for bit in vector], [ZERO] * len(vector), condition)

    def multiply(self, left: Vector, right: Vector) -> Vector:
        if left.count(ZERO) > right.count(ZERO):
            left, right = right, left
        product = [ZERO] * len(left)
        for shift, bit in enumerate(right):
            if bit != ZERO:
                row = [self.both(bit, other) for other in left[: len(left) - shift]]
                product[shift:] = self.add(product[shift:], row)
        return product

    def divide(self, left: Vector, right: Vector) -> tuple[Vector, Vector]:
        """The quotient rounded towards zero and the remainder, as in C, by long division."""
        dividend = self.negate_if(left[-1], left)
        divisor = [*self.negate_if(right[-1], right), ZERO, ZERO]
        quotient, remainder = [ZERO] * (len(left) + 1), [ZERO] * len(divisor)
        for position in reversed(range(len(left))):
            remainder = [dividend[position], *remainder[:-1]]
            difference = self.subtract(remainder, divisor)
            quotient[position] = difference[-1] ^ 1
            remainder = [*self.select(difference[-1], remainder[:-2], difference[:-2]), ZERO, ZERO]
        return self.negate_if(self.differ(left[-1], right[-1]), quotient), self.negate_if(left[-1], remainder)

    def divide_unsigned(self, left: Vector, right: Vector) -> tuple[Vector, Vector]:
        """On bits with no sign. As in SMT-LIB, division by zero gives all ones and leaves the dividend."""
        quotient, remainder, too_wide = list[int](), list[int](), [ZERO]
        for bit in right[:0:-1]:
            too_wide.append(self.either(too_wide[-1], bit))
        for bit in reversed(left):
            remainder = [bit, *remainder]
            *difference, borrow = self.subtract([*remainder, ZERO], [*right[: len(remainder)], ZERO])
            quotient.append(self.either(borrow, too_wide.pop()) ^ 1)
            remainder = self.select(quotient[-1], difference, remainder)
        return quotient[::-1], remainder

    def select(self, condition: int, then: Vector, otherwise: Vector) -> Vector:
        return [self.choose(condition, a, b) for a, b in zip(then, otherwise, strict=True)]

    def equal(self, left: Vector, right: Vector) -> int:
        return self.all(self.differ(a, b) ^ 1 for a, b in zip(*aligned(left, right), strict=True))

    def less(self, left: Vector, right: Vector) -> int:
        left, right = aligned(left, right)
        below = ZERO
        for a, b in zip([*left[:-1], right[-1]], [*right[:-1], left[-1]], strict=True):
            below = self._majority(a ^ 1, b, below)
        return below

    def within(self, vector: Vector, low: int, high: int) -> int:
        return self.both(self.less(vector, constant(low)) ^ 1, self.less(constant(high), vector) ^ 1)

    def shift(self, vector: Vector, amount: Vector, leftwards: bool) -> Vector:
        """By an amount from zero to the width. A shift to the right repeats the sign."""
        width = len(vector)
        for power, bit in enumerate(amount[: width.bit_length()]):
            step = 1 << power
            moved = ([ZERO] * step + vector)[:width] if leftwards else (vector + vector[-1:] * step)[step:]
            vector = self.select(bit, moved, vector)
        return vector

    def shift_by_any(self, vector: Vector, amount: Vector, leftwards: bool) -> Vector:
        """By an unsigned amount. The last bit of the vector is what comes in from the left."""
        stages = (len(vector) - 2).bit_length()
        emptied = [ZERO if leftwards else vector[-1]] * len(vector)
        return self.select(self.any(amount[stages:]), emptied, self.shift(vector, amount[:stages], leftwards))

    def read(self, cells: Vector, index: Vector) -> Vector:
        """The cell at an unsigned index, of as many cells of one width as it can name."""
        for bit in reversed(index):
            half = len(cells) // 2
            cells = self.select(bit, cells[half:], cells[:half])
        return cells

    def write(self, cells: Vector, index: Vector, element: Vector, enable: int) -> Vector:
        hits, width = [enable], len(element)
        for bit in index:
            hits = [self.both(hit, side) for side in (bit ^ 1, bit) for hit in hits]
        rows = (self.select(hit, element, cells[k * width : (k + 1) * width]) for k, hit in enumerate(hits))
        return [bit for row in rows for bit in row]

    def _majority(self, a: int, b: int, c: int) -> int:
        return self.choose(self.differ(a ^ 1, b), b, c)


class AndArithmetic(Arithmetic):
    """Fewer gates in an and-inverter graph, where an if-then-else costs three."""

    def add(self, left: Vector, right: Vector, carry: int = ZERO) -> Vector:
        if carry == ZERO and not any(right):
            return left[:]
        total = []
        for a, b in zip(left, right, strict=True):
            half, generated = self._half_adder(a, b)
            bit, propagated = self._half_adder(half, carry)
            total.append(bit)
            carry = self.either(generated, propagated)
        return total

    def _half_adder(self, a: int, b: int) -> tuple[int, int]:
        carry = self.both(a, b)
        return self.both(carry ^ 1, self.either(a, b)), carry

    def _majority(self, a: int, b: int, c: int) -> int:
        if min(a, b) <= ONE:
            return (self.either if min(a, b) == ONE else self.both)(max(a, b), c)
        return self.either(self.both(a, b), self.both(self.either(a, b), c))

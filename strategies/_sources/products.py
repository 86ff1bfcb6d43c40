"""Runs of decimal odds whose exact product defeats any fixed number of digits."""

from functools import cache
from math import gcd

from lastcent.oracles._internal import Ratio

from .._draw import Draw


def cancelling(draw: Draw, count: int, places: int) -> list[Ratio]:
    """Return powers of five, then of two, or the reverse: a long product that ends up short."""
    first, second = draw.choice(((5, 2), (5, 2), (2, 5)))
    variety = draw.choice((10, 60))
    growing, shrinking = _powers(first, places), _powers(second, places)
    # Another first leg gives other digits, so that the error falls on either side.
    odds: list[Ratio] = [(draw.integer(101, 199), 100)] if places > 1 and draw.chance(60) else []
    owed = 0
    while growing and shrinking:
        # The high powers add the most digits for each leg.
        power, ratio = draw.choice(growing) if draw.chance(variety) else growing[0]
        if len(odds) + 1 + -(-(owed + power) // shrinking[0][0]) > count:
            break
        odds.append(ratio)
        owed += power
    while owed > 0 and len(odds) < count:
        power, ratio = next((pair for pair in shrinking if pair[0] <= owed), shrinking[-1])
        odds.append(ratio)
        owed -= power
    return odds


@cache
def _powers(prime: int, places: int) -> list[tuple[int, Ratio]]:
    """Return the powers that can be written as short odds, highest first."""
    odds = [(n, _as_odds(prime**n, places)) for n in range(4 * places + 4, 0, -1)]
    return [(n, (top, bottom)) for n, (top, bottom) in odds if n == 1 or top < 3.3 * bottom]


def almost_round(draw: Draw, places: int) -> list[Ratio]:
    """Return the factors of 10^n - 1 or 10^n + 1, whose product is nearly a round number."""
    return draw.shuffled(draw.choice(_almost_round(places)))


@cache
def _almost_round(places: int) -> list[list[Ratio]]:
    runs = []
    for digits in range(2, 33):
        for number in (10**digits - 1, 10**digits + 1):
            primes = _primes(number, digits)
            if max(primes) < 10 ** (places + 3):
                runs.append([_as_odds(group, places) for group in _grouped(primes, places)])
    return runs


def _primes(number: int, digits: int) -> list[int]:
    """Return factors, prime as far as a short search shows."""
    found = []
    for length in range(1, 2 * digits + 1):
        while (piece := gcd(number, 10**length - 1)) > 1:
            number //= piece
            # Past the smallest, a prime that first divides `length` nines is 1 modulo `length`.
            for divisor in range(length + 1, min(piece, 30_000), length):
                while piece % divisor == 0 and piece > divisor:
                    found.append(divisor)
                    piece //= divisor
            found.append(piece)
    return found


def _grouped(primes: list[int], places: int) -> list[int]:
    """Return fewer legs, by multiplying small factors together while they fit in one price."""
    groups: list[int] = []
    for prime in sorted(primes, reverse=True):
        fits = [index for index, group in enumerate(groups) if group * prime < 10 ** (places + 1)]
        if fits:
            groups[fits[0]] *= prime
        else:
            groups.append(prime)
    return groups


def _as_odds(digits: int, places: int) -> Ratio:
    return digits, 10 ** min(places, len(str(digits)) - 1)

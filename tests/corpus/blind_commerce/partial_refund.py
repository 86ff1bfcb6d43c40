"""Ten faulty implementations of partial-refund, under its default rules.

The set is model-written from the contracts alone, with no sight of the generators or oracles.
Each public function is the right implementation with one step changed.
"""

import math
from decimal import ROUND_HALF_UP, Context
from fractions import Fraction


def _share(figure, back, quantity):
    return (2 * figure * back + quantity) // (2 * quantity)


def _units_back(history, index):
    return sum(units for line, units in history if line == index)


def _refund(
    x,
    share=_share,
    units_back=_units_back,
    ignored=lambda position: False,
    taxed=lambda tax, net, line: tax,
):
    history, answer = [], {"net": [], "tax": [], "gross": []}
    for position, (index, asked) in enumerate(x["returns"]):
        line = x["lines"][index]
        quantity = line["quantity"]
        back = min(quantity, units_back(history, index))
        units = 0 if ignored(position) else min(asked, quantity - back)
        history.append((index, units))
        net, tax = (
            share(figure, back + units, quantity) - share(figure, back, quantity)
            for figure in (quantity * line["price"] - line["discount"], line["tax"])
        )
        tax = taxed(tax, net, line)
        answer["net"].append(net)
        answer["tax"].append(tax)
        answer["gross"].append(net + tax)
    return answer


def share_in_doubles(x):
    """The share is multiplied and divided in doubles, which blur a near half on a huge line."""
    return _refund(x, share=lambda figure, k, n: math.floor(float(figure) * k / n + 0.5))


def ratio_divided_first(x):
    """The part returned is a 28-digit decimal, so some exact halves fall just short."""
    context = Context(prec=28)

    def share(figure, back, quantity):
        value = context.multiply(figure, context.divide(back, quantity))
        return int(value.to_integral_value(ROUND_HALF_UP))

    return _refund(x, share=share)


def tax_capped_by_rate(x):
    """A return's tax is capped at the rate on its net, rounded up, and the excess is lost."""

    def taxed(tax, net, line):
        return min(tax, math.ceil(net * Fraction(line["rate"]) / 100)) if net else tax

    return _refund(x, taxed=taxed)


def twin_lines_share_a_count(x):
    """Returned units are looked up by a line's contents, so equal lines share one count."""

    def units_back(history, index):
        return sum(units for line, units in history if x["lines"][line] == x["lines"][index])

    return _refund(x, units_back=units_back)


def repeat_taken_for_a_retry(x):
    """A return of several units that is the same as the two before is dropped as a retry."""
    returns = x["returns"]

    def ignored(i):
        return i >= 2 and returns[i][1] > 1 and returns[i] == returns[i - 1] == returns[i - 2]

    return _refund(x, ignored=ignored)


def history_of_one_page(x):
    """Only the latest hundred returns of the order are read when units are counted."""
    return _refund(x, units_back=lambda history, index: _units_back(history[-100:], index))


def no_tax_without_net(x):
    """A return whose net comes to zero is skipped, and its cent of tax is never paid."""
    return _refund(x, taxed=lambda tax, net, line: tax if net else 0)


def line_matched_by_prefix(x):
    """Earlier returns are matched by a text prefix, so line 1 also counts lines 10 to 19."""

    def units_back(history, index):
        return sum(units for line, units in history if str(line).startswith(str(index)))

    return _refund(x, units_back=units_back)


def nearly_all_counts_as_all(x):
    """A line is paid out in full as soon as its returned part shows as 100.0 percent."""

    def share(figure, back, quantity):
        return figure if _share(1000, back, quantity) == 1000 else _share(figure, back, quantity)

    return _refund(x, share=share)


def last_cent_swept_up(x):
    """When a single cent of a figure would be left, it is paid early as a rounding residue."""

    def share(figure, back, quantity):
        given = _share(figure, back, quantity)
        return figure if given and figure - given == 1 else given

    return _refund(x, share=share)

"""Near copies of a case, which expose a cache whose key leaves something out."""

from typing import Any

from ._draw import Draw


def near_copy(draw: Draw, value: Any, donor: Any) -> Any:
    """Return `value` with one thing changed. New parts come from `donor`, another case."""
    kind = type(value)
    if kind is int:
        if type(donor) is int and draw.chance(35):
            return donor
        return draw.choice((value + 1, value - 1, value + 1, value * 2, value // 2, -value))
    if kind is dict and value:
        keys = list(value)
        key = draw.choice(keys)
        other = donor if type(donor) is dict else {}
        if draw.chance(15) and (shifted := _digit_moved(value, keys.index(key))):
            return shifted
        twin = draw.choice(keys)
        if twin != key and type(value[twin]) is type(value[key]) and draw.chance(25):
            return {**value, key: value[twin], twin: value[key]}
        if other and other.keys() != value.keys() and draw.chance(30):
            # Keys that differ between cases are names, and so are data too.
            name = draw.choice(list(other))
            return {(name if old == key else old): value[old] for old in keys}
        return {**value, key: near_copy(draw, value[key], other.get(key))}
    if kind is list and value:
        return _near_list(draw, value, donor if type(donor) is list else [])
    if kind is str and value[:1] in ("+", "-") and draw.chance(50):
        return ("+" if value[0] == "-" else "-") + value[1:] if draw.chance(70) else value[1:]
    return value if donor is None else donor


def _digit_moved(record: dict[str, Any], index: int) -> dict[str, Any] | None:
    """Turn 12 and 345 into 1 and 2345, which a cache key that joins them cannot tell apart."""
    pair = list(record.items())[index : index + 2]
    if len(pair) < 2 or not all(type(number) is int and number >= 0 for _, number in pair):
        return None
    (first, left), (second, right) = pair
    return {**record, first: left // 10, second: int(f"{left % 10}{right}")}


def _near_list(draw: Draw, items: list[Any], donor: list[Any]) -> list[Any]:
    copy = list(items)
    index = len(items) - 1 if draw.chance(30) else draw.integer(0, len(items) - 1)
    # A pair, or a mix of types, is a record: each place has its own meaning.
    is_record = len(items) == 2 and type(items[0]) is str
    change = 5 if is_record else draw.integer(0, 8)
    if change == 0:
        copy.reverse()
    elif change == 1:
        copy[0], copy[index] = copy[index], copy[0]
    elif change == 2:
        copy.append(items[index])
        if draw.chance(40):
            copy[index] = near_copy(draw, items[index], None)
    elif change == 3:
        del copy[index]
    elif change == 4 and index and type(items[0]) is type(items[index]) is int:
        # The same count and the same sum.
        moved = draw.choice((1, items[0] // 2))
        copy[0], copy[index] = items[0] - moved, items[index] + moved
    elif change == 4 and type(items[0]) is list and len(items[0]) == len(items[index]) > 1:
        # The same values in each column, paired otherwise.
        copy[0], copy[index] = (
            [*items[0][:-1], items[index][-1]],
            [*items[index][:-1], items[0][-1]],
        )
    else:
        copy[index] = near_copy(draw, items[index], donor[index % len(donor)] if donor else None)
    return copy

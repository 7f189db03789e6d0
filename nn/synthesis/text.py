"""Choose what a synthetic line says.

The line network sees each character's neighbours, so it also learns which texts are likely. In the
tuples that `pick` chooses from, an item is repeated to make it likelier.
"""

from collections.abc import Callable, Sequence

from numpy.random import Generator

from nn.synthesis import pick
from nn.synthesis.signs import APOSTROPHE

# These stand in a text for a doodle, a lone letter, and any digit that is struck out or raised.
# The network must call them unknown, as it must the fraction and the currency signs.
DOODLE, LETTER, STRUCK, RAISED, FRACTION = "\x01\x02\x03\x04½"
BARE_ONE = "|"  # the key of those samples of 1 that are a single stroke
SEPARATORS = (*[(".", ",")] * 3, (",", "."), (" ", ","), ("", "."))  # of thousands, and of cents
AMOUNT_ENDINGS = (".", ".", ".", ",", ".-", ".-", ",-", "-", "=", ".=", "..", ":", "''")
ENGLISH_LETTERS = "eeeeetttaaaaooooiiinnnsssrrrhhlllddccuummfpgwybvkxjqz"  # roughly by frequency


def digits(count: int, rng: Generator) -> str:
    """Return `count` random digits."""
    return "".join(map(str, rng.integers(10, size=count).tolist()))


def integer(rng: Generator, lengths: Sequence[int] = (1, 2, 2, 3, 3)) -> str:
    """Return a whole number. As in real data, it begins with a 1 more often than with a 9."""
    length = pick(lengths, rng)
    return digits(length, rng) if rng.random() < 0.6 else str(int(10 ** (length - rng.random())))


def long_integer(rng: Generator) -> str:
    """Return a whole number of two to seven digits, which is often round."""
    text = integer(rng, (2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7))
    if rng.random() < 0.1:  # Many 1s in a row must not be taken for a word.
        return "".join(pick(("1", "1", digit), rng) for digit in text)
    if rng.random() < 0.22:  # a round number
        kept = rng.integers(1, len(text))
        return text[:kept].ljust(len(text), "0")
    return text


def amount(rng: Generator) -> str:
    """Return a sum of money, such as 1.250,00 or 300.- on a cheque."""
    thousands, point = pick(SEPARATORS, rng)
    text = f"{int(long_integer(rng)):,}".replace(",", thousands)
    if rng.random() < 0.2:
        return text + point + pick(("00", digits(2, rng)), rng)
    return text + pick(("",) * 6 + AMOUNT_ENDINGS, rng)


def decimal(rng: Generator) -> str:
    """Return a number with a decimal point, comma or apostrophe."""
    start = pick(("0", "0", integer(rng), integer(rng), integer(rng), integer(rng, (1,)), ""), rng)
    point = pick(f".....,,,,,{APOSTROPHE}", rng) if start else "."
    return start + point + integer(rng, (1, 1, 2, 2, 3, 4))


def signed_number(rng: Generator) -> str:
    """Return a number with a plus or a minus before it."""
    return pick("---++", rng) + (decimal(rng) if rng.random() < 0.2 else integer(rng))


def arithmetic(rng: Generator) -> str:
    """Return a short sum such as 12+(3-4). It may be a piece of a longer one, as in 3)+(4."""

    def term() -> str:
        return pick((integer,) * 10 + (decimal,), rng)(rng)

    text = term() if rng.random() < 0.8 else signed_number(rng)
    for _ in range(pick((1, 1, 1, 2, 2, 3), rng)):
        sign = pick("++++----//===", rng)
        if rng.random() < 0.16:
            text = pick(("(", "(", ""), rng) + text + pick((")",) * 7 + ("))",), rng)
        text += sign + pick(("",) * 26 + ("(",) * 4 + ("((", "-" * (sign == "=")), rng) + term()
    return text + ")" * pick((0, 1, 1, 1, 2), rng) * ("(" in text[1:] or rng.random() < 0.1)


def in_brackets(rng: Generator) -> str:
    """Return a number, a list or a sum in brackets."""
    listed = ",".join(integer(rng, (1, 1, 2)) for _ in range(pick((2, 2, 3), rng)))
    contents = integer(rng), integer(rng, (1,)), signed_number(rng), listed, arithmetic(rng)
    return f"({pick(contents, rng)})"


def date_time_or_ratio(rng: Generator) -> str:
    """Return a date, a time, a fraction or a percentage."""
    day, month, year = rng.integers((1, 1, 1950), (32, 13, 2050)).tolist()
    separator, minutes = pick("////-.", rng), f"{rng.integers(60):02}"
    date = separator.join((f"{day:02}", f"{month:02}", str(year)[pick((0, 2), rng) :]))
    time, fraction = f"{day % 24}:{minutes}", f"{integer(rng)}/{integer(rng)}"
    percentage = pick((integer, integer, decimal), rng)(rng) + "%"
    return pick((date, time, time, fraction, fraction, percentage, percentage), rng)


def spaced_numbers(rng: Generator) -> str:
    """Return a few short numbers with spaces between them."""
    kinds: Sequence[Callable[[Generator], str]]
    kinds = [integer] if rng.random() < 2 / 3 else [integer, integer, decimal, signed_number]
    if rng.random() < 0.15:  # A point that stands apart belongs to neither neighbour.
        return pick((". ", ". ", f"{integer(rng)} . "), rng) + integer(rng, (1, 1, 2, 3))
    return " ".join(pick(kinds, rng)(rng) for _ in range(pick((2, 2, 2, 3, 4), rng)))


def word(rng: Generator) -> str:
    """Return three to seven random letters."""
    text = "".join(pick(ENGLISH_LETTERS, rng) for _ in range(rng.integers(3, 8)))
    return pick((text, text.title(), text.title(), text.upper()), rng)


def number_with_word(rng: Generator) -> str:
    """Return a number before or after a word, or a word alone."""
    number, colon = pick((integer, long_integer, decimal), rng)(rng), pick(("", "", ":"), rng)
    return pick((f"{word(rng)}{colon} {number}", f"{number} {word(rng)}", word(rng)), rng)


def number_with_non_digit(rng: Generator) -> str:
    """Return a number with a doodle or a letter somewhere in it."""
    text, non_digit = integer(rng), pick((DOODLE, LETTER, LETTER), rng)
    at = rng.integers(len(text) + 1)
    return text[:at] + non_digit + text[at:]


def half_mark(rng: Generator) -> str:
    """Return a number that ends in a fraction, such as 2½."""
    return pick((digits(1, rng),) * 5 + (integer(rng, (2,)), ""), rng) + FRACTION


def correction(rng: Generator) -> str:
    """Return a number beside one that is struck out, or with one of its digits struck out."""
    number, struck = integer(rng), STRUCK * pick((1, 2, 2, 3), rng)
    inside = number[:1] + STRUCK + number[1:]
    return pick(
        (f"{struck} {number}", f"{struck} {number}", f"{number} {struck}", struck, inside), rng
    )


def raised_digits(rng: Generator) -> str:
    """Return a number with an exponent, or a price with raised cents."""
    return pick((integer(rng), integer(rng), "10"), rng) + RAISED * pick((1, 2), rng)


def other_symbol(rng: Generator) -> str:
    """Return a price with its currency, or a product or a quotient."""
    price, currency = pick((integer, decimal, amount), rng)(rng), pick("$$$££₹₹€¥", rng)
    operation = integer(rng) + pick("÷÷×", rng) + integer(rng)
    return pick((currency + price, currency + price, currency + price, price + "€", operation), rng)


TEXT_KINDS: tuple[Callable[[Generator], str], ...] = (
    *[long_integer] * 22,
    *[amount] * 3,
    *[decimal] * 3,
    *[signed_number] * 5,
    *[arithmetic] * 15,
    *[in_brackets] * 4,
    *[date_time_or_ratio] * 4,
    *[spaced_numbers] * 7,
    *[number_with_word, number_with_word, number_with_non_digit] * 2,
    *[half_mark, *[correction] * 3, raised_digits, other_symbol] * 2,
    *[lambda rng: digits(1, rng)] * 3,
    *[lambda rng: DOODLE] * 7,
)


def random_text(is_photo: bool, rng: Generator) -> str:
    """Return the text of a line. Photos are mostly of forms, and so mostly hold amounts."""
    kinds = (long_integer, amount) if is_photo and rng.random() < 0.62 else TEXT_KINDS
    return pick(kinds, rng)(rng)

"""What the lines say. The network sees a character's neighbours, so it learns these habits too."""

from collections.abc import Callable, Sequence

from numpy.random import Generator

from nn.synthesis.chance import pick
from nn.synthesis.signs import APOSTROPHE

# Stand-ins for what is drawn but is no character of the alphabet.
DOODLE, LETTER = "\x01", "\x02"
FLOURISHES = (".", ".", ".", ",", ".-", ".-", ",-", "-", "=", ".=", "..", ":", "''")  # after a sum
ENGLISH_LETTERS = "eeeeetttaaaaooooiiinnnsssrrrhhlllddccuummfpgwybvkxjqz"  # roughly by frequency


def digits(count: int, rng: Generator) -> str:
    return "".join(map(str, rng.integers(10, size=count).tolist()))


def whole(rng: Generator, lengths: Sequence[int] = (1, 2, 2, 3, 3)) -> str:
    """A count. Those begin with a 1 far more often than with a 9."""
    length = pick(lengths, rng)
    return digits(length, rng) if rng.random() < 0.6 else str(int(10 ** (length - rng.random())))


def plain(rng: Generator) -> str:
    text = whole(rng, (2, 2, 3, 3, 4, 4, 5, 5, 6, 7))
    if rng.random() < 0.06:  # A row of stems is no word.
        return "".join(pick(("1", "1", digit), rng) for digit in text)
    if rng.random() < 0.22:  # a round number
        kept = rng.integers(1, len(text))
        return text[:kept].ljust(len(text), "0")
    return text


def amount(rng: Generator) -> str:
    thousands, point = pick(((".", ","), (".", ","), (",", "."), (" ", ","), (" ", ".")), rng)
    text = f"{int(plain(rng)):,}".replace(",", thousands)
    if rng.random() < 0.2:
        return text + point + pick(("00", digits(2, rng)), rng)
    return text + pick(("",) * 6 + FLOURISHES, rng)


def decimal(rng: Generator) -> str:
    start = pick(("0", "0", whole(rng), whole(rng), whole(rng), whole(rng, (1,)), ""), rng)
    point = pick(f".....,,,,,{APOSTROPHE}", rng) if start else "."
    return start + point + whole(rng, (1, 1, 2, 2, 3, 4))


def signed(rng: Generator) -> str:
    return pick("--+", rng) + (decimal(rng) if rng.random() < 0.2 else whole(rng))


def arithmetic(rng: Generator) -> str:
    def term() -> str:
        return pick((whole,) * 10 + (decimal,), rng)(rng)

    text = term() if rng.random() < 0.8 else signed(rng)
    for _ in range(pick((1, 1, 1, 2, 2), rng)):
        sign = pick("+++---//==", rng)
        if rng.random() < 0.12:
            text = f"({text})"
        text += sign + pick(("",) * 12 + ("(", "(", "((", "-" * (sign == "=")), rng) + term()
    return text + ")" * pick((0, 1, 1, 1, 2), rng) * ("(" in text[1:] or rng.random() < 0.1)


def bracketed(rng: Generator) -> str:
    listed = ",".join(whole(rng, (1, 1, 2)) for _ in range(pick((2, 2, 3), rng)))
    return f"({pick((whole(rng), whole(rng, (1,)), signed(rng), listed, arithmetic(rng)), rng)})"


def date_or_measure(rng: Generator) -> str:
    day, month, year = rng.integers((1, 1, 1950), (32, 13, 2050)).tolist()
    between, minutes = pick("////-.", rng), f"{rng.integers(60):02}"
    date = between.join((f"{day:02}", f"{month:02}", str(year)[pick((0, 2), rng) :]))
    time, fraction = f"{day % 24}:{minutes}", f"{whole(rng)}/{whole(rng)}"
    share = pick((whole, whole, decimal), rng)(rng) + "%"
    return pick((date, time, time, fraction, fraction, share, share), rng)


def spaced(rng: Generator) -> str:
    return " ".join(whole(rng, (1, 1, 1, 2, 3)) for _ in range(rng.integers(2, 5)))


def word(rng: Generator) -> str:
    text = "".join(pick(ENGLISH_LETTERS, rng) for _ in range(rng.integers(3, 8)))
    return pick((text, text.title(), text.title(), text.upper()), rng)


def labelled(rng: Generator) -> str:
    """A number among words."""
    number, colon = pick((whole, plain, decimal), rng)(rng), pick(("", "", ":"), rng)
    return pick((f"{word(rng)}{colon} {number}", f"{number} {word(rng)}", word(rng)), rng)


def with_a_stranger(rng: Generator) -> str:
    text, stranger = whole(rng), pick((DOODLE, LETTER, LETTER), rng)
    at = rng.integers(len(text) + 1)
    return text[:at] + stranger + text[at:]


KINDS: tuple[Callable[[Generator], str], ...] = (
    *[plain] * 13,
    *[amount] * 3,
    *[decimal] * 3,
    *[signed] * 4,
    *[arithmetic] * 8,
    *[bracketed] * 4,
    *[date_or_measure] * 4,
    *[spaced, labelled, labelled, with_a_stranger] * 2,
    *[lambda rng: digits(1, rng)] * 3,
    *[lambda rng: DOODLE] * 6,
)


def any_text(is_photo: bool, rng: Generator) -> str:
    """What is photographed is mostly forms, and what is on forms is mostly amounts."""
    return pick((plain, amount) if is_photo and rng.random() < 0.6 else KINDS, rng)(rng)

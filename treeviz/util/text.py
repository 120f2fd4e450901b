"""Users' text made safe to show, without changing what it says."""

import re
import unicodedata

# Controls (newline excepted), bidirectional overrides, surrogates and non-characters.
_UNSAFE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_ASCII = bytes(range(128))


def escaped(character: str) -> str:
    return character.encode("unicode_escape").decode()


def clean(value: object) -> str:
    """`str(value)` with every control character spelled out, such as `\\x1b`."""
    text = str(value)
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda match: escaped(match[0]), text.replace("\r\n", "\n"))


def visible(value: object) -> str:
    """A label; a blank one is put in quotes, so that it shows."""
    text = clean(value)
    return text if text.strip() else f'"{text}"'


def one_line(value: object) -> str:
    return clean(value).replace("\n", "\\n")


def beyond_ascii(text: str) -> set[str]:
    """The characters in it that are not ASCII. Quick for a long text that has few."""
    return set(text.encode(errors="ignore").translate(None, _ASCII).decode())


def isolated(text: str) -> str:
    """Keep a right-to-left name from turning `name ≤ 9.5` around."""
    if text.isascii() or {"R", "AL"}.isdisjoint(map(unicodedata.bidirectional, beyond_ascii(text))):
        return text
    return f"\u200e{text}\u200e"


def encodable(text: str, encoding: str) -> str:
    return text.encode(encoding, "backslashreplace").decode(encoding)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def with_article(name: str) -> str:
    """For the name of a class, so "One" starts with a consonant."""
    return f"{'an' if name[:1] in 'AEI' else 'a'} {name}"

"""Turns bytes into text, in the only two ways that ascsim needs."""

import codecs

HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".inc")
_MARKS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))


def decode(content: bytes) -> str:
    """For people to read. UTF-8, GBK, or UTF-16 with its mark."""
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return content.decode(encoding, errors="replace")
    # A stray byte does not make a text GBK.
    text = content.decode(errors="replace")
    if "\ufffd" not in text:
        return text
    is_mostly_whole = text.count("\ufffd") * 10 < sum(letter > "\u07ff" for letter in text)
    return text if is_mostly_whole else content.decode("gb18030", errors="replace")


def verbatim(content: bytes) -> str:
    """One character for each byte, so that source in any encoding can be searched, changed and passed on."""
    return content.decode("latin-1")


def bytes_of(text: str) -> bytes:
    """The reverse of `verbatim`."""
    return text.encode("latin-1")


def without_bom(content: bytes) -> bytes:
    return content.removeprefix(codecs.BOM_UTF8)

"""Names of downloads that hold what a user typed."""

import unicodedata

import regex

_MOST_BYTES = 120  # of the 255 that file systems allow


def file_name(kind: str, typed: str, suffix: str) -> str:
    """'report-Zoë-Müller.html'. Only letters, their marks and digits are kept, in any script."""
    words = regex.findall(r"[\p{L}\p{M}\p{N}]+", unicodedata.normalize("NFC", typed))
    name = "-".join(words).encode()[:_MOST_BYTES].decode(errors="ignore").rstrip("-")
    return f"{kind}-{name}{suffix}" if name else kind + suffix

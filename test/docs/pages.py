"""Reads the code blocks of Markdown, and finds an excerpt in the text that it was taken from."""

import re

BLOCK = re.compile(r"^```(?P<language>\S*) ?(?P<source>.*)\n(?P<text>(?s:.*?))^```$", re.MULTILINE)


def find_missing_line(excerpt: str, text: str) -> str | None:
    """The first line that does not follow the one before. `...` is anything within a line."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    for wanted in excerpt.splitlines():
        pattern = ".*".join(map(re.escape, " ".join(wanted.split()).split("...")))
        if pattern not in ("", ".*") and not any(re.match(pattern, line) for line in lines):
            return wanted
    return None

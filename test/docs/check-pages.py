#!/usr/bin/env python3
"""Checks the links and anchors of a README and of the manual beside it.

In a checkout it also checks the paths that pages name, and each code block that names its source.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from pages import BLOCK, find_missing_line


def read_prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def list_anchors(page: Path) -> list[str]:
    titles = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def list_links(page: Path) -> Iterator[tuple[Path, str]]:
    for link in re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`]*`", "", read_prose(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def check_links(page: Path) -> Iterator[str]:
    for target, anchor in list_links(page):
        if not target.exists():
            yield f"a link leads to {target.name}, which does not exist"
        elif anchor and anchor not in list_anchors(target):
            yield f"{target.name} has no heading #{anchor}"


def check_sources(page: Path, root: Path) -> Iterator[str]:
    for folder, rest in re.findall(r"`(\w+)/([\w./-]*)[` ]", read_prose(page)):
        if (root / folder).is_dir() and not (root / folder / rest).exists():
            yield f"{folder}/{rest} does not exist"
    for block in BLOCK.finditer(page.read_text()):
        source = block["source"]
        if source and (missing := find_missing_line(block["text"], (root / source).read_text())):
            yield f"{source} lacks: {missing.strip()}"


def main() -> None:
    root = Path(sys.argv[1]).resolve().parent
    pages = sorted([*root.glob("*.md"), *root.glob("docs/**/*.md")])
    linked = {target for page in pages for target, _ in list_links(page) if target != page}
    failed = False
    for page in pages:
        problems = list(check_links(page))
        if (root / "WORKSPACE").exists():
            problems += check_sources(page, root)
        if page.parent != root and page not in linked:
            problems.append("no page links to it")
        for problem in problems:
            print(f"{page.relative_to(root)}: {problem}")
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()

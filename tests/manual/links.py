#!/usr/bin/python3
"""links.py FOLDER: checks the manual in that folder, which is a checkout or an installed copy.

Every link has to lead to a file within the folder and to a heading there, and every page and picture of docs/ has
to be linked from another page. It prints what is wrong, and exits with 1.
"""
import re
import sys
from pathlib import Path


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page: Path) -> set[str]:
    """The names that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def faults(root: Path):
    unlinked = {path for path in (root / "docs").rglob("*") if path.is_file()}
    unlinked.discard(root / "docs/images/sample.png")  # The README's first command names it.
    for page in [root / "README.md", root / "CHANGELOG.md", *sorted(root.glob("docs/*.md"))]:
        for link in re.findall(r"\]\((?!https?:)([^)]*)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = (page.parent / path).resolve() if path else page
            if path:
                unlinked.discard(target)
            if not target.exists() or not target.is_relative_to(root):
                yield f"{page.name}: {link} leads to no file of the manual"
            elif anchor and anchor not in anchors(target):
                yield f"{page.name}: {link} leads to no heading"
    for path in sorted(unlinked):
        yield f"no page links to {path.relative_to(root)}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]).resolve())) or 0)

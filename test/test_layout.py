"""The manual's links lead somewhere, and packages import as architecture.md says."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "headwise"


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_and_anchors_exist():
    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken


def test_packages_import_only_from_rows_above():
    table = prose(ROOT / "docs" / "architecture.md").split("| Package in")[1].split("\n\n")[0]
    rows = [re.findall(r"`(\w+)`", line.split("|")[1]) for line in table.splitlines()[2:]]
    ranks = {package: rank for rank, row in enumerate(rows) for package in row}
    assert set(ranks) == {path.parent.name for path in SOURCE.glob("*/__init__.py")}
    upward = [
        f"{path.relative_to(SOURCE)} imports {other}"
        for package, rank in ranks.items()
        for path in (SOURCE / package).rglob("*.py")
        for other in re.findall(r"from headwise\.(\w+)", path.read_text(encoding="utf-8"))
        if other != package and ranks.get(other, -1) >= rank
    ]
    assert not upward

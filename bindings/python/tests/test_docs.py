"""Every Python block of the manual runs. The blocks of a page share their variables."""

import re

import matplotlib.pyplot as plt
import pytest
from support import ROOT

BLOCK = re.compile(r"(?s)```python\n(.*?)```")
PAGES = [page for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")] if BLOCK.search(page.read_text())]


def test_the_pages_are_found():
    assert {"python.md", "tutorial.md"} <= {page.name for page in PAGES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}
    for number, block in enumerate(BLOCK.findall(page.read_text()), 1):
        exec(compile(block, f"{page.name}, block {number}", "exec"), variables)
    plt.close("all")

"""Reads the examples in the manual's sentences and tables, so that a test fails when a page and the product part."""

import re

from harness.checkout import REPO


class Page:
    def __init__(self, name):
        self.name, self.text = name, (REPO / name).read_text("utf-8")

    def says(self, words):
        """Returns the words, which must stand on the page."""
        assert words in " ".join(self.text.split()), f"{self.name} no longer says: {words}"
        return words

    def table(self, header):
        """Returns the cells of each row of the table whose header line starts with these cells."""
        table = self.text[self.text.index(f"\n| {header} |") + 1 :].partition("\n\n")[0]
        return [row.strip("| ").split(" | ") for row in table.splitlines()[2:]]


def quoted(cell):
    """Returns the texts that a cell has in backticks or in quotes."""
    return [code or words for code, words in re.findall(r'`(.*?)`|"(.*?)"', cell)]

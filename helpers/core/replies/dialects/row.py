"""Everything that the rest of the core knows of a dialect. The patterns hold no named groups."""

from collections.abc import Callable
from dataclasses import dataclass

from ...catalog import Catalog
from ..json.json_reader import Reading


@dataclass(frozen=True)
class Dialect:
    name: str
    opener: str
    """Matches the start of a call that `read` can follow."""
    read: Callable[[str, int, str, Catalog], Reading]
    """Reads the call into an envelope, or raises Misread.

    It is given the reply, the end of the opener, the opener's text and the catalog.
    """
    applies: Callable[[str, int, Catalog, bool], bool] = lambda text, start, catalog, after_prose: True
    """Tells whether a match of `opener` really starts a call. It is for openers that ordinary text has too."""
    markers: str = ""
    """Matches the tokens that announce a call, even where `read` cannot follow it."""
    before_name: str = ""
    """Matches what stands just before the tool's name."""
    after_name: str = ""
    """Matches what may stick to the end of the tool's name."""
    closers: str = ""
    """Matches the tokens that end a call."""
    trailers: str = ""
    """Matches what may follow a call without saying anything. Closing tags and end tokens need not be listed."""
    think: tuple[str, str] | None = None
    """The patterns that open and close the family's think block."""
    speech: str = ""
    """Matches the tokens around a plain answer."""

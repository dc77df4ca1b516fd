"""Everything that the rest of the core knows of a dialect. The patterns hold no named groups."""

from collections.abc import Callable
from dataclasses import dataclass

from ..catalog import Catalog
from ..parsing.json_reader import Reading


@dataclass(frozen=True)
class Dialect:
    name: str
    opener: str
    """The start of a call that `read` can follow."""
    read: Callable[[str, int, str, Catalog], Reading]
    """Given the reply, the end of the opener and its text, returns an envelope or raises Misread."""
    applies: Callable[[str, int, Catalog, bool], bool] = lambda text, start, catalog, after_prose: True
    """For openers that ordinary text has too."""
    markers: str = ""
    """Announce a call, even where `read` cannot follow it."""
    before_name: str = ""
    after_name: str = ""
    """What stands just before the tool's name, and what may stick to its end."""
    closers: str = ""
    """End a call."""
    trailers: str = ""
    """May follow a call without saying anything. Closing tags and end tokens need not be listed."""
    think: tuple[str, str] | None = None
    """What opens and closes the family's think block."""
    speech: str = ""
    """Tokens around a plain answer."""

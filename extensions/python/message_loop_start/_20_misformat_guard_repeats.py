from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards import repeats


class DeliverWarning(Extension):
    def execute(self, **kwargs: Any) -> None:
        repeats.deliver_warning(self.agent)

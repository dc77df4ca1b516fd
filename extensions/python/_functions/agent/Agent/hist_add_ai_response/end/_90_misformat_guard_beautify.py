"""Numbered to run after Context Doctor's hooks."""

from typing import Any

from helpers.extension import Extension
from usr.plugins.misformat_guard.helpers.guards.replies import beautify


class Beautify(Extension):
    def execute(self, **kwargs: Any) -> None:
        beautify.tidy_log(self.agent)

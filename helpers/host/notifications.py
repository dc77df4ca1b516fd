"""The notifications of the WebUI, which reach a user who is not looking at the chat."""

import html

from .. import paths


def notify(text: str) -> None:
    from helpers.notification import NotificationManager, NotificationPriority, NotificationType

    NotificationManager.send_notification(
        NotificationType.ERROR,
        NotificationPriority.HIGH,
        html.escape(text),
        "Misformat Guard",
        display_time=10,
        group=paths.NAME,
    )

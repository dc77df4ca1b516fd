from types import SimpleNamespace

SENT = []
NotificationType, NotificationPriority = SimpleNamespace(ERROR="error"), SimpleNamespace(HIGH=20)
NotificationManager = SimpleNamespace(send_notification=lambda kind, priority, text, *args, **kwargs: SENT.append(text))

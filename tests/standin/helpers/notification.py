from types import SimpleNamespace

NotificationType, NotificationPriority = SimpleNamespace(ERROR="error"), SimpleNamespace(HIGH=20)
NotificationManager = SimpleNamespace(send_notification=lambda *args, **kwargs: None)

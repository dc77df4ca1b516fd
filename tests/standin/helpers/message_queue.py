QUEUE_KEY = "message_queue"

class TransportMode:
    from_value = None


responses_history = None

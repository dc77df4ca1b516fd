class TransportMode:
    from_value = None

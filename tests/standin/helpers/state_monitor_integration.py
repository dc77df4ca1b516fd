def mark_dirty_all(reason):
    pass

def approximate_tokens(text):
    return len(text) // 4

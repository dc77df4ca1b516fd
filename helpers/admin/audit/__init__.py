"""Judge the chats that a user already has. It needs no host, runs nothing and changes nothing."""

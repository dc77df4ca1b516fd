"""What calls do and what came of them: the shell reader, actions, the journal, edits, and work that was not done."""

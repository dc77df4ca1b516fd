name: degeneracy
description: Say what counts as looping text, check a text, or show or delete the saved examples.
argument_hint: "[check TEXT|last|clear]"
type: script
script_path: degeneracy_command.py

name: degeneracy
description: Show the degeneracy guard, check a text, or show or clear its incidents.
argument_hint: "[check TEXT|last|clear]"
type: script
script_path: degeneracy_command.py

"""What the plugin does at each moment of a turn. Start at moments.py, which lists the guards in their order."""

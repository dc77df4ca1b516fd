"""The pipeline: at each moment of the host, guards decide and one executor acts. Start at moments.py."""

"""The adapter for Agent Zero: its modules, objects and hook payloads. It holds no policy."""

name: misformat_guard
title: Misformat Guard
description: Runs a broken tool call exactly as the model meant it or refuses it with the reason, and stops loops that would never end.
version: 1.3.0
settings_sections:
  - agent
per_project_config: true
per_agent_config: true

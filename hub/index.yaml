title: Misformat Guard
description: >-
  Runs a broken tool call exactly as the model meant it, or refuses it and tells the model why. Reads loose JSON and
  the native call syntax of Qwen, GLM, DeepSeek, Kimi and others, stops repeat loops and runaway output, and shows
  which model misformats most. Extension hooks only.
github: https://github.com/OWNER/misformat_guard
tags:
  - llm
  - tools
  - agents

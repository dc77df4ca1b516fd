title: Misformat Guard
description: >-
  Runs a broken tool call exactly as the model meant it, or refuses it and tells the model why. Follows the terminal's
  jobs, keeps patched files whole, stops loops, and says when work was not done. It changes no file of Agent Zero's,
  and works through extension hooks and some of Agent Zero's internals.
github: https://github.com/OWNER/misformat_guard
tags:
  - llm
  - tools
  - agents

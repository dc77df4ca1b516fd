# Every setting is explained in docs/settings.md.
# Write lists as JSON, since the command line reads this file without a YAML library.
enabled: true
watch_only: false

# Reading replies
primary_cascade_enabled: true
process_tools_fallback: true
dialects_enabled: true
json_repair_enabled: true
use_standard_mode: false
plain_text: answer
text_around_call: ask
learn_narration: true
check_calls_enabled: true
check_edits_enabled: true
report_unfinished: true
track_terminal: true
cascade:
  mode: utility_repair
  trigger: 1
  max_per_streak: 2
  max_total_per_chat: 6
  timeout_s: 30
  system_prompt_path: prompts/utility_repair.md

# Guiding the model
continue_cut_off: 6
nudge_unfinished: true
retry_style: fresh
constrain_output: local
quote_rules_enabled: true
quote_rules_path: prompts/quote_rules.md
clarify_misformat_warning: true

# Giving up
reset_unusable_loop_on_warning: true
give_up_after: 8
install_overrides_consecutive_floor: true
consecutive_unusable_floor: 5

# History and log
beautify_enabled: true
indent: 4
minify: false
update_log: false
suppress_xml: true

# Repeated calls
tool_repeat_guard_enabled: true
tool_repeat_warn_threshold: 2
tool_repeat_stop_threshold: 4
tool_repeat_action: warn_then_stop
tool_repeat_normalize_args: false
tool_repeat_error_patterns: [
  "^error\\b(?![ _-](count|rate|log|level|handl|free))",
  "^failed\\b(?!:? 0\\b)",
  "old_text not found",
  "Traceback \\(most recent call last\\)",
  "(^|\\n)[^\\s:]+: ([^\\n]{0,200}: )?(command not found|No such file or directory|Permission denied)"
  ]
tool_repeat_ignored_tools: ["response", "response_tool"]

# Text that repeats itself
degeneracy:
  enabled: true
  mode: ask
  allow_tools: []
  ask_seconds: 120
  incidents: 200
  max_rounds: 500

# For each message from the user; 0 is no limit
budget:
  max_depth: 5
  max_requests: 0
  max_minutes: 0
  max_tokens: 0

# When the model is stuck
hand_over:
  preset: ""
  steps: 3
stop_is_failure: true

# Speed and records
stream_coalescing: true
stats_enabled: true
verbose: false

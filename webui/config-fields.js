// The form's fields. Their defaults and checks are on the server.
const toggle = (key, title, help) => ({ key, title, help, type: "toggle" });
const number = (key, title, help) => ({ key, title, help, type: "number" });
const text = (key, title, help) => ({ key, title, help, type: "text" });
const lines = (key, title, help) => ({ key, title, help, type: "lines" });
const choice = (key, title, help, options) => ({ key, title, help, type: "choice", options });

export const GROUPS = [
  {
    title: "Broken replies",
    help: "A broken call runs exactly as the model wrote it, or the model is told why not and asked again.",
    fields: [
      toggle("primary_cascade_enabled", "Repair replies", "Judge every reply before Agent Zero acts on it."),
      choice("plain_text", "Plain text", "What to do with a reply that is no call at all.", { answer: "Show it as the answer", thought: "Keep it as a thought, ask again" }),
      choice("cascade.mode", "Utility model", "As a last resort it may reformat a call. Its result is checked against the original.", { utility_repair: "Use it", off: "Never use it" }),
      number("give_up_after", "Give up after", "Unusable replies in a row before the turn ends with the reason. 0 is never."),
    ],
    rare: [
      toggle("enabled", "All layers", "Off leaves the plugin loaded, with every hook idle."),
      toggle("process_tools_fallback", "Safety net", "Judge a reply that reaches the tools unjudged."),
      toggle("dialects_enabled", "Native call syntax", "Read the formats of Qwen, GLM, DeepSeek, Kimi and others."),
      toggle("json_repair_enabled", "json_repair", "Let this library propose a repair before the utility model does."),
      toggle("use_standard_mode", "json_repair without a schema", "Off also tries its salvage mode."),
      number("cascade.trigger", "Utility model: start at", "Unreadable replies in a row before it is asked."),
      number("cascade.max_per_streak", "Utility model: tries in a row", "Failed tries count too."),
      number("cascade.max_total_per_chat", "Utility model: tries per message", "Starts afresh with each message that you send."),
      number("cascade.timeout_s", "Utility model: time limit", "In seconds."),
      text("cascade.system_prompt_path", "Utility model: prompt file", "Relative to the plugin's folder."),
      toggle("reset_unusable_loop_on_warning", "Replace Agent Zero's limit", "Off lets its own, shorter limit on misformats stop the agent."),
      toggle("install_overrides_consecutive_floor", "Raise that limit on install", "Applies at the next install or update, from the global settings."),
      number("consecutive_unusable_floor", "Raise it to", "Uninstalling puts the old value back."),
    ],
  },
  {
    title: "Guidance for the model",
    help: "Fewer broken replies to begin with.",
    fields: [
      toggle("quote_rules_enabled", "Quoting rules", "Add a few lines on escaping to the system prompt."),
      toggle("clarify_misformat_warning", "Name the cause", "Tell the model what was wrong and how to put it right."),
    ],
    rare: [text("quote_rules_path", "Quoting rules file", "Relative to the plugin's folder.")],
  },
  {
    title: "Repeated calls",
    help: "Ends a turn that goes round in circles. Polling, and calls whose results change, are left alone.",
    fields: [
      toggle("tool_repeat_guard_enabled", "Watch for repeated calls", "The same call with the same result, or a short cycle of them."),
      choice("tool_repeat_action", "When a call repeats", "Warnings go to the model; a stop comes to you.", { warn_then_stop: "Warn, then stop", warn: "Only warn", stop: "Only stop" }),
      number("tool_repeat_warn_threshold", "Warn at", "Equal failures in a row. 0 is never."),
      number("tool_repeat_stop_threshold", "Stop at", "Equal failures in a row. 0 is never."),
    ],
    rare: [
      toggle("tool_repeat_normalize_args", "Ignore white space", "Calls that differ only in spacing count as the same."),
      lines("tool_repeat_ignored_tools", "Ignored tools", "One name per line."),
      lines("tool_repeat_error_patterns", "What counts as a failure", "One regular expression per line, in any letter case. ^ is the start of the result."),
    ],
  },
  {
    title: "Text that repeats itself",
    help: "Catches a model that writes the same line or phrase over and over. Tables and other data pass.",
    fields: [
      toggle("degeneracy.enabled", "Watch for looping text", "In arguments, replies and reasoning."),
      choice("degeneracy.mode", "When an argument loops", "Choose refuse for an agent that nobody watches.", { ask: "Ask me", refuse: "Refuse the call", warn: "Run it and tell me" }),
    ],
    rare: [
      number("degeneracy.ask_seconds", "Wait for my answer", "In seconds; then the call is refused."),
      lines("degeneracy.allow_tools", "Tools never judged", "One name per line."),
      number("degeneracy.incidents", "Incidents kept", "0 keeps none."),
      number("degeneracy.max_rounds", "Long-session notice", "Model requests before the first notice. 0 is never."),
    ],
  },
  {
    title: "History, records and speed",
    help: "What is kept, and how it looks.",
    fields: [
      toggle("stats_enabled", "Keep statistics", "Counts, recent events and incidents, with secrets masked. They stay on this machine."),
      toggle("stream_coalescing", "Faster streaming", "Redraw a long reply up to ten times a second, not for every token."),
    ],
    rare: [
      toggle("beautify_enabled", "Tidy JSON", "History gets every call in one layout."),
      number("indent", "Indent", "In spaces, up to 16."),
      toggle("minify", "Minify", "No white space at all, which saves tokens."),
      toggle("update_log", "Tidy JSON in step details", "Off shows the reply as the model sent it."),
      toggle("suppress_xml", "Hide unreadable markup from the model", "It stays in the log; history gets {}."),
      toggle("verbose", "Print every verdict", "To the console."),
    ],
  },
];

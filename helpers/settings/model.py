"""Every setting, with its kind and its place in the form. The defaults are in default_config.yaml."""

from typing import Annotated, Literal

from pydantic import Field

from .form import FormField, Group
from .section import Section
from .values import ANY_CASE, Amount, Count, Flag, Name, Names, Patterns, PromptPath

MAX_INDENT = 16
REPLIES, GUIDANCE, REPEATS, LOOPING_TEXT, BUDGET, STUCK, RECORDS = Group

PlainText = Literal["answer", "thought"]
TextAroundCall = Literal["ask", "run"]
RetryStyle = Literal["fresh", "warn"]
Constrain = Literal["never", "local", "after_refusal", "always"]
CascadeMode = Literal["utility_repair", "off"]
RepeatAction = Literal["warn", "stop", "warn_then_stop"]
DegeneracyMode = Literal["ask", "refuse", "warn"]


class Cascade(Section):
    key = "cascade"

    mode: Annotated[
        CascadeMode,
        ANY_CASE,
        FormField(
            REPLIES,
            "Utility model",
            "As a last resort it may reformat a call. Its result is checked against the original.",
            {"utility_repair": "Use it", "off": "Never use it"},
        ),
    ]
    trigger: Annotated[
        Count,
        FormField(REPLIES, "Utility model: start at", "Unreadable replies in a row before it is asked.", rare=True),
    ]
    max_per_streak: Annotated[
        Count, FormField(REPLIES, "Utility model: tries in a row", "Failed tries count too.", rare=True)
    ]
    max_total_per_chat: Annotated[
        Count,
        FormField(
            REPLIES, "Utility model: tries per message", "Starts afresh with each message that you send.", rare=True
        ),
    ]
    timeout_s: Annotated[Amount, FormField(REPLIES, "Utility model: time limit", "In seconds.", rare=True)]
    system_prompt_path: Annotated[
        PromptPath, FormField(REPLIES, "Utility model: prompt file", "Relative to the plugin's folder.", rare=True)
    ]


class Degeneracy(Section):
    key = "degeneracy"

    enabled: Annotated[Flag, FormField(LOOPING_TEXT, "Watch for looping text", "In arguments, replies and reasoning.")]
    mode: Annotated[
        DegeneracyMode,
        ANY_CASE,
        FormField(
            LOOPING_TEXT,
            "When an argument loops",
            "Choose refuse for an agent that nobody watches.",
            {"ask": "Ask me", "refuse": "Refuse the call", "warn": "Run it and tell me"},
        ),
    ]
    allow_tools: Annotated[Names, FormField(LOOPING_TEXT, "Tools never judged", "One name per line.", rare=True)]
    ask_seconds: Annotated[
        Amount, FormField(LOOPING_TEXT, "Wait for my answer", "In seconds; then the call is refused.", rare=True)
    ]
    incidents: Annotated[Count, FormField(LOOPING_TEXT, "Incidents kept", "0 keeps none.", rare=True)]
    max_rounds: Annotated[
        Count,
        FormField(
            LOOPING_TEXT, "Long-session notice", "Model requests before the first notice. 0 is never.", rare=True
        ),
    ]


class Budget(Section):
    key = "budget"

    max_requests: Annotated[Count, FormField(BUDGET, "Model requests", "0 is no limit.")]
    max_minutes: Annotated[Amount, FormField(BUDGET, "Minutes", "Checked between steps. 0 is no limit.")]
    max_tokens: Annotated[
        Count,
        FormField(
            BUDGET, "Tokens", "In and out; estimated where the provider's count is not passed on. 0 is no limit."
        ),
    ]
    max_depth: Annotated[
        Count, FormField(BUDGET, "Levels of subordinates", "The highest agent number. 0 is no limit.", rare=True)
    ]


class HandOver(Section):
    key = "hand_over"

    preset: Annotated[
        Name,
        FormField(STUCK, "Hand over to", "One of your presets. It costs its price, and its provider is sent the chat."),
    ]
    steps: Annotated[
        Count, FormField(STUCK, "Steps that it takes", "The second time in a turn, it keeps the rest.", rare=True)
    ]


class Settings(Section):
    enabled: Annotated[
        Flag, FormField(REPLIES, "All layers", "Off leaves the plugin loaded, with every hook idle.", rare=True)
    ]
    watch_only: Annotated[
        Flag, FormField(REPLIES, "Only watch", "Change nothing. The dashboard lists what would have been done.")
    ]
    primary_cascade_enabled: Annotated[
        Flag, FormField(REPLIES, "Repair replies", "Judge every reply before Agent Zero acts on it.")
    ]
    process_tools_fallback: Annotated[
        Flag, FormField(REPLIES, "Safety net", "Judge a reply that reaches the tools unjudged.", rare=True)
    ]
    dialects_enabled: Annotated[
        Flag,
        FormField(
            REPLIES, "Native call syntax", "Read the formats of Qwen, GLM, DeepSeek, Kimi and others.", rare=True
        ),
    ]
    json_repair_enabled: Annotated[
        Flag,
        FormField(
            REPLIES, "json_repair", "Let this library propose a repair before the utility model does.", rare=True
        ),
    ]
    use_standard_mode: Annotated[
        Flag, FormField(REPLIES, "json_repair without a schema", "Off also tries its salvage mode.", rare=True)
    ]
    plain_text: Annotated[
        PlainText,
        ANY_CASE,
        FormField(
            REPLIES,
            "Plain text",
            "What to do with a reply that is no call at all.",
            {"answer": "Show it as the answer", "thought": "Keep it as a thought, ask again"},
        ),
    ]
    text_around_call: Annotated[
        TextAroundCall,
        ANY_CASE,
        FormField(
            REPLIES,
            "Text around a call",
            "When it is not sure that the model means the call. Running it also runs a call that is only quoted.",
            {"ask": "Ask the model", "run": "Run the call"},
        ),
    ]
    check_calls_enabled: Annotated[
        Flag,
        FormField(
            REPLIES, "Check calls", "Fit each call to its tool before it runs: the name, the arguments and their types."
        ),
    ]
    learn_narration: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Let a model narrate",
            "Once a model has confirmed a call that it introduced with words, such calls run at once in that chat.",
        ),
    ]
    check_edits_enabled: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Check edits against the file",
            "Ask the model once before an edit drops lines that it has not seen, or breaks the file's syntax.",
        ),
    ]
    report_unfinished: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Say what was not done",
            "Add a line under the answer if a command never ran or an edit failed, and tell the model at once.",
        ),
    ]
    cascade: Cascade
    continue_cut_off: Annotated[
        Count, FormField(GUIDANCE, "Continue a cut-off reply", "The most parts that one reply may come in. 0 is off.")
    ]
    nudge_unfinished: Annotated[
        Flag, FormField(GUIDANCE, "Follow up on plain text", "Ask once when it only announces a step, or breaks off.")
    ]
    retry_style: Annotated[
        RetryStyle,
        ANY_CASE,
        FormField(
            GUIDANCE,
            "After a refusal",
            "Small models do better without seeing their broken reply.",
            {"fresh": "Ask afresh, with a note", "warn": "Keep the reply and a warning"},
            rare=True,
        ),
    ]
    constrain_output: Annotated[
        Constrain,
        ANY_CASE,
        FormField(
            GUIDANCE,
            "Send an output schema",
            "For providers that can hold a model to one.",
            {
                "never": "Never",
                "local": "After a refusal, to local servers",
                "after_refusal": "After a refusal, to any provider",
                "always": "Always",
            },
            rare=True,
        ),
    ]
    quote_rules_enabled: Annotated[
        Flag, FormField(GUIDANCE, "Quoting rules", "Add a few lines on escaping to the system prompt.")
    ]
    quote_rules_path: Annotated[
        PromptPath, FormField(GUIDANCE, "Quoting rules file", "Relative to the plugin's folder.", rare=True)
    ]
    clarify_misformat_warning: Annotated[
        Flag, FormField(GUIDANCE, "Name the cause", "Tell the model what was wrong and how to put it right.")
    ]
    reset_unusable_loop_on_warning: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Replace Agent Zero's limit",
            "Off lets its own, shorter limit on misformats stop the agent.",
            rare=True,
        ),
    ]
    give_up_after: Annotated[
        Count,
        FormField(
            REPLIES, "Give up after", "Unusable replies in a row before the turn ends with the reason. 0 is never."
        ),
    ]
    install_overrides_consecutive_floor: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Raise that limit on install",
            "Applies at the next install or update, from the global settings.",
            rare=True,
        ),
    ]
    consecutive_unusable_floor: Annotated[
        Count, FormField(REPLIES, "Raise it to", "Uninstalling puts the old value back.", rare=True)
    ]
    beautify_enabled: Annotated[
        Flag, FormField(RECORDS, "Tidy JSON", "History gets every call in one layout.", rare=True)
    ]
    indent: Annotated[Count, Field(le=MAX_INDENT), FormField(RECORDS, "Indent", "In spaces, up to 16.", rare=True)]
    minify: Annotated[Flag, FormField(RECORDS, "Minify", "No white space at all, which saves tokens.", rare=True)]
    update_log: Annotated[
        Flag, FormField(RECORDS, "Tidy JSON in step details", "Off shows the reply as the model sent it.", rare=True)
    ]
    suppress_xml: Annotated[
        Flag,
        FormField(RECORDS, "Hide unreadable markup from the model", "It stays in the log; history gets {}.", rare=True),
    ]
    tool_repeat_guard_enabled: Annotated[
        Flag,
        FormField(
            REPEATS, "Watch for repeated calls", "The same call again, a cycle, or steps that bring no new result."
        ),
    ]
    tool_repeat_warn_threshold: Annotated[Count, FormField(REPEATS, "Warn at", "Equal failures in a row. 0 is never.")]
    tool_repeat_stop_threshold: Annotated[Count, FormField(REPEATS, "Stop at", "Equal failures in a row. 0 is never.")]
    tool_repeat_action: Annotated[
        RepeatAction,
        ANY_CASE,
        FormField(
            REPEATS,
            "When a call repeats",
            "Warnings go to the model; a stop comes to you.",
            {"warn_then_stop": "Warn, then stop", "warn": "Only warn", "stop": "Only stop"},
        ),
    ]
    tool_repeat_normalize_args: Annotated[
        Flag,
        FormField(REPEATS, "Ignore white space", "Calls that differ only in spacing count as the same.", rare=True),
    ]
    tool_repeat_error_patterns: Annotated[
        Patterns,
        FormField(
            REPEATS,
            "What counts as a failure",
            "One regular expression per line, in any letter case. ^ is the start of the result.",
            rare=True,
        ),
    ]
    tool_repeat_ignored_tools: Annotated[Names, FormField(REPEATS, "Ignored tools", "One name per line.", rare=True)]
    degeneracy: Degeneracy
    budget: Budget
    hand_over: HandOver
    stop_is_failure: Annotated[
        Flag,
        FormField(STUCK, "A stop is a failure", "For the scheduler, the API and A2A. Off reports it as completed."),
    ]
    stream_coalescing: Annotated[
        Flag,
        FormField(RECORDS, "Faster streaming", "Redraw a long reply up to ten times a second, not for every token."),
    ]
    stats_enabled: Annotated[
        Flag,
        FormField(
            RECORDS,
            "Keep statistics",
            "Counts, recent events and incidents, with secrets masked. They stay on this machine.",
        ),
    ]
    verbose: Annotated[Flag, FormField(RECORDS, "Print every verdict", "To the console.", rare=True)]

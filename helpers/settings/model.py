"""Every setting, with its kind and its place in the form. The defaults are in default_config.yaml."""

from operator import attrgetter
from typing import Annotated, Any, Literal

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
            "Repair with the utility model",
            "If no other repair works, your utility model may reformat the call, which costs a request. "
            "The plugin checks its result against the original.",
            {"utility_repair": "Use it", "off": "Never use it"},
            is_common=True,
        ),
    ]
    trigger: Annotated[
        Count,
        FormField(
            REPLIES,
            "Utility model: start at",
            "The utility model is asked once this many replies in a row could not be read.",
        ),
    ]
    max_per_streak: Annotated[
        Count,
        FormField(
            REPLIES,
            "Utility model: tries in a row",
            "It is asked at most this often during one run of unreadable replies. Failed tries count too.",
        ),
    ]
    max_total_per_chat: Annotated[
        Count,
        FormField(
            REPLIES,
            "Utility model: tries per message",
            "It is asked at most this often for each message that you send.",
        ),
    ]
    timeout_s: Annotated[
        Amount, FormField(REPLIES, "Utility model: time limit", "The plugin waits this many seconds for its answer.")
    ]
    system_prompt_path: Annotated[
        PromptPath,
        FormField(
            REPLIES,
            "Utility model: prompt file",
            "This file holds its instructions. The path starts at the plugin's folder.",
        ),
    ]


class Degeneracy(Section):
    key = "degeneracy"

    enabled: Annotated[
        Flag,
        FormField(
            LOOPING_TEXT,
            "Watch for looping text",
            "The plugin looks for it in a call's arguments, in replies and in the model's reasoning.",
        ),
    ]
    mode: Annotated[
        DegeneracyMode,
        ANY_CASE,
        FormField(
            LOOPING_TEXT,
            "When a call contains looping text",
            "An example is a file with one line written 60 times. If nobody watches the agent, "
            "choose to refuse the call.",
            {"ask": "Ask me", "refuse": "Refuse the call", "warn": "Run it and tell me"},
            is_common=True,
        ),
    ]
    allow_tools: Annotated[
        Names,
        FormField(
            LOOPING_TEXT,
            "Tools whose text may repeat",
            "The arguments of these tools are never checked for looping text. Write one name per line.",
            is_common=True,
        ),
    ]
    ask_seconds: Annotated[
        Amount,
        FormField(
            LOOPING_TEXT, "Wait for my answer", "If you have not answered after this many seconds, the call is refused."
        ),
    ]
    incidents: Annotated[
        Count,
        FormField(
            LOOPING_TEXT,
            "Examples of looping text kept",
            "Each looping text is saved as a small file. This many of the newest are kept, and 0 keeps none.",
        ),
    ]
    max_rounds: Annotated[
        Count,
        FormField(
            LOOPING_TEXT,
            "Notice of a long chat",
            "You get a notice once a chat has made this many requests to the model. 0 turns the notice off.",
        ),
    ]


class Budget(Section):
    key = "budget"

    max_requests: Annotated[
        Count,
        FormField(
            BUDGET,
            "Model requests",
            "The turn stops after this many requests, including retries. 0 means no limit.",
            is_common=True,
        ),
    ]
    max_minutes: Annotated[
        Amount,
        FormField(
            BUDGET,
            "Minutes",
            "The turn stops after this many minutes, once the running step has ended. 0 means no limit.",
            is_common=True,
        ),
    ]
    max_tokens: Annotated[
        Count,
        FormField(
            BUDGET,
            "Tokens",
            "The turn stops after this many tokens, sent and received. "
            "They are estimated if the provider reports none. 0 means no limit.",
            is_common=True,
        ),
    ]
    max_depth: Annotated[
        Count,
        FormField(
            BUDGET,
            "Levels of subordinates",
            "An agent this many levels down may not start a subordinate of its own. 0 means no limit.",
        ),
    ]


class HandOver(Section):
    key = "hand_over"

    preset: Annotated[
        Name,
        FormField(
            STUCK,
            "Hand over to",
            "This model preset takes over when your model is stuck. Its provider is sent the chat, "
            "and you pay its price.",
            is_common=True,
        ),
    ]
    steps: Annotated[
        Count,
        FormField(
            STUCK,
            "Steps that the other preset takes",
            "After this many steps your model takes over again. If it gets stuck a second time, "
            "the other preset finishes the turn.",
        ),
    ]


class Settings(Section):
    def value(self, key: str) -> Any:
        """Returns the value of a key such as `degeneracy.mode`."""
        return attrgetter(key)(self)

    enabled: Annotated[
        Flag,
        FormField(
            REPLIES, "Guard this agent", "If this is off, the plugin stays installed but does nothing.", is_common=True
        ),
    ]
    watch_only: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Only watch",
            "The plugin changes nothing, and the dashboard lists what it would have done.",
            is_common=True,
        ),
    ]
    primary_cascade_enabled: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Repair replies",
            "The plugin checks every reply before Agent Zero acts on it, and repairs or refuses a broken one.",
        ),
    ]
    process_tools_fallback: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Check again before a call runs",
            "If a reply is about to run without having been checked, the plugin checks it then.",
        ),
    ]
    dialects_enabled: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Read other call formats",
            "The plugin understands calls in the formats of Qwen, GLM, DeepSeek, Kimi and other models.",
        ),
    ]
    json_repair_enabled: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Use json_repair",
            "The json_repair library may suggest a repair before the utility model is asked.",
        ),
    ]
    use_standard_mode: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Use json_repair only in its plain mode",
            "If this is off, the library also tries its salvage mode, which knows the shape of a call.",
        ),
    ]
    plain_text: Annotated[
        PlainText,
        ANY_CASE,
        FormField(
            REPLIES,
            "When the model replies in plain text",
            "Agent Zero expects every reply to be a tool call. This says what happens to a reply that contains none.",
            {"answer": "Show it as the answer", "thought": "Ask the model again"},
            is_common=True,
        ),
    ]
    text_around_call: Annotated[
        TextAroundCall,
        ANY_CASE,
        FormField(
            REPLIES,
            "When there is text around a call",
            "Such a call may be only an example. If you choose to run it, "
            "it runs even after the words “do not run this”.",
            {"ask": "Ask the model", "run": "Run the call"},
            is_common=True,
        ),
    ]
    check_calls_enabled: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Check calls",
            "Before a call runs, the plugin checks the tool's name, the arguments and their types.",
        ),
    ]
    learn_narration: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Let a model introduce its calls",
            "Once a model has confirmed a call that it introduced with words, such a call runs at once in that chat "
            "if it only reads, or if its programs have already run there.",
        ),
    ]
    check_edits_enabled: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Check edits against the file",
            "The model is asked once before an edit drops lines that it has not seen, or breaks the file's syntax. "
            "A patch keeps its file's mode and line ends, and one that misses is answered with the nearest lines.",
        ),
    ]
    report_unfinished: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Say what was not done",
            "If a command never ran or an edit failed, a line under the answer says so. "
            "The model is told at once when a busy terminal ignores its command.",
        ),
    ]
    track_terminal: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Follow the terminal's jobs",
            "Each local shell reports when a job ends. The model then gets exit statuses, "
            "and is told why a command could not run and what to do instead.",
        ),
    ]
    cascade: Cascade
    continue_cut_off: Annotated[
        Count,
        FormField(
            GUIDANCE,
            "Continue a cut-off reply",
            "If a reply hits the output limit, the model is asked for the rest, in at most this many pieces in all. "
            "0 turns this off.",
        ),
    ]
    nudge_unfinished: Annotated[
        Flag,
        FormField(
            GUIDANCE,
            "Follow up on plain text",
            "If a reply only announces a step or breaks off, the model is asked once to go on.",
        ),
    ]
    retry_style: Annotated[
        RetryStyle,
        ANY_CASE,
        FormField(
            GUIDANCE,
            "After a refusal",
            "This says how the model is asked again. Small models do better if they do not see their broken reply.",
            {"fresh": "Hide the reply, add a note", "warn": "Keep the reply, add a warning"},
        ),
    ]
    constrain_output: Annotated[
        Constrain,
        ANY_CASE,
        FormField(
            GUIDANCE,
            "Force valid JSON",
            "Some servers can force a model to write a valid call. This says when the plugin asks them to.",
            {
                "never": "Never",
                "local": "After a refusal, to local servers",
                "after_refusal": "After a refusal, to any provider",
                "always": "Always",
            },
        ),
    ]
    quote_rules_enabled: Annotated[
        Flag,
        FormField(
            GUIDANCE, "Quoting rules", "The system prompt gets a few lines on how to escape quotes and backslashes."
        ),
    ]
    quote_rules_path: Annotated[
        PromptPath,
        FormField(
            GUIDANCE, "Quoting rules file", "This file holds those lines. The path starts at the plugin's folder."
        ),
    ]
    clarify_misformat_warning: Annotated[
        Flag,
        FormField(
            GUIDANCE,
            "Name the cause",
            "When a reply is refused, the model is told what was wrong and how to put it right.",
        ),
    ]
    reset_unusable_loop_on_warning: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Replace Agent Zero's limit",
            "Agent Zero has its own, lower limit on broken replies in a row. If this is off, "
            "that limit ends the turn with an error.",
        ),
    ]
    give_up_after: Annotated[
        Count,
        FormField(
            REPLIES,
            "Give up after",
            "After this many unusable replies in a row, the turn ends and you are told why. "
            "With 0 the plugin never gives up.",
        ),
    ]
    install_overrides_consecutive_floor: Annotated[
        Flag,
        FormField(
            REPLIES,
            "Raise Agent Zero's limit on install",
            "The next install or upgrade raises Agent Zero's own limit on broken replies. "
            "Only the global setting counts.",
        ),
    ]
    consecutive_unusable_floor: Annotated[
        Count,
        FormField(
            REPLIES,
            "Raise Agent Zero's limit to",
            "The limit is raised to this number. Uninstalling puts the old value back.",
        ),
    ]
    beautify_enabled: Annotated[
        Flag, FormField(RECORDS, "Tidy JSON", "Every call is stored in the chat's history in the same layout.")
    ]
    indent: Annotated[
        Count,
        Field(le=MAX_INDENT),
        FormField(RECORDS, "Indent", "Tidy JSON is indented by this many spaces, up to 16."),
    ]
    minify: Annotated[
        Flag, FormField(RECORDS, "Compact JSON", "Tidy JSON is stored without white space, which saves tokens.")
    ]
    update_log: Annotated[
        Flag,
        FormField(
            RECORDS,
            "Tidy JSON in step details",
            "If this is off, a step's details show the reply as the model sent it.",
        ),
    ]
    suppress_xml: Annotated[
        Flag,
        FormField(
            RECORDS,
            "Hide unreadable markup from the model",
            "If a call in XML-like tags cannot be read, the model's history gets {} in its place. "
            "You still see it in the chat.",
        ),
    ]
    tool_repeat_guard_enabled: Annotated[
        Flag,
        FormField(
            REPEATS,
            "Watch for repeated calls",
            "The plugin looks for the same call made again, for a cycle of calls, "
            "and for steps that bring no new result.",
        ),
    ]
    tool_repeat_warn_threshold: Annotated[
        Count,
        FormField(
            REPEATS,
            "Warn at",
            "The model is warned when a call has failed in the same way this many times in a row. "
            "0 turns all warnings about repeats off.",
        ),
    ]
    tool_repeat_stop_threshold: Annotated[
        Count,
        FormField(
            REPEATS,
            "Stop at",
            "The turn stops when a call has failed in the same way this many times in a row. "
            "0 turns all stops for repeats off.",
        ),
    ]
    tool_repeat_action: Annotated[
        RepeatAction,
        ANY_CASE,
        FormField(
            REPEATS,
            "When a call repeats",
            "A warning goes to the model. A stop ends the turn and tells you why.",
            {"warn_then_stop": "Warn, then stop", "warn": "Only warn", "stop": "Only stop"},
        ),
    ]
    tool_repeat_normalize_args: Annotated[
        Flag,
        FormField(REPEATS, "Ignore white space", "Calls that differ only in spacing count as the same call."),
    ]
    tool_repeat_error_patterns: Annotated[
        Patterns,
        FormField(
            REPEATS,
            "What counts as a failure",
            "A result with no exit status is a failure if it matches one of these regular expressions. "
            "Write one per line. Letter case is ignored, and ^ is the start of the result.",
        ),
    ]
    tool_repeat_ignored_tools: Annotated[
        Names,
        FormField(
            REPEATS,
            "Tools that may be called again and again",
            "Calls to these tools never count as repeats. Write one name per line.",
            is_common=True,
        ),
    ]
    degeneracy: Degeneracy
    budget: Budget
    hand_over: HandOver
    stop_is_failure: Annotated[
        Flag,
        FormField(
            STUCK,
            "Report a stop as a failure",
            "If the scheduler, the API or A2A started the turn, it is told that the run failed. If this is off, "
            "it is told that the run completed.",
        ),
    ]
    stream_coalescing: Annotated[
        Flag,
        FormField(
            RECORDS,
            "Faster streaming",
            "A long reply is redrawn at most ten times a second instead of for every token, "
            "which saves processor time.",
        ),
    ]
    stats_enabled: Annotated[
        Flag,
        FormField(
            RECORDS,
            "Keep statistics",
            "The plugin stores counts, recent events and examples of looping text for the dashboard. "
            "Secrets are masked, and nothing is sent anywhere.",
        ),
    ]
    verbose: Annotated[
        Flag,
        FormField(
            RECORDS,
            "Print every decision",
            "What the plugin decides about each reply is printed to Agent Zero's console.",
        ),
    ]

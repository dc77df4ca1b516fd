import { createStore } from "/js/AlpineStore.js";
import { fetchApi } from "/js/api.js";
import { showConfirmDialog } from "/js/confirmDialog.js";
import { toastFrontendSuccess } from "/components/notifications/notification-store.js";
import { TITLE, route, showError } from "/plugins/misformat_guard/webui/api.js";
import { follow, linkTo } from "/plugins/misformat_guard/webui/chats.js";
import { compare } from "/plugins/misformat_guard/webui/comparison.js";
import { openManual } from "/plugins/misformat_guard/webui/manual.js";

const POLL_MS = 5000;
const PAGE = 8;
const HOUR = 3600;
const OUTCOMES = [
  { key: "clean", label: "Clean", hint: "These replies were valid as sent." },
  { key: "repaired", label: "Repaired", hint: "These were broken, and were fixed.", watched: "These would have been fixed." },
  { key: "refused", label: "Refused", hint: "The model was asked again.", watched: "The model would be asked again." },
  { key: "answered", label: "Plain answers", hint: "Text was shown as the answer.", watched: "Text would be shown as the answer." },
];

const KINDS = { loop: "loop", give_up: "gave up", budget: "budget", question: "question", continuation: "continued", setup: "set-up", hand_over: "handed over", not_done: "not done" };
const FATES = { ran: "This is the call that ran", blocked: "The plugin read this call, but it did not run", not_started: "The plugin read this call, but it has not run" };

const WOULD_HAVE = { repaired: "repair", refused: "refuse", blocked: "block", stopped: "stop", warned: "warn", noted: "note" };

function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

function sum(counts) {
  return Object.values(counts).reduce((total, count) => total + count, 0);
}

/** Returns the sentences whose count is not zero. */
function said(pairs) {
  return pairs.filter(([count]) => count).map(([, sentence]) => sentence);
}

function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

function terminalState({ track_terminal: isOn, watch_only: onlyWatches, terminal }) {
  if (!isOn || onlyWatches) return `It is left to Agent Zero, because ${isOn ? "the plugin only watches" : "the setting \"Follow the terminal's jobs\" is off"}.`;
  if (terminal.is_known === null) return "No command has run since the plugin was loaded.";
  if (terminal.is_known) return "The shell reports the end of each job, with its exit status.";
  return `The state of the last terminal used is not known, because ${terminal.why}. It works as it does without the plugin.`;
}

const model = {
  outcomes: OUTCOMES,
  follow,
  linkTo,
  openManual,
  stats: null,
  health: null,
  unreachable: false,
  isUpgrading: false,
  byDay: false,
  choseWatched: null,
  shown: PAGE,
  opened: null,
  _timer: null,
  _onVisibility: null,
  _latest: 0,

  onOpen() {
    this.cleanup();
    this._onVisibility = () => {
      clearInterval(this._timer);
      if (document.hidden) return;
      this._timer = setInterval(() => this.refresh(), POLL_MS);
      this.refresh();
    };
    document.addEventListener("visibilitychange", this._onVisibility);
    this._onVisibility();
  },

  cleanup() {
    clearInterval(this._timer);
    document.removeEventListener("visibilitychange", this._onVisibility);
    Object.assign(this, { opened: null, shown: PAGE, unreachable: false, choseWatched: null });
  },

  async refresh() {
    // The routes are away for a moment during an upgrade.
    if (this.isUpgrading) return;
    const request = ++this._latest;
    try {
      const [stats, health] = await Promise.all([route("stats"), route("health")]);
      if (request !== this._latest) return;
      Object.assign(this, { stats, health, unreachable: false });
      // A text in the open event may have become a secret.
      await this.show(stats.events.find((event) => event.id === this.opened?.id));
    } catch (error) {
      if (!this.unreachable) showError(error);
      this.unreachable = true;
    }
  },

  async reset() {
    const message = "This deletes all counts, recent events and saved examples of looping text. Your settings stay.";
    if (!(await showConfirmDialog({ title: "Reset statistics", message, confirmText: "Reset", type: "warning" }))) return;
    try {
      await route("reset");
      toastFrontendSuccess("Statistics reset.", TITLE);
      await this.refresh();
    } catch (error) {
      showError(error);
    }
  },

  async exportJson() {
    try {
      const { ok, phrases, ...stats } = await route("stats");
      download(`misformat-guard-${new Date().toISOString().slice(0, 10)}.json`, JSON.stringify(stats, null, 2));
    } catch (error) {
      showError(error);
    }
  },

  async finishInstall() {
    await route("install").catch(showError);
    await this.refresh();
  },

  async upgrade(input) {
    const [file] = input.files;
    input.value = "";
    const message = "This replaces the plugin's code with the code in the ZIP, so use only a ZIP that you trust. Your settings and statistics stay. The page then reloads.";
    if (!file || !(await showConfirmDialog({ title: "Upgrade Misformat Guard", message, confirmText: "Upgrade", type: "warning" }))) return;
    const body = new FormData();
    body.append("zip", file);
    this.isUpgrading = true;
    try {
      const response = await fetchApi("/plugins/misformat_guard/install", { method: "POST", body });
      const result = response.ok ? await response.json() : { error: `The upgrade failed with status ${response.status}.` };
      if (!result.ok) throw new Error(result.error);
      location.reload();
    } catch (error) {
      showError(error);
      this.isUpgrading = false;
    }
  },

  /** Advice names a setting of ours, or the host's presets. */
  async openSetting(setting) {
    try {
      if (setting === "preset") await (await import("/plugins/_model_config/webui/model-config-store.js")).store.openPresetEditor();
      else await (await import("/components/plugins/plugin-settings-store.js")).store.openConfig("misformat_guard", "", "", { setting });
    } catch (error) {
      showError(error);
    }
  },

  async saveCase(event) {
    try {
      download(`misformat-guard-case-${event.id}.json`, (await route("case", { id: event.id })).text);
    } catch (error) {
      showError(error);
    }
  },

  toggle(event) {
    this.opened = this.opened?.id === event.id ? null : { id: event.id };
    if (this.opened) this.show(event).catch(showError);
  },

  async show(event) {
    const compared = event && (await compare(event));
    if (!event) this.opened = null;
    else if (this.opened?.id === event.id) this.opened = { id: event.id, ...compared };
  },

  /** What happened comes before how the reply was read. */
  describe(event) {
    if (event.watched) {
      const act = event.fate || event.outcome;
      const dot = { repaired: "repaired", refused: "refused", blocked: "blocked" }[act] || "concern";
      return { label: `would ${WOULD_HAVE[act]}`, dot, text: event.note || this.phrase(event.reasons) };
    }
    if (event.kind !== "reply") {
      const label = event.outcome === "failed" ? "cut off" : KINDS[event.kind];
      const lead = { stopped: "The turn was stopped: ", warned: "The model was warned: " }[event.outcome] || "";
      return { label, dot: ["continued", "allowed", "always", "handed_over"].includes(event.outcome) ? "repaired" : "concern", text: lead + event.note.replace(/^Not done: /, "") };
    }
    const read = this.phrase(event.reasons);
    if (event.fate === "blocked") return { label: "blocked", dot: "blocked", text: event.note + (read && ` (repaired: ${read})`) };
    if (event.fate === "not_started") return { label: "not run", dot: "answered", text: `repaired: ${read}` };
    return { label: event.outcome, dot: event.outcome, text: read };
  },

  /** An event from a ledger of format 1 has no fate. */
  afterTitle(event) {
    return event.watched ? "The plugin would have repaired it to this" : FATES[event.fate] || "The plugin repaired it to this";
  },

  /** What only would have happened is never added to what did. The page shows one or the other. */
  get showsWatched() {
    return this.choseWatched ?? this.watching;
  },

  get hasWatched() {
    return this.watching || !!sum(this.stats.watched.outcomes) || this.stats.events.some((event) => event.watched);
  },

  get view() {
    return this.showsWatched ? this.stats.watched : this.stats;
  },

  get events() {
    return this.stats.events.filter((event) => event.watched === this.showsWatched);
  },

  get total() {
    return sum(this.view.outcomes);
  },

  get blocked() {
    return this.stats.counters[this.showsWatched ? "watched_blocks_total" : "blocked_calls_total"];
  },

  /** Returns a sentence for each thing that the plugin has done. */
  get deeds() {
    const { counters: counts, outcomes } = this.stats;
    const replies = (count) => counted(count, "reply", "replies");
    return said([
      [outcomes.repaired, `It repaired ${replies(outcomes.repaired)}${counts.cascade_repairs_total ? `, ${counts.cascade_repairs_total} with your utility model` : ""}.`],
      [outcomes.refused, `It kept ${replies(outcomes.refused)} from running, and asked the model again.`],
      [this.stats.causes.risky_edit, `It asked about ${counted(this.stats.causes.risky_edit || 0, "edit")} that might have damaged a file.`],
      [counts.patched_files_kept_total, `It kept the mode and line ends of a file through ${counted(counts.patched_files_kept_total, "patch", "patches")}.`],
      [counts.misses_explained_total, `It showed the model the way after ${counted(counts.misses_explained_total, "patch", "patches")} that missed.`],
      [counts.ended_jobs_noticed_total, `It saw the end of ${counted(counts.ended_jobs_noticed_total, "job")} that Agent Zero took to be still running.`],
      [counts.commands_not_sent_total, `It held back ${counted(counts.commands_not_sent_total, "command")} that would have jammed the terminal.`],
      [counts.swallowed_commands_total, `It told the model of ${counted(counts.swallowed_commands_total, "command")} that a busy terminal did not run.`],
      [counts.hand_overs_total, `Another preset took over ${counted(counts.hand_overs_total, "time")}, and ${counted(counts.hand_over_rescues_total, "turn")} then ended in an answer.`],
    ]);
  },

  /** Returns a sentence for each thing that the user should look at. */
  get concerns() {
    const { counters: counts, turns, models } = this.stats;
    const ownStops = turns.stopped - counts.host_stops_total;
    return [
      ...this.checks.filter((check) => !check.good).map((check) => `Health has a note under "${check.name}".`),
      ...said([
        [counts.not_done_notes_total, `${counted(counts.not_done_notes_total, "answer")} followed work that was not done.`],
        [ownStops > 0, `The plugin stopped ${counted(ownStops, "turn")} before an answer.`],
        [counts.host_stops_total, `Agent Zero's own limit on unusable replies ended ${counted(counts.host_stops_total, "turn")}.`],
      ]),
      ...models.filter((each) => each.advice).map((each) => `There is advice for ${each.model} under "By model".`),
    ];
  },

  turnsOf(model) {
    return sum(model.turns);
  },

  get isEmpty() {
    return !this.total && !this.events.length;
  },

  get watching() {
    return !!this.health?.watch_only;
  },

  get status() {
    if (this.unreachable) return { good: false, text: "No connection; trying again" };
    if (!this.health) return { good: true, text: "Loading…" };
    if (!this.health.toggled_on || !this.health.enabled) return { good: false, text: "Switched off" };
    const concerns = this.checks.filter((check) => !check.good).length;
    const { primary_cascade_enabled: repairs, process_tools_fallback: safetyNet, stats_enabled: counts } = this.health;
    const remarks = [
      !repairs && (safetyNet ? "replies are checked only just before they run" : "repair is off"),
      !counts && "statistics are off",
      concerns && `see ${counted(concerns, "problem")} under Health`,
    ].filter(Boolean);
    return { good: !remarks.length, text: [this.health.watch_only ? "Only watching" : "On", ...remarks].join("; ") };
  },

  get bars() {
    const startOf = (seconds) => (this.byDay ? new Date(seconds * 1000).setHours(0, 0, 0, 0) / 1000 : seconds - (seconds % HOUR));
    const format = this.byDay ? { month: "short", day: "numeric" } : { hour: "2-digit", minute: "2-digit" };
    const bars = [];
    for (let time = startOf(Math.floor(Date.now() / 1000)); bars.length < (this.byDay ? 30 : 24); time = startOf(time - 1)) {
      bars.unshift({ time, label: new Date(time * 1000).toLocaleString([], format), total: 0, counts: {} });
    }
    for (const { time, outcome, count } of this.view.hours) {
      const bar = bars.find((each) => each.time === startOf(time));
      if (!bar) continue;
      bar.counts[outcome] = (bar.counts[outcome] || 0) + count;
      bar.total += count;
    }
    const peak = Math.max(1, ...bars.map((bar) => bar.total));
    const describe = (bar) => OUTCOMES.map(({ key }) => `${bar.counts[key] || 0} ${key}`).join(", ");
    return bars.map((bar) => ({ ...bar, peak, text: `${bar.label}: ${describe(bar)}` }));
  },

  get checks() {
    const health = this.health;
    const hooks = Object.keys(health.hooks_seen);
    const library = health.json_repair;
    const [held, missed] = [true, false].map((state) => health.reaches.filter((reach) => reach.held === state));
    const listed = (name, items) => ({ name, good: !items.length, text: items.join("\n") || "None" });
    return [
      ...(health.is_installed ? [] : [{ name: "Install", good: false, text: "The folder was copied in, so the install has not run. It raises Agent Zero's limit on broken replies and adds the json_repair library.", offersInstall: true }]),
      ...(this.stats.set_aside ? [{ name: "Earlier release", good: false, text: `The folder usr/plugins/${this.stats.set_aside} holds settings and statistics that were not taken over. To use them, copy its config.json, .plugin_state.json and stats folder into the plugin's folder. Then delete it.` }] : []),
      { name: "Connection", good: true, text: hooks.length ? `Agent Zero has called the plugin at ${hooks.length} points of its work.` : "Agent Zero has not called the plugin yet, because no chat has run since it was loaded.", detail: hooks.sort().join(", ") },
      { name: "json_repair", good: library.present, text: library.present ? `Version ${library.version} is in use. It came with ${library.source === "vendor" ? "the plugin" : "Agent Zero"}.` : "This library was not found. Every other kind of repair still works. The plugin's ZIP includes the library." },
      { name: "Agent Zero's internals", good: !missed.length, text: missed.length ? missed.map((reach) => `This does not work on your version of Agent Zero: ${reach.purpose}.`).join("\n") : "Every internal part of Agent Zero that the plugin has needed so far has worked.", detail: held.map((reach) => reach.purpose).join(", ") },
      { name: "Terminal", good: true, text: terminalState(health) },
      listed("Plugin errors", [health.ledger_problem, ...health.errors.slice(0, 5).map((error) => `${error.place}: ${error.message}`)].filter(Boolean)),
      listed("Bad settings", health.bad_settings),
      listed("Other repair plugins", health.other_repair_plugins.map((name) => `${name} is on too. You need only one of the two.`)),
    ];
  },

  phrase(names) {
    return names.map((name) => this.stats.phrases[name] || name).join(", ");
  },

  percent(share) {
    return share > 0 && share < 0.01 ? "<1%" : `${Math.round(share * 100)}%`;
  },

  compact(count) {
    return count.toLocaleString([], { notation: "compact" });
  },

  clock(seconds) {
    const time = new Date(seconds * 1000);
    const today = time.toDateString() === new Date().toDateString();
    return time.toLocaleString([], today ? { hour: "2-digit", minute: "2-digit" } : { month: "short", day: "numeric" });
  },

  showMore() {
    this.shown += 3 * PAGE;
  },
};

export const store = createStore("misformatGuard", model);

import { createStore } from "/js/AlpineStore.js";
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
  { key: "clean", label: "Clean", hint: "valid as sent" },
  { key: "repaired", label: "Repaired", hint: "mended before use", watched: "would be mended" },
  { key: "refused", label: "Refused", hint: "asked again", watched: "would be asked again" },
  { key: "answered", label: "Plain answers", hint: "shown as text", watched: "would be shown" },
];

const KINDS = { loop: "loop", give_up: "gave up", budget: "budget", question: "question", continuation: "continued", setup: "set-up", hand_over: "handed over", not_done: "not done" };
const FATES = { ran: "What ran", blocked: "As read; it did not run", not_started: "As read; it has not run" };

const WOULD_HAVE = { repaired: "repair", refused: "refuse", blocked: "block", stopped: "stop", warned: "warn", noted: "note" };

function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

const model = {
  outcomes: OUTCOMES,
  follow,
  linkTo,
  openManual,
  stats: null,
  health: null,
  unreachable: false,
  byDay: false,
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
    Object.assign(this, { opened: null, shown: PAGE, unreachable: false });
  },

  async refresh() {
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
    const message = "This deletes all counts, recent events and incidents. Your settings stay.";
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
      const lead = ["stopped", "warned"].includes(event.outcome) ? `${event.outcome}: ` : "";
      return { label, dot: ["continued", "allowed", "always", "handed_over"].includes(event.outcome) ? "repaired" : "concern", text: lead + event.note };
    }
    const read = this.phrase(event.reasons);
    if (event.fate === "blocked") return { label: "blocked", dot: "blocked", text: event.note + (read && ` (repaired: ${read})`) };
    if (event.fate === "not_started") return { label: "not run", dot: "answered", text: `repaired: ${read}` };
    return { label: event.outcome, dot: event.outcome, text: read };
  },

  /** An event from a ledger of format 1 has no fate. */
  afterTitle(event) {
    return event.watched ? "As it would have been repaired" : FATES[event.fate] || "As repaired";
  },

  get total() {
    return Object.values(this.stats.outcomes).reduce((sum, count) => sum + count, 0);
  },

  get stops() {
    const counters = this.stats.counters;
    return this.watching ? counters.watched_stops_total : counters.repeat_stops_total + counters.aborts_total + counters.budget_stops_total + counters.setup_stops_total;
  },

  turnsOf(model) {
    return Object.values(model.turns).reduce((sum, count) => sum + count, 0);
  },

  get isEmpty() {
    return !this.total && !this.stats.events.length;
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
      !repairs && (safetyNet ? "repair is off, but for the safety net" : "repair is off"),
      !counts && "statistics are off",
      concerns && `${concerns} to check under Health`,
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
    for (const { time, outcome, count } of this.stats.hours) {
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
      ...(health.is_installed ? [] : [{ name: "Install", good: false, text: "The folder was copied in, so Agent Zero's breaker is not raised and json_repair is not added.", offersInstall: true }]),
      { name: "Hooks", good: true, text: hooks.length ? `${hooks.length} seen to fire` : "None yet: no chat since the plugin loaded", detail: hooks.sort().join(", ") },
      { name: "json_repair", good: library.present, text: library.present ? `${library.version} (${library.source === "vendor" ? "bundled" : "the host's copy"})` : "Not found. Every other repair works. The ZIP includes it." },
      { name: "Agent Zero's internals", good: !missed.length, text: missed.length ? missed.map((reach) => `Does not work on this version of Agent Zero: ${reach.purpose}.`).join("\n") : "All that were used so far work", detail: held.map((reach) => reach.purpose).join(", ") },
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

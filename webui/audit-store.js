import { createStore } from "/js/AlpineStore.js";
import { route, showError } from "/plugins/misformat_guard/webui/api.js";

const POLL_MS = 500;
const SHOWN = 6;

const model = {
  state: null,
  _timer: null,
  _latest: 0,

  /** The audit goes on while the dashboard is closed, and its result is kept. */
  async ask(action) {
    this.cleanup();
    const request = this._latest;
    try {
      const state = await route("audit", { action });
      if (request !== this._latest) return;
      if (state.failure && (action === "start" || this.state?.running)) showError(state.failure);
      this.state = state;
      if (state.running) this._timer = setTimeout(() => this.ask("status"), POLL_MS);
    } catch (error) {
      this.state = null;
      showError(error);
    }
  },

  cleanup() {
    this._latest++;
    clearTimeout(this._timer);
  },

  get report() {
    return this.state?.report;
  },

  get summary() {
    if (this.state?.running) return `Reading chat ${this.state.done.toLocaleString()} of ${this.state.total.toLocaleString()}…`;
    if (!this.report) return "See what the plugin would have done in the chats that you already have. Nothing is run or changed.";
    const { chats, replies, not_judged: skipped } = this.report;
    if (!chats) return "There are no saved chats to judge.";
    const rest = skipped ? ` Not judged, since the log keeps only a part: ${skipped}.` : "";
    return `Chats: ${chats.toLocaleString()}. Replies judged: ${replies.toLocaleString()}.${rest}`;
  },

  get tiles() {
    const { outcomes, turns_died, loops, steps_saved } = this.report;
    return [
      ["Clean", outcomes.clean, "valid as sent"],
      ["Repairable", outcomes.repaired, "would run as meant"],
      ["Refused", outcomes.refused, "would be asked again"],
      ["Plain answers", outcomes.answered, "would be shown"],
      ["Turns that died", turns_died, "no action or answer"],
      ["Loops", loops, `steps saved: ${steps_saved.toLocaleString()}`],
    ];
  },

  get faults() {
    return Object.entries({ ...this.report.fixes, ...this.report.causes }).sort((a, b) => b[1] - a[1]).slice(0, SHOWN);
  },

  get tools() {
    return this.report.tools.slice(0, SHOWN);
  },
};

export const store = createStore("misformatGuardAudit", model);

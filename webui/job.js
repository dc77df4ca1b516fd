import { route, showError } from "/plugins/misformat_guard/webui/api.js";

const BUSY_MS = 500;
/** A finished report is asked for again, since a text in it may have become a secret. */
const IDLE_MS = 5000;

/** Work that goes on in the server while the dashboard is closed. Its route takes an action and returns the state. */
export function job(name) {
  return {
    state: null,
    _timer: null,
    _latest: 0,

    async ask(action, body = {}) {
      this.cleanup();
      const request = this._latest;
      try {
        const state = action === "status" && document.hidden ? this.state : await route(name, { action, ...body });
        if (request === this._latest) this.state = state;
      } catch (error) {
        // The dashboard reports a lost connection.
        if (action !== "status") showError(error);
      }
      if (request === this._latest) this._timer = setTimeout(() => this.ask("status"), this.state?.running ? BUSY_MS : IDLE_MS);
    },

    cleanup() {
      this._latest++;
      clearTimeout(this._timer);
    },
  };
}

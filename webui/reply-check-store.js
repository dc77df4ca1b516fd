import { createStore } from "/js/AlpineStore.js";
import { route, showError } from "/plugins/misformat_guard/webui/api.js";

const model = {
  text: "",
  scope: { project: "", profile: "" },
  verdict: null,

  get question() {
    return { text: this.text, ...this.scope };
  },

  async check() {
    const asked = this.question;
    try {
      const verdict = await route("check", asked);
      if (JSON.stringify(asked) === JSON.stringify(this.question)) this.verdict = verdict;
    } catch (error) {
      showError(error);
    }
  },

  cleanup() {
    Object.assign(this, { text: "", scope: { project: "", profile: "" }, verdict: null });
  },

  get line() {
    const { outcome, reason } = this.verdict.misformat_guard;
    return this.verdict.left_to_host ? "" : [outcome, reason].filter(Boolean).join(": ");
  },

  get ourReading() {
    const { call, answer } = this.verdict.misformat_guard;
    return call ? JSON.stringify(call, null, 2) : (answer ?? "No call as it stands.");
  },

  get hostReading() {
    const parsed = this.verdict.host_parser;
    return typeof parsed === "string" ? parsed : parsed ? JSON.stringify(parsed, null, 2) : "Finds no call.";
  },
};

export const store = createStore("misformatGuardReplyCheck", model);

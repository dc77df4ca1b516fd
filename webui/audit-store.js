import { createStore } from "/js/AlpineStore.js";
import { job } from "/plugins/misformat_guard/webui/job.js";

const model = {
  ...job("audit"),
  showsAll: false,

  get report() {
    return this.state?.report;
  },

  get summary() {
    if (this.state?.running) return `Reading chat ${this.state.done.toLocaleString()} of ${this.state.total.toLocaleString()}…`;
    if (this.state?.failure) return this.state.failure;
    if (!this.report) return "See what the plugin would have done in the chats that you already have. Nothing is run or changed.";
    const { chats, tasks, replies } = this.report;
    if (!chats) return "There are no saved chats to judge.";
    return `Chats: ${chats.toLocaleString()}. Tasks: ${tasks.total.toLocaleString()}. Replies judged: ${replies.toLocaleString()}.`;
  },

  get tiles() {
    const { outcomes, ran_damaged, turns_died, loops, steps_saved } = this.report;
    return [
      ["Clean", outcomes.clean, "valid as sent"],
      ["Repairable", outcomes.repaired, "would run as meant"],
      ["Refused", outcomes.refused, "would be asked again"],
      ["Plain answers", outcomes.answered, "would be shown"],
      ["Ran damaged", ran_damaged, "not the call that was meant"],
      ["Ended in silence", turns_died, "no action or answer"],
      ["Loops", loops, `steps saved: ${steps_saved.toLocaleString()}`],
    ];
  },

  get faults() {
    return Object.entries({ ...this.report.fixes, ...this.report.causes }).sort((a, b) => b[1] - a[1]);
  },

  get chats() {
    return this.report ? [...this.report.worst_chats, ...(this.showsAll ? this.report.other_chats : [])] : [];
  },

  get worstTitle() {
    const [shown, all] = [this.chats, this.report.chats_with_faults];
    return all > shown.length ? `Worst ${shown.length} of ${all.toLocaleString()} chats with faults` : "Worst chats";
  },

  phrase(names) {
    return names.map((name) => this.state.phrases[name] || name).join("; ");
  },
};

export const store = createStore("misformatGuardAudit", model);

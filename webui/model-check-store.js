import { createStore } from "/js/AlpineStore.js";
import { route, showError } from "/plugins/misformat_guard/webui/api.js";
import { job } from "/plugins/misformat_guard/webui/job.js";

const LABELS = { clean: "valid", repaired: "mended", refused: "refused", answered: "plain text", not_judged: "not judged" };
const takes = (found) => (found === null ? "not known" : found ? "yes" : "no");

const model = {
  ...job("check_model"),
  labels: LABELS,
  chosen: "",
  scope: { project: "", profile: "" },
  /** Nothing is sent until the user has seen this. */
  cost: null,

  open() {
    Object.assign(this, { chosen: "", scope: { project: "", profile: "" }, cost: null });
    this.ask("status");
  },

  get wanted() {
    return { preset: this.chosen || this.state?.presets[0], ...this.scope };
  },

  async estimate() {
    const wanted = this.wanted;
    try {
      const cost = await route("check_model", { action: "cost", ...wanted });
      if (JSON.stringify(wanted) === JSON.stringify(this.wanted)) this.cost = cost;
    } catch (error) {
      showError(error);
    }
  },

  start() {
    this.cost = null;
    this.ask("start", this.wanted);
  },

  get costLine() {
    const { requests, tokens_in, most_out } = this.cost;
    const tokens = `about ${tokens_in.toLocaleString()} tokens in, and at most about ${most_out.toLocaleString()} out`;
    return `This sends ${requests} requests to ${this.wanted.preset}: ${tokens}. No tool is run.`;
  },

  get report() {
    return this.state?.report;
  },

  get summary() {
    if (!this.report) return "Send a preset a few small tasks with your real system prompt. You see the cost first.";
    const { running, cancelled, done, total } = this.state;
    const name = `${this.report.preset} (${this.report.model})`;
    if (running) return `${name}: request ${Math.min(done + 1, total)} of ${total}…`;
    const counts = Object.entries(LABELS)
      .map(([outcome, label]) => [this.report.tasks.filter((task) => task.outcome === outcome).length, label])
      .filter(([count], place) => count || place < 3);
    return `${name}${cancelled ? `, cancelled after ${done} of ${total} requests` : ""}: ${counts.map((each) => each.join(" ")).join(", ")}.`;
  },

  get serverLine() {
    return `The server can force valid JSON: ${takes(this.report.schema)}. It can continue a cut-off reply: ${takes(this.report.prefill)}.`;
  },

  get problems() {
    const faults = this.report.setup_faults.map((fault) => fault.message);
    return this.report.error ? [...faults, `A request failed, which ended the check: ${this.report.error}`] : faults;
  },
};

export const store = createStore("misformatGuardModelCheck", model);

import { createStore } from "/js/AlpineStore.js";
import { toastFrontendWarning } from "/components/notifications/notification-store.js";
import { TITLE, asHtml, route, showError } from "/plugins/misformat_guard/webui/api.js";

/** These can show whatever was stored, so a bad value stays in them until the user has mended it. */
const TYPED = ["number", "text", "lines"];
const NOT_SAVED = "Nothing was saved. Correct the marked settings.";

function put(config, key, value) {
  const keys = key.split(".");
  const group = keys.length > 1 ? (config[keys[0]] ??= {}) : config;
  group[keys.at(-1)] = value;
}

const model = {
  /** Empty until this scope's settings have come: an earlier edit would be undone. */
  groups: [],
  complaints: {},
  _latest: 0,
  _checked: "",

  open(context) {
    const save = context.save;
    context.save = () => this.save(context, save);
    this.load(context);
  },

  /** The host fills the form from the file alone, which may be partial or hand-written. */
  async load(context) {
    const request = ++this._latest;
    Object.assign(this, { groups: [], complaints: {} });
    if (context.isLoading || !context.pluginName) return;
    try {
      const found = await route("form", { project: context.projectName, profile: context.agentProfileKey });
      if (request === this._latest) this.fill(context, found);
    } catch (error) {
      context.error = `The settings could not be loaded: ${error.message}`;
    }
  },

  fill(context, { config, problems, rejected, unreadable, groups }) {
    const fields = groups.flatMap((group) => [...group.fields, ...group.rare]);
    for (const { key, complaint, given } of rejected) {
      const isKept = TYPED.includes(fields.find((field) => field.key === key).type);
      if (isKept) put(config, key, given);
      this.complaints[key] = `The stored value ${complaint}. The default is in use${isKept ? "" : ", and shown here"}.`;
    }
    const error = unreadable ? `${problems[0]} They are shown below. Saving replaces the file, and keeps a copy beside it.` : null;
    Object.assign(context, { settings: config, settingsSnapshotJson: JSON.stringify(config), error });
    Object.assign(this, { groups, _checked: context.settingsSnapshotJson });
    const others = problems.filter((problem) => !rejected.some(({ key }) => problem.startsWith(`${key} `)));
    if (others.length && !unreadable) toastFrontendWarning(asHtml(others.join(" ")), TITLE);
  },

  async check(context) {
    const request = ++this._latest;
    this._checked = JSON.stringify(context.settings);
    const { rejected } = await route("form", { draft: context.settings });
    if (request === this._latest) {
      this.complaints = Object.fromEntries(rejected.map(({ key, complaint }) => [key, `This ${complaint}.`]));
      if (!rejected.length && context.error === NOT_SAVED) context.error = null;
    }
    return rejected;
  },

  /** After an edit, or the host's "Reset to default". */
  recheck(context) {
    const draft = JSON.stringify(context.settings);
    if (this.groups.length && draft !== this._checked) this.check(context).catch(showError);
  },

  /** If the server refuses a save, the host says only "Save failed". */
  async save(context, hostsSave) {
    if (!this.groups.length) return;
    try {
      const [first] = await this.check(context);
      if (!first) return await hostsSave.call(context);
      context.error = NOT_SAVED;
      await Alpine.nextTick();
      document.querySelector(`.mg-config [data-setting="${first.key}"]`)?.scrollIntoView({ block: "center" });
    } catch (error) {
      showError(error);
    }
  },

  read(config, field) {
    const value = field.key.split(".").reduce((group, key) => group?.[key], config);
    return Array.isArray(value) ? value.join("\n") : value;
  },

  write(config, field, input) {
    const readers = {
      toggle: () => input.checked,
      number: () => (!input.value.trim() ? null : Number.isFinite(Number(input.value)) ? Number(input.value) : input.value),
      lines: () => input.value.split("\n").filter((line) => line.trim()),
    };
    put(config, field.key, readers[field.type] ? readers[field.type]() : input.value);
  },
};

export const store = createStore("misformatGuardConfig", model);

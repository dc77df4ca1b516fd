import { createStore } from "/js/AlpineStore.js";
import { toastFrontendWarning } from "/components/notifications/notification-store.js";
import { TITLE, asHtml, route, showError } from "/plugins/misformat_guard/webui/api.js";

/** These can show whatever was stored, so a bad value stays in them until the user has mended it. */
const TYPED = ["number", "text", "lines"];
const NOT_SAVED = "Nothing was saved. Correct the marked settings.";
/** 100.000 is a hundred to some and a hundred thousand to others, so the server is left to refuse it. */
const PLAIN_NUMBER = /^(?![1-9]\d{0,2}\.\d{3}$)-?\d*\.?\d+$/;

async function scrollTo(selector) {
  await Alpine.nextTick();
  // The host's x-show waits for a frame.
  await new Promise(requestAnimationFrame);
  document.querySelector(selector)?.scrollIntoView({ block: "center" });
}

function put(config, key, value) {
  const keys = key.split(".");
  const group = keys.length > 1 ? (config[keys[0]] ??= {}) : config;
  group[keys.at(-1)] = value;
}

const model = {
  /** Empty until this scope's settings have come: an earlier edit would be undone. */
  groups: [],
  complaints: {},
  search: "",
  showsAdvanced: false,
  _latest: 0,
  _checked: "",

  open(context) {
    const save = context.save;
    this.search = context.openOptions?.setting || "";
    this.showsAdvanced = false;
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
    const complaints = {};
    for (const { key, complaint, given } of rejected) {
      const isKept = TYPED.includes(fields.find((field) => field.key === key).type);
      if (isKept) put(config, key, given);
      complaints[key] = `The stored value ${complaint}. The default is in use${isKept ? "" : ", and shown here"}.`;
    }
    const error = unreadable ? `${problems[0]} They are shown below. Saving replaces the file, and keeps a copy beside it.` : null;
    Object.assign(context, { settings: config, settingsSnapshotJson: JSON.stringify(config), error });
    Object.assign(this, { groups, _checked: context.settingsSnapshotJson });
    this.complain(complaints);
    const others = problems.filter((problem) => !rejected.some(({ key }) => problem.startsWith(`${key} `)));
    if (others.length && !unreadable) toastFrontendWarning(asHtml(others.join(" ")), TITLE);
  },

  async check(context) {
    const request = ++this._latest;
    this._checked = JSON.stringify(context.settings);
    const { rejected } = await route("form", { draft: context.settings });
    if (request === this._latest) {
      this.complain(Object.fromEntries(rejected.map(({ key, complaint }) => [key, `This ${complaint}.`])));
      if (!rejected.length && context.error === NOT_SAVED) context.error = null;
    }
    return rejected;
  },

  /** After an edit, or the host's "Reset to default". */
  recheck(context) {
    const draft = JSON.stringify(context.settings);
    if (this.groups.length && draft !== this._checked) this.check(context).catch(showError);
  },

  /** If the server refuses a save, the host says only "Save failed", and at the top of a long form. */
  async save(context, hostsSave) {
    if (!this.groups.length) return;
    try {
      const [first] = await this.check(context);
      if (first) {
        context.error = NOT_SAVED;
        if (!this.fields.some((field) => field.key === first.key && this.matches(field))) this.search = "";
        return scrollTo(`.mg-config [data-setting="${first.key}"]`);
      }
      await hostsSave.call(context);
    } catch (error) {
      context.error = error.message;
    }
    if (!context.error) return;
    context.error = `Nothing was saved: ${context.error}. Your changes are still here.`;
    await scrollTo(".plugin-settings-error");
  },

  get fields() {
    return this.groups.flatMap((group) => [...group.fields, ...group.rare]);
  },

  matches({ key, title, help }) {
    const text = `${key} ${title} ${help}`.toLowerCase();
    return this.search.toLowerCase().split(/[\s`]+/).every((word) => text.includes(word));
  },

  get advanced() {
    return this.groups.flatMap((group) => group.rare);
  },

  /** Returns the settings of one part of a group that are in view. A search also finds the folded ones. */
  shown(group, part) {
    const isFolded = part === "rare" && !this.showsAdvanced && !this.search.trim();
    return isFolded ? [] : group[part].filter((field) => this.matches(field));
  },

  /** Shows each complaint at its setting, and unfolds Advanced if the setting is there. */
  complain(complaints) {
    this.complaints = complaints;
    if (this.advanced.some((field) => field.key in complaints)) this.showsAdvanced = true;
  },

  read(config, field) {
    const value = field.key.split(".").reduce((group, key) => group?.[key], config);
    return Array.isArray(value) ? value.join("\n") : value;
  },

  write(config, field, input) {
    const readers = {
      toggle: () => input.checked,
      number: () => (!input.value.trim() ? null : PLAIN_NUMBER.test(input.value.trim()) ? Number(input.value) : input.value),
      lines: () => input.value.split("\n").filter((line) => line.trim()),
    };
    put(config, field.key, readers[field.type] ? readers[field.type]() : input.value);
  },
};

export const store = createStore("misformatGuardConfig", model);

import { createStore } from "/js/AlpineStore.js";
import { toastFrontendWarning } from "/components/notifications/notification-store.js";
import { TITLE, asHtml, route, showError } from "/plugins/misformat_guard/webui/api.js";

const model = {
  groups: [],

  /** The host fills the form from the file alone, which may be partial or hand-written. */
  async complete(context) {
    if (context.isLoading || !context.pluginName) return;
    const scope = { project: context.projectName, profile: context.agentProfileKey };
    try {
      const { config, problems, groups } = await route("form", scope);
      if (scope.project !== context.projectName || scope.profile !== context.agentProfileKey) return;
      Object.assign(context, { settings: config, settingsSnapshotJson: JSON.stringify(config), error: null });
      this.groups = groups;
      if (problems.length) toastFrontendWarning(asHtml(problems.join(" ")), TITLE);
    } catch (error) {
      showError(error);
    }
  },

  read(config, field) {
    const value = field.key.split(".").reduce((group, key) => group?.[key], config);
    return Array.isArray(value) ? value.join("\n") : value;
  },

  write(config, field, input) {
    const keys = field.key.split(".");
    const group = keys.length > 1 ? (config[keys[0]] ??= {}) : config;
    const readers = {
      toggle: () => input.checked,
      number: () => (input.value === "" ? null : Number(input.value)),
      lines: () => input.value.split("\n").filter((line) => line.trim()),
    };
    group[keys.at(-1)] = readers[field.type] ? readers[field.type]() : input.value;
  },
};

export const store = createStore("misformatGuardConfig", model);

import { createStore } from "/js/AlpineStore.js";
import { store as chats } from "/components/sidebar/chats/chats-store.js";
import { store as tasks } from "/components/sidebar/tasks/tasks-store.js";
import { route, showError } from "/plugins/misformat_guard/webui/api.js";

const HEARTBEAT_MS = 2000;

const model = {
  answered: [],

  /** From every chat and scheduled task, so that one can be answered while another is open. */
  get open() {
    return [...(chats.contexts || []), ...(tasks.tasks || [])]
      .filter((chat) => chat._misformat_guard_question && !this.answered.includes(chat._misformat_guard_question.id))
      .map((chat) => ({
        ...chat._misformat_guard_question,
        context: chat.id,
        elsewhere: chat.id === chats.selected ? "" : chat.name || `Chat #${chat.no}`,
      }));
  },

  /** A page that has fallen back to polling has no socket to show that someone is there. */
  startHeartbeat() {
    const beat = () => this.open.forEach((question) => this.send(question, "seen").catch(() => {}));
    return setInterval(beat, HEARTBEAT_MS);
  },

  send({ context, id }, answer) {
    return route("answer", { context, id, answer });
  },

  async answer(question, answer) {
    try {
      await this.send(question, answer);
      this.answered.push(question.id);
    } catch (error) {
      showError(error);
    }
  },

  deadline(question) {
    return new Date(question.until * 1000).toLocaleTimeString();
  },
};

export const store = createStore("misformatGuardQuestions", model);

import { createStore } from "/js/AlpineStore.js";
import { route, showError } from "/plugins/misformat_guard/webui/api.js";
import { allChats, follow, isSelected, linkTo } from "/plugins/misformat_guard/webui/chats.js";

const HEARTBEAT_MS = 2000;
/** Longer than a double click, and than it takes to notice that something has moved. */
const SETTLE_MS = 900;

const model = {
  answered: [],
  /** The host may apply an older state after a newer one, so a question stays until the server says that it is closed. */
  known: [],
  /** In the order in which they came. The first stands lowest, so that a new card moves no other. */
  order: [],
  /** The cards that have stood still for long enough to take a click. */
  armed: [],
  _timers: {},
  follow,

  /** From every chat and scheduled task, so that one can be answered while another is open. */
  get listed() {
    return allChats()
      .filter((chat) => chat._misformat_guard_question)
      .map((chat) => ({ ...chat._misformat_guard_question, context: chat.id, link: linkTo(chat.id) }));
  },

  get open() {
    return this.known
      .filter((question) => !this.answered.includes(question.id))
      .map((question) => ({ ...question, here: isSelected(question.context) }));
  },

  remember() {
    const listed = this.listed;
    const missing = this.open.filter((question) => !listed.some(({ id }) => id === question.id));
    this.known = [...listed, ...missing];
    missing.forEach((question) => this.confirm(question));
  },

  /** The page shows a typed message as waiting until it has seen it in the queue, which we may have emptied before. */
  clearDelivered() {
    const queue = Alpine.store("messageQueue");
    const delivered = allChats().flatMap((chat) => chat._misformat_guard_delivered || []);
    if (queue?.pendingItems?.some(({ id }) => delivered.includes(id))) {
      queue.pendingItems = queue.pendingItems.filter(({ id }) => !delivered.includes(id));
    }
  },

  get cards() {
    const open = this.open;
    return this.order.map((id) => open.find((question) => question.id === id)).filter(Boolean);
  },

  /** Every card that is new, or has moved down, waits before it takes a click. */
  arrange() {
    const ids = this.open.sort((a, b) => a.asked - b.asked).map((question) => question.id);
    const order = [...new Set([...this.order.filter((id) => ids.includes(id)), ...ids])];
    order.filter((id, place) => this.order[place] !== id).forEach((id) => this.disarm(id));
    this.order = order;
  },

  disarm(id) {
    this.armed = this.armed.filter((each) => each !== id);
    clearTimeout(this._timers[id]);
    this._timers[id] = setTimeout(() => this.armed.push(id), SETTLE_MS);
  },

  /** A page that has fallen back to polling has no socket to show that someone is there. */
  startHeartbeat() {
    return setInterval(() => this.open.forEach((question) => this.confirm(question)), HEARTBEAT_MS);
  },

  confirm(question) {
    this.send(question, "seen").catch((error) => error.refused && this.answered.push(question.id));
  },

  send({ context, id }, answer) {
    return route("answer", { context, id, answer });
  },

  /** A button that waits is not disabled, since that would drop the keyboard's focus. */
  async answer(question, answer, card) {
    if (!this.armed.includes(question.id)) return;
    this.order.forEach((id) => this.disarm(id));
    try {
      const hadFocus = card.contains(document.activeElement);
      const next = [...card.parentElement.querySelectorAll(".mg-question")].find((each) => each !== card);
      await this.send(question, answer);
      this.answered.push(question.id);
      // The card, not its button: a second Enter must allow nothing.
      if (hadFocus) (next || document.querySelector("#chat-input"))?.focus({ preventScroll: true });
    } catch (error) {
      showError(error);
    }
  },

  deadline(question) {
    if (!question.until) return "It waits while the chat is paused.";
    return `Without an answer it is refused at ${new Date(question.until * 1000).toLocaleTimeString()}.`;
  },
};

export const store = createStore("misformatGuardQuestions", model);

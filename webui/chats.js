import { getModalStack, closeModal } from "/js/modals.js";

// By name, not by import: the file of the tasks store has moved between hosts.
const hostStore = (name) => globalThis.Alpine?.store(name);

/** Every chat and scheduled task. */
export function allChats() {
  return [...(hostStore("chats")?.contexts || []), ...(hostStore("tasks")?.tasks || [])];
}

export function isSelected(id) {
  return hostStore("chats")?.selected === id;
}

/** Null for a chat that is gone. Its name must come from our routes, since the host's may hold a secret. */
export function linkTo(id) {
  return allChats().some((each) => each.id === id) ? `/?ctxid=${encodeURIComponent(id)}` : null;
}

/** With a modifier key, the browser opens the link as it would any other. */
export async function follow(click, id) {
  if (click.ctrlKey || click.metaKey || click.shiftKey) return;
  click.preventDefault();
  for (let left = getModalStack().length; left > 0; left--) await closeModal();
  await hostStore("chats").selectChat(id);
}

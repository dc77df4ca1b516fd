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

/** Null for a chat that is gone. */
export function linkTo(id) {
  const chat = allChats().find((each) => each.id === id);
  return chat ? { href: `/?ctxid=${encodeURIComponent(id)}`, name: chat.name || chat.task_name || `Chat #${chat.no}` } : null;
}

/** With a modifier key, the browser opens the link as it would any other. */
export async function follow(click, id) {
  if (click.ctrlKey || click.metaKey || click.shiftKey) return;
  click.preventDefault();
  for (let left = getModalStack().length; left > 0; left--) await closeModal();
  await hostStore("chats").selectChat(id);
}

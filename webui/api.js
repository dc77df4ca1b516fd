import { callJsonApi } from "/js/api.js";
import { toastFrontendError } from "/components/notifications/notification-store.js";

export const TITLE = "Misformat Guard";

/** Calls one of our routes. A refusal by the route is thrown like a network error, but marked. */
export async function route(name, body = {}) {
  const result = await callJsonApi(`/plugins/misformat_guard/${name}`, body);
  if (!result?.ok) throw Object.assign(new Error(result?.error || "The server sent no answer."), { refused: !!result });
  return result;
}

/** Toasts render HTML, so text goes through here first. */
export function asHtml(text) {
  const holder = document.createElement("span");
  holder.textContent = text;
  return holder.innerHTML;
}

export function showError(error) {
  toastFrontendError(asHtml(String(error?.message || error).slice(0, 300)), TITLE);
}

/** A half answer's log item has become a notice, but the host leaves the bubble that it had drawn. */
export default function removeWithdrawnBubbles(context) {
  for (const message of context.messages) {
    const { _misformat_guard_withdrawn: id, ...kvps } = message.kvps || {};
    if (!id) continue;
    document.getElementById(`message-${id}`)?.remove();
    message.kvps = kvps;
  }
}

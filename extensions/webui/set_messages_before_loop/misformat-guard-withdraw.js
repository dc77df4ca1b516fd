/** A half answer's log item has been emptied. It is not drawn, and what was drawn of it goes. */
export default function removeWithdrawnBubbles(context) {
  for (const message of context.messages.filter((each) => each.kvps?._misformat_guard_withdrawn)) {
    // A subordinate's answer is a step, whose heading says that it was withdrawn.
    if (message.type === "response" && message.agentno > 0) continue;
    const mark = message.kvps._misformat_guard_withdrawn;
    if (mark === true) {
      document.getElementById(`message-${message.id || message.no}`)?.remove();
      context.messages.splice(context.messages.indexOf(message), 1);
    } else {
      // In chats saved by the first release, the item has become the line that explains it.
      message.kvps = {};
    }
  }
}

/** The host's command menu hears of typing but not of a paste, so Enter would send our command without its text. */
export default function passPasteToCommand() {
  document.addEventListener("paste", ({ target }) => {
    const input = target.closest?.("#chat-input") || target.parentElement?.closest("#chat-input");
    if (input && /^\s*\/degeneracy\s/.test(input.value || input.innerText)) {
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }
  });
}

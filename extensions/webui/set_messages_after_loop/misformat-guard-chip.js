const CHIP_STYLE = `
  flex: 0 1 auto; min-width: 4.6em; max-width: 45%; margin-left: 0.5em; padding: 0 0.55em;
  overflow: hidden; text-overflow: ellipsis; white-space: nowrap;
  border: 1px solid var(--color-border); border-radius: 1em;
  color: var(--color-text-muted); font-size: var(--font-size-xs); line-height: 1.6; opacity: 0.85;`;

export default function showChips(context) {
  for (const { args, result } of context.results) {
    if (args.type === "agent") drawChip(result?.element, args.kvps?.misformat_guard);
  }
}

function drawChip(step, reason) {
  step?.querySelector(".mg-chip")?.remove();
  const title = step?.querySelector(".step-title");
  if (!title || typeof reason !== "string") return;
  const chip = document.createElement("span");
  chip.className = "mg-chip";
  chip.style.cssText = CHIP_STYLE;
  chip.textContent = chip.title = `repaired: ${reason}`;
  title.style.flex = "0 1 auto";
  title.after(chip);
}

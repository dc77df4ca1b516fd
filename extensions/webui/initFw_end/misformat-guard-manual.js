import { followLink } from "/plugins/misformat_guard/webui/manual.js";

export default function openManualLinks() {
  for (const kind of ["click", "auxclick"]) document.addEventListener(kind, (click) => click.button < 2 && followLink(click), true);
}

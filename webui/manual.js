import { store as viewer } from "/components/modals/markdown/markdown-store.js";
import { openModal } from "/js/modals.js";
import { TITLE, route, showError } from "/plugins/misformat_guard/webui/api.js";

const PAGE = /^(?:docs\/|\.\.\/)?([\w-]+\.md)?(?:#(.*))?$/;
const slug = (heading) => heading.textContent.toLowerCase().replace(/[^\w\- ]/g, "").replaceAll(" ", "-");
const withImages = (text) => text.replace(/\]\((?:\.\.\/)?webui\//g, "](/plugins/misformat_guard/webui/");

let shown = { page: "README.md", text: "" };

// The host's viewer draws a picture at its full width.
const style = document.head.appendChild(document.createElement("style"));
style.textContent = '.md-modal-body img[src^="/plugins/misformat_guard/"] { max-width: 100% }';

export async function openManual(page = "README.md", section = "") {
  try {
    const opened = (shown = { page, text: withImages((await route("manual", { page })).text) });
    viewer.open(`${TITLE}: manual`, shown.text);
    if (!document.querySelector(".md-modal-body")) openModal("components/modals/markdown/markdown-modal.html");
    // The viewer is drawn some time after it is opened.
    for (let tries = 0; tries < 50 && !document.querySelector(".md-modal-body h1"); tries++) await new Promise((go) => setTimeout(go, 100));
    await Alpine.nextTick();
    if (shown !== opened) return;
    // It keeps the source's line breaks.
    document.querySelectorAll(".md-modal-body br").forEach((each) => each.replaceWith(" "));
    const headings = [...document.querySelectorAll(".md-modal-body :is(h1, h2, h3)")];
    (headings.find((heading) => slug(heading) === section) || headings[0])?.scrollIntoView();
  } catch (error) {
    showError(error);
  }
}

/** The host resolves a README's relative links against the site's root, where there is no such page. */
export function followLink(click) {
  const link = click.target.closest?.("a[href]");
  const isInfo = link?.closest(".plugin-info-readme-content") && Alpine.store("pluginListStore")?.selectedPlugin?.name === "misformat_guard";
  const isManual = link?.closest(".md-modal-body") && viewer.content === shown.text;
  const isReadme = link?.closest(".md-modal-body") && viewer.content.startsWith(`# ${TITLE}\n`);
  const [found, page, section] = ((isInfo || isManual || isReadme) && link.getAttribute("href").match(PAGE)) || [];
  if (!found) return;
  click.preventDefault();
  openManual(page || (isManual ? shown.page : "README.md"), section);
}

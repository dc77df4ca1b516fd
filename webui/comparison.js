import { route } from "/plugins/misformat_guard/webui/api.js";
import { diff } from "/plugins/misformat_guard/webui/diff.js";

const CLIP_MARK = /\n\[… \d+ characters …\]\n/;

/** What an event's panel shows. The ledger clips a long text, which only its case file has whole. */
export async function compare(event) {
  const plain = { before: [{ text: event.before }], after: [{ text: event.after }] };
  if (!event.after) return plain;
  if (!CLIP_MARK.test(event.before + event.after)) return diff(event.before, event.after);
  const whole = event.has_case && JSON.parse((await route("case", { id: event.id })).text);
  if (whole?.kind !== "reply") return { ...plain, remark: "Only the ends of this reply were kept, so the repair is not marked." };
  return diff(whole.input.text || whole.input.reasoning, JSON.stringify(whole.verdict.call, null, 2));
}

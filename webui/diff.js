const MAX_EDITS = 3000;
const CONTEXT = 160;

const tokens = (text) => text.match(/\s+|\\[nrt]|[\p{L}\p{N}_]+|[^]/gu) || [];
const words = (parts) => parts.filter((part) => part.trim());

/** Both texts as runs of {text, changed, folded}. Layout is not a change. */
export function diff(before, after) {
  const [a, b] = [tokens(before), tokens(after)];
  const [keptA, keptB] = commonWords(words(a), words(b)) || commonEnds(words(a), words(b));
  return { before: folded(runs(a, keptA, keptB)), after: folded(runs(b, keptB, keptA)) };
}

/** Myers' search, whose cost grows with the changes and not with the length. Null if there are too many. */
function commonWords(a, b) {
  const rounds = [];
  const furthest = (edits, k) => (edits < 0 ? 0 : Math.abs(k) > edits ? -1 : rounds[edits][(k + edits) / 2]);
  const adds = (edits, k) => furthest(edits - 1, k - 1) < furthest(edits - 1, k + 1);
  const start = (edits, k) => (!edits ? 0 : adds(edits, k) ? furthest(edits - 1, k + 1) : furthest(edits - 1, k - 1) + 1);
  const last = a.length - b.length;
  do {
    const edits = rounds.length;
    if (edits > MAX_EDITS) return null;
    rounds.push(
      Int32Array.from({ length: edits + 1 }, (_, index) => {
        const k = 2 * index - edits;
        let x = start(edits, k);
        while (x < a.length && a[x] === b[x - k]) x++;
        return x;
      }),
    );
  } while (!(furthest(rounds.length - 1, last) >= a.length));
  const kept = [new Set(), new Set()];
  for (let edits = rounds.length - 1, k = last; edits >= 0; k += adds(edits--, k) ? 1 : -1) {
    for (let x = start(edits, k); x < furthest(edits, k); x++) {
      kept[0].add(x);
      kept[1].add(x - k);
    }
  }
  return kept;
}

function commonEnds(a, b) {
  const kept = [new Set(), new Set()];
  const shorter = Math.min(a.length, b.length);
  for (let i = 0; i < shorter && a[i] === b[i]; i++) kept.forEach((set) => set.add(i));
  for (let i = 1; i <= shorter && a.at(-i) === b.at(-i); i++) {
    kept[0].add(a.length - i);
    kept[1].add(b.length - i);
  }
  return kept;
}

/** The kept words before which the other text has more. Those places must stay in sight on this side too. */
function seamsOf(kept, otherKept) {
  const [own, other] = [kept, otherKept].map((set) => Int32Array.from(set).sort());
  return new Set(own.filter((_, n) => other[n] > 0 && !otherKept.has(other[n] - 1)));
}

function runs(parts, kept, otherKept) {
  const seams = seamsOf(kept, otherKept);
  const result = [];
  let word = 0;
  for (const text of parts) {
    const last = result.at(-1);
    const isSeam = text.trim() && seams.has(word);
    const changed = text.trim() ? !kept.has(word++) : Boolean(last?.changed) && !kept.has(word);
    if (last?.changed === changed && !isSeam) last.text += text;
    else result.push({ text, changed });
  }
  return result;
}

/** So that a small repair of a long reply is in sight. */
function folded(all) {
  return all.flatMap((run) => {
    const characters = [...run.text];
    if (run.changed || characters.length < 4 * CONTEXT) return run;
    const gap = { text: `\n… ${(characters.length - 2 * CONTEXT).toLocaleString()} unchanged characters …\n`, folded: true };
    return [{ text: characters.slice(0, CONTEXT).join("") }, gap, { text: characters.slice(-CONTEXT).join("") }];
  });
}

const MAX_CELLS = 4_000_000;

const tokens = (text) => text.match(/\s+|[\p{L}\p{N}_]+|[^]/gu) || [];
const same = (a, b) => a === b || (!a.trim() && !b.trim());

/** Both texts as runs of {text, changed}. Layout is not a change. */
export function diff(before, after) {
  const [a, b] = [tokens(before), tokens(after)];
  const [keptA, keptB] = a.length * b.length > MAX_CELLS ? commonEnds(a, b) : commonTokens(a, b);
  return { before: runs(a, keptA), after: runs(b, keptB) };
}

function commonTokens(a, b) {
  const longest = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const counts = a[i].trim() && a[i] === b[j];
      longest[i][j] = counts ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const kept = [new Set(), new Set()];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (same(a[i], b[j])) {
      kept[0].add(i++);
      kept[1].add(j++);
    } else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return kept;
}

function commonEnds(a, b) {
  const kept = [new Set(), new Set()];
  const shorter = Math.min(a.length, b.length);
  for (let i = 0; i < shorter && same(a[i], b[i]); i++) kept.forEach((set) => set.add(i));
  for (let i = 1; i <= shorter && same(a.at(-i), b.at(-i)); i++) {
    kept[0].add(a.length - i);
    kept[1].add(b.length - i);
  }
  return kept;
}

function runs(parts, kept) {
  const result = [];
  parts.forEach((text, index) => {
    const last = result.at(-1);
    const changed = text.trim() ? !kept.has(index) : Boolean(last?.changed) && !kept.has(index + 1);
    if (last?.changed === changed) last.text += text;
    else result.push({ text, changed });
  });
  return result;
}

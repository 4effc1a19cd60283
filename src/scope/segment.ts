/** Gives one spelling to names that count as the same. */
export type Fold = (text: string) => string;

/** Folds letter case and Unicode form. One character stays one, so that `?` still counts right. */
export function foldName(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  return Array.from(text.normalize('NFC'), (character) => {
    const spellings = [character.toUpperCase().toLowerCase(), character.toLowerCase()];
    return spellings.find((spelling) => [...spelling].length === 1) ?? character;
  }).join('');
}

// A shared name must not be '', '.', '..' or '.git'. The search tracks which of these prefixes it has spelled
// so far; after any other prefix it is SAFE.
const BEGINNINGS = ['', '.', '..', '.g', '.gi', '.git'];
const FORBIDDEN = new Set(['', '.', '..', '.git'].map((name) => BEGINNINGS.indexOf(name)));
const SAFE = BEGINNINGS.length;

/** A pattern for one name in a path, with `*` and `?`. */
export class SegmentGlob {
  private readonly spelled: string[];
  private readonly folded: string[];

  constructor(text: string, fold: Fold = foldName) {
    this.spelled = [...text.normalize('NFC')];
    this.folded = [...fold(text)];
  }

  matches(foldedName: ArrayLike<string>): boolean {
    return this.accepts(foldedName, false);
  }

  /** True only if every name that `inner` matches is matched here too. */
  covers(inner: SegmentGlob): boolean {
    return this.accepts(inner.folded, true);
  }

  /** A name that both match, if there is one. `spend` is told of the work done. */
  sharedName(other: SegmentGlob, spend: (steps: number) => void): string | undefined {
    if (this.differsAtEnd(other, 0, 1) || this.differsAtEnd(other, -1, -1)) return undefined;
    const name = this.searchSharedName(other, spend);
    if (name === undefined || !name.startsWith('.')) return name;
    const visible = [...foldName(`x${name}`)];
    return this.matches(visible) && other.matches(visible) ? `x${name}` : name;
  }

  /** Only the latest star is ever retried, so the cost is at most the product of the two lengths. */
  private accepts(name: ArrayLike<string>, nameIsGlob: boolean): boolean {
    let at = 0;
    let star = -1;
    let starEnd = 0;
    for (let index = 0; index < name.length;) {
      const wanted = this.folded[at];
      if (wanted === '*') {
        star = at++;
        starEnd = index;
      } else if (wanted === name[index] || (wanted === '?' && !(nameIsGlob && name[index] === '*'))) {
        at++;
        index++;
      } else if (star < 0) {
        return false;
      } else {
        at = star + 1;
        index = ++starEnd;
      }
    }
    while (this.folded[at] === '*') at++;
    return at === this.folded.length;
  }

  private differsAtEnd(other: SegmentGlob, first: number, step: number): boolean {
    for (let index = first; ; index += step) {
      const mine = this.folded.at(index);
      const theirs = other.folded.at(index);
      if (mine === undefined || theirs === undefined || mine === '*' || theirs === '*') return false;
      if (mine !== theirs && mine !== '?' && theirs !== '?') return true;
    }
  }

  /** Walks both globs at once, visiting each pair of positions once for each beginning. */
  private searchSharedName(other: SegmentGlob, spend: (steps: number) => void): string | undefined {
    const queue: { mine: number; theirs: number; beginning: number; name: string }[] = [];
    const seen = new Set<number>();
    const visit = (mine: number, theirs: number, beginning: number, name: string): void => {
      const key = (mine * (other.folded.length + 1) + theirs) * (SAFE + 1) + beginning;
      if (seen.has(key)) return;
      seen.add(key);
      queue.push({ mine, theirs, beginning, name });
    };

    visit(0, 0, 0, '');
    for (const { mine, theirs, beginning, name } of queue) {
      spend(2);
      const a = this.folded[mine];
      const b = other.folded[theirs];
      if (a === undefined && b === undefined && !FORBIDDEN.has(beginning)) return name;
      if (a === '*') visit(mine + 1, theirs, beginning, name);
      if (b === '*') visit(mine, theirs + 1, beginning, name);
      if (a === undefined || b === undefined || (a !== b && !isWild(a) && !isWild(b))) continue;
      const character = (isWild(a) ? (isWild(b) ? 'x' : other.spelled[theirs]) : this.spelled[mine]) ?? 'x';
      const next = beginning === SAFE ? -1 : BEGINNINGS.indexOf(foldName(name + character));
      visit(
        a === '*' ? mine : mine + 1,
        b === '*' ? theirs : theirs + 1,
        next < 0 ? SAFE : next,
        name + character,
      );
    }
    return undefined;
  }
}

function isWild(character: string): boolean {
  return character === '*' || character === '?';
}

export type Work = 'research' | 'coding' | 'mixed' | 'unknown';

export interface Clause {
  /** Its first word, once polite openings are gone. */
  verb: string;
  text: string;
  kind: 'research' | 'coding' | 'prohibition' | 'other';
}

/** A request says what it wants at its start; the rest is usually pasted material. */
export const LEADING_CHARACTERS = 8_000;

export function wordSet(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/));
}

const RESEARCH_VERBS = wordSet(`
  research summarize summarise review investigate explain find search look read analyze analyse compare list
  describe explore audit check inspect identify locate show tell evaluate assess study survey examine trace
  diagnose debug determine figure understand outline recommend suggest propose estimate count verify confirm
  report gather collect browse scan critique proofread reproduce measure profile brainstorm discover learn`);

const CODING_VERBS = wordSet(`
  add fix implement write create delete remove update refactor rename change edit modify replace move migrate
  upgrade downgrade bump build make convert rewrite extract inline patch port optimize optimise improve clean
  cleanup tidy simplify format reformat document generate introduce insert append drop enable disable configure
  set setup install uninstall integrate extend split merge revert correct repair resolve handle support translate
  wire scaffold deprecate restructure reorganize reorganise redesign adjust tweak apply annotate harden speed
  switch swap increase decrease reduce prevent strip wrap expose develop purge erase wipe prune sort put
  allow disallow throw rework reorder`);

/** These begin a change about as often as they say how to answer, as in "Use the logs" or "Return a list". */
const DOUBTFUL_VERBS = wordSet(`
  use return include exclude export import restore ensure let have call exit accept reject require ignore skip
  keep stop pass assume prepare clarify link mention comment trim pin unify cache log validate raise emit`);

const QUESTION_WORDS = wordSet('what why how where when which who whose is are does did should was were has');
const AUXILIARY_QUESTION =
  /^(do|can|could|will|would|have) (we|i|you|it|this|that|they|the|these|our|a|any)\b/;

const OPENING = new RegExp(
  `^(?:${[
    'please|pls|kindly|hi|hey|hello|ok|okay|now|first|next|then|also|finally|just|quickly|carefully|and|but|so',
    '(?:can|could|would|will) (?:you|we|someone)(?: mind)?',
    "(?:i|we)(?:'d| would)? (?:like|want|need|have)(?: you)? to",
    '(?:we|you) (?:should|must)|is it possible to|would it be possible to|your (?:task|job) is to',
    "let'?s|let us|help(?: me| us)?(?: to)?|try(?: to)?|go(?: ahead)?(?: and)?|make sure to|be sure to|(?:task|todo|goal):",
  ].join('|')})(?![\\p{L}'-])[ ,!:]*`,
  'u',
);
const PROHIBITION = /^(do not|don'?t|never|without|avoid|no|make no)\b/;

/** A coding verb whose object is an answer, not a file. */
const ANSWER =
  /^(?:write|create|make|generate|build|put together)(?: me| up)? (?:an? |the )?(?:short |brief |quick )?(?:summary|report|overview|list|comparison|analysis|explanation|plan) (?:of|on|about|for)\b|^make (?:sure|sense)\b|^update (?:me|us)\b|^write up\b/;
const INQUIRY =
  /^(?:give (?:me|us)|walk (?:me|us)|take a look|have a look|do an? .{0,20}(?:review|audit)|(?:perform|run|conduct) an? .{0,20}(?:review|audit|analysis))/;

/** After these words a verb is really a noun, as in "build fails" or "update is slow". */
const AS_NOUN = /^\S+ (?:is|are|was|has|of|fails?|failed|breaks|broke|crashes|hangs)\b/;

const BOUNDARY = /([.!?;:](?=\s|$)|\n|,|\s(?:and then|and|then|but|or)(?=\s))/;

export function clausesOf(request: string): Clause[] {
  const prose = request
    .slice(0, LEADING_CHARACTERS)
    .replace(/```[^]*?(?:```|$)/g, '\n')
    .replace(/`[^`\n]*`|"[^"\n]*"/g, (quoted) => quoted.replace(/[\s,;:]/g, '_'))
    .replace(/’/g, "'")
    .toLowerCase();
  const pieces = prose.split(BOUNDARY);
  const clauses: Clause[] = [];
  for (let index = 0; index < pieces.length; index += 2) {
    const text = withoutOpening(pieces[index] ?? '');
    if (!text) continue;
    const clause = readClause(text);
    const previous = clauses.at(-1);
    const joint = pieces[index - 1]?.trim() ?? '';
    if (previous && ['and', 'or', ','].includes(joint) && continues(previous, clause, joint)) {
      previous.text += ` ${joint} ${text}`;
    } else clauses.push(clause);
  }
  return clauses;
}

function withoutOpening(piece: string): string {
  let text = piece.replace(/^[^\p{L}`"]+/u, '').replace(/\s+/g, ' ');
  while (OPENING.test(text)) text = text.replace(OPENING, '');
  return text.trim();
}

function readClause(text: string): Clause {
  const verb = /^[\p{L}'-]+(?![\p{L}_/(]|\.\p{L})/u.exec(text)?.[0].replace(/'s$/, '') ?? '';
  return { verb, text, kind: kindOf(verb, text) };
}

function kindOf(verb: string, text: string): Clause['kind'] {
  if (PROHIBITION.test(text)) return 'prohibition';
  if (isQuestion(verb, text) || ANSWER.test(text) || INQUIRY.test(text)) return 'research';
  if (AS_NOUN.test(text)) return 'other';
  if (RESEARCH_VERBS.has(verb)) return 'research';
  return CODING_VERBS.has(verb) ? 'coding' : 'other';
}

function isQuestion(verb: string, text: string): boolean {
  // "When the list is empty, return early" and German "Was macht das" ask nothing in English.
  if (['when', 'was', 'where'].includes(verb)) {
    return /^\S+ (is|are|was|were|do|does|did|should|will|can|in|the \S+ (\S+ed|is)$|this|it|there)\b/.test(
      text,
    );
  }
  return QUESTION_WORDS.has(verb) || AUXILIARY_QUESTION.test(text);
}

/** "Explain how we create and delete users" is one clause; "find the bug and fix it" is two. */
function continues(previous: Clause, next: Clause, joint: string): boolean {
  if (previous.kind === 'prohibition') return joint !== ',' || !next.text.includes(' ');
  if (next.kind === 'other') return true;
  if (previous.kind === 'other' || next.kind === 'prohibition' || previous.text === previous.verb)
    return false;
  if (/^\S+ (it|them|that|those|this|the|any|all|an?|each|every|what|whatever)\b/.test(next.text)) {
    return /\b(how|where|whether) (to|we|do|does|can|i)\b/.test(previous.text);
  }
  const lastWord = previous.text.split(' ').at(-1) ?? '';
  return (
    !next.text.includes(' ') ||
    CODING_VERBS.has(lastWord) ||
    /^\S+ (\S+ )?(scripts?|logic|endpoints?|handlers?|flows?|paths?|pages?|views?|steps?)$/.test(next.text)
  );
}

/** Judges by the leading verb of each clause, never by substrings: "credit" holds no "edit". */
export function classifyWork(text: string): Work {
  const kinds = new Set(clausesOf(text).map((clause) => clause.kind));
  if (kinds.has('coding')) return kinds.has('research') ? 'mixed' : 'coding';
  return kinds.has('research') ? 'research' : 'unknown';
}

export function asksForChange(text: string): boolean {
  return ['coding', 'mixed'].includes(classifyWork(text));
}

/** Asks nothing, and reads like an order or a wish that could be for a change. */
export function mayAskForChange(text: string): boolean {
  const [first] = clausesOf(text);
  if (!first || text.includes('?') || classifyWork(text) !== 'unknown') return false;
  return DOUBTFUL_VERBS.has(first.verb) || /^(\S+ ){1,3}(should|must) /.test(first.text);
}

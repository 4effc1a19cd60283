import { stemmer } from 'stemmer';
import { wordsOf } from '../definition/spelling';
import { wordSet } from './intent';

const STOP_WORDS = wordSet(`
  a an the and or but of to in on at by for from with without into about as is are was were be been it its this
  that these those i we you me my our your they them do does did can could should would will not no so if then
  than when where what which who why how all any each some more most other also just please need want use using
  used has have there here up out new make add fix get agent expert specialist code file task work project`);

const UNSPACED_SCRIPT = /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+)/u;

/** A short word is often an abbreviation, and "ios" is no plural. */
const stem = (word: string): string => (word.length < 4 ? word : stemmer(word));

/** Scripts with no spaces are matched by pairs of characters. */
function piecesOf(word: string): string[] {
  if (!UNSPACED_SCRIPT.test(word)) return [stem(word)];
  return word.split(UNSPACED_SCRIPT).flatMap((run, index) => {
    if (index % 2 === 0 || run.length === 1) return run ? [stem(run)] : [];
    return Array.from({ length: run.length - 1 }, (_, start) => run.slice(start, start + 2));
  });
}

const STOP_TERMS = new Set([...STOP_WORDS].map(stem));

/** Equal for `query_planning` and "Query plans". */
export function phraseOf(text: string): string {
  return wordsOf(text).flatMap(piecesOf).join(' ');
}

/** The words of a text that say what it is about. */
export function termsOf(text: string): string[] {
  return wordsOf(text)
    .flatMap(piecesOf)
    .filter((term) => term.length > 1 && !STOP_TERMS.has(term));
}

/** Tells whether a text holds a phrase, by whole words. */
export function phraseFinder(text: string): (phrase: string) => boolean {
  const spaced = ` ${phraseOf(text)} `;
  const words = new Set(spaced.split(' '));
  return (phrase) => {
    const [first = ''] = phrase.split(' ', 1);
    if (first === phrase) return phrase !== '' && words.has(phrase) && !STOP_TERMS.has(phrase);
    return words.has(first) && spaced.includes(` ${phrase} `);
  };
}

/** Equal for `prompt_optimization` and "optimize prompts". */
export function bagOf(text: string): string {
  return phraseOf(text).split(' ').sort().join(' ');
}

/** Tells whether one of the clauses holds every word of a bag, in any order. */
export function bagFinder(clauses: string[]): (bag: string) => boolean {
  const held = clauses.map((clause) => new Set(phraseOf(clause).split(' ')));
  return (bag) => {
    const terms = bag.split(' ');
    const saysSomething = terms.some((term) => term !== '' && !STOP_TERMS.has(term));
    return saysSomething && held.some((words) => terms.every((term) => words.has(term)));
  };
}

import type { Listed } from '../definition/definition';
import { bareWord, splitList } from '../definition/spelling';
import { splitArgument, toolClassOf } from '../definition/tool-names';
import type { ProseLine } from './markdown';

/** What a file says through headings, labels and bullets. */
export interface Outline {
  title?: string;
  purpose?: string;
  opening?: string;
  lists: Partial<Record<Exclude<Section, 'purpose'>, Listed>>;
}

const SECTIONS = {
  purpose: /^(agent)?(purpose|description|role|mission|overview|summary|about)$/,
  domains: /^domains?(ofexpertise)?$/,
  skills: /^(core|key)?(skills|capabilities|expertise)$/,
  tools: /^(allowed|available|permitted)?tools?(allowed|available|access|permissions)?$/,
  denied: /^(tools?)?(notallowed|disallowed|forbidden|denied|restricted|prohibited)(tools?)?$/,
  limitations: /^limitations$/,
};
type Section = keyof typeof SECTIONS;

const HEADING = /^ {0,3}(#{1,6})\s+(.*)/;
const BULLET = /^(\s*)(?:[-*+•]|\d+[.)])\s+(.*)/;
const LABEL = /^[^\p{L}*_]{0,4}(?:(?:\*\*|__)([^*_]{1,40})(?:\*\*|__)\s*[:：]?|([\p{L} ]{1,40})[:：])(.*)/u;
const REFUSAL = /^\W*(no|not|never|none|false|off|denied|disabled|forbidden|don't|do not)\b|[❌✗✘🚫]/iu;
const FILLER = /^(no|not|never|do|use|using|the|any|or|and|tools?|commands?|files?|code|access)$/i;
const EVERYDAY_WORD =
  /^(read|write|edit|search|new|task|agent|changes|fetch|web|delegate|execute|codebase|usages)$/i;
const LINE_CHARACTERS = 2_000;

function sectionOf(label: string): Section | undefined {
  const word = bareWord(label.replace(/^[\d. ]+|\(.*/g, ''));
  return (Object.keys(SECTIONS) as Section[]).find((section) => SECTIONS[section].test(word));
}

function withoutMarkup(text: string): string {
  return text.replace(/\*\*|`|\b__|__\b/g, '').trim();
}

export function readOutline(prose: ProseLine[]): Outline {
  const outline: Outline = { lists: {} };
  let heading: { section?: Section; level: number } = { level: 0 };
  let labelled: { section: Section; indent: number; filled: boolean } | undefined;
  let paragraph: 'purpose' | 'opening' | undefined;

  const add = (section: Section, line: number, text: string): void => {
    if (section === 'purpose') outline.purpose ??= withoutMarkup(text) || undefined;
    else addItems(outline, section, line, text);
  };

  for (const { text: whole, line } of prose) {
    const text = whole.slice(0, LINE_CHARACTERS).trimEnd();
    const [, hashes, title = ''] = HEADING.exec(text) ?? [];
    const [, indent, bullet] = BULLET.exec(text) ?? [];
    const content = (bullet ?? text).trim();
    const continued = paragraph;
    paragraph = undefined;
    if (hashes) {
      const section = sectionOf(title);
      if (hashes.length === 1 && !section) outline.title ??= withoutMarkup(title).replace(/ #+$/, '');
      if (section || hashes.length <= heading.level || heading.section === 'denied')
        heading = { section, level: hashes.length };
      labelled =
        bareWord(title) === 'allowed' && outline.lists.tools
          ? { section: 'tools', indent: -1, filled: false }
          : undefined;
      if (section) add(section, line, '');
      continue;
    }
    if (!/[\p{L}\p{N}]/u.test(content) || /^(<|!?\[!|!\[)/.test(content)) continue;

    const [, bold, plain, rest = ''] = LABEL.exec(content) ?? [];
    const label = bold ?? plain ?? '';
    const allows =
      bareWord(label) === 'allowed' &&
      (heading.section === 'tools' || splitList(withoutMarkup(rest)).some(toolClassOf));
    const section = allows ? 'tools' : sectionOf(label);
    if (section && (section === 'denied' || bullet === undefined || allows)) {
      labelled = { section, indent: indent?.length ?? -1, filled: rest.trim() !== '' };
      add(section, line, rest.trim());
      continue;
    }
    if (labelled && (indent === undefined ? labelled.filled : indent.length <= labelled.indent))
      labelled = undefined;
    const current = labelled?.section ?? heading.section;
    if (labelled) labelled.filled = true;

    if (current && current !== 'purpose') {
      const isNested = !labelled && (indent?.length ?? 0) > 1 && current !== 'denied';
      const isRow = content.startsWith('|');
      if (isNested || (bullet === undefined && !isRow && current !== 'tools' && current !== 'denied'))
        continue;
      add(current, line, isRow ? content.slice(1).replace('|', ':') : content);
    } else if (bullet === undefined || current) {
      const target = current ?? 'opening';
      const words = withoutMarkup(content.replace(/^> */, ''));
      if (continued === target) outline[target] += ` ${words}`;
      else if (outline[target] === undefined) outline[target] = words;
      else continue;
      paragraph = target;
    }
  }
  return outline;
}

function addItems(outline: Outline, section: Exclude<Section, 'purpose'>, line: number, text: string): void {
  const list = (outline.lists[section] ??= { items: [], line });
  const plain = withoutMarkup(text);
  if (!plain) return;
  const cut = plain.replace(/\([^()]*\)/g, (aside) => ' '.repeat(aside.length)).search(/[:：]| [-–—] /);
  const [head, tail] = cut < 0 ? [plain, ''] : [plain.slice(0, cut), plain.slice(cut + 1)];
  if (section === 'limitations') list.items.push(plain);
  else if (section === 'denied')
    list.items.push(...toolsMentioned(head), ...splitList(tail).filter(toolClassOf));
  else if (section !== 'tools') list.items.push(...splitList(head));
  else if (REFUSAL.test(head) || REFUSAL.test(tail)) addItems(outline, 'denied', line, head);
  else list.items.push(...splitList(head.replace(/ (and|&|\/) /g, ',')).map(withoutAside));
}

/** "Read (to see the code)" is Read, while "Bash (git only)" keeps its limit. */
function withoutAside(item: string): string {
  const { name, argument = '' } = splitArgument(item.replace(/\.$/, ''));
  return / \(/.test(item) && !/only|\*/i.test(argument) ? name : item.replace(/\.$/, '');
}

/** "Write or Edit" forbids tools; "Write vague comments" does not. */
function toolsMentioned(text: string): string[] {
  return splitList(text).flatMap((item) => {
    if (/^\w+\(/.test(item) && toolClassOf(item)) return [item];
    const words = (splitArgument(item).name.match(/[\w-]+/g) ?? []).filter((word) => !FILLER.test(word));
    if (words.every(toolClassOf)) return words;
    return words.filter(
      (word, index) => toolClassOf(word) && (!EVERYDAY_WORD.test(word) || (index > 0 && /^[A-Z]/.test(word))),
    );
  });
}

/** The start of a text, with a note in place of the rest. */
export function cutEnd(text: string, characters: number, hint = ''): string {
  if (text.length <= characters) return text;
  return `${wholeCharacters(text.slice(0, characters))}\n${noteOf(text.length - characters, hint)}`;
}

/** For output whose verdict comes last, such as a test run's. */
export function cutMiddle(text: string, characters: number, hint = ''): string {
  if (text.length <= characters) return text;
  const head = Math.floor(characters / 3);
  const [start, end] = [text.slice(0, head), text.slice(text.length - (characters - head))].map(
    wholeCharacters,
  );
  return `${start}\n${noteOf(text.length - characters, hint)}\n${end}`;
}

function noteOf(count: number, hint: string): string {
  return `[${count} characters cut.${hint && ` ${hint}`}]`;
}

/** Providers reject a request that holds half a surrogate pair. */
function wholeCharacters(text: string): string {
  return text.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
}

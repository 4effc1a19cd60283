const TAG = 'untrusted';

/** Marks text that someone else wrote as material to judge. The text cannot close its own frame. */
export function frameUntrusted(title: string, text: string): string {
  const label = title.replace(/[\s"<>]+/g, ' ').trim();
  const body = text.replace(new RegExp(`<(?=[\\s/]{0,20}${TAG})`, 'gi'), '&lt;');
  return `<${TAG} source="${label}">\n${body}\n</${TAG}>`;
}

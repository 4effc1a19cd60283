/**
 * A model's Markdown with its images and `command:` links broken. The chat shows no HTML and runs no
 * command from an extension's text, but it would load an image, and the address could carry data out.
 */
export function inert(markdown: string): string {
  // Without a destination or a definition there is neither, and code such as `vec![1]` is left alone.
  if (!/\][(:]/.test(markdown)) return markdown;
  return markdown.replaceAll('![', '!\\[').replace(/(?<=\]|^|[^\\])([(<:])(?=\s*<?command:)/gi, '\\$1');
}

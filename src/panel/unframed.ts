/** Text as a person should read it, without the tags that tell a model whose words it is reading. */
export function unframed(text: string): string {
  return text.replace(/<untrusted source="([^"]*)">/g, '$1:').replaceAll('\n</untrusted>', '');
}

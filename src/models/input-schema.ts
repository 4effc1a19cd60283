import * as z from 'zod';

const QUOTED_CHARACTERS = 500;

/**
 * The JSON Schema that a model is shown. llama.cpp turns it into a grammar, and refuses a pattern that is not
 * anchored or a large bound. Those only cost tokens elsewhere, and the input is checked on arrival anyway.
 */
export function jsonSchemaOf(schema: z.ZodType): object {
  const { $schema, ...json } = z.toJSONSchema(schema, {
    io: 'input',
    override: ({ jsonSchema }) => {
      delete jsonSchema.maxLength;
      delete jsonSchema.maxItems;
      delete jsonSchema.pattern;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return json;
}

/** Many models write `null` for an optional field that they mean to leave out. */
export function withoutNulls(input: unknown): unknown {
  return JSON.parse(JSON.stringify(input ?? {}), (_key, value: unknown) => value ?? undefined);
}

/** What to tell a model whose arguments could not be parsed. */
export function notJson(raw: string): string {
  const shown = raw.length > QUOTED_CHARACTERS ? `…${[...raw].slice(-QUOTED_CHARACTERS).join('')}` : raw;
  return `Not run: the arguments were not a valid JSON object. Send the call again, with quotes and line breaks escaped. You wrote:\n${shown}`;
}

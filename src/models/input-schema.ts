import { z } from 'zod';

/** The JSON Schema that a model is shown, without the parts that only cost tokens. */
export function jsonSchemaOf(schema: z.ZodType): object {
  const { $schema, ...json } = z.toJSONSchema(schema, {
    io: 'input',
    override: ({ jsonSchema }) => {
      delete jsonSchema.maxLength;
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

import * as z from 'zod';

// Zod looks at `navigator` before it compiles a schema, which the extension host logs as an error.
z.config({ jitless: true });

import { afterAll, inject } from 'vitest';
import { useLauncher } from '../../src/launcher/launch';

// The engine starts its processes as it does in an editor. The command's tests cover the direct way.
afterAll(
  useLauncher(inject('launcher'), (message) => {
    throw new Error(message);
  }),
);

// The launcher's program. It must stay small, so these jobs' files import no large library.
import { DETACHED_GIT, STREAMED_GIT } from './git/core/detached';
import { PLAIN_GIT } from './git/core/process';
import { REMOVAL } from './git/pool/removal';
import { WALKS } from './git/pool/walks';
import type { Lane } from './launcher/job';
import { giveWay } from './launcher/priority';
import { serve } from './launcher/serve';
import { BUBBLEWRAP } from './shell/bubblewrap';
import { COMMAND } from './shell/execute';
import { PROGRAM } from './shell/program';

// A system that refuses only makes the editor wait more.
giveWay(process.argv[2] as Lane).catch(() => undefined);
serve([PLAIN_GIT, DETACHED_GIT, STREAMED_GIT, COMMAND, PROGRAM, BUBBLEWRAP, REMOVAL, ...WALKS]);

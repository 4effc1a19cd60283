import { Connection } from './connection';
import type { Job, Lane, Tether } from './job';

let launcher: { program: string; log: (message: string) => void; lanes: Map<Lane, Connection> } | undefined;

/**
 * Has a small process do every job from now on. To start a process, the system copies its parent's memory map,
 * and one as large as an editor's stands still for tens of milliseconds. Nothing starts until the first job.
 */
export function useLauncher(program: string, log: (message: string) => void): () => void {
  launcher = { program, log, lanes: new Map() };
  return () => {
    launcher?.lanes.forEach((connection) => connection.close());
    launcher = undefined;
  };
}

export async function launch<Request, Result, Note>(
  job: Job<Request, Result, Note>,
  request: Request,
  tether: Tether<Note> = {},
): Promise<Result> {
  const connection = await connect(job.bulk ? 'bulk' : 'prompt');
  // A job that is already stopped starts nothing, and knows best what to give back.
  if (!connection || tether.signal?.aborted) return job.run(request, tether);
  return (await connection.run(job.name, request, tether)) as Result;
}

async function connect(lane: Lane): Promise<Connection | undefined> {
  if (!launcher) return undefined;
  try {
    const known = launcher.lanes.get(lane);
    const connection = known?.open ? known : new Connection(launcher.program, lane, launcher.log);
    launcher.lanes.set(lane, connection);
    await connection.ready;
    return connection.open ? connection : undefined;
  } catch {
    if (launcher && lane === 'bulk') return connect('prompt');
    // An update can remove the editor's program, or Deputy's, from under an open window.
    launcher?.log(`${launcher.program} did not start, so the editor starts Deputy's processes itself.`);
    launcher = undefined;
    return undefined;
  }
}

import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createServer } from '../../mcp/server';
import { superviseWork } from '../../planning/supervise';
import { Engines } from '../../tasks/engines';
import type { GlobalOptions } from '../answer';
import { inPackage, terminalServices } from '../services';
import { STOP_SIGNALS, forTerminal } from '../session';

/** Serves until the client goes. Its unfinished children then end as interrupted, with their edits. */
export async function mcp(options: GlobalOptions): Promise<void> {
  const { services, problems } = await terminalServices(options);
  const log = (message: string): void => void process.stderr.write(`${message}\n`);
  problems.forEach(log);
  const engines = new Engines({ ...services, log });
  engines.onDidOpen((engine) => superviseWork(engine, log));
  const connection = serveStdio(() => createServer(engines, inPackage('media/chat'), forTerminal), {
    onerror: ({ message }) => log(message),
  });
  await new Promise((resolve) => {
    process.stdin.once('end', resolve);
    for (const name of STOP_SIGNALS) process.once(name, resolve);
  });
  await Promise.all([engines.dispose(), connection.close()]);
}

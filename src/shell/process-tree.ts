import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Duplex, Readable, Writable } from 'node:stream';
import { signalGroup } from '../launcher/process-group';

const GRACE_MILLISECONDS = 500;

/**
 * For the start of a new session, to which Linux would give a full share of the cores whatever its niceness.
 * The whole machine may make only one such change in a tenth of a second, so it tries again in the background.
 */
export const KEEP_NICENESS = `(
  [ -w /proc/self/autogroup ] && [ "$(nice)" -gt 0 ] &&
    for _ in 1 2 3 4 5 6 7 8 9 10; do nice >/proc/self/autogroup && break; sleep 0.1; done &
) >/dev/null 2>&1`;

/**
 * Runs "$2" in a process group of its own, with descriptor 3 as a line to the engine.
 *
 * The first job waits for that line to close, which also happens when the engine is killed. It then ends the
 * group, and (where there is a /proc) the processes that left the group but carry this command's id.
 * The second job reports the exit code down the line. Its `cat` gives the command a real pipe: Node's is a
 * socket, which cannot be opened as /dev/stderr. Errors go to descriptor "$3".
 */
const SUPERVISOR = `
trap : TERM
${KEEP_NICENESS}
(
  trap '' TERM
  read -r _ <&3
  for file in $(grep -lsF "DEPUTY_COMMAND_ID=$1" /proc/[0-9]*/environ); do
    pid=\${file#/proc/}
    kill -KILL "\${pid%/*}"
  done
  kill -KILL 0
) >/dev/null 2>&1 &
{
  trap : TERM
  (DEPUTY_COMMAND_ID=$1 exec "$(command -v bash || echo sh)" -c "$2" 2>&"$3" 3<&-)
  echo $? >&3
} | (trap '' TERM; exec cat 3<&-)
`;

/** The standard input and output of a program that is talked to. */
export interface Line {
  input: Writable;
  output: Readable;
}

export interface ProcessTree {
  /** Standard output and standard error. */
  streams: Readable[];
  line?: Line;
  /** The command's own end. What it started may still be running. */
  exitCode: Promise<number | null>;
  /** Ends every process, and resolves once their output has been read. */
  end(): Promise<void>;
}

interface Surroundings {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** One that `talks` has a `line`, and its `streams` hold only its errors. */
export function startProcessTree(command: string, surroundings: Surroundings, talks = false): ProcessTree {
  return (process.platform === 'win32' ? startOnWindows : startOnPosix)(command, surroundings, talks);
}

function streamsOf({ stdin, stdout, stderr }: ChildProcess): Pick<ProcessTree, 'streams' | 'line'> {
  const present = (...streams: (Readable | null)[]): Readable[] => streams.flatMap((each) => each ?? []);
  if (!stdin || !stdout) return { streams: present(stdout, stderr) };
  // Writing to a program that has ended fails, and its exit code already tells of that.
  return { streams: present(stderr), line: { input: stdin.on('error', () => {}), output: stdout } };
}

function startOnPosix(command: string, surroundings: Surroundings, talks: boolean): ProcessTree {
  const extra = talks ? 'pipe' : 'ignore';
  const child = spawn('/bin/sh', ['-c', SUPERVISOR, 'deputy', randomUUID(), command, talks ? '2' : '1'], {
    ...surroundings,
    detached: true,
    stdio: [extra, 'pipe', extra, 'pipe'],
  });
  const output = child.stdout as Readable;
  const line = (child.stdio[3] as Duplex).on('error', () => {});
  const [outputClosed, lineClosed] = [closed([output]), closed([line])];
  return {
    ...streamsOf(child),
    exitCode: new Promise((resolve, reject) => {
      line.once('data', (code: Buffer) => resolve(Number.parseInt(code.toString(), 10)));
      line.once('close', () => resolve(null));
      child.once('error', reject);
    }),
    async end() {
      signalGroup(child, 'SIGTERM');
      await withinGrace(outputClosed);
      line.end();
      await withinGrace(lineClosed);
      signalGroup(child, 'SIGKILL');
      await withinGrace(outputClosed);
      for (const stream of child.stdio) stream?.destroy();
    },
  };
}

function startOnWindows(command: string, surroundings: Surroundings, talks: boolean): ProcessTree {
  const child = spawn(command, {
    ...surroundings,
    shell: true,
    windowsHide: true,
    stdio: [talks ? 'pipe' : 'ignore', 'pipe', 'pipe'],
  });
  const { streams, line } = streamsOf(child);
  const outputClosed = closed(streams);
  return {
    streams,
    line,
    exitCode: new Promise((resolve, reject) => child.once('exit', resolve).once('error', reject)),
    async end() {
      // Once it has exited, its id may be another program's.
      if (child.pid !== undefined && child.exitCode === null) {
        const args = ['/pid', String(child.pid), '/t', '/f'];
        await new Promise((resolve) => execFile('taskkill', args, { windowsHide: true }, resolve));
      }
      await withinGrace(outputClosed);
      for (const stream of child.stdio) stream?.destroy();
    },
  };
}

function closed(streams: Readable[]): Promise<unknown> {
  return Promise.all(streams.map((stream) => new Promise((resolve) => stream.once('close', resolve))));
}

function withinGrace(event: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, GRACE_MILLISECONDS);
    void event.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

import { Readable } from 'node:stream';
import { launch } from '../../launcher/launch';
import { GitFailure, internalCall } from './command';
import { STREAMED_GIT } from './detached';

const IDLE_MILLISECONDS = 2_000;
const NEWLINE = 0x0a;

interface GitObject {
  id: string;
  size: number;
  bytes: Buffer;
}

interface Request {
  command: 'info' | 'contents';
  name: string;
  resolve(object: GitObject): void;
  reject(error: Error): void;
}

/** Reads objects through one long-lived git process, which ends when idle. Names are ids, never paths. */
export class ObjectReader {
  private batch?: Batch;

  constructor(private readonly root: string) {}

  async read(name: string): Promise<Buffer> {
    return (await this.ask('contents', name)).bytes;
  }

  async info(name: string): Promise<{ id: string; size: number }> {
    return this.ask('info', name);
  }

  /** Reads already asked for are still answered. */
  close(): void {
    this.batch?.end();
  }

  private ask(command: Request['command'], name: string): Promise<GitObject> {
    return new Promise((resolve, reject) => {
      if (!/^\S+$/.test(name)) throw new Error(`${JSON.stringify(name)} does not name a git object.`);
      if (!this.batch?.open) this.batch = new Batch(this.root);
      this.batch.send({ command, name, resolve, reject });
    });
  }
}

class Batch {
  open = true;
  private readonly input = new Readable({ read() {} });
  private readonly requests: Request[] = [];
  private header = '';
  private body?: { object: GitObject; filled: number };
  private idleTimer?: NodeJS.Timeout;

  constructor(root: string) {
    const args = ['cat-file', '--batch-command'];
    const call = internalCall(args, { cwd: root });
    launch(STREAMED_GIT, call, { input: this.input, tell: (chunk) => this.receive(chunk) }).then(
      ({ exitCode, stderr }) => this.fail(new GitFailure(args, exitCode, stderr)),
      (error: Error) => this.fail(error),
    );
  }

  send(request: Request): void {
    clearTimeout(this.idleTimer);
    this.requests.push(request);
    this.input.push(`${request.command} ${request.name}\n`);
  }

  end(): void {
    clearTimeout(this.idleTimer);
    if (this.open) this.input.push(null);
    this.open = false;
  }

  private fail(error: Error): void {
    this.end();
    for (const request of this.requests.splice(0)) request.reject(error);
  }

  private receive(chunk: Buffer): void {
    let rest = chunk;
    while (rest.length > 0)
      rest = rest.subarray(this.body ? this.fill(this.body, rest) : this.readHeader(rest));
    if (this.open && this.requests.length === 0) {
      this.idleTimer = setTimeout(() => this.end(), IDLE_MILLISECONDS);
    }
  }

  /** Gives the number of bytes used, as `fill` does. */
  private readHeader(chunk: Buffer): number {
    const end = chunk.indexOf(NEWLINE);
    this.header += chunk.toString('utf8', 0, end < 0 ? chunk.length : end);
    if (end < 0) return chunk.length;

    const [id = '', , printedSize] = this.header.split(' ');
    const size = Number(printedSize);
    this.header = '';
    if (printedSize === undefined) {
      this.requests.shift()?.reject(new Error(`The git object ${id} is missing from the repository.`));
    } else if (this.requests[0]?.command === 'info') {
      this.requests.shift()?.resolve({ id, size, bytes: Buffer.alloc(0) });
    } else {
      // Git ends the contents with a newline.
      this.body = { object: { id, size, bytes: Buffer.allocUnsafe(size + 1) }, filled: 0 };
    }
    return end + 1;
  }

  private fill(body: { object: GitObject; filled: number }, chunk: Buffer): number {
    const { object } = body;
    const used = chunk.copy(object.bytes, body.filled);
    body.filled += used;
    if (body.filled === object.bytes.length) {
      this.body = undefined;
      this.requests.shift()?.resolve({ ...object, bytes: object.bytes.subarray(0, object.size) });
    }
    return used;
  }
}

import { expect, onTestFinished, test } from 'vitest';
import { checks, openWindow, run, write } from '../support/engine';
import { scratchFolder, UserRepository } from '../support/repository';
import { serveLoopback } from '../support/scripted-endpoint';

const FILES = { '.gitignore': 'node_modules\ndist\n', 'package-lock.json': '{}', 'src/a': 'mine\n' };

/** Set-up has the network, so it can tell a server of the test each time that it runs. */
async function sandboxed(steps: string, ...commands: string[]) {
  const seen = { runs: 0 };
  const server = await serveLoopback((_, response) => response.end(`${seen.runs++}`));
  onTestFinished(server.close);
  const setup = `node -e "fetch('${server.origin}')" && mkdir node_modules && ${steps}`;
  const verify = { ...checks(...commands).verify, automatic: false };
  const w = await openWindow({
    files: FILES,
    settings: { sandbox: 'required', verify, worktree: { setup } },
  });
  return { w, seen };
}

test('set-up runs once for a lockfile, and no child alters what another or a check gets of it', async () => {
  const { w, seen } = await sandboxed(
    'cp src/* node_modules && echo cached > $XDG_CACHE_HOME',
    'grep mine node_modules/a && grep cached $XDG_CACHE_HOME',
  );
  const look = run(
    'cat node_modules/* $XDG_CACHE_HOME; echo theirs | tee node_modules/a $XDG_CACHE_HOME >/dev/null',
  );
  const child = (name: string) =>
    w.finish({ scope: [`src/${name}`] }, write(`src/${name}`, 'theirs\n'), look);
  const tasks = await Promise.all(['a', 'b', 'c'].map(child));
  await w.land(...tasks);
  await w.engine.idle();
  for (const task of [...tasks, await child('d')]) {
    expect((await w.results(task))[1]).toMatch(/mine\ncached$/m);
    expect(task.changedFiles).toEqual(task.scope);
  }
  expect(seen.runs).toBe(1);

  w.repository.write({ 'package-lock.json': '{ }' });
  const later = await child('e');
  expect([seen.runs, (await w.results(later))[1]]).toEqual([2, expect.stringContaining('theirs')]);
  for (const { id } of w.engine.tasks.unsettled()) await w.engine.gate.discard(id);
  await w.engine.idle();
  await w.engine.upkeep.cleanUp();
  expect(await w.engine.upkeep.diskUse()).toBe(0);
});

test("a script or a link that names the worktree leads to each worktree's own files", async () => {
  const both = 'sh node_modules/script; cat node_modules/link';
  const { w, seen } = await sandboxed(
    'echo "cat $PWD/src/a" > node_modules/script && ln -s $PWD/src/a node_modules/link && mkdir dist',
    both,
  );
  const task = await w.finish({ scope: ['src'] }, write('src/a', 'theirs\n'), run(both));
  expect((await w.results(task))[1]).toContain('theirs\ntheirs');
  const verdict = await w.engine.gate.verify([task.id]);
  expect([verdict.checks[0]!.output, seen.runs]).toEqual(['theirs\ntheirs\n', 1]);
  expect(verdict.notes).toEqual([expect.stringContaining('Set-up made dist,')]);
});

test.runIf(process.platform === 'linux')(
  "npm's downloads are shared: a child installs from them offline, and cannot alter them",
  async () => {
    const { w, seen } = await sandboxed(
      `cd node_modules && echo '{"name":"dep","version":"1.0.0"}' > package.json && echo whole > index.js && npm pack && npm cache add ./*.tgz && node -p "crypto.createHash('sha512').update(fs.readFileSync('dep-1.0.0.tgz')).digest('base64')" > hash && rm *.tgz`,
    );
    const lockfile = `{"lockfileVersion":3,"packages":{"":{},"node_modules/dep":{"version":"1.0.0","resolved":"https://registry.invalid/dep.tgz","integrity":"sha512-%s"}}}`;
    const install = run(
      `printf '${lockfile}' $(cat node_modules/hash) > $TMPDIR/package-lock.json && cd $TMPDIR && echo '{"dependencies":{"dep":"1.0.0"}}' > package.json && npm ci --offline --no-audit && cat node_modules/dep/index.js`,
    );
    const spoil = run(
      'for file in $(find $npm_config_cache/_cacache/content-v2 ! -type d); do echo spoilt > $file; done',
    );
    const tasks = await Promise.all(
      ['a', 'b'].map((name) => w.finish({ scope: [`src/${name}`] }, spoil, install)),
    );
    for (const task of tasks)
      expect((await w.results(task)).slice(0, 2)).toEqual([
        expect.stringContaining('Read-only file system'),
        expect.stringMatching(/^whole$/m),
      ]);
    expect(seen.runs).toBe(1);
  },
);

test("a link in set-up's cache takes nothing from where it leads", async () => {
  const theirs = new UserRepository(scratchFolder()).write({ '_cacache/content-v2/kept': 'kept\n' });
  const { w, seen } = await sandboxed(`rm -rf $npm_config_cache && ln -s ${theirs.root} $npm_config_cache`);
  await w.finish({ scope: ['src'] }, run('true'));
  expect([theirs.read('_cacache/content-v2/kept'), seen.runs]).toEqual(['kept\n', 1]);
});

test('a binary file that names the worktree gives each worktree a set-up of its own', async () => {
  const { w, seen } = await sandboxed('printf "$PWD/src/a\\0" > node_modules/binary');
  const task = await w.finish(
    { scope: ['src'] },
    write('src/a', 'theirs\n'),
    run('xargs -0 cat < node_modules/binary'),
  );
  expect([(await w.results(task))[1], seen.runs]).toEqual([expect.stringContaining('theirs'), 2]);
});

test("a set-up that fails on the user's files is tried on a result that may mend it", async () => {
  const { w } = await sandboxed('grep theirs src/*', 'true');
  const task = await w.finish({ scope: ['src'] }, run('true'), write('src/a', 'theirs\n'));
  expect((await w.results(task))[0]).toContain('Set-up failed');
  expect((await w.engine.gate.verify([task.id])).result).toBe('passed');
});

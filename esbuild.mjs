import { cp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as esbuild from 'esbuild';

export const projectRoot = fileURLToPath(new URL('.', import.meta.url));

/** For any code that the extension host loads. */
export const hostOptions = {
  absWorkingDir: projectRoot,
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  external: ['vscode'],
  // Bundled ES modules find their files through import.meta.url, which CommonJS lacks.
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: '"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
};

export const launcherOptions = { ...hostOptions, entryPoints: { launcher: 'src/launcher-main.ts' } };

/** Each file here is a bundle of its own, so that activation does not even parse it. */
const LAZY = ['src/models/connected/lazy/*.ts', 'src/workers/acp/lazy/*.ts'];
const lazyImports = {
  name: 'lazy-imports',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\.?\/lazy\/\w+$/ }, ({ path }) => ({
      path: `./${path.split('/').at(-1)}.js`,
      external: true,
    })),
};

/** The editor stands still while it collects garbage, for longer the more that Deputy keeps in its heap. */
const IN_PLACE_OF = {
  // Each file that imports it would get a copy of its own, of some 300 getters.
  vscode: "export * from 'vscode'",
  // The sandbox's proxy reads these two as it loads. It uses them only to intercept TLS, which Deputy never asks for.
  'node-forge': 'export default { asn1: {}, pki: {} }',
};
const smallerHeap = {
  name: 'smaller-heap',
  setup(bundler) {
    const namespace = 'in-place-of';
    bundler.onResolve({ filter: /^(vscode|node-forge)$/, namespace: 'file' }, ({ path }) => ({
      path,
      namespace,
    }));
    bundler.onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: IN_PLACE_OF[path] }));
  },
};

const webviewOptions = {
  absWorkingDir: projectRoot,
  bundle: true,
  format: 'iife',
  target: 'es2022',
  jsx: 'automatic',
  jsxImportSource: 'preact',
  loader: { '.ttf': 'file' },
  assetNames: '[name]',
};

const commandOptions = {
  absWorkingDir: projectRoot,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  splitting: true,
  // jsonc-parser's main file hides its imports from a bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  outExtension: { '.js': '.mjs' },
  // Bundled CommonJS modules need a `require`, which ES modules lack.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
};

const copied = {
  'webview/codicon.css': '@vscode/codicons/dist/codicon.css',
  'webview/codicon.ttf': '@vscode/codicons/dist/codicon.ttf',
  'vendor/seccomp/x64': '@anthropic-ai/sandbox-runtime/vendor/seccomp/x64',
  'vendor/seccomp/arm64': '@anthropic-ai/sandbox-runtime/vendor/seccomp/arm64',
  'vendor/java-proxy-agent/srt-proxy-agent.jar':
    '@anthropic-ai/sandbox-runtime/vendor/java-proxy-agent/srt-proxy-agent.jar',
};

/** Builds into `dist` the extension and its panel, or the command, or both, and the files that they load. */
export async function build(dist, { production = false, extension = true, command = false } = {}) {
  await rm(dist, { recursive: true, force: true });
  const mode = { minify: production, sourcemap: !production, metafile: true };
  const parts = [
    extension && {
      ...hostOptions,
      entryPoints: ['src/extension.ts'],
      outfile: join(dist, 'extension.js'),
      plugins: [lazyImports, smallerHeap],
    },
    extension && { ...launcherOptions, outdir: dist },
    extension && { ...hostOptions, entryPoints: LAZY, entryNames: '[name]', outdir: dist },
    extension && { ...webviewOptions, entryPoints: ['webview/main.tsx'], outdir: join(dist, 'webview') },
    command && { ...commandOptions, entryPoints: { deputy: 'src/cli/main.ts' }, outdir: join(dist, 'cli') },
  ];
  const bundles = await Promise.all(parts.filter(Boolean).map((part) => esbuild.build({ ...part, ...mode })));
  for (const [to, from] of Object.entries(copied)) {
    await cp(join(projectRoot, 'node_modules', from), join(dist, to), { recursive: true });
  }
  const sources = [
    ...bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
    ...Object.values(copied).map((file) => `node_modules/${file}`),
  ];
  await writeFile(join(dist, 'third-party-notices.txt'), await licencesOf(sources));
}

async function licencesOf(sources) {
  const packages = new Set(
    sources.flatMap((file) => /node_modules\/(.*node_modules\/)?(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
  );
  const notices = [...packages].sort().map(async (path) => {
    const read = (file) => readFile(join(projectRoot, path, file), 'utf8');
    const { name, version, license } = JSON.parse(await read('package.json'));
    const files = (await readdir(join(projectRoot, path))).filter((file) =>
      /^(licen[cs]e|notice)/i.test(file),
    );
    return [`${name} ${version} (${license})`, ...(await Promise.all(files.map(read)))].join('\n\n');
  });
  return (await Promise.all(notices)).join(`\n\n${'-'.repeat(80)}\n\n`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await build(join(projectRoot, 'dist'), {
    production: process.argv.includes('--production'),
    command: true,
  });
}

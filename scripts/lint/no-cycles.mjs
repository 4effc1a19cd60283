// The usual plugins pass over `import type`, and a cycle of types confuses a reader as much as any other.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import ts from 'typescript';

const known = new Map();

function targetOf(file, specifier) {
  if (!specifier.startsWith('.')) return undefined;
  return ['.ts', '.tsx'].map((ending) => resolve(dirname(file), specifier + ending)).find(existsSync);
}

function importsOf(file) {
  if (!known.has(file)) {
    const { importedFiles } = ts.preProcessFile(readFileSync(file, 'utf8'));
    known.set(
      file,
      importedFiles.flatMap(({ fileName }) => targetOf(file, fileName) ?? []),
    );
  }
  return known.get(file);
}

function chainTo(goal, file, visited) {
  if (file === goal) return [file];
  if (visited.has(file)) return undefined;
  visited.add(file);
  for (const next of importsOf(file)) {
    const chain = chainTo(goal, next, visited);
    if (chain) return [file, ...chain];
  }
  return undefined;
}

export const noCycles = {
  create(context) {
    const visited = new Set();
    const check = ({ source }) => {
      const target = source && targetOf(context.filename, source.value);
      const chain = target && chainTo(context.filename, target, visited);
      if (!chain) return;
      const names = chain.map((file) => basename(file)).join(' → ');
      context.report({ node: source, message: `This import makes a cycle: ${names}.` });
    };
    return { ImportDeclaration: check, ExportNamedDeclaration: check, ExportAllDeclaration: check };
  },
};

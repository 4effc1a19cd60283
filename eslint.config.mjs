import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import { layers } from './scripts/lint/layers.mjs';
import { noCycles } from './scripts/lint/no-cycles.mjs';

const vscode = { name: 'vscode', message: 'Only src/editor/ and src/extension.ts import vscode.' };

export default tseslint.config(
  { ignores: ['**/dist/', '**/out/', '.vscode-test/', 'test-results/'] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['src/**/*.ts', 'webview/**/*.{ts,tsx}'],
    plugins: { deputy: { rules: { layers, 'no-cycles': noCycles } } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      'deputy/no-cycles': 'error',
    },
  },
  { files: ['src/**/*.ts'], rules: { 'deputy/layers': 'error' } },
  {
    files: ['src/**/*.ts', 'webview/**/*.{ts,tsx}'],
    ignores: ['src/editor/**', 'src/extension.ts'],
    rules: { 'no-restricted-imports': ['error', { paths: [vscode] }] },
  },
  {
    files: ['test/**'],
    languageOptions: { globals: globals.browser },
    rules: { '@typescript-eslint/no-non-null-assertion': 'off' },
  },
);

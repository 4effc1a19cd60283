import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// A layer imports only from the layers after it.
const layers = [
  'editor',
  'panel',
  'api',
  'chat',
  'planning',
  'review',
  'tasks',
  'agents',
  'child',
  'verify',
  'workspace',
  'scope',
  'git',
  'shell',
  'store',
  'contract',
];

const vscode = { name: 'vscode', message: 'Only src/editor/ and src/extension.ts import vscode.' };

const layerRules = layers.map((layer, index) => ({
  files: [`src/${layer}/**/*.ts`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        paths: layer === 'editor' ? [] : [vscode],
        patterns: [
          {
            regex: `^(\\.\\./)+(${['extension', 'webview', ...layers.slice(0, index)].join('|')})(/|$)`,
            message: 'Imports point down the list of layers, never up.',
          },
        ],
      },
    ],
  },
}));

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
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['webview/**/*.{ts,tsx}'],
    rules: { 'no-restricted-imports': ['error', { paths: [vscode] }] },
  },
  {
    files: ['test/**'],
    languageOptions: { globals: globals.browser },
    rules: { '@typescript-eslint/no-non-null-assertion': 'off' },
  },
  ...layerRules,
);

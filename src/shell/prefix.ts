/** Programs that run a project's tests, linters or build, with the words that say which. */
const RUNNERS = [
  /^(npm|pnpm|yarn|bun) (test|run \w[\w:.-]*)/,
  /^((npx|bunx|yarn|pnpm( exec)?) )?(vitest|jest|mocha|eslint|tsc|prettier|playwright test)/,
  /^node --test/,
  /^((uv|poetry) run )?(python3? -m )?(pytest|unittest|mypy|ruff check)/,
  /^(cargo|go|dotnet|mvn|\.\/mvnw|gradle|\.\/gradlew|make|just) (test|check|build|lint|clippy|vet|verify)/,
];
/** Models end most commands like this, and it reads and writes no file. */
const OUTPUT_CUT = /( 2>&1)?( \| (head|tail) (-n ?|-)\d+)?$/;
/** Quotes excuse nothing, since sh, cmd and PowerShell disagree on them. */
const PLAIN_WORDS = /^[\p{L}\p{N} _.,:/=@+*'"-]*$/u;

/** What a command starts with, if it is one run of a known runner and cannot start or redirect another. */
export function prefixOf(command: string): string | undefined {
  const plain = command.trim().replace(/ +/g, ' ').replace(OUTPUT_CUT, '');
  if (!PLAIN_WORDS.test(plain)) return undefined;
  return RUNNERS.map((runner) => runner.exec(plain)?.[0]).find(
    (prefix) => prefix !== undefined && `${plain} `.startsWith(`${prefix} `),
  );
}

name: Desktop VS Code

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  host-suite:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    env:
      DEPUTY_EDITOR: desktop
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - if: runner.os == 'Linux'
        run: xvfb-run -a npm run test:host
      - if: runner.os != 'Linux'
        run: npm run test:host

name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # .ci/run calls apt-get as root, and wants Debian's chromium: Ubuntu's is a snap.
    container:
      image: node:20-bookworm
      # Without an init, a killed process stays a zombie, and looks alive.
      options: --init
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # test/release builds earlier releases from the history.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: npm install -g npm@11
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  relay:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-latest, platform: linux-x64 }
          - { runner: macos-latest, platform: darwin-arm64 }
          - { runner: windows-latest, platform: windows-x64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: node scripts/run.mjs release ${{ matrix.platform }}
      - name: Install the prebuilt packages
        run: |
          npm install --global --offline --ignore-scripts ./dist/npm/*.tgz
          baton --version
      - name: Run a relay with them
        run: node scripts/run.mjs smoke node "$(npm root --global)/baton/bin/baton"

  release:
    if: github.ref_type == 'tag'
    needs: [test, relay]
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm run release
      - name: Check the tag against the binary, and run a relay with it
        env:
          BATON_BINARY: dist/release/baton-linux-x64
        run: |
          test "$("$BATON_BINARY" --version)" = "baton ${GITHUB_REF_NAME#v}"
          node scripts/run.mjs demo
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/release/* dist/npm/*
        env:
          GH_TOKEN: ${{ github.token }}

name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  release:
    types: [published]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - if: runner.os == 'Linux'
        name: Tests and static checks
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq webkit2gtk-driver xvfb caddy
          .ci/run
      - if: runner.os != 'Linux'
        name: Tests
        # With CI set, a test would fail for want of WebKitGTK or Caddy.
        run: env -u CI python start.py test

  build:
    if: github.event_name == 'release' || github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux, runner: ubuntu-latest }
          - { system: windows, runner: windows-latest }
          - { system: macos, runner: macos-latest }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      PORTABLE_ZIP: dist/holdout-lab-${{ matrix.system }}.zip
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: python start.py build
      - name: Unzip it, train and quit
        run: python start.py test -n0 -m slow tests/browser/test_portable.py
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.system }}
          path: ${{ env.PORTABLE_ZIP }}
          compression-level: 0
          retention-days: 7

  attach:
    if: github.event_name == 'release'
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: |
          sha256sum holdout-lab-*.zip > SHA256SUMS.txt
          gh release upload "$TAG" holdout-lab-*.zip SHA256SUMS.txt --clobber --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}

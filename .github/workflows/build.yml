name: Test and bundle

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        run: sh packaging/system-packages.sh qt
      - run: python -m pip install --constraint packaging/constraints.txt --editable ".[test]"
      - run: python -m pytest
        env:
          PYTHONUTF8: "1"

  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle needs a C library at least as new as the one it was built with.
          - { os: ubuntu-22.04, folder: clusterapp, program: clusterapp }
          - { os: windows-latest, folder: clusterapp, program: clusterapp.exe }
          - { os: macos-latest, folder: clusterapp.app, program: Contents/MacOS/clusterapp }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - if: runner.os == 'Linux'
        run: sh packaging/system-packages.sh bundle python
      - run: python -m pip install --constraint packaging/constraints.txt ".[bundle]"
      - run: pyinstaller --noconfirm packaging/clusterapp.spec
      - run: python packaging/check_install.py dist/${{ matrix.folder }}/${{ matrix.program }}
      # An artifact's own zip would lose the links and the permission to execute.
      - run: tar -C dist -czf clusterapp-${{ runner.os }}.tar.gz ${{ matrix.folder }}
      - uses: actions/upload-artifact@v4
        with:
          name: clusterapp-${{ runner.os }}
          path: clusterapp-${{ runner.os }}.tar.gz

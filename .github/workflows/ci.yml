name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - run: script/lint

  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, python: "3.11" }
          - { runner: ubuntu-24.04, python: "3.14" }
          - { runner: ubuntu-24.04-arm, python: "3.13" }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      PYTHON: python${{ matrix.python }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The upgrade tests take release 0.1.0 from the history.
      # The integration's tests always run on 3.14, as Home Assistant does.
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.14
            ${{ matrix.python }}
      - name: Keep the built model and the test voices
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/wyoming-eveflow-tests
          key: models-${{ runner.arch }}-${{ hashFiles('wyoming_eveflow/parakeet/built_model.py', 'wyoming_eveflow/wake/direct/download.py') }}
          restore-keys: models-${{ runner.arch }}-
      - run: script/test

  kvm64:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    env:
      PYTHON: python${{ matrix.python }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && sudo apt-get install --yes qemu-user
      - run: script/check-kvm64

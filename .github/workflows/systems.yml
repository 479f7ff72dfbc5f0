# What .ci/run can only emulate or cross-compile, on real machines. The wheels' settings are in
# pyproject.toml.
name: Systems

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  tests:
    name: C++ tests on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04-arm, cc: gcc, cxx: g++ }
          - { os: macos-15, cc: clang, cxx: clang++ }
          - { os: macos-15-intel, cc: clang, cxx: clang++ }
          # MinGW.
          - { os: windows-2025, cc: gcc, cxx: g++ }
    env:
      CC: ${{ matrix.cc }}
      CXX: ${{ matrix.cxx }}
      CMAKE_BUILD_PARALLEL_LEVEL: 4
    steps:
      - name: Keep the files' line ends
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/checkout@v6
        with:
          repository: google/googletest
          ref: v1.17.0
          path: build/googletest
          persist-credentials: false
      - name: Configure
        run: >-
          cmake -B build/cmake -G Ninja -DQUERN_CPUINFO=OFF -DQUERN_TESTS=ON
          -DQUERN_GOOGLETEST_SOURCE="$PWD/build/googletest"
      - name: Build
        run: cmake --build build/cmake
      - name: Test
        run: ctest --test-dir build/cmake --parallel 3 --output-on-failure --no-tests=error

  wheels:
    name: Wheels on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    steps:
      - name: Keep the files' line ends
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Build and test
        run: |
          python -m pip install cibuildwheel==4.4.0
          python -m cibuildwheel --output-dir wheelhouse
      - uses: actions/upload-artifact@v6
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl
          if-no-files-found: error
      - name: Time the kernels
        run: |
          python -m pip install numpy ml_dtypes
          python -m pip install --no-index --find-links wheelhouse quern
          python -m quern bench | tee -a "$GITHUB_STEP_SUMMARY"

# Builds the wheels from the sdist and tests each. [tool.cibuildwheel] in pyproject.toml says how.
name: Wheels

on:
  push:
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist/*.tar.gz

  wheels:
    needs: sdist
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5 # for the tests, which the sdist leaves out
        with:
          path: source
      - uses: actions/download-artifact@v5
        with:
          name: sdist
      - name: Unpack the sdist, and add the tests
        run: |
          mkdir package
          tar --extract --file wordvec-*.tar.gz --directory package --strip-components 1
          cp -R source/tests package
      - run: pipx run 'cibuildwheel>=3.2,<4' --output-dir ../wheelhouse
        working-directory: package
        env:
          CIBW_TEST_REQUIRES: pytest hypothesis pandas scikit-learn
          CIBW_TEST_SOURCES: tests csrc pyproject.toml
          CIBW_TEST_ENVIRONMENT: CI=false # lets the tests that need reference data skip
          CIBW_TEST_COMMAND: wordvec demo && python -m pytest --quiet @tests/core.txt
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl

  c-tests:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends gcc-mingw-w64-x86-64-win32 wine wine64
      - run: make c-test c-test-clang c-test-windows

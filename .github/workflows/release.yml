# Builds archives, wheels and npm packages for a tag such as v0.3.0, and attaches them to a draft release.
# Started by hand, it builds them and releases nothing. It passes actionlint, and has not run yet.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, system: linux-x64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, system: linux-arm64 }
          - { os: macos-15, target: aarch64-apple-darwin, system: darwin-arm64 }
          - { os: macos-15-intel, target: x86_64-apple-darwin, system: darwin-x64 }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, system: win32-x64 }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      FOLDER: ctxplan-${{ matrix.target }}
      SYSTEM: ${{ matrix.system }}
      BINARY: ctxplan${{ startsWith(matrix.system, 'win') && '.exe' || '' }}
      RUSTUP_TOOLCHAIN: stable
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the tools
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          python -m pip install maturin==1.17.2 ziglang==0.17.1
      - name: Gather the licences of the crates
        run: |
          cargo vendor --locked target/vendor > /dev/null
          find target/vendor -maxdepth 2 -type f \( -iname 'licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
            -exec tail -n +1 {} + > CRATE-LICENSES.txt
      - name: Build the binary and its wheel
        run: |
          # Zig links against an older C library than the runner's, so that the binary also runs on older systems.
          portable=()
          if [ "$RUNNER_OS" = Linux ]; then portable=(--zig --compatibility manylinux_2_28); fi
          maturin build --profile dist --target "$TARGET" --out dist "${portable[@]}"
          mkdir -p "$FOLDER/completions"
          cp "target/$TARGET/dist/$BINARY" "$FOLDER"
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: test "$("$FOLDER/ctxplan" --version)" = "ctxplan ${GITHUB_REF_NAME#v}"
      - name: Run the main job
        run: '"$FOLDER/ctxplan" demo'
      - name: Add the manual, completions and licences
        run: |
          cp -R README.md CHANGELOG.md ./*LICENSE* THIRD-PARTY-NOTICES.md docs schemas "$FOLDER"
          "$FOLDER/ctxplan" man > "$FOLDER/ctxplan.1"
          for shell in bash zsh fish powershell; do
            "$FOLDER/ctxplan" completions "$shell" > "$FOLDER/completions/ctxplan.$shell"
          done
      - name: Pack
        run: |
          python packaging/pack_npm.py "$FOLDER/$BINARY" "$SYSTEM" dist
          # The launcher is the same for every system, so one job supplies it.
          if [ "$SYSTEM" != linux-x64 ]; then rm dist/ctxplan-[0-9]*.tgz; fi
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$FOLDER.zip" "$FOLDER"
          else
            tar -czf "dist/$FOLDER.tar.gz" "$FOLDER"
          fi
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum ctxplan-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ctxplan-* SHA256SUMS

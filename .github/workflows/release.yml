# Builds binaries for a tag such as v0.1.0 and attaches them to a draft release.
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
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      FOLDER: ctxplan-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          cargo +stable install --locked --path . --target "$TARGET" --root installed
          mkdir -p "$FOLDER/completions"
          cp installed/bin/* "$FOLDER"
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: test "$("$FOLDER/ctxplan" --version)" = "ctxplan ${GITHUB_REF_NAME#v}"
      - name: Run the main job
        run: '"$FOLDER/ctxplan" demo'
      - name: Add the manual, completions and licences
        run: |
          cp -R README.md CHANGELOG.md LICENSE-MIT LICENSE-APACHE THIRD-PARTY-NOTICES.md docs schemas "$FOLDER"
          "$FOLDER/ctxplan" man > "$FOLDER/ctxplan.1"
          for shell in bash zsh fish powershell; do
            "$FOLDER/ctxplan" completions "$shell" > "$FOLDER/completions/ctxplan.$shell"
          done
          cargo +stable vendor --locked vendor > /dev/null
          find vendor -maxdepth 2 -type f \( -iname 'licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
            -exec tail -n +1 {} + > "$FOLDER/CRATE-LICENSES.txt"
      - name: Pack
        run: |
          mkdir dist
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$FOLDER.zip" "$FOLDER"
          else
            tar -czf "dist/$FOLDER.tar.gz" "$FOLDER"
          fi
      - uses: actions/upload-artifact@v4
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
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum ctxplan-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ctxplan-* SHA256SUMS

name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - {os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, image: "rust:1.95-bookworm"}
          - {os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, image: "rust:1.95-bookworm"}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: macos-15-intel, target: x86_64-apple-darwin}
          - {os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.os }}
    # Linked against the runner's own glibc, a binary would not start on older systems.
    container: ${{ matrix.image }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      BINARY: stackmend${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          cargo +1.95 build --release --locked --target "$TARGET"
          cp "target/$TARGET/release/$BINARY" .
      - name: Repair a sample with it, and undo that
        run: |
          cp fixtures/drifted-show-secrets.json state.json
          "./$BINARY" apply state.json -r strip-fingerprint-inputs --expect 1
          "./$BINARY" undo state.json
          cmp state.json fixtures/drifted-show-secrets.json
      - name: Pack
        run: tar -czf "stackmend-$GITHUB_REF_NAME-$TARGET.tar.gz" "$BINARY" README.md docs
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: stackmend-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum stackmend-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes stackmend-*.tar.gz SHA256SUMS

name: CI

on:
  push:
    branches: [main]
    tags: ["v[0-9]*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    name: Linux, ${{ matrix.command }}
    runs-on: ubuntu-24.04
    container:
      image: node:20-bookworm
      options: --init --shm-size 1g
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, make test-chromium, make test-slow]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # A test builds the first release.
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - run: git config --global --add safe.directory '*'
      - run: ${{ matrix.command }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: screenshots-${{ strategy.job-index }}
          path: build/screenshots

  packages:
    name: Packages
    runs-on: ubuntu-24.04
    # Debian 12 sets the oldest system that the packages run on. Its test root needs mounts.
    container:
      image: node:20-bookworm
      options: --init --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The version comes from the tags.
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - run: git config --global --add safe.directory '*'
      - name: Build
        env:
          GOFLAGS: -trimpath
          RELEASE_URL: ${{ github.api_url }}/repos/${{ github.repository }}/releases/latest
          CERTIFICATE: ${{ github.ref_type == 'tag' && secrets.WINDOWS_CERTIFICATE || '' }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ github.ref_type == 'tag' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
          WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL }}
        run: |
          if [ -n "$CERTIFICATE" ]; then
            WINDOWS_CERTIFICATE=$(mktemp)
            export WINDOWS_CERTIFICATE
            trap 'rm "$WINDOWS_CERTIFICATE"' EXIT
            base64 --decode <<<"$CERTIFICATE" >"$WINDOWS_CERTIFICATE"
          fi
          make package
      - run: make --assume-old=package test-packages
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/dist

  windows:
    name: Windows
    needs: packages
    runs-on: windows-2025
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: build/dist
      - name: Install, use and uninstall
        shell: pwsh
        run: build/package/windows/check.ps1
      - name: Test
        run: |
          unzip -j build/dist/*.zip '*/paddock.exe' -d build/bin
          xargs go test -count=1 <build/package/windows/tests.txt
          go test -count=1 -run "$(paste -sd '|' build/package/windows/workspace-tests.txt)" ./app/internal/workspace/...

  release:
    name: Release
    if: github.ref_type == 'tag'
    needs: [linux, windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: build/dist
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { inside = ($2 == version); next } inside' CHANGELOG.md >notes.md
          if ! grep -q . notes.md; then
            echo "CHANGELOG.md has no section for ${GITHUB_REF_NAME#v}." >&2
            exit 1
          fi
          gh release create "$GITHUB_REF_NAME" build/dist/* --verify-tag --notes-file notes.md --prerelease="$PRERELEASE"

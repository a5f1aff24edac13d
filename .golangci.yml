version: "2"

linters:
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gochecknoinits
    - gocognit
    - gocritic
    - gosec
    - lll
    - misspell
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # Imports point one way: faces, services, store, runtimes, sandbox, internal.
    depguard:
      rules:
        internal:
          files: ["${base-path}/internal/**"]
          deny:
            - pkg: github.com/paddock-app/paddock/sandbox
            - pkg: github.com/paddock-app/paddock/runtimes
            - pkg: github.com/paddock-app/paddock/store
            - pkg: github.com/paddock-app/paddock/app
        sandbox:
          files: ["${base-path}/sandbox/**"]
          deny:
            - pkg: github.com/paddock-app/paddock/runtimes
            - pkg: github.com/paddock-app/paddock/store
            - pkg: github.com/paddock-app/paddock/app
        engines:
          files: ["!${base-path}/sandbox/worker/**", "!${base-path}/sandbox/internal/guests/jinja/**"]
          deny:
            - pkg: github.com/tetratelabs/wazero
            - pkg: github.com/nikolalohinski/gonja
              desc: users' templates run only inside a guest
        runtimes:
          files: ["${base-path}/runtimes/**"]
          deny:
            - pkg: github.com/paddock-app/paddock/store
            - pkg: github.com/paddock-app/paddock/app
            - pkg: github.com/mattn/go-sqlite3
        core:
          files: ["${base-path}/runtimes/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/paddock-app/paddock/runtimes/transcript]
          deny:
            - pkg: github.com/paddock-app/paddock/runtimes/
              desc: the core names no adapter
        store:
          files: ["${base-path}/store/**"]
          deny:
            - pkg: github.com/paddock-app/paddock/app
        services:
          files: ["${base-path}/app/internal/**", "!${base-path}/app/internal/cli/**", "!${base-path}/app/internal/desktop/**"]
          deny:
            - pkg: github.com/paddock-app/paddock/app/internal/cli
            - pkg: github.com/paddock-app/paddock/app/internal/desktop
        wails:
          files: ["!${base-path}/app/internal/desktop/**", "!${base-path}/test/window/bare/**"]
          deny:
            - pkg: github.com/wailsapp
    errcheck:
      exclude-functions:
        - os.RemoveAll
        - (*os.File).Close
        - (*os.Root).Close
        - (io/fs.File).Close
        - (*database/sql.Rows).Close
    forbidigo:
      forbid:
        - pattern: ^exec\.Command(Context)?$
          msg: only internal/proc starts processes
    gocognit:
      min-complexity: 25
    gosec:
      # Reading the files and starting the programs that the user names is the job.
      excludes: [G204, G304, G702, G703]
    lll:
      line-length: 120
      tab-width: 4
    revive:
      enable-default-rules: true
  exclusions:
    rules:
      - path: (^test/|_test\.go$)
        linters: [forbidigo, gosec, noctx]
      - path: _test\.go$
        linters: [lll] # Recorded lines and expected values read better whole.
      - source: 'jsonschema:"'
        linters: [lll] # A struct tag can't be wrapped.
      - path: ^internal/proc/
        linters: [forbidigo]
      - path: _windows\.go$
        linters: [gosec] # System calls take unsafe pointers and sized integers.
      - path: _test\.go$
        text: dot-imports|Error return value of .*\.Close

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/paddock-app/paddock]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

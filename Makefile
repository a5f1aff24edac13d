# Each target sets up what it needs. CONTRIBUTING.md explains them.

PREFIX  ?= $(HOME)/.local
VERSION := $(shell build/version.sh)
LINK    := -s -w -X github.com/paddock-app/paddock/app.version=$(VERSION) \
	-X github.com/paddock-app/paddock/app/internal/health.releaseURL=$(RELEASE_URL)
BUILD   := go build -ldflags '$(LINK)'
WINDOW  := desktop,production,webkit2_41,nosdks
SCREEN  := $(DISPLAY)$(WAYLAND_DISPLAY)

AGENTS  := test/agents/node_modules/.package-lock.json
MODULES := frontend/node_modules/.package-lock.json
PAGES   := frontend/dist/index.html
LINTER  := build/tools/linter/bin/golangci-lint
DRIVER  := build/bin/automation.so
GUESTS  := sandbox/internal/guests

# A shared cache replays findings under another checkout's paths, past the exclusions.
export GOLANGCI_LINT_CACHE := $(CURDIR)/build/tools/cache

.PHONY: run demo guests cli static desktop install uninstall package test test-slow e2e-window test-chromium test-windows test-packages test-apis test-agents test-git test-release lint bench bench-command bench-window bench-history bench-apis bindings reference promises prices clean

ifdef ARGS
run: cli
	@build/bin/paddock $(ARGS)
else ifeq ($(SCREEN),)
run: cli
	@build/bin/paddock doctor || true
	@printf '\nThere is no display for the window. For a tour that needs no key or account: make demo\n'
else
run: cli desktop
	@build/bin/paddock-desktop
endif

demo: cli $(if $(SCREEN),desktop) $(AGENTS)
	@go run ./test/demo

guests: $(GUESTS)/dist/prelude.js $(GUESTS)/dist/jinja.wasm

cli: guests
	@[ -e build/bin/paddock ] || echo 'Building Paddock. The first build takes a few minutes.' >&2
	@$(BUILD) -tags guests -o build/bin/paddock .

# What Paddock puts on other machines.
static: guests
	@build/setup.sh go cross
	LINK='$(LINK)' build/static.sh amd64 build/bin/paddock-linux-amd64
	LINK='$(LINK)' build/static.sh arm64 build/bin/paddock-linux-arm64

# The window leaves the sandbox and the model APIs to the command beside it.
desktop: cli $(PAGES)
	@build/setup.sh go gtk
	$(BUILD) -tags $(WINDOW) -o build/bin/paddock-desktop .

install: cli desktop $(if $(STATIC),static)
	rm -f '$(DESTDIR)$(PREFIX)'/lib/paddock/paddock-linux-*
	install -D -t '$(DESTDIR)$(PREFIX)/bin' build/bin/paddock build/bin/paddock-desktop
	$(if $(STATIC),build/package/linux/command.sh '$(DESTDIR)$(PREFIX)')
	build/package/linux/entry.sh '$(DESTDIR)$(PREFIX)/share' '$(PREFIX)/bin/paddock-desktop'

uninstall:
	cd '$(DESTDIR)$(PREFIX)' && rm -f bin/paddock bin/paddock-desktop lib/paddock/paddock-linux-* \
		share/applications/paddock.desktop share/icons/hicolor/scalable/apps/paddock.svg

package: desktop static build/prices/node_modules/.package-lock.json
	@build/setup.sh package
	rm -rf build/dist
	node build/package/notices.js >build/bin/NOTICES.txt
	VERSION='$(VERSION)' build/package/linux/package.sh
	VERSION='$(VERSION)' LINK='$(LINK)' build/package/windows/package.sh
	cd build/dist && sha256sum paddock-* >SHA256SUMS

# Go starts packages in this order. The longest come first, so that none runs alone at the end.
test: $(AGENTS) e2e-window
	cd frontend && npm test
	PADDOCK_TEST_ALL=1 go test -race -count=1 -timeout 40m ./test/window ./test/conformance ./test/e2e ./...

test-slow: $(AGENTS) e2e-window
	PADDOCK_TEST_ALL=1 PADDOCK_TEST_RELEASE=1 go test -race -count=1 -timeout 60m ./...

# The window with the hooks that a few tests need.
e2e-window: cli $(PAGES) $(DRIVER)
	@build/setup.sh go gtk webdriver ssh
	$(BUILD) -tags $(WINDOW),e2e -o build/bin/paddock-desktop-e2e .

test-chromium: $(AGENTS) e2e-window
	@build/setup.sh chromium
	PADDOCK_TEST_ALL=1 PADDOCK_TEST_BROWSER=chromium go test -count=1 -timeout 40m ./test/window

# Of the workspace's tests, it runs some that need no link, shell or time of creation, which Wine lacks.
test-windows: guests
	@build/setup.sh go wine
	build/wine/test.sh $$(cat build/package/windows/tests.txt)
	build/wine/test.sh -run "$$(paste -sd '|' build/package/windows/workspace-tests.txt)" ./app/internal/workspace/...

# Wine's and Debian's folders are hidden, or goimports would follow their links to /.
test-packages: package $(AGENTS) $(DRIVER)
	@build/setup.sh webdriver ssh wine package-tests
	build/wine/prefix.sh build/tools/.wine/prefix
	build/package/linux/debian-root.sh build/tools/.debian build/dist/*.deb
	PADDOCK_TEST_ALL=1 PADDOCK_TEST_PACKAGES=1 go test -count=1 -timeout 30m ./test/packages
	dpkg-deb --extract build/dist/*.deb build/tools/unpacked
	PADDOCK_TEST_ALL=1 PADDOCK_TEST_COMMAND='$(CURDIR)/build/tools/unpacked/usr/bin/paddock' \
		go test -count=1 -run DemandingUsersDay ./test/e2e ./test/window

# A recent git, with the defaults that git 3 has announced.
test-git:
	@build/setup.sh go git
	PATH="$(CURDIR)/build/tools/git/bin:$$PATH" GIT_DEFAULT_HASH=sha256 GIT_DEFAULT_REF_FORMAT=reftable \
		go test -count=1 ./internal/git ./app/internal/workspace/... ./app/internal/compare ./app/internal/history/blame

test-release: test-git test-slow test-windows test-packages test-chromium test-apis test-agents

test-agents: test/more-agents/node_modules/.package-lock.json
	@build/setup.sh go node22
	PADDOCK_TEST_AGENTS=1 go test -count=1 -timeout 60m -run TestMore ./test/conformance

test-apis: $(AGENTS) $(MODULES) test/apis/node_modules/.package-lock.json
	@build/setup.sh go chromium
	PADDOCK_TEST_ALL=1 PADDOCK_TEST_APIS=1 go test -count=1 ./test/apis

lint: $(LINTER) $(PAGES) guests
	@build/setup.sh go gtk
	$(LINTER) run --build-tags $(WINDOW),e2e,guests
	GOOS=windows $(LINTER) run ./internal/... ./sandbox/... ./app/internal/installer ./app/internal/instance ./app/internal/desktop/win32 ./runtimes/apicall/internal/sdks
	GOOS=wasip1 GOARCH=wasm $(LINTER) run ./$(GUESTS)/jinja
	go mod tidy -diff
	cd frontend && npm run lint
	cd $(GUESTS) && PATH="$(CURDIR)/frontend/node_modules/.bin:$$PATH" npm run lint

bench: bench-command bench-history bench-apis bench-window

bench-command: cli $(AGENTS)
	PADDOCK_TEST_ALL=1 go test -run '^$$' -bench 'Version|Turn|Attach' -benchtime 41x ./test/bench
	PADDOCK_TEST_ALL=1 go test -run '^$$' -bench . -skip 'Version|Turn|Attach|History' -benchtime 3x ./test/bench
	go test -run '^$$' -bench Growth -benchtime 1x ./app/internal/runs
	go test -run '^$$' -bench Snapshot -benchtime 9x ./app/internal/workspace/snapshots
	go test -run '^$$' -bench Search -benchtime 9x ./internal/filesearch
	go test -run '^$$' -bench RemoteTurn -benchtime 10x ./app/internal/service

bench-window: desktop e2e-window
	$(BUILD) -tags $(WINDOW) -o build/bin/bare-wails ./test/window/bare
	PADDOCK_TEST_ALL=1 go test -run '^$$' -bench Start -benchtime 41x ./test/window
	PADDOCK_TEST_ALL=1 go test -run '^$$' -bench 'Streaming|Changes|Machines' -benchtime 1x ./test/window

bench-history: $(AGENTS) test/bench/peers/node_modules/.package-lock.json e2e-window
	PADDOCK_TEST_ALL=1 go test -run '^$$' -bench History -benchtime 3x -timeout 1h ./test/bench
	go test -run '^$$' -bench Snapshots -benchtime 3x ./app/internal/history/blame
	PADDOCK_TEST_ALL=1 go test -run '^$$' -bench HistoryScreens -benchtime 3x ./test/window
	go test -run '^$$' -bench OneMoreMessage -benchtime 9x ./store

bench-apis: $(AGENTS) test/apis/large/node_modules/.package-lock.json
	@build/setup.sh go
	PADDOCK_TEST_ALL=1 go test -run '^$$' -bench ListGitHub -benchtime 9x ./test/apis
	PADDOCK_TEST_ALL=1 go test -run '^$$' -bench LargestRequest -benchtime 1x ./test/apis
	PADDOCK_TEST_ALL=1 go test -run '^$$' -bench Directory -benchtime 1x -timeout 30m ./test/apis

bindings:
	go test ./app/internal/desktop -run TheFrontendsTypes -update

reference:
	go test ./app/internal/cli -run TheReferenceIsCurrent -update

promises: cli
	@build/setup.sh webdriver
	PADDOCK_TEST_ALL=1 go test -count=1 ./test/compat -update

prices:
	@build/setup.sh node
	cd build/prices && npm ci && node generate.js

clean:
	rm -rf build/bin build/dist build/tools build/screenshots frontend/dist frontend/node_modules test/agents/node_modules \
		$(GUESTS)/dist $(GUESTS)/node_modules test/apis/node_modules test/apis/large/node_modules test/bench/peers/node_modules \
		test/more-agents/node_modules

# Of these packages' install scripts, only opencode's is needed.
test/more-agents/node_modules/.package-lock.json: export PATH := $(CURDIR)/build/tools/node/bin:$(PATH)
test/more-agents/node_modules/.package-lock.json: test/more-agents/package-lock.json
	@build/setup.sh node22
	cd test/more-agents && npm ci --ignore-scripts && npm rebuild @opencode/cli

%/node_modules/.package-lock.json: %/package-lock.json
	@build/setup.sh node
	cd $* && npm ci

$(PAGES): $(MODULES) $(shell find frontend/src) frontend/index.html frontend/vite.config.ts
	cd frontend && npm run build

$(GUESTS)/dist/prelude.js: $(GUESTS)/node_modules/.package-lock.json $(wildcard $(GUESTS)/js/*)
	cd $(GUESTS) && npm run --silent build && cp node_modules/quickjs-wasi/quickjs.wasm dist

$(GUESTS)/dist/jinja.wasm: $(wildcard $(GUESTS)/jinja/*) sandbox/internal/wire/wire.go go.sum
	@build/setup.sh go
	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -buildvcs=false -trimpath -ldflags '-s -w' -o $@ ./$(GUESTS)/jinja

$(DRIVER): test/window/testdata/automation.c
	@build/setup.sh gtk
	mkdir -p $(@D)
	$(CC) -shared -fPIC -Wl,-z,lazy $$(pkg-config --cflags webkit2gtk-4.1) -o $@ $<

$(LINTER):
	@build/setup.sh go linter

# Each target sets up what it needs. CONTRIBUTING.md explains them.

PREFIX  ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
BUILD   := go build -ldflags '-s -w -X github.com/paddock-app/paddock/app.version=$(VERSION) \
	-X github.com/paddock-app/paddock/app/internal/service.releaseURL=$(RELEASE_URL)'
WINDOW  := desktop,production,webkit2_41
SCREEN  := $(DISPLAY)$(WAYLAND_DISPLAY)

AGENTS  := test/agents/node_modules/.package-lock.json
MODULES := frontend/node_modules/.package-lock.json
PAGES   := frontend/dist/index.html
LINTER  := build/tools/bin/golangci-lint

# A shared cache replays findings under another checkout's paths, past the exclusions.
export GOLANGCI_LINT_CACHE := $(CURDIR)/build/tools/cache

.PHONY: run demo cli desktop install test e2e-window test-windows lint bench bindings prices clean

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

cli:
	@build/setup.sh go
	@$(BUILD) -o build/bin/paddock .

desktop: $(PAGES)
	@build/setup.sh go gtk
	$(BUILD) -tags $(WINDOW) -o build/bin/paddock-desktop .

install: cli desktop
	install -D -t '$(DESTDIR)$(PREFIX)/bin' build/bin/paddock build/bin/paddock-desktop

test: $(AGENTS) e2e-window
	cd frontend && npm test
	PADDOCK_TEST_ALL=1 go test -race -count=1 -timeout 20m ./...

# The window, built so that WebDriver can drive it.
e2e-window: $(PAGES)
	@build/setup.sh go gtk webdriver
	$(BUILD) -tags $(WINDOW),e2e -o build/bin/paddock-desktop-e2e .

test-windows:
	@build/setup.sh go wine
	build/wine/test.sh ./internal/... ./runtimes ./store/...

lint: $(LINTER) $(PAGES)
	@build/setup.sh go gtk
	$(LINTER) run --build-tags $(WINDOW),e2e
	GOOS=windows $(LINTER) run ./internal/... ./store/...
	go mod tidy -diff
	cd frontend && npm run lint

bench: $(AGENTS)
	@build/setup.sh go
	go test -run '^$$' -bench 'Version|Turn' -benchtime 101x ./test/bench
	go test -run '^$$' -bench . -skip 'Version|Turn' -benchtime 3x ./test/bench

bindings:
	go test ./app/internal/desktop -run TheFrontendsTypes -update

prices:
	@build/setup.sh node
	cd build/prices && npm ci && node generate.js

clean:
	rm -rf build/bin build/tools build/screenshots frontend/dist frontend/node_modules test/agents/node_modules

%/node_modules/.package-lock.json: %/package-lock.json
	@build/setup.sh node
	cd $* && npm ci

$(PAGES): $(MODULES) $(shell find frontend/src) frontend/index.html frontend/vite.config.ts
	cd frontend && npm run build

$(LINTER):
	@build/setup.sh go linter

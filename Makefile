# Each target sets up what it needs. CONTRIBUTING.md explains them.

PREFIX  ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
LDFLAGS := -s -w -X github.com/paddock-app/paddock/app.version=$(VERSION)
AGENTS  := test/agents/node_modules/.package-lock.json
LINTER  := build/tools/bin/golangci-lint

.PHONY: run demo cli install test test-windows lint bench clean

run: cli
ifdef ARGS
	@build/bin/paddock $(ARGS)
else
	@build/bin/paddock doctor || true
	@printf '\nFor a tour that needs no key or account: make demo\n'
endif

demo: cli $(AGENTS)
	@go run ./test/demo

cli:
	@build/setup.sh go
	@go build -ldflags '$(LDFLAGS)' -o build/bin/paddock .

install: cli
	install -D -t '$(DESTDIR)$(PREFIX)/bin' build/bin/paddock

test: $(AGENTS)
	@build/setup.sh go
	PADDOCK_TEST_ALL=1 go test -race -count=1 -timeout 20m ./...

test-windows:
	@build/setup.sh go wine
	build/wine/test.sh ./internal/... ./runtimes/... ./store/...

lint: $(LINTER)
	$(LINTER) run
	GOOS=windows $(LINTER) run ./internal/... ./runtimes/...
	go mod tidy -diff

bench: $(AGENTS)
	@build/setup.sh go
	go test -run '^$$' -bench 'Version|Turn' -benchtime 41x ./test/bench
	go test -run '^$$' -bench . -skip 'Version|Turn' -benchtime 3x ./test/bench

clean:
	rm -rf build/bin build/tools test/agents/node_modules

$(AGENTS): test/agents/package-lock.json
	@build/setup.sh node
	cd test/agents && npm ci

$(LINTER):
	@build/setup.sh go linter

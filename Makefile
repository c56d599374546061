# Building, running and testing need only Go. The lint targets also need the
# tools that .ci/run installs.

GO            ?= go
GOLANGCI_LINT ?= golangci-lint
LUALS         ?= lua-language-server
PREFIX        ?= /usr/local
# For example: make test TESTFLAGS='-race -run Login' PACKAGES=./authsite/...
TESTFLAGS     ?=
PACKAGES      ?= ./...
# For each target. For example: make fuzz FUZZTIME=1m PACKAGES=./gameserver/...
FUZZTIME      ?= 10s
# What dlmp --version prints. For example: make dist VERSION=v1.0.0 TARGETS='linux/amd64 windows/amd64'
VERSION       := $(shell git describe --tags --always --dirty --abbrev=12 2>/dev/null || echo devel)
TARGETS       :=

BINARY   := bin/dlmp$(shell $(GO) env GOEXE)
NPM_BIN  := .ci/node_modules/.bin
NPM_DONE := .ci/node_modules/.package-lock.json

.PHONY: build run run-ranked bench bench-matchmaking test fuzz install dist generate format clean
.PHONY: lint lint-go lint-js lint-lua check-generated check-tidy check-install

build:
	CGO_ENABLED=0 $(GO) build -trimpath -ldflags '-X dlmp/cmd/app.release=$(VERSION)' -o $(BINARY) ./cmd/dlmp

run: build
	$(BINARY) serve --dir run

# Needs the programs of PostgreSQL and Redis, and keeps nothing when it ends.
run-ranked: build
	@CGO_ENABLED=0 $(GO) build -trimpath -o bin/run-ranked ./cmd/run-ranked
	@bin/run-ranked $(BINARY)

# Needs Linux, and about a quarter of an hour. For the rows and flags: make bench BENCHFLAGS=-h
bench: build
	@CGO_ENABLED=0 $(GO) build -trimpath -o bin/bench ./cmd/bench
	@bin/bench $(BENCHFLAGS) $(BINARY)

# Needs Linux and the programs of PostgreSQL and Redis. For one workload alone: make bench-matchmaking BENCHFLAGS='-runs peer'
bench-matchmaking: build
	@CGO_ENABLED=0 $(GO) build -trimpath -o bin/bench-matchmaking ./cmd/bench-matchmaking
	@bin/bench-matchmaking $(BENCHFLAGS) $(BINARY)

# Needs Linux, and about 13 minutes. For a shorter one: make soak SOAKFLAGS='-duration 3m'
.PHONY: soak
soak: build
	@CGO_ENABLED=0 $(GO) build -trimpath -o bin/soak ./cmd/soak
	@bin/soak $(SOAKFLAGS) $(BINARY)

test:
	@export SKIPPED_TESTS=$$(mktemp); trap 'sort -u "$$SKIPPED_TESTS"; rm "$$SKIPPED_TESTS"' EXIT; \
	$(GO) test -timeout 40m $(TESTFLAGS) $(PACKAGES)

# Go fuzzes one target at a time. An input that fails is kept in its package's testdata/fuzz, where make test finds it.
fuzz:
	@failed=; dirs=$$($(GO) list -f '{{.Dir}}' $(PACKAGES)) || exit; \
	for target in $$(echo "$$dirs" | while read -r dir; do \
		grep -Hos '^func Fuzz[A-Za-z0-9_]*' ".$${dir#"$(CURDIR)"}"/*_test.go; done | sed 's|/[^/]*:func |:|'); do \
		echo "== $$target"; \
		$(GO) test $(TESTFLAGS) -run '^$$' -fuzz "^$${target#*:}\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x "$${target%:*}" || failed="$$failed $$target"; \
	done; \
	[ -z "$$failed" ] || { echo "Failed:$$failed"; exit 1; }

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 $(BINARY) "$(DESTDIR)$(PREFIX)/bin/"

# Writes an archive for each system, and their checksums, to dist/.
dist:
	CGO_ENABLED=0 $(GO) run -trimpath ./cmd/dist -go '$(GO)' -version '$(VERSION)' $(TARGETS)

generate:
	$(GO) tool templ generate
	$(GO) generate ./...

format: $(NPM_DONE)
	$(GOLANGCI_LINT) fmt
	$(NPM_BIN)/biome check --config-path=.ci/biome.config.json --write web resources

clean:
	rm -rf bin dist

lint: lint-go lint-js lint-lua check-generated check-tidy

lint-go:
	$(GOLANGCI_LINT) run $(PACKAGES)

lint-js: $(NPM_DONE)
	$(NPM_BIN)/biome ci --config-path=.ci/biome.config.json --error-on-warnings web resources
	$(NPM_BIN)/tsc --project .ci/tsconfig.json

lint-lua: build
	luacheck --quiet .
	LUALS="$(LUALS)" bash .ci/check-lua-types $(BINARY)

check-generated:
	GO="$(GO)" bash .ci/check-templ

# Needs Linux and git, and checks what is committed.
check-install:
	GO="$(GO)" bash .ci/check-install

check-tidy:
	$(GO) mod tidy -diff

$(NPM_DONE): .ci/package-lock.json
	npm ci --prefix .ci --ignore-scripts --no-audit --no-fund

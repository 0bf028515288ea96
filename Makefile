VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'

.PHONY: build test lint bench pgo man dist clean

build:
	$(BUILD) -o tms ./cmd/tms

test:
	go test -pgo=off ./...

lint:
	$(GOLANGCI_LINT) run --allow-parallel-runners ./...

# For example: make bench BENCH='-workloads all -scale 0.1'
bench: build
	go run ./internal/testing/workload/race -tms ./tms $(BENCH)
	go test -run - -bench Features -benchtime 300ms ./internal/testing/workload -tms $(CURDIR)/tms
	go test -run '^$$' -bench 'Edits/(reach|pointsto|birds|access|wordnet)$$' -benchtime 1x ./internal/testing/workload

# The profile that guides the compiler when it builds the command.
pgo:
	go test -trimpath -run '^$$' -bench Edits -benchtime 1x -o /tmp/workload.test -cpuprofile cmd/tms/default.pgo ./internal/testing/workload

man:
	rm -rf dist/man
	go test -pgo=off -count=1 -run '^TestManPages$$' ./cmd/tms -man '$(CURDIR)/dist/man/man1'

dist: $(PLATFORMS:%=dist-%)

# One archive holding the command, its man pages, the README, the manual and its examples. Windows gets a zip file.
dist-%: os = $(word 1,$(subst -, ,$*))
dist-%: arch = $(word 2,$(subst -, ,$*))
dist-%: name = tms-$(VERSION)-$*
dist-%: archiver = $(if $(filter windows,$(os)),zip,tar)
dist-%: man
	@command -v $(archiver) >/dev/null || { echo "$@ needs $(archiver); install it, or leave $* out of PLATFORMS" >&2; exit 1; }
	rm -rf dist/$(name) dist/$(name).*
	mkdir -p dist/$(name)/testdata
	GOOS=$(os) GOARCH=$(arch) $(BUILD) -o dist/$(name)/ ./cmd/tms
	cp -R README.md docs dist/man dist/$(name)
	cp -R $(addprefix testdata/,facts.edn access config packages) dist/$(name)/testdata
	cd dist && $(if $(filter windows,$(os)),zip -qr $(name).zip,tar -czf $(name).tar.gz) $(name)
	rm -r dist/$(name)

clean:
	rm -rf tms dist

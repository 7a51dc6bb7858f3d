MODULES  := . examples/hosts examples/hosts/genkit pkg/internal/bench/peer pkg/internal/bench/tokens
LINT     := .bin/golangci-lint-v2.16.0
BENCH    ?= .
FUZZTIME ?= 1m

.PHONY: test race lint bench bench-peer tokens fuzz

# Several packages spend most of their time waiting for a timeout, so more run at once than there are cores.
test:
	go test -p 6 ./...
	@go test -count=1 -v ./internal/testutil/pgtest ./pkg/internal/browsertest | sed -n 's/.*\(skipped the [A-Za-z]* tests.*\)/NOTE: \1/p'

race:
	go test -race ./...

lint: $(LINT)
	test -z "$$(gofmt -l . | tee /dev/stderr)"
	set -e; for module in $(MODULES); do \
		(cd $$module; go mod tidy -diff; go vet ./...; "$(CURDIR)/$(LINT)" run); \
	done

$(LINT):
	GOBIN="$(CURDIR)/.bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst .bin/golangci-lint-,,$@)
	mv .bin/golangci-lint $@

bench:
	go test ./pkg/internal/bench -run '^$$' -bench '$(BENCH)' -benchtime 500ms -timeout 1h

# Needs Node.js 26, npm, PostgreSQL and the git history. PEER takes flags, such as PEER='-only query -text unicode'.
bench-peer:
	go run -C pkg/internal/bench/peer . $(PEER)

tokens:
	cd pkg/internal/bench/tokens && go test -bench . -benchtime 100x

fuzz:
	set -e; git grep -o '^func Fuzz[A-Za-z0-9]*' -- '*_test.go' | sed 's|/[^/]*:func | |' | while read -r directory target; do \
		go test ./$$directory -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x; \
	done

# The packages that share data between goroutines. The server's tests take minutes under
# the race detector, so only those in which several things happen at once are run.
concurrent := ./webhooks ./internal/app/cache ./internal/app/github ./internal/app/store ./internal/app/worker \
	./internal/data/dataset ./internal/discover ./internal/format/dbt ./internal/review/... ./internal/tree/...

.PHONY: test lint race golden

test:
	go test ./...

lint:
	.ci/lint

# The race detector needs a C compiler.
race:
	go test -race $(concurrent)
	go test -race ./internal/app/server -run Simulation -histories 2

# Rewrites what tests expect, and the lists of rules in docs. Read the
# difference before you commit it. Fingerprints are added for new cases, and never changed.
golden:
	COUNTERSIGN_TEST_PIN=1 go test ./internal/diff ./internal/review ./internal/cli -update
	COUNTERSIGN_TEST_PIN=1 go test ./internal/review/approval ./internal/format/... -skip "NoDocumentRefutes|AgreesWithAnother"
	go test ./internal/policy ./internal/report ./internal/format/yamlcontract \
		./internal/source/python ./internal/source/mysql ./internal/source/sqlite ./internal/source/rails ./internal/source/prisma -update

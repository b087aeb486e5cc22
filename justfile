export CGO_ENABLED := "0"

platforms := "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"

# Build both programs into bin/
build:
    go build -trimpath -ldflags='-s -w' -o bin/ ./cmd/...

# Run every test
test:
    go test ./...

# Lint and vet
lint:
    golangci-lint run ./...
    go vet ./...

# Print token costs and speeds; `just bench Search` runs those that match
bench only='.':
    go test ./tests/bench -run '^$' -bench '{{ only }}' -benchtime 1x -timeout 60m

# Run each fuzz target for a while
fuzz time='10s':
    #!/usr/bin/env bash
    set -euo pipefail
    for package in $(go list ./...); do
        for target in $(go test -list '^Fuzz' "$package" | grep '^Fuzz' || true); do
            go test "$package" -run '^$' -fuzz "^$target\$" -fuzztime '{{ time }}'
        done
    done

# Vet for every platform
cross:
    for p in {{ platforms }}; do GOOS="${p%/*}" GOARCH="${p#*/}" go vet ./... || exit; done

# Build an archive per platform into dist/; `just dist linux/amd64` builds one
dist *only=platforms: build
    #!/usr/bin/env bash
    set -euo pipefail
    version=$(bin/parecode --version | sed -E 's/^parecode ([^+]*).*/\1/')
    rm -rf dist
    for platform in {{ only }}; do
        name="parecode_${version}_${platform/\//_}"
        GOOS="${platform%/*}" GOARCH="${platform#*/}" go build -trimpath -ldflags='-s -w' -o "dist/$name/" ./cmd/...
        cp -R README.md LICENSE docs "dist/$name/"
        tar -czf "dist/$name.tar.gz" -C dist "$name"
        rm -r "dist/$name"
    done
    cd dist && shasum -a 256 -- *.tar.gz > SHA256SUMS

cp -R "$(go mod download -json github.com/oasdiff/oasdiff@v1.39.0 | sed -n 's/.*"Dir": "\(.*\)",/\1/p')/." .
chmod -R u+w .
go mod download
rm -r logo docs/demo.svg
printf '%s\n' 'Build with `go build ./...`; the documentation is in docs/README.md.' 'Test a package with `go test ./PACKAGE`.' > README.md

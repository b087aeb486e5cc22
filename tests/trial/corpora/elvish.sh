cp -R "$(go mod download -json src.elv.sh@v0.21.0 | sed -n 's/.*"Dir": "\(.*\)",/\1/p')/." .
chmod -R u+w .
rm -r branding
go mod download
printf '\n## Testing\n\nRun the tests with `go test ./...`, and Elvish code with `go run ./cmd/elvish -c CODE`.\n' >> README.md

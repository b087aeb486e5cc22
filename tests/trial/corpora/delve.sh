cp -R "$(go mod download -json github.com/go-delve/delve@v1.27.2 | sed -n 's/.*"Dir": "\(.*\)",/\1/p')/." .
chmod -R u+w .
# CLAUDE.md would give instructions to only one agent.
rm -r CLAUDE.md assets pkg/dwarf/line/_testdata
sed -i '/^func TestGrafana(/a \\tt.Skip("_testdata/debug.grafana.debug.gz is not included")' pkg/dwarf/line/state_machine_test.go
cat >> README.md <<'END'

Check with `go vet ./...`, and run selected tests with, for example, `go test ./pkg/terminal -run TestOnPrefix`.
The full test suite takes many minutes, and some of its tests need cgo or network access.
END
go mod download

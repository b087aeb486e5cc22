cp -R "$(go mod download -json carvel.dev/ytt@v0.52.0 | sed -n 's/.*"Dir": "\(.*\)",/\1/p')/." .
chmod -R u+w .
# Module archives do not preserve the executable bit.
chmod +x test/e2e/assets/*.sh
go mod edit -go=1.27
go mod download
# go vet rejects unkeyed struct literals and struct tags without a key.
grep -rlE 'orderedmap\.Conversion\{|yamlmeta\.WrappedFilePositionPrinter\{' --include='*.go' . | xargs sed -i -E \
  -e '/Conversion\{Object:/! s/orderedmap\.Conversion\{/&Object: /' \
  -e '/WrappedFilePositionPrinter\{Printer:/! s/yamlmeta\.WrappedFilePositionPrinter\{/&Printer: /'
sed -i -E '/^\t+return /! s/^(\t+[A-Za-z][A-Za-z0-9]* +[][*A-Za-z0-9_.{}, ]*)("[-_,a-z0-9]+")$/\1`yaml:\2`/' pkg/yamlmeta/internal/yaml.v2/{de,en}code_test.go
sed -i -E 's/\} ("[a-z]*,[a-z,]+")$/} `yaml:\1`/' pkg/yamlmeta/internal/yaml.v2/encode_test.go
cat >> README.md <<'END'

Run the unit tests with `go test ./pkg/...`.
The end-to-end tests need the binary: `go build -ldflags=-X=carvel.dev/ytt/pkg/version.Version=0.52.0 -o ytt ./cmd/ytt && go test ./test/...`.
END

cp -R "$(go mod download -json github.com/pdfcpu/pdfcpu@v0.16.4 | sed -n 's/.*"Dir": "\(.*\)",/\1/p')/." .
chmod -R u+w .
rm -r resources _scripts
# These tests read sample files that the module omits, or share helpers with tests that do.
rm -r cmd/pdfcpu/test pkg/{api,cli}/test {cmd/pdfcpu,pkg/api,pkg/cli}/*_test.go
grep -lE '"(samples|testdata)"|/(samples|testdata)' pkg/pdfcpu/*_test.go | xargs rm
rm pkg/pdfcpu/{decode_limit,ghsa_6524_w46v_6399,{resize,rotate,zoom}_error_handling,writeimage_security}_test.go
# These tests exercise the HTTP clients or name remote hosts.
rm {internal/netutil,pkg/pdfcpu/sign}/*_test.go pkg/pdfcpu/stamp_error_handling_test.go \
  pkg/pdfcpu/primitives/{imageBoxHTTP,offline_network}_test.go \
  pkg/pdfcpu/validate/{action_shared,link_http,offline_network,order_deterministic}_test.go
cat >> README.md <<'END'

Build with `go build ./cmd/pdfcpu` and test with `go test ./...`. This checkout has no sample PDFs.
END
go mod download

cp -R "$(go mod download -json miniflux.app/v2@v2.3.5 | sed -n 's/.*"Dir": "\(.*\)",/\1/p')/." .
chmod -R u+w .
go mod download

cp -R "$(go mod download -json github.com/rs/zerolog@v1.36.0 | sed -n 's/.*"Dir": "\(.*\)",/\1/p')/." .
chmod -R u+w .
go mod download

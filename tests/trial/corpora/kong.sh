cp -R "$(go mod download -json github.com/alecthomas/kong@v1.17.0 | sed -n 's/.*"Dir": "\(.*\)",/\1/p')/." .
chmod -R u+w .
go mod download

cp -R "$(go mod download -json github.com/spf13/cobra@v1.10.2 | sed -n 's/.*"Dir": "\(.*\)",/\1/p')/." .
chmod -R u+w .
go mod download

package change

import "testing"

func TestRetargetSymlinkKeepsTarget(t *testing.T) {
	for _, c := range []struct{ target, destination, expected string }{
		{"file", "/p/b/link", "../a/file"},
		{"./file", "/p/a/renamed", "./file"},
		{"../file", "/p/link", "file"},
		{"../file", "/p/b/link", "../file"},
		{"/etc/file", "/p/b/c/link", "/etc/file"},
		{"moved", "/p/b/link", "moved"},
		{"moved", "/p/link", "b/moved"},
		{"alias/../file", "/p/link", "a/alias/../file"},
	} {
		destinations := MapDestinations([]Change{{Operation: Move, Path: "/p/a/link", Destination: c.destination}, {Operation: Move, Path: "/p/a/moved", Destination: "/p/b/moved"}})
		if actual := RetargetSymlink("/p/a/link", c.target, destinations); actual != c.expected {
			t.Errorf("%+v: got %q", c, actual)
		}
	}
}

package codemap_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

const excludedMarker = "(withheld)"

// newCheckout indexes files. Those prefixed with "!" exist but are not listed.
func newCheckout(files string) codemap.Checkout {
	names := strings.Fields(files)
	listed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name[0] == '!' })
	checkout := codemap.NewCheckout("/home/ada/repo/api", listed)
	for _, name := range names {
		checkout.PathExists[strings.TrimPrefix(name, "!")] = true
	}
	return checkout
}

// parseFrames returns a frame for each of paths. A frame is in-app unless prefixed
// with "-".
func parseFrames(paths string) []event.Frame {
	var frames []event.Frame
	for path := range strings.FieldsSeq(paths) {
		path, foreign := strings.CutPrefix(path, "-")
		path, module, _ := strings.Cut(path, "#")
		frames = append(frames, event.Frame{Path: path, Module: module, InApp: !foreign})
	}
	return frames
}

func TestResolveFramesMatchesFirstFrame(t *testing.T) {
	for _, c := range []struct{ name, files, frames, stored, expected string }{
		{"longest suffix", "a/util.js b/util.js", "/srv/b/util.js", "", "b/util.js"},
		{"bare name", "cmd/shop/main.go", "/build/main.go", "", "cmd/shop/main.go"},
		{"whole names only", "mymain.go", "/build/main.go", "", ""},
		{"a tie names no file", "a/util.js b/util.js", "/srv/util.js", "", ""},
		{"a whole path wins a tie", "index.js routes/index.js", "/app/index.js", "", "index.js"},
		{"other frames settle a tie", "index.js b/index.js b/lib/x.js", "/app/index.js /app/lib/x.js", "", "b/index.js"},
		{"other frames refute a bare name", "lib/x.js test/gen.js", "/app/gen.js /app/lib/x.js", "", ""},
		{"run in the checkout", "main.go api/main.go", "/home/ada/repo/api/main.go", "", "main.go"},
		{"Android", "app/src/main/java/a/b/Cart.java lib/c/Cart.java", "SourceFile#a.b.Cart$1", "", "app/src/main/java/a/b/Cart.java"},
		{"Android, a Kotlin class", "app/a/b/Cart.kt", "SourceFile#a.b.Cart", "", "app/a/b/Cart.kt"},
		{"Android, a Kotlin file", "app/a/b/Cart.kt", "SourceFile#a.b.CartKt", "", "app/a/b/Cart.kt"},
		{"Flutter", "lib/main.dart example/main.dart", "package:shop/main.dart", "", "lib/main.dart"},
		{"Flutter, several packages", "shop/lib/a/b.dart admin/lib/a/b.dart", "package:shop/a/b.dart", "", "shop/lib/a/b.dart"},
		{"Windows", "src/app.py", `C:\Users\ada\src\app.py`, "", "src/app.py"},
		{"file URL", "my+app/é.mjs", "file:///srv/my+app/%C3%A9.mjs", "", "my+app/é.mjs"},
		{"web URL", "static/app.js", "https://shop.example/static/app.js?v=3", "", "static/app.js"},
		{"bundler URL", "src/cart.ts", "webpack://shop/./src/cart.ts", "", "src/cart.ts"},
		{"JVM class", "src/com/a/Main.java src/com/b/Main.java", "Main.java#com.b.Main", "", "src/com/b/Main.java"},
		{"two classes of one name", "src/com/a/Main.java src/com/b/Main.java", "Main.java#com.b.Main Main.java#com.a.Main", "", "src/com/b/Main.java"},
		{"unflagged JVM class", "src/com/a/Main.java", "-Main.java#com.a.Main$1", "", "src/com/a/Main.java"},
		{"Windows long path", "src/App.cs", `\\?\C:\src\App.cs`, "", "src/App.cs"},
		{"drive in either case", "a/x.cs b/x.cs", `c:\app\x.cs`, `C:\app=b`, "b/x.cs"},
		{"dev server's query", "src/App.vue", "/src/App.vue?t=17", "", "src/App.vue"},
		{"Next.js", "src/app/[id]/page.tsx", "webpack-internal:///(rsc)/./src/app/[id]/page.tsx", "", "src/app/[id]/page.tsx"},
		{"trimpath", "svc/main.go", "-example.com/shop/main.go -net/http/server.go", "", "svc/main.go"},
		{"wrongly flagged as foreign", "cart/cart.go", "-/srv/cart/cart.go /srv/x.go", "", "cart/cart.go"},

		{"installed package", "app.py flask/x.py", "-/usr/lib/python3.12/site-packages/flask/app.py", "", ""},
		{"our own installed package", "src/billing/rates.py", "-/venv/site-packages/billing/rates.py", "", "src/billing/rates.py"},
		{"Python's library", "shop/http/server.py", "-/usr/lib/python3.12/http/server.py", "", ""},
		{"Go's library", "http/server.go", "-/usr/local/go/src/net/http/server.go", "", ""},
		{"Go's library under trimpath", "server.go", "-net/http/server.go", "", ""},
		{"module cache flagged in-app", "client.go", "/go/pkg/mod/example.com/sdk@v1.2.0/client.go", "", ""},
		{"Spring", "src/com/a/web/Controller.java", "-Controller.java#org.spring.web.Controller", "", ""},
		{"a crate", "src/lib.rs", "-/root/.cargo/registry/src/index.crates.io-1949/tokio-1.4.0/src/lib.rs", "", ""},
		{"Rust's library", "src/panic.rs", "-/rustc/90b35a/library/std/src/panic.rs", "", ""},
		{"Ruby's library", "lib/net/http.rb", "-/usr/lib/ruby/3.2.0/net/http.rb", "", ""},
		{"Python's library on Windows", "app/json/decoder.py", `-C:\Python312\Lib\json\decoder.py`, "", ""},
		{"node_modules", "lib/index.js", "-/app/node_modules/express/lib/index.js", "", ""},
		{"node_modules that is not ignored", "node_modules/x/a.js", "-/app/node_modules/x/a.js", "/app=", ""},
		{"our directory called vendor", "shop/vendor/models.py", "/srv/shop/vendor/models.py", "", "shop/vendor/models.py"},

		{"longest prefix", "a/x.js b/x.js a/sub/x.js", "/srv/sub/x.js", "/srv=a /srv/sub/=b/", "b/x.js"},
		{"a prefix is whole names", "a/x.js b/le/x.js", "/srv/app/x.js", "/srv/ap=b /srv/app=a", "a/x.js"},
		{"a mapping decides", "x.js", "/srv/x.js", "/srv=gone", ""},
		{"an empty prefix", "a/x.js b/x.js", "x.js", "=b", "b/x.js"},
		{"an empty prefix rules nothing out", "src/x.js", "/app/src/x.js", "=src", "src/x.js"},
		{"from the top of the repository", "x.js", "/srv/x.js", "/srv=api", "x.js"},
		{"to the top", "x.js a/x.js", "/srv/a/x.js", "/srv/a=.", "x.js"},

		{"hidden file", ".env", "/srv/.env", "", excludedMarker},
		{"hidden directory", ".ci/run.sh run.sh", "/srv/.ci/run.sh", "", excludedMarker},
		{"ignored file", "!dist/index.js index.js", "/srv/dist/index.js", "", excludedMarker},
		{"ignored file, mapped", "!dist/index.js", "/srv/index.js", "/srv=dist", excludedMarker},
		{"mapping that climbs out", "../x.js", "/srv/x.js", "/srv=..", excludedMarker},
		{"path that climbs out", "../secret.txt", "/srv/../../secret.txt", "/srv=", ""},
		{"relative path that climbs out", "../secret.txt", "../secret.txt", "=", excludedMarker},
		{"hidden directory that is not here", "x.js", "/srv/.keys/load.js", "", excludedMarker},
		{"env file", "deploy/prod.env", "/srv/deploy/prod.env", "", excludedMarker},
		{"listed outside", "/etc/passwd", "/etc/passwd", "", ""},
		{"deployed below a hidden directory", "lib/x.js", "/home/app/.local/lib/x.js", "", "lib/x.js"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var stored []issue.Mapping
			for rule := range strings.FieldsSeq(c.stored) {
				from, to, _ := strings.Cut(rule, "=")
				stored = append(stored, issue.Mapping{StackRoot: from, SourceRoot: to})
			}
			stack := parseFrames(c.frames)
			match := newCheckout(c.files).ResolveFrames(stack, stored)[codemap.NormalizeFramePath(stack[0])]
			actual := match.File
			if match.Excluded {
				actual += excludedMarker
			}
			if actual != c.expected {
				t.Errorf("got %q, expected %q (%+v)", actual, c.expected, match)
			}
		})
	}
}

func TestSuggestMappingsPreservesMatches(t *testing.T) {
	c := newCheckout("svc/app.js svc/lib/a.js shared/b.js")
	e := event.Event{Stack: parseFrames("/srv/lib/a.js /srv/app.js /opt/shared/b.js -/srv/node_modules/x/app.js")}
	actual := c.SuggestMappings([]event.Event{e}, nil)
	expected := []issue.Mapping{{StackRoot: "/opt/"}, {StackRoot: "/srv/", SourceRoot: "svc/"}}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Fatal(diff)
	}
	before := c.ResolveFrames(e.Stack, nil)
	for path, match := range c.ResolveFrames(e.Stack, actual) {
		if match.File != before[path].File {
			t.Errorf("%s went from %q to %q", path, before[path].File, match.File)
		}
	}
	if again := c.SuggestMappings([]event.Event{e}, actual); len(again) > 0 {
		t.Errorf("suggested %v again", again)
	}
}

func TestParseMappingRejectsIneligibleSourceRoot(t *testing.T) {
	for root, ok := range map[string]bool{"": true, ".": true, "./src/": true, `src\app`: true, "..": false, "a/../..": false, "/etc": false, ".git": false, `C:\src`: false} {
		if _, err := codemap.ParseMapping("/srv", root); (err == nil) != ok {
			t.Errorf("%q: %v", root, err)
		}
	}
}

func FuzzResolveFramesReturnsOnlyListedFiles(f *testing.F) {
	f.Add("/srv/../.env", "/srv", "..", true)
	f.Add(`file:///C:/app\node_modules/@a/b/x.js?`, "", "", false)
	f.Add("", "/", "/", true)
	c := newCheckout("x.js a/x.js a/b/x.go .env a/.b/x.js ../x.js /x.js !dist/x.js")
	f.Fuzz(func(t *testing.T, path, from, to string, inApp bool) {
		stack := []event.Frame{{Path: path, Module: to, InApp: inApp}}
		codemap.GetPackageName(stack[0])
		for _, stored := range [][]issue.Mapping{nil, {{StackRoot: from, SourceRoot: to}}} {
			if file := c.ResolveFrames(stack, stored)[codemap.NormalizeFramePath(stack[0])].File; !slices.Contains([]string{"", "x.js", "a/x.js", "a/b/x.go"}, file) {
				t.Errorf("%q led to %q", path, file)
			}
		}
	})
}

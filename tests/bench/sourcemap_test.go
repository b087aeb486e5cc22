package bench

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/parecode/parecode/tests/harness"
)

// BenchmarkIngestWithSourceMap posts events whose 10 frames are spread over a minified
// script with an uploaded source map of 10 MB.
func BenchmarkIngestWithSourceMap(b *testing.B) {
	const eventCount, functionCount, frameCount = 20_000, 44_000, 10
	var source strings.Builder
	for n := range functionCount {
		fmt.Fprintf(&source, "export function price%d(order: Order) {\n  const cents = order.cents * %[1]d;\n  return cents - order.coupon.percent;\n}\n", n)
	}
	built := api.Transform(source.String(), api.TransformOptions{
		Loader: api.LoaderTS, Sourcefile: "src/price.ts", Sourcemap: api.SourceMapExternal, Format: api.FormatESModule, MinifyWhitespace: true, MinifyIdentifiers: true,
	})
	user := harness.NewUser(b, nil)
	server := user.StartTrackerServer(b, "--max-rate", "0")
	response := server.ConnectWebAPI(b, "shop").UploadArchive(b, "shop", harness.BuildArchive(b, map[string]string{
		"manifest.json": `{"files":{"js":{"url":"~/app.js","type":"source","headers":{"debug-id":"d1"}},"map":{"url":"~/app.js.map","type":"source_map"}}}`,
		"js":            string(built.Code), "map": string(built.Map),
	}))
	bodies := make([][]byte, eventCount)
	for n := range bodies {
		frames := make([]map[string]any, frameCount)
		for i := range frames {
			frames[i] = map[string]any{"filename": "https://shop.example/app.js", "function": "t", "lineno": 1, "colno": 50 + 9973*(n%200) + 7919*i, "in_app": true}
		}
		encodedFrames, _ := json.Marshal(frames)
		bodies[n] = fmt.Appendf(nil, "{}\n"+`{"type":"event"}`+"\n"+`{"platform":"javascript","exception":[{"type":"TypeError","stacktrace":{"frames":%s}}],`+
			`"debug_meta":{"images":[{"type":"sourcemap","code_file":"https://shop.example/app.js","debug_id":"d1"}]}}`, encodedFrames)
	}
	measureIngestion(b, server, "", bodies)
	if bundle := user.MustRun(b, "parsemend", "context", "shop-1"); !strings.Contains(bundle, "src/price.ts:") {
		b.Fatal(response, bundle)
	}
	b.ReportMetric(float64(len(built.Map))/1e6, "map-MB")
}

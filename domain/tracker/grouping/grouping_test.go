package grouping_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
)

func newMessageEvent(message string) event.Event { return event.Event{Message: message} }

func newExceptionEvent(kind, value string, frames ...event.Frame) event.Event {
	return event.Event{Exceptions: []event.Exception{{Type: kind, Value: value, Frames: frames}}}
}

func newInAppFrame(path, function, code string) event.Frame {
	return event.Frame{Path: path, Function: function, Code: code, InApp: true}
}

func newGoEvent(value string, frames ...event.Frame) event.Event {
	e := newExceptionEvent("*errors.errorString", value, frames...)
	e.Platform = "go"
	return e
}

func newBrowserEvent(value string, functions ...string) event.Event {
	e := newExceptionEvent("TypeError", value)
	e.Platform = "javascript"
	for _, function := range functions {
		e.Exceptions[0].Frames = append(e.Exceptions[0].Frames, newInAppFrame("https://shop.example/assets/index-B4x9KqLm.js", function, ""))
	}
	return e
}

func TestComputeKeyIgnoresEveryBuildHash(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, format := range []string{"index-%[1]s.js", "%[1]s.js", "main.%[2]x.chunk.js", "412-%[2]x.js"} {
		keys := map[string]bool{}
		for range 1000 {
			var hash [6]byte
			_, _ = random.Read(hash[:]) // It never fails.
			name := fmt.Sprintf(format, base64.URLEncoding.EncodeToString(hash[:]), hash)
			keys[grouping.ComputeKey(newExceptionEvent("E", "", newInAppFrame("https://shop.example/"+name, "pay", "")))] = true
		}
		if len(keys) != 1 {
			t.Errorf("%s: %d keys", format, len(keys))
		}
	}
}

func FuzzComputeKey(f *testing.F) {
	f.Add(`{"code":'a@b.c' 1.5s "x`, "async a.b [as c]")
	f.Fuzz(func(t *testing.T, message, function string) {
		if key := grouping.ComputeKey(newBrowserEvent(message, function)); len(key) != 32 {
			t.Error(key)
		}
	})
}

func withFingerprint(e event.Event, fingerprint ...string) event.Event {
	e.Fingerprint = fingerprint
	return e
}

func withCause(outer, cause event.Event) event.Event {
	outer.Exceptions = append(outer.Exceptions, cause.Exceptions...)
	return outer
}

var (
	rateFrame    = newInAppFrame("/srv/app/rates.py", "rate_for", "return RATES[currency]")
	reportFrame  = newInAppFrame("/srv/app/main.go", "report", "")
	libraryFrame = event.Frame{Path: "/usr/lib/flask/app.py", Function: "dispatch"}
)

func TestComputeKeyIsEqualForSameCause(t *testing.T) {
	moved := event.Frame{Path: `C:\releases\42\rates.py`, Function: "rate_for", Code: "\treturn RATES[currency]", Line: 90, InApp: true}
	java := func(module string) event.Frame { return event.Frame{Module: module, Function: "apply", InApp: true} }
	for name, pair := range map[string][2]event.Event{
		"another value":             {newExceptionEvent("KeyError", "'CHF'", rateFrame), newExceptionEvent("KeyError", "'JPY'", rateFrame)},
		"another value, no lines":   {newExceptionEvent("NotFound", "ada is gone", java("shop.Cart")), newExceptionEvent("NotFound", "bob is gone", java("shop.Cart"))},
		"moved and indented":        {newExceptionEvent("KeyError", "", rateFrame), newExceptionEvent("KeyError", "", moved)},
		"other library frames":      {newExceptionEvent("KeyError", "", rateFrame), newExceptionEvent("KeyError", "", libraryFrame, rateFrame, libraryFrame)},
		"deeper recursion":          {newExceptionEvent("RecursionError", "", rateFrame, rateFrame), newExceptionEvent("RecursionError", "", rateFrame, rateFrame, rateFrame)},
		"a new bundle":              {newExceptionEvent("E", "", newInAppFrame("/app.3f9a1c7e.js?v=1", "f", "")), newExceptionEvent("E", "", newInAppFrame("/app.77aa01bc.js?v=2", "f", ""))},
		"a new Vite bundle":         {newExceptionEvent("E", "", newInAppFrame("/index-B4x9KqLm.js", "f", "")), newExceptionEvent("E", "", newInAppFrame("/index-Zz01pQrs.js", "f", ""))},
		"a minified line":           {newExceptionEvent("E", "", newInAppFrame("a.js", "f", strings.Repeat("a;", 70))), newExceptionEvent("E", "", newInAppFrame("a.js", "f", strings.Repeat("b;", 70)))},
		"a generated class":         {newExceptionEvent("E", "", java("Cart$$Lambda$812/0x0008")), newExceptionEvent("E", "", java("Cart$$Lambda$977/0x00f1"))},
		"hot reflection":            {newExceptionEvent("E", "", java("sun.reflect.NativeMethodAccessorImpl")), newExceptionEvent("E", "", java("sun.reflect.GeneratedMethodAccessor42"))},
		"a compiled template":       {newExceptionEvent("E", "", newInAppFrame("a.erb", "_a_erb__4411_700", "")), newExceptionEvent("E", "", newInAppFrame("a.erb", "_a_erb__9023_820", ""))},
		"Go, other details":         {newGoEvent("reserve MUG-7: out of stock", reportFrame), newGoEvent("reserve CUP-12: out of stock", reportFrame)},
		"Go, a quoted value":        {newGoEvent(`Get "http://a/b": EOF`, reportFrame), newGoEvent(`Get "http://c": EOF`, reportFrame)},
		"a coupon code":             {newMessageEvent("coupon code SAVE20 for 3 items"), newMessageEvent("coupon code XMAS5 for 404 items")},
		"an ID before a word":       {newMessageEvent("user 404 not found"), newMessageEvent("user 7 not found")},
		"a count":                   {newMessageEvent("got 120 rows"), newMessageEvent("got 404 rows")},
		"an ID without digits":      {newMessageEvent("no cus_NffrFeUfNVHib in “gold”"), newMessageEvent("no cus_9s6XKzkNRiz8i3 in “silver”")},
		"a masked value":            {newMessageEvent("no user [Filtered]"), newMessageEvent("no user 17")},
		"a JDK proxy":               {newExceptionEvent("E", "", java("shop.Cart"), java("jdk.proxy2.$Proxy118")), newExceptionEvent("E", "", java("shop.Cart"), java("jdk.proxy3.$Proxy9"))},
		"an anonymous class":        {newExceptionEvent("E", "", java("shop.Cart$1")), newExceptionEvent("E", "", java("shop.Cart$2"))},
		"minified names":            {newBrowserEvent("t.items.map is not a function", "Xe"), newBrowserEvent("$e.items.map is not a function", "ot")},
		"V8 and Firefox":            {newBrowserEvent("a", "async Object.pay [as run]"), newBrowserEvent("b", "promise callback*init/pay<")},
		"V8 and Safari":             {newBrowserEvent("Cannot read properties of null (reading 'id')", "?"), newBrowserEvent("null is not an object (evaluating 'e.user.id')", "global code")},
		"Go, a new SDK":             {newGoEvent("x", reportFrame, newInAppFrame("/go/pkg/mod/sdk@v1/a.go", "f", "")), newGoEvent("x", reportFrame, newInAppFrame("/go/pkg/mod/sdk@v2/b.go", "g", ""))},
		"no stack, another id":      {newExceptionEvent("Timeout", "order 7 timed out"), newExceptionEvent("Timeout", "order 10422 timed out")},
		"numbers and durations":     {newMessageEvent("cart 88 took 1.5s"), newMessageEvent("cart 1042 took 900ms")},
		"a UUID and an address":     {newMessageEvent("550e8400-e29b-abcd-a716-44665544 at 10.0.0.1:80"), newMessageEvent("abcdefab-0000-41d4-a716-00000000 at 10.9.8.77:443")},
		"IPv6 addresses":            {newMessageEvent("no route to 2001:db8::abcd: down"), newMessageEvent("no route to 2a00:0:face:b00c:0:0:a:1: down")},
		"IPv6 and IPv4 with a port": {newMessageEvent("dial tcp [fe80::a%eth0]:80: refused"), newMessageEvent("dial tcp 10.0.0.1:443: refused")},
		"IPv6 without brackets":     {newMessageEvent("refused by ::1:54321."), newMessageEvent("refused by ::ffff:10.0.0.1:80.")},
		"MAC addresses":             {newMessageEvent("lost aa:bb:0c:1d:ee:ff"), newMessageEvent("lost 00:1a:cc:dd:e4:f5")},
		"an email":                  {newMessageEvent("no user ada@a.example"), newMessageEvent("no user bob@b.example")},
		"a template":                {{Message: "hi ada", Template: "hi %s"}, {Message: "hi bob", Template: "hi %s"}},
		"a fingerprint":             {withFingerprint(newMessageEvent("a"), "supplier"), withFingerprint(newExceptionEvent("KeyError", "", rateFrame), "supplier")},
		"the default fingerprint":   {withFingerprint(newMessageEvent("a"), "{{ default }}"), newMessageEvent("a")},
	} {
		if grouping.ComputeKey(pair[0]) != grouping.ComputeKey(pair[1]) {
			t.Errorf("%s: split in two", name)
		}
	}
}

func TestComputeKeyDiffersForDifferentCauses(t *testing.T) {
	for name, pair := range map[string][2]event.Event{
		"scoped names of hexadecimal letters": {newMessageEvent("DB::add failed"), newMessageEvent("Feed::add failed")},
		"type":                                {newExceptionEvent("KeyError", "", rateFrame), newExceptionEvent("TypeError", "", rateFrame)},
		"line of source":                      {newExceptionEvent("KeyError", "", rateFrame), newExceptionEvent("KeyError", "", newInAppFrame(rateFrame.Path, rateFrame.Function, "return FEES[currency]"))},
		"function":                            {newExceptionEvent("E", "", newInAppFrame("a.js", "base64Encode", "")), newExceptionEvent("E", "", newInAppFrame("a.js", "base64Decode", ""))},
		"file":                                {newExceptionEvent("E", "", newInAppFrame("step1.py", "run", "")), newExceptionEvent("E", "", newInAppFrame("step2.py", "run", ""))},
		"caller":                              {newExceptionEvent("E", "", rateFrame, newInAppFrame("a.py", "quote", "")), newExceptionEvent("E", "", rateFrame, newInAppFrame("a.py", "refund", ""))},
		"root cause":                          {withCause(newExceptionEvent("E", "", rateFrame), newExceptionEvent("IOError", "")), withCause(newExceptionEvent("E", "", rateFrame), newExceptionEvent("Timeout", ""))},
		"library frames alone":                {newExceptionEvent("E", "", libraryFrame), newExceptionEvent("E", "", event.Frame{Path: "db.py", Function: "query"})},
		"Go, one reporter":                    {newGoEvent("load zones: EOF", reportFrame), newGoEvent("charge card: EOF", reportFrame)},
		"no stack, other words":               {newExceptionEvent("Error", "disk full"), newExceptionEvent("Error", "disk missing")},
		"Go, one first word":                  {newGoEvent("failed to load user", reportFrame), newGoEvent("failed to charge card", reportFrame)},
		"property name":                       {newBrowserEvent("Cannot read properties of null (reading 'id')", "e"), newBrowserEvent("Cannot read properties of null (reading 'x')", "e")},
		"a named dispatcher":                  {newBrowserEvent("t.a is not a function", "e", "Timeout._onTimeout"), newBrowserEvent("t.b is not a function", "e", "Timeout._onTimeout")},
		"status and reason":                   {newMessageEvent("GET /a: 404 Not Found"), newMessageEvent("GET /a: 410 Not Found")},
		"a final status":                      {newMessageEvent("upstream: 404"), newMessageEvent("upstream: 503")},
		"database code":                       {newMessageEvent("failed: ORA-00942"), newMessageEvent("failed: ORA-01017")},
		"SQLSTATE":                            {newMessageEvent("failed (SQLSTATE 23505)"), newMessageEvent("failed (SQLSTATE 42P01)")},
		"a quoted code":                       {newMessageEvent(`{"error":"invalid_grant"}`), newMessageEvent(`{"error":"invalid_scope"}`)},
		"an exit code":                        {newMessageEvent("exited with code 137"), newMessageEvent("exited with code 1")},
		"status code":                         {newMessageEvent("inventory answered 500"), newMessageEvent("inventory answered 404")},
		"dotted names":                        {newMessageEvent("billing.v2.Charge failed"), newMessageEvent("users.v2.Login failed")},
		"words without spaces":                {newMessageEvent("订单1042不存在"), newMessageEvent("用户1042已锁定")},
		"message and exception":               {newMessageEvent("boom"), newExceptionEvent("", "boom")},
		"fingerprint":                         {withFingerprint(newMessageEvent("a"), "x"), withFingerprint(newMessageEvent("a"), "y")},
		"fingerprint's parts":                 {withFingerprint(newMessageEvent("a"), "ab", "c"), withFingerprint(newMessageEvent("a"), "a", "bc")},
		"a refined default":                   {withFingerprint(newMessageEvent("a"), "{{default}}", "eu"), withFingerprint(newMessageEvent("b"), "{{default}}", "eu")},
		"a variable":                          {withFingerprint(newExceptionEvent("A", ""), "{{ error.type }}"), withFingerprint(newExceptionEvent("B", ""), "{{ error.type }}")},
	} {
		if grouping.ComputeKey(pair[0]) == grouping.ComputeKey(pair[1]) {
			t.Errorf("%s: joined", name)
		}
	}
}

func TestFormatCulpritUsesInnermostInAppFrame(t *testing.T) {
	for expected, e := range map[string]event.Event{
		"rate_for (rates.py)": newExceptionEvent("E", "", libraryFrame, rateFrame, reportFrame),
		"dispatch (app.py)":   newExceptionEvent("E", "", libraryFrame),
		"POST /checkout":      {Transaction: "POST /checkout"},
	} {
		if actual := grouping.FormatCulprit(e); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

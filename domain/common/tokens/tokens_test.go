package tokens_test

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/common/tokens"
	"github.com/parecode/parecode/tests/harness"
)

// readNumberedLines returns file with line numbers, in the format of search and
// expand.
func readNumberedLines(t testing.TB, file string) string {
	t.Helper()
	body, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var b strings.Builder
	for i, line := range strings.Split(string(body), "\n") {
		fmt.Fprintf(&b, "%d:%s\n", i+1, line)
	}
	return b.String()
}

func TestEstimateIsWithinAFewPercentOfO200k(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	noise := make([]byte, 900)
	_, _ = random.Read(noise)
	generateText := func(first rune, count int) string {
		var b strings.Builder
		for range 500 {
			b.WriteRune(first + rune(rand.New(random).IntN(count)))
		}
		return b.String()
	}
	for name, text := range map[string]string{
		"long reply":  readNumberedLines(t, "pieces.go"),
		"short reply": "7 matches in 3 files ~150t\nstore/cache.go\n@Cache.evict 88-121\n88:func (c *Cache) evict(now time.Time) int {\n",
		"CRLF":        "1:using System;\r\n2:\r\n3:    public sealed class HTTPRequestQueue\r\n4:    {\r\n",
		"prose":       "It's a budget, and they'll keep to it: what doesn't fit is counted, never dropped in silence.",
		"JSON":        `{"name":"left-pad","version":"1.3.0","sizes":[1024,65536,0.125e-9],"private":false}`,
		"minified":    `!function(e,t){"use strict";var n=e.x||{};for(var r in t)n[r]=t[r]>>>0;return n}(this,{a:1,b:2});`,
		"paths":       "src/cmd/vendor/golang.org/x/sys/unix/zsysnum_linux_mips64le.go\napp/[id]/_layout.tsx\n",
		"base64":      base64.StdEncoding.EncodeToString(noise),
		"hex":         hex.EncodeToString(noise),
		"Chinese":     "缓存已满时，最久未使用的条目会被移除，然后写入新的值。",
		"Japanese":    "キャッシュが一杯になると、最も古い項目が削除されます。",
		"Korean":      "캐시가 가득 차면 가장 오래된 항목이 삭제됩니다.",
		"Russian":     "Когда кэш заполнен, самая старая запись удаляется.",
		"Arabic":      "عندما تمتلئ الذاكرة المؤقتة يُحذف أقدم عنصر.",
		"Hindi":       "कैश भर जाने पर सबसे पुरानी प्रविष्टि हटा दी जाती है।",
		"Thai":        "เมื่อแคชเต็ม รายการที่เก่าที่สุดจะถูกลบออก",
		"letters":     generateText('a', 26),
		"punctuation": generateText('!', 15),
		"digits":      generateText('0', 10),
		"rare hanzi":  generateText(0x4E00, 20000),
		"cuneiform":   generateText(0x12000, 800),
		"emoji":       generateText(0x1F400, 500),
		"one letter":  strings.Repeat("z", 1000),
	} {
		sum := 0
		for line := range strings.Lines(text) {
			sum += tokens.Estimate(line)
		}
		expected := float64(harness.CountTokens(t, text))
		for _, actual := range []int{tokens.Estimate(text), sum} {
			if ratio := float64(actual) / expected; ratio < 0.97 || ratio > 1.05 {
				t.Errorf("%s: estimated %d tokens, o200k has %.0f", name, actual, expected)
			}
		}
	}
}

func TestEstimateDoesNotAllocate(t *testing.T) {
	text := readNumberedLines(t, "tokens_test.go")
	if n := testing.AllocsPerRun(3, func() { tokens.Estimate(text) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzEstimateIsNeverFarTooLow(f *testing.F) {
	for _, seed := range []string{"", "12:\tif err != nil {\r\n", "\xff\xfe", " \u00a0 x", "DON'T", strings.Repeat("é", 70)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		actual := tokens.Estimate(s)
		if actual > len(s) || (actual == 0 && s != "") {
			t.Fatalf("%d tokens in %d bytes", actual, len(s))
		}
		if utf8.ValidString(s) && len(s) < 2000 {
			if expected := harness.CountTokens(t, s); float64(actual+3) < 0.85*float64(expected) {
				t.Errorf("estimated %d tokens, o200k has %d", actual, expected)
			}
		}
	})
}

func BenchmarkEstimate(b *testing.B) {
	text := readNumberedLines(b, "pieces.go")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		tokens.Estimate(text)
	}
}

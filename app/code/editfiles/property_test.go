package editfiles_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/parecode/parecode/domain/common/text"
	_ "github.com/parecode/parecode/tests/seeded"
)

type jsonObject = map[string]any

func formatArguments(edits []jsonObject, dryRun bool) string {
	raw, _ := json.Marshal(jsonObject{"edits": edits, "dryRun": dryRun})
	return string(raw)
}

// generateText generates text from fragments that have caused bugs in other edit tools.
func generateText(maxPieces int, extraPieces ...string) *rapid.Generator[string] {
	pieces := append([]string{"a", "b ", "\t", "\n", "\n", "x\n", "\r\n", "\r", "$1", "\\", "-- ", "++", "@@"}, extraPieces...)
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, maxPieces), func(s []string) string { return strings.Join(s, "") })
}

// drawFile returns an encoding, and a generator of text that it can encode.
func drawFile(t *rapid.T) (text.Encoding, *rapid.Generator[string]) {
	encoding := rapid.SampledFrom([]text.Encoding{text.NoBOM, text.NoBOM, text.UTF8BOM, text.UTF16LE, text.UTF16BE}).Draw(t, "encoding")
	if encoding == text.NoBOM {
		return encoding, generateText(30, "é", "\xe9")
	}
	return encoding, generateText(30, "é", "😀", "\u0a0a")
}

func TestEditFilesPreservesBytesOutsideMatch(t *testing.T) {
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		encoding, filler := drawFile(t)
		above := filler.Draw(t, "above") + "|"
		below := "|" + filler.Draw(t, "below")
		inFile := rapid.SampledFrom([]string{"<\n>", "<\r\n>", "< \n\t\t>"}).Draw(t, "inFile")
		newString := generateText(8).Draw(t, "newString") + "!"
		p := newFixture(t, parent, fileTree{"f": string(encoding.Encode([]byte(above + inFile + below)))})
		_, err := p.callEdit(formatArguments([]jsonObject{{"file": "f", "oldString": "<\n>", "newString": newString}}, false))
		requireNoError(t, err)

		body, stored := text.Decode([]byte(p.readTree(t)["f"]))
		middle, aboveKept := strings.CutPrefix(string(body), above)
		middle, belowKept := strings.CutSuffix(middle, below)
		if stored != encoding || !aboveKept || !belowKept || !cmp.Equal(strings.Fields(middle), strings.Fields(newString)) {
			t.Fatalf("got %q in encoding %d", body, stored)
		}
	})
}

// drawEdits returns a file's bytes and edits of its text.
func drawEdits(t *rapid.T, name string) (raw string, edits []jsonObject) {
	encoding, filler := drawFile(t)
	var body string
	for i := range rapid.IntRange(0, 4).Draw(t, "edits") {
		marker := fmt.Sprintf("<%d>", i)
		old := marker
		e := jsonObject{"file": name}
		body += filler.Draw(t, "filler")
		switch rapid.IntRange(0, 3).Draw(t, "kind") {
		case 0:
			body += "\n"
			e["insertAfter"] = strings.Count(body, "\n") + 1
			e["expect"] = marker
			e["content"] = generateText(6).Draw(t, "content") + "!"
		case 1:
			body += "\n"
			e["replaceLines"] = strings.Count(body, "\n") + 1
			e["expect"] = marker
			e["content"] = generateText(6).Draw(t, "content")
		default:
			old += generateText(12).Draw(t, "old") + "."
			e["oldString"] = old
			e["newString"] = generateText(12).Draw(t, "new")
		}
		body += old
		if e["expect"] != nil || rapid.Bool().Draw(t, "ends") {
			body += "\n"
		}
		edits = append(edits, e)
	}
	if rapid.Bool().Draw(t, "no final newline") {
		body = strings.TrimSuffix(body, "\n")
	} else {
		body += filler.Draw(t, "filler")
	}
	return string(encoding.Encode([]byte(body))), edits
}

func TestDryRunDiffAppliesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	parent := t.TempDir()
	names := rapid.SampledFrom([]string{"f", "d/f", "a b", "é", "q\"\\", "t\tb", "n\nl", "-x", " b/y "})
	rapid.Check(t, func(t *rapid.T) {
		files := fileTree{"link": "-> real", "real": "x\n"}
		edits := []jsonObject{{"file": "link", "oldString": "x", "newString": "y"}}
		if rapid.Bool().Draw(t, "through a linked directory") {
			files["alias"] = "-> dir"
			files["dir/old"] = "x\n"
			edits = append(edits, jsonObject{"file": "alias/old", "moveTo": "alias/new"})
		}
		if rapid.Bool().Draw(t, "unlink") {
			edits = append(edits, jsonObject{"file": "link", "delete": true})
		}
		for _, name := range rapid.SliceOfNDistinct(names, 1, 4, rapid.ID).Draw(t, "names") {
			raw, inFile := drawEdits(t, name)
			files[name] = raw
			switch rapid.IntRange(0, 5).Draw(t, "operation") {
			case 0:
				delete(files, name)
				edits = append(edits, jsonObject{"file": name, "create": generateText(6, "é").Draw(t, "create")})
			case 1:
				files[name] += generateText(2, "\x00").Draw(t, "binary")
				edits = append(edits, jsonObject{"file": name, "delete": true})
			case 2:
				edits = append(edits, jsonObject{"file": name, "moveTo": "new/" + name})
				fallthrough
			default:
				edits = append(edits, inFile...)
			}
		}
		edited := newFixture(t, parent, files)
		patched := newFixture(t, parent, files)
		_, err := edited.callEdit(formatArguments(edits, false))
		requireNoError(t, err)
		dryRun, err := patched.callEdit(formatArguments(edits, true))
		requireNoError(t, err)

		git := exec.Command("git", "apply", "--whitespace=nowarn")
		git.Dir = patched.root
		git.Stdin = strings.NewReader(dryRun.RenderText())
		git.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CEILING_DIRECTORIES=" + parent}
		if out, err := git.CombinedOutput(); err != nil || len(out) > 0 {
			t.Fatalf("%v: %s\n%q", err, out, dryRun.Diff)
		}
		if diff := cmp.Diff(edited.readTree(t), patched.readTree(t)); diff != "" {
			t.Fatalf("%s\n%q", diff, dryRun.Diff)
		}
	})
}

package main

import (
	"slices"
	"strings"
	"testing"
)

func TestPriceTranscriptChargesTurnsContextAndOutput(t *testing.T) {
	countBytes := func(text string) float64 { return float64(len(text)) }
	log := transcript{
		Preamble: strings.Repeat("p", 900),
		Prompt:   strings.Repeat("t", 100),
		Turns:    [][]toolCall{{{Tool: "Bash", Input: make([]byte, 96), Result: strings.Repeat("r", 900)}}},
		Answer:   strings.Repeat("a", 10),
	}
	const firstTurn, finalTurn = 1250 + 2100 + 500, 1250 + 2200 + 50
	expected := usage{turns: 2, written: 110, read: 900, cost: firstTurn + finalTurn}
	if actual := priceTranscript(log, countBytes); actual != expected {
		t.Errorf("usage is %+v, expected %+v", actual, expected)
	}
}

func TestCallNativeToolWritesEditsAndReads(t *testing.T) {
	repository := t.TempDir()
	for _, step := range []struct{ tool, input, expected string }{
		{"Write", `{"file_path":"d/a","content":"x\ny\nx\n"}`, "Wrote d/a"},
		{"Edit", `{"file_path":"d/a","old_string":"x","new_string":"z"}`, "Error: old_string has 2 matches in d/a"},
		{"Edit", `{"file_path":"d/a","old_string":"y","new_string":"z"}`, "Updated d/a"},
		{"Read", `{"file_path":"d/a","offset":2,"limit":1}`, "2\tz\n"},
		{"ParecodeSearch", `{}`, `Error: no tool is named "ParecodeSearch"`},
	} {
		if actual := callNativeTool(t.Context(), repository, toolCall{Tool: step.tool, Input: []byte(step.input)}); actual != step.expected {
			t.Errorf("%s %s gave %q, expected %q", step.tool, step.input, actual, step.expected)
		}
	}
}

func TestLoadTaskReadsEveryTask(t *testing.T) {
	for _, name := range listTaskNames() {
		loaded, err := loadTask(name)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if _, err := definitions.ReadFile("corpora/" + loaded.Corpus + ".sh"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		isKnownKind := slices.Contains([]string{"question", "bug", "feature", "refactoring"}, loaded.Kind)
		if !isKnownKind || loaded.Prompt == "" || loaded.Check == "" || loaded.Solution == "" {
			t.Errorf("%s is incomplete: %+v", name, loaded)
		}
	}
}

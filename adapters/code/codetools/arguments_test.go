package codetools

import (
	"reflect"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/expand"
	"github.com/parecode/parecode/domain/code/search"
)

// checkParsing checks that each key of equivalents parses like its value, and
// that each key of invalid gives an error that contains its value.
func checkParsing[Request any](t *testing.T, parse func([]byte) (Request, error), equivalents, invalid map[string]string) {
	t.Helper()
	for sent, canonical := range equivalents {
		actual, err := parse([]byte(sent))
		expected, expectedErr := parse([]byte(canonical))
		if err != nil || expectedErr != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s: got %+v, %v; expected %+v, %v", sent, actual, err, expected, expectedErr)
		}
	}
	for sent, expected := range invalid {
		if _, err := parse([]byte(sent)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %s", sent, err, expected)
		}
	}
}

func TestSearchAcceptsOtherToolsArguments(t *testing.T) {
	checkParsing(t, search.ParseRequest, map[string]string{
		`{"query":"a","path":"src","glob":"*.go","-n":true,"head_limit":5}`: `{"pattern":"a","paths":["src","*.go"]}`,
		`{"path":"src","glob":"api/*.go","exclude":"*_test.go"}`:            `{"paths":["src/api/*.go","!*_test.go"]}`,
		`{"pattern":"a","patterns":["a"],"type":"rust"}`:                    `{"pattern":"a","paths":"*.{rs}"}`,
		`{"pattern":"a.b(","match":"word","-i":true}`:                       `{"pattern":"(?i)\\ba\\.b\\("}`,
		`{"pattern":"a","-A":1,"-B":3,"-C":2,"max_tokens":99}`:              `{"pattern":"a","contextLines":3,"maxTokens":99}`,
		`{"pattern":0,"paths":[""],"match":"","contextLines":0,"-i":false}`: `{"pattern":"0","-C":0}`,
	}, map[string]string{
		`{"pattern":"a","query":"b"}`:   "pattern and query are the same argument",
		`{"pattern":"a","pattern":"b"}`: `"pattern" occurs twice`,
		`{"max_depth":1}`:               `unknown argument "max_depth"`,
	})
}

func TestExpandAcceptsOtherToolsArguments(t *testing.T) {
	checkParsing(t, expand.ParseRequest, map[string]string{
		`{"file_path":"a","offset":5,"limit":3}`:               `{"file":"a","startLine":5,"endLine":7}`,
		`{"path":"a","file":"","offset":0,"limit":3}`:          `{"file":"a","endLine":3}`,
		`{"path":"a","view_range":[4,-1]}`:                     `{"file":"a","start_line":4}`,
		`{"ranges":["a"],"file":"","startLine":0,"endLine":0}`: `{"ranges":"a"}`,
	}, map[string]string{
		`{"file":"a","offset":2,"startLine":3}`: "different values",
		`{"file":"a","limit":2,"endLine":3}`:    "limit ends at line 2",
	})
}

func TestEditAcceptsOtherToolsArguments(t *testing.T) {
	parse := func(raw []byte) (edit.Request, error) {
		request, err := edit.ParseRequest(raw)
		for _, e := range request.Edits {
			if malformed, ok := e.Operation.(edit.Malformed); ok {
				return request, malformed.Err
			}
		}
		return request, err
	}
	const unused = `"count":0,"replaceAll":false,"replaceLines":[],"insertAfter":0,"expect":"","create":"","delete":false,"moveTo":"","file":"a"`
	const unusedReplace = `"oldString":"","newString":"","fuzzy":"true","match":"literal",` + unused
	checkParsing(t, parse, map[string]string{
		`{"file_path":"a","old_string":"x","new_string":"","dry_run":true}`:  `{"edits":[{"file":"a","oldString":"x","newString":""}],"dryRun":true}`,
		`{"path":"a","edits":[{"delete":true},{"file":"b","delete":true}]}`:  `{"edits":[{"file":"a","delete":true},{"file":"b","delete":true}]}`,
		`{"oldString":"x","newString":"","fuzzy":false,` + unused + `}`:      `{"file":"a","oldString":"x","newString":"","fuzzy":"false"}`,
		`{"edits":[{"content":"x",` + unusedReplace + `}],"undo":""}`:        `{"file":"a","insertAfter":0,"content":"x"}`,
		`{"content":"",` + unusedReplace + `}`:                               `{"file":"a","create":""}`,
		`{"file":"a","replaceLines":1,"content":"","expect":"","create":""}`: `{"file":"a","replaceLines":1,"content":"","expect":""}`,
	}, map[string]string{
		`{"file":"a","oldString":"x","newString":"","new_string":"y"}`: "different values",
		`{"edits":[{"file":"a","file":"b","delete":true}]}`:            `"file" occurs twice`,
		`{"oldString":"","newString":"y",` + unused + `}`:              "oldString is empty",
		`{"file":"a","delete":true,"create":"x"}`:                      "cannot be combined",
	})
}

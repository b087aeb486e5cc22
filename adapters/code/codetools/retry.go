package codetools

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/tool"
	"github.com/parecode/parecode/domain/common/toolargs"
)

const (
	// A call is kept for a retry if its size is in this range. A smaller one is
	// cheaper to send again than the hint is to read.
	minRetryBytes = 600
	maxRetryBytes = 1 << 20
	maxKeptCalls  = 8
)

type (
	jsonObject = map[string]jsontext.Value
	runFunc    = func(context.Context, tool.Call) (string, error)
)

// keptCall is the arguments of a rejected call that its retry reuses.
type keptCall struct {
	edits     []jsonObject
	goimports bool
}

// retryStore keeps a server's recently rejected edit calls, so that a model sends
// only its corrections. An output token costs five times an input token.
type retryStore struct {
	mutex sync.Mutex
	// calls are indexed by the number in their id.
	calls      map[int]keptCall
	lastNumber int
}

// wrapRun adds the retry argument to run.
func (s *retryStore) wrapRun(run runFunc) runFunc {
	return func(ctx context.Context, call tool.Call) (string, error) {
		var arguments jsonObject
		if json.Unmarshal(call.Arguments, &arguments) != nil {
			return run(ctx, call) // run explains what is malformed.
		}
		if _, hasRetry := arguments["retry"]; hasRetry {
			merged, err := s.mergeRetry(arguments)
			if err != nil {
				return "", err
			}
			call.Arguments = merged
		}
		reply, err := run(ctx, call)
		if _, isRejected := errors.AsType[*edit.ValidationError](err); isRejected {
			if id, ok := s.keepCall(call.Arguments); ok {
				err = fmt.Errorf("%w\nDo not resend: send retry: %q, with edits: [{number, and only the corrected arguments}]. The rest is kept.", err, id)
			}
		}
		return reply, err
	}
}

func (s *retryStore) keepCall(rawArguments []byte) (id string, ok bool) {
	if len(rawArguments) < minRetryBytes || len(rawArguments) > maxRetryBytes {
		return "", false
	}
	var arguments struct {
		Edits []jsonObject `json:"edits"`
	}
	// A dry run is not kept, because a retry that omits dryRun would write.
	request, _ := edit.ParseRequest(rawArguments) // It parsed before it was rejected.
	if request.DryRun || json.Unmarshal(rawArguments, &arguments) != nil || arguments.Edits == nil {
		return "", false
	}
	// A correction of one edit must not change the default file of another.
	for i, kept := range arguments.Edits {
		raw, _ := json.Marshal(kept) // It was just decoded.
		if kept != nil && i < len(request.Edits) && !toolargs.EditDialect.Parse(raw).HasValue("file") {
			kept["file"], _ = json.Marshal(request.Edits[i].File)
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.calls == nil {
		s.calls = map[int]keptCall{}
	}
	s.lastNumber++
	s.calls[s.lastNumber] = keptCall{edits: arguments.Edits, goimports: request.Goimports}
	delete(s.calls, s.lastNumber-maxKeptCalls)
	return "r" + strconv.Itoa(s.lastNumber), true
}

// mergeRetry returns arguments without retry, and with the kept edits that it
// names, corrected by its own. A kept call can be retried once.
func (s *retryStore) mergeRetry(arguments jsonObject) ([]byte, error) {
	id := arguments["retry"]
	delete(arguments, "retry")
	var corrections []jsonObject
	if value := arguments["edits"]; !isUnset(value) && json.Unmarshal(value, &corrections) != nil {
		if isUnset(id) {
			return json.Marshal(arguments)
		}
		return nil, fault.Invalid.Errorf("No files changed. With retry, edits must be a list of objects")
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	// A strict client sends an empty retry with every call. Its edits correct nothing.
	var number int
	if _, err := fmt.Sscanf(string(id), `"r%d"`, &number); !isUnset(id) && (err != nil || s.calls[number].edits == nil) {
		return nil, fault.NotFound.Errorf("No files changed. retry %s names no rejected call that is still kept. Send the whole call", id)
	}
	edits, err := applyCorrections(s.calls[number].edits, corrections)
	if err != nil {
		return nil, err
	}
	if s.calls[number].goimports {
		arguments["goimports"] = jsontext.Value("true")
	}
	delete(s.calls, number)
	arguments["edits"], err = json.Marshal(edits)
	if err != nil {
		return nil, err
	}
	return json.Marshal(arguments)
}

// applyCorrections merges each correction into the edit with its 1-based number.
// One that has a file replaces that edit, and one without a number is appended.
func applyCorrections(kept, corrections []jsonObject) ([]jsonObject, error) {
	edits := slices.Clone(kept)
	for _, correction := range corrections {
		value := correction["number"]
		delete(correction, "number")
		if isUnset(value) {
			edits = append(edits, correction)
			continue
		}
		number, err := strconv.Atoi(string(value))
		if err != nil || number < 1 || number > len(kept) {
			return nil, fault.Invalid.Errorf("No files changed. number is %s, but the call that retry names has %d edits", value, len(kept))
		}
		if !isUnset(correction["file"]) {
			edits[number-1] = correction
			continue
		}
		// Strict clients fill every other argument with an empty value.
		maps.DeleteFunc(correction, func(_ string, value jsontext.Value) bool { return isUnset(value) })
		if len(correction) == 0 {
			return nil, fault.Invalid.Errorf("No files changed. The correction of edit %d has only empty values. Send that edit whole, with its file", number)
		}
		edits[number-1] = maps.Clone(edits[number-1])
		maps.Copy(edits[number-1], correction)
	}
	return edits, nil
}

// isUnset reports whether an argument is absent, null or empty.
func isUnset(value jsontext.Value) bool {
	return len(value) == 0 || value.Kind() == 'n' || toolargs.IsEmptyValue(value)
}

package usage

// Baseline is the minimum calls and tokens that the client's native tools would
// need for the same task. Where that is uncertain it does not exceed Parecode's
// own cost, so that no saving is claimed.
type Baseline struct {
	Calls  int `json:"calls"`
	Tokens int `json:"tokens"`
}

const (
	// maxShellOutputTokens is 30,000 characters at 4 per token. Above that, Claude
	// Code shows only a preview of a command's output.
	maxShellOutputTokens = 7500
	// grepLineTokens is the size of a short line of grep output.
	grepLineTokens = 8
	// confirmationTokens is a lower bound on the native Edit tool's reply to one
	// change.
	confirmationTokens = 20
)

// EstimateSearchBaseline assumes one grep -rn for all patterns, with no context
// and no subsequent Read. grepTokens is a low estimate of its output. Output above
// maxShellOutputTokens would cost a preview and an unknown number of retries, so
// the baseline is then replyTokens.
func EstimateSearchBaseline(grepTokens, matchCount, replyTokens int) Baseline {
	if max(grepTokens, matchCount*grepLineTokens) > maxShellOutputTokens {
		return Baseline{Calls: 1, Tokens: replyTokens}
	}
	return Baseline{Calls: 1, Tokens: grepTokens}
}

// EstimateReadBaseline assumes one shell command that prints exactly the lines in
// the reply, from any number of files.
func EstimateReadBaseline(replyTokens int) Baseline {
	return Baseline{Calls: 1, Tokens: replyTokens}
}

// EstimateEditBaseline assumes one native call per edit, with no preceding read:
// an Edit, or one sed for an edit of many files.
func EstimateEditBaseline(editCount int) Baseline {
	return Baseline{Calls: editCount, Tokens: editCount * confirmationTokens}
}

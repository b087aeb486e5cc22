package claude

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"path/filepath"
)

// IsTrusted reports whether state, the content of Paths.StateFile, records that
// the user accepted the trust dialog for project. Trust in an ancestor does not
// count, and malformed state trusts nothing.
func IsTrusted(state []byte, project string) bool {
	var decoded struct {
		Projects map[string]struct {
			IsTrusted bool `json:"hasTrustDialogAccepted"`
		} `json:"projects"`
	}
	if json.Unmarshal(state, &decoded, jsontext.AllowInvalidUTF8(true)) != nil {
		return false
	}
	return decoded.Projects[filepath.ToSlash(project)].IsTrusted
}

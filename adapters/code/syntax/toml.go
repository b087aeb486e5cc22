package syntax

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// checkTOML also rejects a duplicate key, as the TOML specification requires.
func checkTOML(content []byte) error {
	err := toml.Unmarshal(content, new(struct{}))
	if err == nil {
		return nil
	}
	var line, column int
	if decodeError, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column = decodeError.Position()
	}
	return newErrorAtPosition(content, line, column, strings.TrimPrefix(err.Error(), "toml: "))
}

package codetools

import (
	"encoding/json"
	"testing"

	"github.com/parecode/parecode/domain/common/tool"
)

// portableSchema decodes only a schema whose type is one string and whose enum
// contains only strings.
type portableSchema struct {
	Type       string
	Enum       []string
	Items      *portableSchema
	Properties map[string]portableSchema
}

func checkSchemaTypes(t *testing.T, path string, schema portableSchema) {
	t.Helper()
	if schema.Type == "" || (schema.Type == "array") != (schema.Items != nil) || (schema.Enum != nil && schema.Type != "string") {
		t.Errorf("%s: invalid schema %+v", path, schema)
	}
	if schema.Items != nil {
		checkSchemaTypes(t, path+"[]", *schema.Items)
	}
	for name, property := range schema.Properties {
		checkSchemaTypes(t, path+"."+name, property)
	}
}

func TestSchemasHaveOneTypePerPropertyAndStringEnums(t *testing.T) {
	for _, spec := range []tool.Spec{searchSpec, expandSpec, editSpec} {
		var schema portableSchema
		if err := json.Unmarshal(spec.Schema, &schema); err != nil {
			t.Errorf("%s: %v", spec.Name, err)
		}
		checkSchemaTypes(t, spec.Name, schema)
	}
}

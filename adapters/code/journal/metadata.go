package journal

import (
	"io/fs"

	"github.com/parecode/parecode/ports/common/commonport"
)

// storedMetadata is the JSON form of commonport.FileMetadata.
type storedMetadata struct {
	Mode       fs.FileMode       `json:"mode"`
	Owner      storedOwner       `json:"owner"`
	Attributes []storedAttribute `json:"attrs,omitempty"`
}

type storedOwner struct {
	UserID  int `json:"user"`
	GroupID int `json:"group"`
}

type storedAttribute struct {
	Name  encodedPath `json:"name"`
	Value []byte      `json:"value"`
}

func newStoredMetadata(metadata commonport.FileMetadata) *storedMetadata {
	stored := &storedMetadata{Mode: metadata.Mode, Owner: storedOwner(metadata.Owner)}
	for _, attribute := range metadata.Attributes {
		stored.Attributes = append(stored.Attributes, storedAttribute{encodedPath(attribute.Name), attribute.Value})
	}
	return stored
}

// toFileMetadata returns nil if m is nil.
func (m *storedMetadata) toFileMetadata() *commonport.FileMetadata {
	if m == nil {
		return nil
	}
	metadata := &commonport.FileMetadata{Mode: m.Mode, Owner: commonport.FileOwner(m.Owner)}
	for _, attribute := range m.Attributes {
		metadata.Attributes = append(metadata.Attributes, commonport.ExtendedAttribute{Name: string(attribute.Name), Value: attribute.Value})
	}
	return metadata
}

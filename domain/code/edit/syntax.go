package edit

import (
	"cmp"
	"fmt"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// SyntaxError is the first parse error in a file.
type SyntaxError struct {
	// Line and Column are 1-based. Column counts bytes.
	Line, Column int
	// Message is a single line, without the position.
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

// PendingFile is a file that a plan would write, as input for a syntax check.
type PendingFile struct {
	// Path is the file's path after the call, which determines its language.
	Path string
	// Before and After are decoded text. Before is nil if IsNew is set.
	Before, After []byte
	IsNew         bool

	// document is set for an existing file, and editIndex for a new one.
	document  *Document
	editIndex int
}

// ListPendingFiles returns each document whose edits all succeeded, and each
// new file that is not empty. Call it after Document.ApplyEdits.
func (p *Plan) ListPendingFiles() []PendingFile {
	var files []PendingFile
	for _, d := range p.documents {
		if len(d.failures) == 0 && d.notebook == nil {
			files = append(files, PendingFile{Path: cmp.Or(d.destination, d.path), Before: d.body, After: d.editedBody, document: d})
		}
	}
	for i, target := range p.targets {
		create, ok := p.edits[i].Operation.(Create)
		if !ok || target.Err != nil {
			continue
		}
		if body, _ := text.Decode([]byte(create.Content)); len(body) > 0 {
			files = append(files, PendingFile{Path: target.NewPath.Entry, After: body, IsNew: true, editIndex: i})
		}
	}
	return files
}

// AddSyntaxError fails the plan because file.After does not parse. file must
// come from p.ListPendingFiles.
func (p *Plan) AddSyntaxError(file PendingFile, syntaxError *SyntaxError) {
	err := fault.Invalid.Errorf("it would not parse: %s. Fix the edit, or send force: true", text.Clip(syntaxError.Error(), maxSummaryBytes/3))
	formatDetail := func() []string { return quoteErrorLine(file.After, syntaxError) }
	if file.IsNew {
		p.addFailure(file.editIndex, err, formatDetail)
		return
	}
	firstEdit := file.document.edits[0]
	file.document.failures = append(file.document.failures, failure{
		fileName:     firstEdit.fileName,
		bulkNumber:   firstEdit.getBulkNumber(),
		err:          err,
		formatDetail: formatDetail,
	})
}

// quoteErrorLine quotes the line of body at syntaxError, if body has that line.
func quoteErrorLine(body []byte, syntaxError *SyntaxError) []string {
	lines := text.NewLines(body)
	if syntaxError.Line < 1 || syntaxError.Line > lines.Count() {
		return nil
	}
	offset := lines.Span(syntaxError.Line).Start + syntaxError.Column
	return quoteLine(lines, syntaxError.Line, text.Span{Start: offset, End: offset})
}

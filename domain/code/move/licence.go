package move

import (
	"regexp"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
)

var (
	// licenceNotice matches the wording of a notice, but not documentation that only mentions a licence or copyright.
	licenceNotice = regexp.MustCompile(`(?m)^\W*(Copyright:? +([A-Z]|the |by )|COPYRIGHT\b|Licen[sc]e: )|SPDX-(License|File)|` +
		`(?i:(copyright:?|©|\(c\)) +\d{4}|copyright +(\(c\)|©)|^\W*©|@(licen[sc]e|copyright)\b|all rights reserved|` +
		`licen[sc]ed (under|to)\b|\bunder (the|an?) .{0,40}licen[sc]e|\bLICEN[SC]E file|source code (form )?is (governed|subject)|` +
		`^\W*(the )?(MIT|ISC|BSD|Apache)\b.{0,12}licen[sc]e|general public licen[sc]e|is free software|` +
		`permission is hereby granted|above copyright notice|redistribution and use in|software is provided)`)
	// toolDirective matches a comment line that configures a tool for its own file.
	toolDirective = regexp.MustCompile(`^#!|^/// *<|^//go:|^// *\+build |^#.*coding[:=]|-\*-.*-\*-|` +
		`^\W*(@(ts-|flow\b|jsx|\w+-environment)|eslint[- ]|(biome|prettier)-ignore|(vim?|pylint|mypy|pyright|ruff|flake8|type|fmt|isort|nolint):)`)
	// lineDirective matches a comment line that configures a tool for the next line only.
	lineDirective = regexp.MustCompile(`^\W*(@ts-(expect-error|ignore)|[\w-]+-next-line|(biome|prettier|deno-lint)-ignore(\s|$)|` +
		`\$Flow[A-Z]|(istanbul|c8|v8) ignore (next|if|else)|pylint: *disable-next|noinspection\b)`)
	// noticeKeyword identifies a notice in a comment that documents neither a declaration nor a package.
	noticeKeyword = regexp.MustCompile(`\bCopyright\b|SPDX-`)
	// fileScopeMarker matches the text that makes a comment with a notice apply to its whole file.
	fileScopeMarker = regexp.MustCompile(`(?m)^\s*/\*!|^\W*(@(licen[sc]e|preserve|file|fileoverview)\b|SPDX-|(?i:this (source code|file|program|software)\b))`)
	// documentationStart matches the first line of a package's or module's documentation.
	documentationStart = regexp.MustCompile(`^\W*((Package|Command) \w+ [a-z]|@(file|fileoverview|module|packageDocumentation)\b)`)
	// packageClauseStart matches from the last byte of a comment to a Go package clause on the next line.
	packageClauseStart = regexp.MustCompile(`^/?[ \t\r]*\n?[ \t]*package\s`)

	// A preamble element is a block comment, consecutive line comments, or a string statement.
	scriptPreambleElement = regexp.MustCompile(`^\s*?(?:([ \t]*/\*(?s:.*?)\*/)|((?:[ \t]*(?://|#!).*\n?)+)|["']use [\w ]+["'];?)`)
	pythonPreambleElement = regexp.MustCompile(`^\s*?(?:((?:[ \t]*#.*\n?)+)|[rRuU]?(?:"""(?s:.*?)"""|'''(?s:.*?)'''|".*"|'.*'))`)
)

// findLicenceHeader returns the licence and copyright comments that precede the code
// of file, as whole lines with LF endings, or "". end is the offset of the line after
// the last of them that has nothing else, or 0. The doc comment and the directives of the
// first declaration are not part of the header.
func findLicenceHeader(file *symbol.File) (header string, end int) {
	element := scriptPreambleElement
	if symbol.DetectLanguage(file.Name) == symbol.Python {
		element = pythonPreambleElement
	}
	content := string(file.Content)
	offset := len(content) - len(strings.TrimPrefix(content, "\ufeff"))
	var notices []string
	for {
		match := element.FindStringSubmatch(content[offset:])
		if match == nil {
			return strings.Join(notices, "\n"), end
		}
		offset += len(match[0])
		comment := strings.Join(match[1:], "")
		commentEnd := offset
		isAttached := isAboveDeclaration(file, offset-1)
		if isAttached {
			attachedNotice := extractAttachedNotice(comment)
			commentEnd -= len(comment) - len(attachedNotice)
			comment = attachedNotice
		}
		notice := filterCommentLines(comment)
		isDocumentation := isAttached || packageClauseStart.MatchString(content[offset-1:])
		if !licenceNotice.MatchString(notice) && (isDocumentation || !noticeKeyword.MatchString(notice)) {
			continue
		}
		notices = append(notices, notice)
		if rest, _, _ := strings.Cut(content[commentEnd-1:], "\n"); len(strings.TrimSpace(rest)) <= 1 {
			end = min(commentEnd+len(rest), len(content))
		}
	}
}

// isAboveDeclaration reports whether offset is in the comments directly above a declaration of file.
func isAboveDeclaration(file *symbol.File, offset int) bool {
	line := file.Lines().FindLineNumber(offset)
	for _, decl := range file.Outline() {
		if decl.DocStart <= line && line <= decl.Start {
			return true
		}
	}
	return false
}

// extractAttachedNotice returns the prefix of comment, which is directly above a declaration,
// that is a licence header. It returns "" if comment only mentions a licence.
func extractAttachedNotice(comment string) string {
	opening := strings.TrimSpace(comment)
	lines := slices.Collect(strings.Lines(comment))
	isHeader := slices.ContainsFunc(lines, startsNotice)
	if strings.HasPrefix(opening, "/**") {
		isHeader = startsNotice(strings.TrimLeft(opening, "/* \t\r\n"))
	}
	switch {
	case !isHeader && !fileScopeMarker.MatchString(comment):
		return ""
	case strings.HasPrefix(opening, "/*"):
		return comment
	}
	lineCount := 0
	isSentenceOpen := false
	for i, line := range lines {
		if lineDirective.MatchString(line) {
			break
		}
		words := strings.Trim(line, "/# \t\r\n")
		switch {
		case toolDirective.MatchString(line), noticeKeyword.MatchString(line) && startsNotice(line):
			isSentenceOpen = false
		case licenceNotice.MatchString(line), isSentenceOpen && words != "":
			isSentenceOpen = !strings.HasSuffix(words, ".")
		default:
			isSentenceOpen = false
			continue
		}
		lineCount = i + 1
	}
	return strings.Join(lines[:lineCount], "")
}

// filterCommentLines returns comment without tool directives, generated-code markers
// and package documentation. A block comment keeps its delimiters.
func filterCommentLines(comment string) string {
	comment = strings.TrimSpace(strings.ReplaceAll(comment, "\r\n", "\n"))
	isBlock := strings.HasPrefix(comment, "/*")
	lines := strings.Split(comment, "\n")
	var kept []string
	isDocumentation := false
	for _, line := range lines {
		isDocumentation = documentationStart.MatchString(line) || (isDocumentation && !startsNotice(line))
		isGeneratedMarker := workspace.HasGeneratedMarker([]byte("// " + line))
		if !isDocumentation && !isGeneratedMarker && !toolDirective.MatchString(line) {
			kept = append(kept, line)
		}
	}
	if len(kept) == len(lines) {
		return comment + "\n"
	}
	isBlank := func(line string) bool { return strings.Trim(line, "/#* \t") == "" }
	first := slices.IndexFunc(kept, func(line string) bool { return !isBlank(line) })
	if first < 0 {
		return ""
	}
	for isBlank(kept[len(kept)-1]) {
		kept = kept[:len(kept)-1]
	}
	filtered := strings.Join(kept[first:], "\n")
	if isBlock && !strings.HasPrefix(filtered, "/*") {
		filtered = comment[:len(comment)-len(strings.TrimLeft(comment, "/*!"))] + "\n" + filtered
	}
	if isBlock && !strings.HasSuffix(filtered, "*/") {
		filtered += "\n */"
	}
	return filtered + "\n"
}

// startsNotice reports whether the first word of a comment line starts a notice.
func startsNotice(line string) bool {
	match := licenceNotice.FindStringIndex(line)
	return match != nil && strings.Trim(line[:match[0]], "/#* \t") == ""
}

// copyLicenceHeaders returns the distinct licence headers of sources for the new file
// at filePath, each followed by a blank line. It adds a note unless there is none.
func (e *editor) copyLicenceHeaders(filePath string, sources []*symbol.File) string {
	var headers []string
	for _, source := range slices.Compact(sources) {
		if header, _ := findLicenceHeader(source); header != "" {
			headers = appendUnique(headers, header+"\n")
			e.addListNote("Licence header copied to ", e.formatPath(filePath), ".")
		}
	}
	return strings.Join(headers, "")
}

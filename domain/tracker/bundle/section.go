package bundle

import (
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Section is a part of a bundle that can be requested by name.
type Section string

// The sections.
const (
	SectionException   Section = "exception"
	SectionFrames      Section = "frames"
	SectionSource      Section = "source"
	SectionEvents      Section = "events"
	SectionBreadcrumbs Section = "breadcrumbs"
	SectionConnected   Section = "connected"
	SectionTrace       Section = "trace"
	SectionLogs        Section = "logs"
	SectionMappings    Section = "mappings"
)

// ListSections returns every section in rendering order.
func ListSections() []Section {
	return []Section{SectionException, SectionFrames, SectionSource, SectionEvents, SectionBreadcrumbs, SectionConnected, SectionTrace, SectionLogs, SectionMappings}
}

var sectionAliases = map[string]Section{
	"exceptions": SectionException, "exception_chain": SectionException, "message": SectionException,
	"stack": SectionFrames, "stacktrace": SectionFrames, "stack_frames": SectionFrames,
	"sample_events": SectionEvents, "samples": SectionEvents, "request": SectionEvents, "tags": SectionEvents,
	"connected_errors": SectionConnected, "trace_tree": SectionTrace, "spans": SectionTrace, "related_logs": SectionLogs, "code_mappings": SectionMappings,
}

// ParseSections parses case-insensitive section names. Each element of names may be a
// comma-separated list, and "all" selects every section.
func ParseSections(names []string) ([]Section, error) {
	var sections []Section
	for name := range strings.SplitSeq(strings.ToLower(strings.Join(names, ",")), ",") {
		name = strings.NewReplacer(" ", "_", "-", "_").Replace(strings.TrimSpace(name))
		switch {
		case name == "":
		case name == "all":
			sections = append(sections, ListSections()...)
		case sectionAliases[name] != "":
			sections = append(sections, sectionAliases[name])
		case slices.Contains(ListSections(), Section(name)):
			sections = append(sections, Section(name))
		default:
			return nil, fault.Invalid.Errorf("%q is not a section. Include any of %s, or all.", text.Clip(name, 60), joinSections(ListSections()))
		}
	}
	return sections, nil
}

func joinSections(sections []Section) string {
	names := make([]string, len(sections))
	for i, s := range sections {
		names[i] = string(s)
	}
	return strings.Join(names, ", ")
}

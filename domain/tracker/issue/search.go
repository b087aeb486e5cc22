package issue

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
)

var sentrySortNames = map[Sort]string{SortByRecency: "date", SortByFirstSeen: "new", SortByFrequency: "freq", SortByUsers: "user"}

// FormatForSentry returns the name of s in Sentry's web API.
func (s Sort) FormatForSentry() string { return sentrySortNames[s] }

// ParseSentrySort is the inverse of FormatForSentry. An empty name is SortByRecency.
func ParseSentrySort(name string) (Sort, error) {
	for order, sentryName := range sentrySortNames {
		if sentryName == cmp.Or(name, "date") {
			return order, nil
		}
	}
	return "", fault.Invalid.Errorf("sort is %q. Use date, new, freq or user.", text.Clip(name, 60))
}

// FormatSearch returns the Status, Text, Release, Since and SinceDeploy of f in Sentry's
// search syntax. An ID is searched as a trace's.
func (f Filter) FormatSearch() string {
	quote := func(s string) string { return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s) + `"` }
	var terms []string
	if f.Status != "" {
		terms = append(terms, "is:"+string(f.Status))
	}
	if f.Release != "" {
		terms = append(terms, "release:"+quote(f.Release))
	}
	if !f.Since.IsZero() {
		terms = append(terms, "firstSeen:>="+f.Since.UTC().Format("2006-01-02T15:04:05.999999Z"))
	}
	if f.SinceDeploy {
		terms = append(terms, "firstRelease:latest")
	}
	if id, isID := event.ParseID(f.Text); isID {
		return strings.Join(append(terms, "trace:"+id), " ")
	}
	for word := range strings.FieldsSeq(f.Text) {
		terms = append(terms, quote(word))
	}
	return strings.Join(terms, " ")
}

var getSearchTermPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)(?:(\w+):)?(?:"((?:[^"\\]|\\.)*)"|(\S+))`)
})

// ParseSearch is the inverse of FormatSearch. Any other key is fault.Invalid.
func ParseSearch(search string) (Filter, error) {
	var filter Filter
	var words []string
	for _, match := range getSearchTermPattern().FindAllStringSubmatch(search, -1) {
		key := match[1]
		value := strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(match[2]) + match[3]
		var err error
		switch {
		case key == "" || key == "trace":
			words = append(words, value)
		case key == "is":
			filter.Status, err = ParseStatus(value)
		case key == "release":
			filter.Release = value
		case key == "firstRelease" && value == "latest":
			filter.SinceDeploy = true
		case key == "firstSeen" && strings.HasPrefix(value, ">=") && strings.Contains(value, "-"): // A date, not an age.
			filter.Since, err = ParseSince(value[len(">="):], time.Unix(0, 0))
		default:
			err = fault.Invalid.Errorf("The search term %q is not supported. Use words, is:, release:, trace:, firstSeen:>= or firstRelease:latest.", text.Clip(match[0], 60))
		}
		if err != nil {
			return Filter{}, err
		}
	}
	filter.Text = strings.Join(words, " ")
	return filter, nil
}

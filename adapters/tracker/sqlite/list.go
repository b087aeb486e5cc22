package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// issueColumns are what scanIssue reads. %[1]s is the table that has the totals.
const issueColumns = `i.id, slug, number, title, culprit, level, status, %[1]s.count, %[1]s.user_count, %[1]s.first_seen, %[1]s.last_seen,
	first_release, last_release, regressed_at IS NOT NULL`

var sortColumns = map[issue.Sort]string{
	issue.SortByRecency: "last_seen", issue.SortByFirstSeen: "first_seen", issue.SortByFrequency: "count", issue.SortByUsers: "user_count",
}

// ListIssues implements trackerport.IssueReader.
func (t *Tracker) ListIssues(ctx context.Context, filter issue.Filter) ([]issue.Issue, error) {
	var project issue.Project
	if filter.Project != "" {
		var err error
		if project, err = t.getProjectBySlug(ctx, filter.Project); err != nil {
			return nil, err
		}
	}
	query := newListQuery(filter, project.ID)
	issues, err := queryAll(ctx, t, scanIssue, query.buildSQL(), query.args...)
	for i := range issues {
		issues[i].Environment = filter.Environment
	}
	return issues, err
}

// listQuery builds the SQL for a filter. The alias i is the issue, and totalsAlias is
// either i or its row in issue_environments.
type listQuery struct {
	filter      issue.Filter
	totalsAlias string
	// environmentJoin is empty unless the filter has an environment.
	environmentJoin string
	// scannedTables starts with the table of totalsAlias, whose issue ID is scannedID.
	scannedTables, scannedID string
	conditions               []string
	args                     []any
}

// bindValue adds value to the arguments, and returns its placeholder.
func (q *listQuery) bindValue(value any) string {
	q.args = append(q.args, value)
	return fmt.Sprintf("?%d", len(q.args))
}

func (q *listQuery) addCondition(format string, value any) {
	q.conditions = append(q.conditions, fmt.Sprintf(format, q.bindValue(value)))
}

func newListQuery(filter issue.Filter, projectID string) *listQuery {
	q := &listQuery{filter: filter, totalsAlias: "i", scannedTables: `issues i NOT INDEXED`, scannedID: "i.id", conditions: []string{"true"}}
	if filter.Environment != "" {
		q.totalsAlias = "e"
		q.environmentJoin = ` CROSS JOIN issue_environments e ON e.issue = i.id AND e.environment = ` + q.bindValue(filter.Environment)
		q.scannedTables = `issue_environments e CROSS JOIN issues i ON i.id = e.issue`
		q.scannedID = "e.issue"
		q.addCondition(`+e.environment = %s`, filter.Environment) // The index lacks the totals.
	}
	if projectID != "" {
		q.addCondition(`i.project = %s`, projectID)
	}
	if filter.Status != "" {
		q.addCondition(`status = %s`, filter.Status)
	}
	if !filter.Since.IsZero() {
		q.addCondition(q.totalsAlias+`.first_seen >= %s`, filter.Since.UnixNano())
	}
	if filter.SinceDeploy {
		// The first condition is evaluated once, and spares most rows the second.
		const deployTime = `(SELECT first_seen FROM project_releases WHERE project = %s ORDER BY position DESC LIMIT 1)`
		q.conditions = append(q.conditions,
			q.totalsAlias+`.first_seen >= (SELECT min(`+fmt.Sprintf(deployTime, "p.id")+`) FROM projects p)`,
			q.totalsAlias+`.first_seen >= `+fmt.Sprintf(deployTime, "i.project"))
	}
	if filter.Release != "" {
		q.addCondition(`EXISTS (SELECT 1 FROM issue_releases WHERE issue = i.id AND release = %s)`, filter.Release)
	}
	if id, isID := event.ParseID(filter.Text); isID {
		q.addCondition(`i.id IN (SELECT issue FROM records WHERE trace = %[1]s AND kind = 'event'
			UNION ALL SELECT issue FROM records WHERE project IN (SELECT id FROM projects) AND uid = %[1]s)`, id)
		return q
	}
	for _, word := range filter.ListWords() {
		// GLOB is faster than instr.
		q.addCondition(`search GLOB %s`, "*"+strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "\x00", " ").Replace(word)+"*")
	}
	return q
}

func (q *listQuery) buildSQL() string {
	return fmt.Sprintf(`SELECT `+issueColumns, q.totalsAlias) + ` FROM (` + q.buildRankingSQL() + `) ranked
		CROSS JOIN issues i ON i.id = ranked.id` + q.environmentJoin + ` CROSS JOIN projects p ON p.id = i.project
		ORDER BY sort_key DESC, i.id DESC`
}

// buildRankingSQL returns the query for the id and the sort_key of the listed issues.
func (q *listQuery) buildRankingSQL() string {
	filter := q.filter
	where := strings.Join(q.conditions, " AND ")
	const order = ` ORDER BY sort_key DESC, id DESC`
	limit := q.bindValue(filter.Limit)
	if !filter.IsSearch() && filter.Sort == issue.SortByRecency {
		// Enumerating every project and status lets SQLite read only the newest entries of
		// each (project, status) range.
		return `SELECT id, last_seen AS sort_key FROM issues i INDEXED BY issues_by_recency WHERE ` + where + `
			AND project IN (SELECT id FROM projects) AND status IN ('unresolved', 'resolved', 'ignored')` + order + ` LIMIT ` + limit
	}
	// The newest issues give a lower bound on the last listed key. An older issue that cannot
	// exceed it is skipped before the costly conditions are evaluated.
	isNewest := q.scannedID + ` > (SELECT max(id) - 4000 FROM issues)`
	sortKey, upperBound := q.buildSortKeySQL()
	lowerBound := `coalesce((SELECT sort_key FROM ` + q.buildScanSQL(sortKey, isNewest+` AND `+where) + order + ` LIMIT 1 OFFSET ` + limit + ` - 1), -1)`
	where = fmt.Sprintf(`(%s > %s OR +%s) AND %s`, upperBound, lowerBound, isNewest, where)
	return `SELECT * FROM ` + q.buildScanSQL(sortKey, where) + order + ` LIMIT ` + limit
}

// buildSortKeySQL returns the expression to sort by, and a cheaper upper bound on it.
func (q *listQuery) buildSortKeySQL() (sortKey, upperBound string) {
	if q.filter.Sort == issue.SortByFrequency && !q.filter.PeriodStart.IsZero() {
		return q.buildPeriodKeySQL(), fmt.Sprintf(`%[1]s.count << 32 | %[1]s.count`, q.totalsAlias)
	}
	column := q.totalsAlias + "." + sortColumns[q.filter.Sort]
	return column, column
}

// buildScanSQL returns a subquery for the id and the sort_key of the issues that satisfy
// where. A sequential scan is faster than an index when few rows match. It starts at the
// newest issue, so that few rows displace another in the ranking.
func (q *listQuery) buildScanSQL(sortKey, where string) string {
	return `(SELECT i.id, ` + sortKey + ` AS sort_key FROM ` + q.scannedTables + ` WHERE ` + where + ` ORDER BY ` + q.scannedID + ` DESC LIMIT -1)`
}

// buildPeriodKeySQL returns an expression whose high 32 bits are the issue's count in the
// period. The low 32 bits are its total count, which breaks ties.
func (q *listQuery) buildPeriodKeySQL() string {
	start := q.filter.PeriodStart.Truncate(time.Hour)
	sumHours := `(SELECT sum(count) FROM hourly_counts WHERE issue = i.id`
	if q.filter.Environment != "" {
		sumHours += ` AND environment = e.environment`
	}
	// If the issue straddles start, the shorter side is summed.
	return fmt.Sprintf(`CASE WHEN %[1]s.last_seen < %[2]s THEN 0 WHEN %[1]s.first_seen >= %[2]s THEN %[1]s.count
		WHEN %[2]s - %[1]s.first_seen < %[1]s.last_seen - %[2]s THEN %[1]s.count - %[3]s AND hour < %[4]s)
		ELSE %[3]s AND hour >= %[4]s) END << 32 | %[1]s.count`, q.totalsAlias, q.bindValue(start.UnixNano()), sumHours, q.bindValue(toUnixHour(start)))
}

// ListEnvironments implements trackerport.HistoryReader.
func (t *Tracker) ListEnvironments(ctx context.Context, limit int) ([]string, error) {
	// The recursion seeks from each name to the next, instead of scanning the index.
	return queryAll(ctx, t, func(rows *sql.Rows) (name string, err error) {
		err = rows.Scan(&name)
		return name, err
	}, `WITH RECURSIVE names (name) AS (
			SELECT min(environment) FROM issue_environments
			UNION ALL SELECT (SELECT min(environment) FROM issue_environments WHERE environment > name) FROM names WHERE name IS NOT NULL
		) SELECT name FROM names WHERE name IS NOT NULL LIMIT ?`, limit)
}

package sqlite

import (
	"context"
	"database/sql"
	"time"

	"github.com/parecode/parecode/domain/tracker/secret"
)

// SaveToken implements trackerport.TokenStore.
func (t *Tracker) SaveToken(ctx context.Context, token secret.APIToken) error {
	added, err := t.execUpdate(ctx, `INSERT INTO api_tokens (name, hash, created) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`,
		token.Name, token.Hash, token.Created.UnixNano())
	if err == nil && !added {
		return secret.NewTokenExistsError(token.Name)
	}
	return err
}

// ListTokens implements trackerport.TokenStore.
func (t *Tracker) ListTokens(ctx context.Context) ([]secret.APIToken, error) {
	return queryAll(ctx, t, func(rows *sql.Rows) (token secret.APIToken, err error) {
		var created int64
		err = rows.Scan(&token.Name, &token.Hash, &created)
		token.Created = time.Unix(0, created).UTC()
		return token, err
	}, `SELECT name, hash, created FROM api_tokens ORDER BY name`)
}

// DeleteToken implements trackerport.TokenStore.
func (t *Tracker) DeleteToken(ctx context.Context, name string) error {
	deleted, err := t.execUpdate(ctx, `DELETE FROM api_tokens WHERE name = ?`, name)
	if err == nil && !deleted {
		return secret.NewTokenNotFoundError(name)
	}
	return err
}

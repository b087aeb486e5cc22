// Package lsp resolves identifiers with the language servers that are installed.
//
// It asks for the definition of each occurrence, because a server's list of
// references is incomplete while it loads a project. A server that is absent, slow
// or crashing leaves occurrences unresolved.
package lsp

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
)

const (
	defaultAnswerTimeout = 20 * time.Second
	defaultIdleTimeout   = 5 * time.Minute
	// retryDelay keeps the queries of one call from each waiting for a failing server.
	retryDelay = time.Minute
)

// Resolver implements codeport.SymbolResolver.
type Resolver struct {
	// Servers are tried in order.
	Servers []Server
	// AnswerTimeout is the longest wait for any answer, and IdleTimeout is how long
	// an unused server runs. Zero selects the default.
	AnswerTimeout, IdleTimeout time.Duration

	sessions sync.Map // sessionKey → *session
}

type sessionKey struct {
	root     string
	language symbol.Language
}

// ResolveOccurrences implements codeport.SymbolResolver.
func (r *Resolver) ResolveOccurrences(ctx context.Context, sources codeport.Sources, occurrences []symbol.Occurrence) ([]symbol.Binding, error) {
	bindings := make([]symbol.Binding, len(occurrences))
	indexesByLanguage := map[symbol.Language][]int{}
	wordsByLanguage := map[symbol.Language][]symbol.Reference{}
	for i, occurrence := range occurrences {
		if word, ok := findServedWord(sources, occurrence.Location); ok {
			language := symbol.DetectLanguage(occurrence.Path)
			indexesByLanguage[language] = append(indexesByLanguage[language], i)
			wordsByLanguage[language] = append(wordsByLanguage[language], word)
		}
	}
	for language, words := range wordsByLanguage {
		getBinding := func(i int) *symbol.Binding { return &bindings[indexesByLanguage[language][i]] }
		for i, targets := range r.queryServer(ctx, sources, definitionMethod, words) {
			*getBinding(i) = bindTargets(sources, words[i], targets)
		}
		discardRecoveredBindings(words, getBinding)
		if language == symbol.JavaScript {
			r.addUnionMembers(ctx, sources, words, getBinding)
		}
	}
	return bindings, ctx.Err()
}

// addUnionMembers binds a call on a union type to the method of each of its types.
// TypeScript gives only one of the methods that have the same signature.
func (r *Resolver) addUnionMembers(ctx context.Context, sources codeport.Sources, words []symbol.Reference, getBinding func(index int) *symbol.Binding) {
	var indexes []int
	var receivers []symbol.Reference
	for i, word := range words {
		if word.IsCall && word.HasReceiver() && getBinding(i).Kind != symbol.Unresolved {
			// The last character of the receiver is in its last name, if it ends with one.
			word.Start = word.Receiver.End - 1
			indexes = append(indexes, i)
			receivers = append(receivers, word)
		}
	}
	if len(receivers) == 0 {
		return
	}
	for i, targets := range r.queryServer(ctx, sources, typeDefinitionMethod, receivers) {
		if len(targets) < 2 {
			continue
		}
		binding := getBinding(indexes[i])
		for _, target := range targets {
			if member, ok := findMember(sources, target, words[indexes[i]].Text()); ok && !slices.Contains(binding.Declarations, member) {
				binding.Kind = symbol.Workspace
				binding.Declarations = append(binding.Declarations, member)
			}
		}
	}
}

// FindFamily implements codeport.SymbolResolver. It links each member to its
// implementations, transitively.
func (r *Resolver) FindFamily(ctx context.Context, sources codeport.Sources, declaration symbol.Occurrence, namesakes []symbol.Occurrence) (symbol.Family, error) {
	var members []symbol.Reference
	for _, occurrence := range slices.Concat([]symbol.Occurrence{declaration}, namesakes) {
		word, ok := findServedWord(sources, occurrence.Location)
		isSameLanguage := symbol.DetectLanguage(occurrence.Path) == symbol.DetectLanguage(declaration.Path)
		if ok && isSameLanguage && symbol.NewDeclaration(word).IsMember() {
			members = append(members, word)
		}
	}
	if len(members) < 2 || members[0].Location() != declaration.Location {
		return symbol.Family{}, ctx.Err()
	}
	links := map[symbol.Location][]symbol.Location{}
	for i, targets := range r.queryServer(ctx, sources, implementationMethod, members) {
		for _, target := range targets {
			if word, ok := findTargetWord(sources, target); ok && word.Text() == declaration.Name && symbol.NewDeclaration(word).IsMember() {
				links[word.Location()] = append(links[word.Location()], members[i].Location())
				links[members[i].Location()] = append(links[members[i].Location()], word.Location())
			}
		}
	}
	family := []symbol.Location{declaration.Location}
	for i := 0; i < len(family); i++ {
		for _, linked := range links[family[i]] {
			if !slices.Contains(family, linked) {
				family = append(family, linked)
			}
		}
	}
	return symbol.Family{Members: family}, ctx.Err()
}

// FindAliases implements codeport.SymbolResolver. The protocol has no such request.
func (r *Resolver) FindAliases(context.Context, codeport.Sources, []symbol.Occurrence) ([]symbol.Alias, error) {
	return nil, nil
}

// Close ends the servers that are running.
func (r *Resolver) Close() {
	for _, value := range r.sessions.Range {
		value.(*session).closeSession()
	}
}

func (s *session) closeSession() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stopServer()
}

// queryServer returns the answer for each of words, which are in one language, or
// nil if there is no server.
func (r *Resolver) queryServer(ctx context.Context, sources codeport.Sources, method string, words []symbol.Reference) [][]Target {
	ws := sources.Workspace()
	language := symbol.DetectLanguage(words[0].File.Path)
	value, _ := r.sessions.LoadOrStore(sessionKey{ws.BaseDirectory(), language}, &session{language: language})
	s := value.(*session)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	isSupported := func(server Server) bool {
		return server.Language == language && (method != implementationMethod || server.HasImplementations)
	}
	isInstalled := func(server Server) bool {
		return isSupported(server) && (s.connection != nil || len(server.findPrograms(ws)) > 0)
	}
	if time.Now().Before(s.retryTime) || !slices.ContainsFunc(r.Servers, isInstalled) {
		return nil
	}

	answerTimeout := cmp.Or(r.AnswerTimeout, defaultAnswerTimeout)
	queryContext, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(answerTimeout, cancel)
	defer watchdog.Stop()
	// Closing also ends a write to a server that has stopped reading.
	stopClosing := func() bool { return true }
	watchConnection := func() {
		stopClosing()
		if s.connection != nil {
			stopClosing = context.AfterFunc(queryContext, s.connection.Close)
		}
	}
	watchConnection()
	s.synchronizeFiles(queryContext, sources, func() {
		s.connection = r.startServer(queryContext, ws, language)
		watchConnection()
	})
	var targets [][]Target
	if s.connection != nil {
		targets = s.requestTargets(queryContext, method, words, func() { watchdog.Reset(answerTimeout) })
	}
	if !stopClosing() || s.connection == nil || s.connection.IsClosed() {
		s.stopServer()
		if ctx.Err() == nil {
			s.retryTime = time.Now().Add(retryDelay)
		}
	}
	if s.idleTimer != nil {
		s.idleTimer.Stop()
	}
	s.idleTimer = time.AfterFunc(cmp.Or(r.IdleTimeout, defaultIdleTimeout), s.closeSession)
	return targets
}

// startServer returns nil if no server for language starts.
func (r *Resolver) startServer(ctx context.Context, ws codeport.Workspace, language symbol.Language) *Connection {
	for _, server := range r.Servers {
		if server.Language != language {
			continue
		}
		for _, program := range server.findPrograms(ws) {
			if connection := server.startProgram(ctx, ws, program); connection != nil {
				return connection
			}
		}
	}
	return nil
}

// ProbeServer implements codeport.LanguageServerProber.
func (r *Resolver) ProbeServer(ctx context.Context, ws codeport.Workspace, language symbol.Language) string {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.AnswerTimeout, defaultAnswerTimeout))
	defer cancel()
	connection := r.startServer(ctx, ws, language)
	if connection == nil {
		return ""
	}
	connection.Close()
	return connection.command.Path
}

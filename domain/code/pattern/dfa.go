package pattern

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"
)

// program is a compiled regex. It is matched in two passes, so that finding all
// matches takes linear time. A lazy DFA reads the text backward, and marks at
// each offset the instructions from which a match is reachable. A forward pass
// then follows the marked path of highest priority, and never reads past a match.
type program struct {
	*syntax.Prog
	// groupNames has an element per capture group, starting with the whole match.
	groupNames []string
	words      wordSyntax
	// predecessors lists, for each instruction, those that continue at it.
	predecessors [][]uint32
	matchIndex   uint32
	// cursors holds idle values of *regexCursor, whose caches are worth reusing.
	cursors sync.Pool
}

// compileProgram fails if tree exceeds the size limits of package syntax.
func compileProgram(tree *syntax.Regexp, properties patternProperties, words wordSyntax) (*program, error) {
	translated, err := syntax.Parse(translateTree(tree, properties, goDialect{}), syntax.Perl)
	if err != nil {
		return nil, err
	}
	p := &program{groupNames: translated.CapNames(), words: words}
	p.Prog, err = syntax.Compile(translated.Simplify())
	if err != nil {
		return nil, err
	}
	p.predecessors = make([][]uint32, len(p.Inst))
	for i, inst := range p.Inst {
		switch inst.Op {
		case syntax.InstFail:
		case syntax.InstMatch:
			p.matchIndex = uint32(i)
		case syntax.InstAlt, syntax.InstAltMatch:
			p.predecessors[inst.Arg] = append(p.predecessors[inst.Arg], uint32(i))
			fallthrough
		default:
			p.predecessors[inst.Out] = append(p.predecessors[inst.Out], uint32(i))
		}
	}
	return p, nil
}

// dfaState describes an offset by the text that follows it.
type dfaState struct {
	// precedesStart reports that a match starts just after the rune at the offset.
	precedesStart bool
	// nextRune is the rune at the offset, normalized by wordSyntax.normalizeRune.
	nextRune rune
	// live lists, sorted, the instructions that consume that rune and lead to a match.
	live []uint32
	// The transitions are indexed by the preceding rune, and computed on first use.
	startOfText      *dfaState
	otherTransitions map[rune]*dfaState
	asciiTransitions [utf8.RuneSelf]*dfaState
}

// noRune stands for the start or the end of the text.
const noRune = -1

// The memory limit of one dfa, and the estimated sizes that count toward it.
const (
	maxCacheBytes   = 16 << 20
	stateBytes      = 1200
	transitionBytes = 32
)

// dfa is a cache of a program's states. It is not safe for concurrent use.
type dfa struct {
	*program
	states     map[string]*dfaState
	endOfText  *dfaState
	cacheBytes int
	// visitedStep holds the step at which each instruction was last visited.
	visitedStep []int
	step        int
	stack, live []uint32
	key         []byte
}

func newDFA(p *program) dfa {
	return dfa{program: p, states: map[string]*dfaState{}, endOfText: &dfaState{nextRune: noRune}, visitedStep: make([]int, len(p.Inst))}
}

// markVisited reports whether this is the current step's first visit of the
// instruction at index.
func (d *dfa) markVisited(index uint32) bool {
	isFirstVisit := d.visitedStep[index] != d.step
	d.visitedStep[index] = d.step
	return isFirstVisit
}

func (s *dfaState) getTransition(char rune) *dfaState {
	switch {
	case char == noRune:
		return s.startOfText
	case char < utf8.RuneSelf:
		return s.asciiTransitions[char]
	default:
		return s.otherTransitions[char]
	}
}

// addTransition computes and caches the state that precedes state by char.
func (d *dfa) addTransition(state *dfaState, char rune) *dfaState {
	if d.cacheBytes > maxCacheBytes {
		d.clearCache()
	}
	previous := d.computePreviousState(state, char)
	switch {
	case char == noRune:
		state.startOfText = previous
	case char < utf8.RuneSelf:
		state.asciiTransitions[char] = previous
	default:
		if state.otherTransitions == nil {
			state.otherTransitions = map[rune]*dfaState{}
		}
		state.otherTransitions[char] = previous
		d.cacheBytes += transitionBytes
	}
	return previous
}

// clearCache unlinks the states, so that one still in use retains no other.
func (d *dfa) clearCache() {
	for _, state := range d.states {
		*state = dfaState{precedesStart: state.precedesStart, nextRune: state.nextRune, live: state.live}
	}
	clear(d.states)
	d.endOfText = &dfaState{nextRune: noRune}
	d.cacheBytes = 0
}

func (d *dfa) computePreviousState(state *dfaState, char rune) *dfaState {
	normalized := d.words.normalizeRune(char)
	satisfied := syntax.EmptyOpContext(normalized, state.nextRune)
	precedesStart := false
	d.step++
	d.live = d.live[:0]
	d.stack = append(append(d.stack[:0], d.matchIndex), state.live...)
	for len(d.stack) > 0 {
		index := d.stack[len(d.stack)-1]
		d.stack = d.stack[:len(d.stack)-1]
		if !d.markVisited(index) {
			continue
		}
		precedesStart = precedesStart || index == uint32(d.Start)
		for _, predecessor := range d.predecessors[index] {
			switch inst := &d.Inst[predecessor]; inst.Op {
			case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
				if char != noRune && inst.MatchRune(char) {
					d.live = append(d.live, predecessor)
				}
			default:
				if inst.Op != syntax.InstEmptyWidth || syntax.EmptyOp(inst.Arg)&^satisfied == 0 {
					d.stack = append(d.stack, predecessor)
				}
			}
		}
	}
	slices.Sort(d.live)
	return d.internState(precedesStart, normalized)
}

// internState returns the cached state with these fields and d.live, adding it
// if necessary.
func (d *dfa) internState(precedesStart bool, nextRune rune) *dfaState {
	d.key = append(d.key[:0], byte(nextRune), 0)
	if precedesStart {
		d.key[1] = 1
	}
	for _, index := range d.live {
		d.key = binary.LittleEndian.AppendUint32(d.key, index)
	}
	state, isCached := d.states[string(d.key)]
	if !isCached {
		state = &dfaState{precedesStart: precedesStart, nextRune: nextRune, live: slices.Clone(d.live)}
		d.states[string(d.key)] = state
		d.cacheBytes += stateBytes + 2*len(d.key)
	}
	return state
}

package move

import (
	"strings"
	"testing"
)

func TestPlanPreventsSubmoduleShadowing(t *testing.T) {
	const (
		source   = "B = 1\ndef f():\n    return B\n"
		function = "def g():\n    return 2\n"
		conflict = "would rebind g in p/__init__.py to a submodule"
		omission = "would rebind g to a submodule"
		reexport = "still exports f."
	)
	for _, c := range []struct {
		name, destination, expectedMessage string
		files                              fileSet
	}{
		{"new module", "p/g.py", conflict, fileSet{initFile: source + function}},
		{"existing module", "p/g.py", conflict, fileSet{initFile: source + function, "p/g.py": ""}},
		{"subpackage", "p/g/b.py", conflict, fileSet{initFile: source + function, "p/g/__init__.py": ""}},
		{"imported name", "p/g.py", conflict, fileSet{initFile: "from .a import g\n" + source, "p/a.py": function}},
		{"wildcard import", "p/g.py", conflict, fileSet{initFile: "from .a import *\n" + source, "p/a.py": function}},
		{"transitive import", "p/b.py", omission, fileSet{initFile: source + function, "p/b.py": "from .g import x\n", "p/g.py": "x = 1\n"}},
		{"submodule that the package loads", "p/g.py", reexport, fileSet{initFile: "from .g import g\nf = 1\n", "p/g.py": function}},
		{"submodule named after the declaration", "p/f.py", reexport, fileSet{initFile: source + function}},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, plan := planDeclarationMove(c.files, initFile+"#f", c.destination)
			messages := plan.Notes
			if c.expectedMessage == conflict || len(plan.Conflicts) > 0 {
				messages = plan.Conflicts
			}
			if !strings.Contains(strings.Join(messages, "\n"), c.expectedMessage) {
				t.Errorf("expected %q, got notes %q, conflicts %q", c.expectedMessage, plan.Notes, plan.Conflicts)
			}
		})
	}
}

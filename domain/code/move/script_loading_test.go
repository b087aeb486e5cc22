package move

import (
	"strings"
	"testing"
)

const (
	scriptEntry = "export const base = 1\nexport function f() { return base }\n"
	baseImport  = "import { base } from './index'\n"
)

func TestPlanOmitsReexportWithLoadTimeDependency(t *testing.T) {
	for _, c := range []struct {
		name, destination  string
		isReexportExpected bool
	}{
		{"callback", baseImport + "export const z = [1].map(x => x + base)\n", false},
		{"call of a local function", baseImport + "function h() { return base }\nexport const z = h()\n", false},
		{"call of the moved function", "import { f } from './index'\nexport const z = f()\n", false},
		{"immediately invoked arrow function", baseImport + "export const z = (() => base)()\n", false},
		{"immediately invoked function expression", baseImport + "export const z = function () { return base }()\n", false},
		{"second declarator", baseImport + "const h = () => 1, z = [1].map(() => base)\n", false},
		{"second statement on a line", baseImport + "function h() {}; [1].map(() => base)\n", false},
		{"static field", baseImport + "class A {\n  static z = [1].map(() => base)\n}\n", false},
		{"getter", baseImport + "const o = { get z() { return base } }\no.z\n", false},
		{"namespace import", "import * as index from './index'\n;[1].map(() => index.base)\n", false},
		{"callback in a transitive import", "import './callback'\n", false},
		{"function declaration", baseImport + "export async function h<A, B>(a: A): Promise<B> {\n  return [1].map(() => base)\n}\n", true},
		{"arrow function", baseImport + "export const h = (a: number): number => a + base;\n", true},
		{"method", baseImport + "export class A {\n  m() { return base }\n}\n", true},
		{"export list", baseImport + "function h() { return base }\nexport { h }\n", true},
		{"call outside the cycle", "import { make } from 'm'\nexport const z = make()\n", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := fileSet{"index.ts": scriptEntry, "b.ts": c.destination, "callback.ts": baseImport + "export const y = [1].map(() => base)\n"}
			changed, plan := planDeclarationMove(files, "index.ts#f", "b.ts")
			if strings.Contains(changed["index.ts"], "export { f }") != c.isReexportExpected || len(plan.Conflicts) > 0 {
				t.Errorf("expected re-export %t, got %q, conflicts %q", c.isReexportExpected, changed["index.ts"], plan.Conflicts)
			}
			if strings.Contains(strings.Join(plan.Notes, "\n"), "import cycle that fails on load") == c.isReexportExpected {
				t.Errorf("unexpected notes %q", plan.Notes)
			}
		})
	}
}

func TestPlanRejectsRequiredReexportWithLoadTimeDependency(t *testing.T) {
	files := fileSet{
		"index.ts": scriptEntry,
		"b.ts":     baseImport + "export const z = [1].map(x => x + base)\n",
		"m.ts":     "export * as api from './index'\n",
	}
	if _, conflicts := moveDeclaration(files, "index.ts#f", "b.ts"); !strings.Contains(conflicts, "would fail on load") {
		t.Errorf("expected an import cycle, got conflicts %q", conflicts)
	}
}

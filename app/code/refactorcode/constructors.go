package refactorcode

import (
	"context"
	"slices"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
)

// findConstructorUsage returns the calls of the constructor of class, also through
// its subclasses.
func (r *refactoring) findConstructorUsage(ctx context.Context, class symbol.Declaration, operation edit.Refactor) (*refactor.Usage, error) {
	usage, err := refactor.NewConstructorUsage(class)
	if err != nil {
		return nil, err
	}
	classes := []symbol.Declaration{class}
	for i := 0; i < len(classes); i++ {
		classUsage, err := r.findUsage(ctx, classes[i], operation)
		if err != nil {
			return nil, err
		}
		heirs, err := usage.AddConstructions(classUsage)
		if err != nil {
			return nil, err
		}
		for _, heir := range heirs {
			if !slices.ContainsFunc(classes, func(known symbol.Declaration) bool { return known.Location() == heir.Location() }) {
				classes = append(classes, heir)
			}
		}
	}
	return usage, nil
}

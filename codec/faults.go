package codec

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

const maxFaults = 100

// faults collects errors during a recursion. Each path is built backwards while
// the recursion unwinds, so success pays nothing for it.
type faults struct {
	list []fault
	// fatal is set by a fault after which going on would be slow or pointless.
	fatal bool
}

type fault struct {
	backwards        []Step
	cause            error
	detail, forUsers string
}

func (f *faults) add(cause error, detail string) {
	if !f.stopped() {
		f.list = append(f.list, fault{cause: cause, detail: detail})
	}
}

func (f *faults) addFatal(cause error, detail string) {
	f.add(cause, detail)
	f.fatal = true
}

// addForeign adds the error of the caller's code. The faults of this package within it
// keep their paths.
func (f *faults) addForeign(err error, withhold bool, who string) {
	own := Errors(err)
	switch {
	case f.stopped():
		return
	case withhold:
		f.add(ErrWithheld, who+" failed on a secret; its error is withheld")
	case len(own) == 1 && !isOurs(err):
		// The caller has wrapped one of our faults, so the two are one.
		reworded := func(detail string) string { return strings.Replace(err.Error(), own[0].Error(), detail, 1) }
		f.addError(&Error{Path: own[0].Path, Err: err, Detail: reworded(own[0].Detail), forUsers: reworded(cmp.Or(own[0].forUsers, own[0].Detail))})
	default:
		if !isOurs(err) {
			f.add(err, err.Error())
		}
		for _, e := range own {
			f.addError(e)
		}
	}
	// A value that is over a limit is likely to be so again in every other part.
	f.fatal = errors.Is(err, ErrTooDeep) || errors.Is(err, ErrTooLarge) || errors.Is(err, ErrCycle)
}

func (f *faults) addError(e *Error) {
	if !f.stopped() {
		steps := e.Path.Steps()
		slices.Reverse(steps)
		f.list = append(f.list, fault{steps, e.Err, e.Detail, e.forUsers})
	}
}

func (f *faults) stopped() bool { return f.fatal || len(f.list) >= maxFaults }

// underKey puts a key at the front of the paths of the faults from index since on.
func (f *faults) underKey(since int, key string) {
	if len(f.list) > since {
		f.under(since, Step{Key: key})
	}
}

func (f *faults) underIndex(since, index int) {
	if len(f.list) > since {
		f.under(since, Step{Kind: StepIndex, Index: index})
	}
}

func (f *faults) under(since int, step Step) {
	for i := since; i < len(f.list); i++ {
		f.list[i].backwards = append(f.list[i].backwards, step)
	}
}

// hide handles the faults from index since on, which were met inside a secret. It keeps only
// the first, without its path, because even their number would say something about the secret.
func (f *faults) hide(since int) {
	if len(f.list) > since {
		f.list = f.list[:since+1]
		f.list[since].backwards = nil
	}
}

// sortByFirstKey sorts the faults from index since on, which all come from one map.
func (f *faults) sortByFirstKey(since int) {
	firstKey := func(one fault) string {
		if len(one.backwards) == 0 {
			return ""
		}
		return one.backwards[len(one.backwards)-1].Key
	}
	slices.SortStableFunc(f.list[since:], func(a, b fault) int { return strings.Compare(firstKey(a), firstKey(b)) })
}

func (f *faults) err() error {
	if len(f.list) == 0 {
		return nil
	}
	all := make([]error, len(f.list))
	for i, one := range f.list {
		var path Path
		for _, step := range slices.Backward(one.backwards) {
			path = path.with(step)
		}
		all[i] = &Error{Path: path, Err: one.cause, Detail: one.detail, forUsers: one.forUsers}
	}
	if len(all) == 1 {
		return all[0]
	}
	return errors.Join(all...)
}

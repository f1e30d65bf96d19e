package lint

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

// checker applies the rules to the bags of one file.
type checker struct {
	yield   func(Finding) bool
	stopped bool
	copies  *copyFinder
	census  census

	// bag and path are the place of the part that is being looked at.
	bag  Bag
	path func() codec.Path
	// shared says that other stacks read the bag, so any SDK may meet it.
	shared bool
	// reported holds the rules that were found at the current path. All the parts of
	// one secret share a path, and each rule is reported there once.
	reported map[Rule]bool
}

func (c *checker) check(bag Bag) {
	isReference := isReference(bag)
	c.bag, c.shared = bag, isReference || bag.Role == StackOutputs
	inspect.Reveal(bag.Value).Walk(bag.Path, c.part)
	if c.copies != nil {
		c.copies.note(bag)
	}
	if isReference {
		c.emitAll(elidedSecrets(bag))
	}
	c.emitAll(tooDeep(bag))
	c.emitAll(tooLarge(bag))
}

func (c *checker) part(n inspect.Node, path func() codec.Path) bool {
	c.path = path
	data := n.Data()
	if !n.InSecret() {
		if len(c.reported) > 0 {
			clear(c.reported)
		}
		if n.IsSecret() {
			c.census.count(c.bag, path, data)
		}
	}
	if n.HoldsOpenSecret() {
		nestedSecret(c, n)
	}
	for _, rule := range dataRules[data.Tag()] {
		rule(c, data)
	}
	return !c.stopped
}

// report adds a finding at the current part.
func (c *checker) report(rule Rule, severity Severity, message, fix string) {
	if c.reported[rule] {
		return
	}
	if c.reported == nil {
		c.reported = map[Rule]bool{}
	}
	c.reported[rule] = true
	c.emit(c.bag.finding(rule, severity, c.path(), message, fix))
}

// emit returns false once the caller wants no more findings.
func (c *checker) emit(finding Finding) bool {
	c.stopped = c.stopped || !c.yield(finding)
	return !c.stopped
}

func (c *checker) emitAll(findings []Finding) {
	for _, finding := range findings {
		c.emit(finding)
	}
}

func errorIf(broken bool) Severity {
	if broken {
		return Error
	}
	return Warning
}

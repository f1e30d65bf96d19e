package refs

import (
	"cmp"
	"strings"

	"github.com/pvwire/pvwire/resourceref"
)

// ownOrganization is the only organization of a self-managed backend.
const ownOrganization = "organization"

// stackName is a stack's name in three parts, of which those that are not known are empty.
type stackName struct{ organization, project, stack string }

func nameOf(urn resourceref.URN) stackName { return stackName{"", urn.Project(), urn.Stack()} }

// parseName reads stack, organization/stack or organization/project/stack, as Pulumi does.
func parseName(text string) stackName {
	switch parts := strings.SplitN(text, "/", 3); len(parts) {
	case 2:
		return stackName{organization: parts[0], stack: parts[1]}
	case 3:
		return stackName{parts[0], parts[1], parts[2]}
	}
	return stackName{stack: text}
}

// readBy completes a short name, which means a stack of the consumer's own project.
func (n stackName) readBy(consumer stackName) stackName {
	return stackName{cmp.Or(n.organization, consumer.organization), cmp.Or(n.project, consumer.project), n.stack}
}

// local leaves out the organization, which state does not record.
func (n stackName) local() stackName { return stackName{"", n.project, n.stack} }

func (n stackName) String() string {
	if n.project == "" {
		return n.stack
	}
	return cmp.Or(n.organization, ownOrganization) + "/" + n.project + "/" + n.stack
}

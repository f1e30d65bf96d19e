// Package command judges the pvwire command by Pulumi's own definitions.
package command

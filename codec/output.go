package codec

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"reflect"

	"github.com/pvwire/pvwire/internal/cell"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

// Output is a field that may be absent (the zero Output), null, unknown or a known T,
// and that may be secret and have dependencies. It is immutable, and as safe to print as a secret.Value.
//
// An Output is one unit. A secret or a dependency anywhere inside belongs to all
// of it, and so does an unknown. If T has an Output or a [Value] wherever a part is
// unknown, the T can still be read.
//
// Compare with [Output.Equal]; what [Value] says of == and DeepEqual holds here too.
type Output[T any] struct {
	_    [0]outputMarker
	head outputHead
	data secret.Value[T]
}

type outputMarker func()

// outputHead is the part of an Output that does not depend on T.
type outputHead struct {
	state outputState
	// For an output that holds data, shell is a placeholder that carries only its marks. For
	// any other it is the whole value, so that a partly unknown one encodes back unchanged.
	shell Value
}

type outputState uint8

const (
	outputAbsent outputState = iota
	outputNull
	outputUnknown
	outputKnown
	// outputPartlyKnown holds a T in which an inner Output or Value is unknown.
	outputPartlyKnown
)

func (h outputHead) holdsData() bool { return h.state >= outputKnown }

// placeholder stands for the data of an output that holds some, where only its marks matter.
func (h outputHead) placeholder() tree.Node {
	if h.state == outputPartlyKnown {
		return tree.NewUnknown()
	}
	return tree.NewBool(true)
}

// knownState is the state of an output that holds the T for n.
func knownState(n tree.Node) outputState {
	if n.Has(tree.HasUnknown) {
		return outputPartlyKnown
	}
	return outputKnown
}

// KnownOutput returns an Output that holds x, and has the marks of all its parts.
//
// It takes no options, and so cannot see the marks in one of Pulumi's own types, such as a
// property.Value. An output that holds one is secret, in case that is. For its exact marks,
// decode it instead: [ValueOf] and then [Value.Into], both with bridge.Types.
func KnownOutput[T any](x T) Output[T] {
	o := Output[T]{head: outputHead{state: outputKnown}, data: secret.New(x)}
	if unadaptedPlans.of(reflect.TypeFor[T]()).mayHoldMarks() {
		b := tree.NewBuilder(0)
		defer b.Release()
		w := newGoWriter(b, settings.Of[Option](nil))
		n := w.dynamic(x, 0) // A fault is for Encode to report.
		o.head = outputHead{knownState(n), Value(tree.Wrap(tree.Node{}, n.AllMarks().Union(tree.Marks{Secret: w.metPulumiValue})))}
	}
	return o
}

// UnknownOutput returns an Output that is not known yet.
func UnknownOutput[T any]() Output[T] { return Output[T]{head: outputHead{outputUnknown, Unknown()}} }

// NullOutput returns an explicit null, which unlike the zero Output is written.
func NullOutput[T any]() Output[T] { return Output[T]{head: outputHead{state: outputNull}} }

// Apply calls f on an output's data, even if that is secret. The result keeps the output's
// secrecy and dependencies. If the output is absent, null or unknown, so is the result, and
// f is not called. For more inputs, or an f that can fail, use sdk.Apply.
func Apply[T, U any](o Output[T], f func(T) U) Output[U] {
	return Apply2(o, KnownOutput(struct{}{}), func(x T, _ struct{}) U { return f(x) })
}

// Apply2 is [Apply] for two outputs, and the result has the marks of both. It is
// unknown if either is, or else absent if either is, or else null if either is.
func Apply2[A, B, U any](a Output[A], b Output[B], f func(A, B) U) Output[U] {
	marks := a.head.shell.node().AllMarks().Union(b.head.shell.node().AllMarks())
	var result Output[U]
	switch {
	case a.head.state == outputUnknown || b.head.state == outputUnknown:
		result = UnknownOutput[U]()
	case a.IsAbsent() || b.IsAbsent():
	case a.IsNull() || b.IsNull():
		result = NullOutput[U]()
	default:
		result = KnownOutput(f(a.data.Reveal(), b.data.Reveal()))
	}
	return result.withShell(Value(tree.Wrap(result.head.shell.node(), marks)))
}

// IsAbsent reports whether the key was not there.
func (o Output[T]) IsAbsent() bool { return o.head.state == outputAbsent }

// IsNull reports whether the value is an explicit null.
func (o Output[T]) IsNull() bool { return o.head.state == outputNull }

// IsUnknown reports whether the value, or a part of it, is not known yet.
func (o Output[T]) IsUnknown() bool {
	return o.head.state == outputUnknown || o.head.state == outputPartlyKnown
}

// IsSecret reports whether the value is secret.
func (o Output[T]) IsSecret() bool { return o.head.shell.ContainsSecret() }

// Dependencies returns the resources that the value depends on, sorted.
func (o Output[T]) Dependencies() []resourceref.URN { return o.head.shell.AllDependencies() }

// Get returns the T of an output that is known and not secret.
func (o Output[T]) Get() (x T, ok bool) {
	if o.IsSecret() {
		return x, false
	}
	return o.Reveal()
}

// Reveal returns the T of a known output, secret or not.
func (o Output[T]) Reveal() (x T, ok bool) { return o.data.Reveal(), o.head.holdsData() }

// WithSecret returns the output as a secret. An absent output stays absent.
func (o Output[T]) WithSecret() Output[T] { return o.withShell(o.head.shell.WithSecret()) }

// WithDependencies returns the output with more dependencies. An absent output
// stays absent.
func (o Output[T]) WithDependencies(urns ...resourceref.URN) Output[T] {
	return o.withShell(o.head.shell.WithDependencies(urns...))
}

func (o Output[T]) withShell(shell Value) Output[T] {
	if !o.IsAbsent() {
		o.head.shell = shell
	}
	return o
}

// Equal reports whether both have the same state, marks and data.
func (o Output[T]) Equal(other Output[T]) bool {
	return o.head.state == other.head.state && o.head.shell.Equal(other.head.shell) && o.data.Equal(other.data)
}

// shown is what printers get in place of the output.
func (o Output[T]) shown() any {
	switch {
	case o.IsSecret():
		return secret.Mask
	case o.head.state == outputUnknown:
		return unknownMask
	case o.head.holdsData():
		return o.data.Reveal()
	}
	return nil
}

// String prints a known T as fmt does, or else [secret.Mask], [unknown], null or [absent].
func (o Output[T]) String() string {
	if o.IsAbsent() {
		return "[absent]"
	}
	if shown := o.shown(); shown != nil {
		return fmt.Sprint(shown)
	}
	return "null"
}

// Format writes [Output.String] for every verb.
func (o Output[T]) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, o.String()) }

// LogValue gives slog [Output.String].
func (o Output[T]) LogValue() slog.Value { return slog.StringValue(o.String()) }

// MarshalJSON writes a known T, null, or the string [secret.Mask] or "[unknown]".
func (o Output[T]) MarshalJSON() ([]byte, error) { return json.Marshal(o.shown()) }

// outputParts is how reflection reaches into an *Output of any T.
type outputParts interface {
	header() *outputHead
	contents() cell.Cell
}

func (o *Output[T]) header() *outputHead { return &o.head }

func (o *Output[T]) contents() cell.Cell {
	data, _ := cell.Of(&o.data)
	return data
}

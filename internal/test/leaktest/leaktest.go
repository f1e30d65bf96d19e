// Package leaktest prints a value in every way that has ever leaked a secret.
package leaktest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"text/template"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type holder[T any] struct {
	Exported   T
	unexported T
	pointer    *T
	list       []T
	table      map[string]T
	boxed      any
}

func hold[T any](v T) holder[T] {
	return holder[T]{v, v, &v, []T{v}, map[string]T{"k": v}, v}
}

type failureLog struct{ strings.Builder }

func (l *failureLog) Errorf(format string, args ...any) { fmt.Fprintf(l, format, args...) }

// Print returns all that fmt, slog, encoding/json and text/template print of a,
// and all that testify and go-cmp print when they find it unequal to b.
func Print[T any](t *testing.T, a, b T) string {
	t.Helper()
	var out bytes.Buffer
	held := hold(a)
	for _, subject := range []any{a, &a, held, &held, reflect.ValueOf(held).Field(1)} {
		for _, verb := range "vTtbcdoOqxXUeEfFgGspwz" {
			for _, flag := range []string{"", "+", "#", " ", "08.3"} {
				fmt.Fprintf(&out, "%"+flag+string(verb)+"\n", subject)
			}
		}
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "v", subject)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "v", subject)
		require.NoError(t, json.NewEncoder(&out).Encode(subject))
	}
	page := template.Must(template.New("").Parse(`{{.}} {{.Exported}} {{printf "%#v" .}} {{html .Exported}}`))
	require.NoError(t, page.Execute(&out, held))

	var failure failureLog
	require.False(t, assert.Equal(&failure, a, b))
	require.False(t, assert.Equal(&failure, held, hold(b)))
	require.False(t, assert.ElementsMatch(&failure, held.list, []T{b}))
	out.WriteString(failure.String())

	everything := cmp.Exporter(func(reflect.Type) bool { return true })
	for _, diff := range []string{cmp.Diff(a, b), cmp.Diff(held, hold(b), everything), cmp.Diff([]T{a}, []T{})} {
		require.NotEmpty(t, diff)
		out.WriteString(diff)
	}
	return out.String()
}

// Leaked reports whether text holds the canary, plainly or as hex or decimal bytes.
func Leaked(text, canary string) bool {
	decimal := strings.Trim(fmt.Sprintf("%d", []byte(canary)), "[]")
	return strings.Contains(text, canary) || strings.Contains(text, decimal) ||
		strings.Contains(strings.ToLower(text), fmt.Sprintf("%x", canary))
}

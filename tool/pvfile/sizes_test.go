package pvfile_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// measureState takes the members of each resource. The resources are named 0, 1 and so on.
func measureState(t *testing.T, indent string, resources ...string) pvfile.Sizes {
	t.Helper()
	for i, members := range resources {
		resources[i] = fmt.Sprintf(`{"urn":"urn:pulumi:s::p::a:b:C::%d",%s}`, i, members)
	}
	text := []byte(wiretest.JSON(`{"version":3,"deployment":{"resources":[` + strings.Join(resources, ",") + `]}}`))
	if indent != "" {
		var indented bytes.Buffer
		require.NoError(t, json.Indent(&indented, text, "", indent))
		text = indented.Bytes()
	}
	file, err := pvfile.NewGroup().OpenBytes("state", text)
	require.NoError(t, err)
	sizes, err := file.Sizes()
	require.NoError(t, err)
	assert.EqualValues(t, len(text), sizes.Total)
	return sizes
}

func placesOf(sizes ...pvfile.Size) (places []string) {
	for _, size := range sizes {
		places = append(places, size.Resource.Name()+" "+size.Path.String())
	}
	return places
}

func textOf(letter string, length int) string { return `"` + strings.Repeat(letter, length-2) + `"` }

func TestTheLargestValuesLieSideBySide(t *testing.T) {
	many := "[" + strings.Repeat(textOf("m", 99)+",", 29) + textOf("m", 99) + "]"
	sizes := measureState(t, "", `"inputs":{"many":`+many+`,"deep":{"small":1,"down":[`+textOf("d", 5000)+`]}}`, `"outputs":{"a":`+textOf("a", 4000)+`}`)
	assert.Equal(t, []string{"0 inputs.deep.down[0]", "1 outputs.a", "0 inputs.many"}, placesOf(sizes.Largest[:3]...))
	assert.Equal(t, []int64{5000, 4000, 3001}, []int64{sizes.Largest[0].Bytes, sizes.Largest[1].Bytes, sizes.Largest[2].Bytes})
	assert.Equal(t, sizes.Resources[0]+sizes.Resources[1], sizes.ByType["a:b:C"])
	assert.Empty(t, sizes.Repeated)
}

func TestARepeatIsFoundAtAnyDepthAndInAnyKeyOrder(t *testing.T) {
	var members []string
	for _, letter := range []string{"a", "b", "c", "d", "e"} {
		members = append(members, `"`+letter+`":`+textOf(letter, 1100))
	}
	forward, backward := "{"+strings.Join(members, ",")+"}", "{"+strings.Join(append(members[1:], members[0]), ",")+"}"
	small := textOf("s", 1000)
	sizes := measureState(t, "    ", `"inputs":{"x":`+forward+`,"s":`+small+`},"outputs":{"y":[{"z":`+backward+`}],"s":`+small+`}`, `"inputs":{`+members[2]+`}`)
	require.Len(t, sizes.Repeated, 2)
	assert.Equal(t, []string{"0 inputs.x", "0 outputs.y[0].z"}, placesOf(sizes.Repeated[0].Places...))
	assert.Equal(t, []string{"0 inputs.x.c", "0 outputs.y[0].z.c", "1 inputs.c"}, placesOf(sizes.Repeated[1].Places...))
	assert.EqualValues(t, 3300, sizes.Repeated[1].Bytes)
}

func TestNoSizeHasAPathIntoASecret(t *testing.T) {
	hidden := `{"CANARY":` + textOf("h", 2000) + `}`
	sizes := measureState(t, "",
		fmt.Sprintf(`"inputs":{"a":{@secret,"plaintext":%q}},"outputs":{"a":%s}`, hidden, hidden),
		`"inputs":{"b":{@secret,"plaintext":"\"CANARY-long\""},"c":{"CANARY-long":`+textOf("c", 3000)+`}}`,
		`"outputs":{"name":"n","outputs":{"d":`+hidden+`},"secretOutputNames":["d"]}`)
	assert.NotContains(t, fmt.Sprint(sizes), "CANARY")
	assert.Subset(t, placesOf(sizes.Largest...), []string{"0 inputs.a", "0 outputs.a", "2 outputs.outputs.d"})
}

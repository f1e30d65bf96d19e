package pvgrpc

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/types/known/structpb"
)

func TestThePoolKeepsNoSecret(t *testing.T) {
	w := newWriter()
	w.structField(1, &structpb.Struct{Fields: map[string]*structpb.Value{"password": structpb.NewStringValue("CANARY")}})
	buffer := w.buffer
	assert.Contains(t, string(buffer), "CANARY")
	w.release()
	assert.Equal(t, make([]byte, len(buffer)), buffer)
}

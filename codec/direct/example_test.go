package direct_test

import (
	"fmt"
	"log"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/direct"
	"github.com/pvwire/pvwire/secret"
)

// setting is another library's model: text, or a section of further settings. Either may be hidden.
type setting struct {
	text    string
	section map[string]setting
	hidden  bool
}

// adaptSetting defines what a setting becomes, one level at a time.
func adaptSetting(s setting) (any, error) {
	switch {
	case s.hidden:
		s.hidden = false
		return secret.New(s), nil
	case s.section != nil:
		return s.section, nil
	}
	return s.text, nil
}

// writeSetting gives the same result for a whole tree.
func writeSetting(b *direct.Builder, s setting) {
	switch {
	case s.hidden:
		s.hidden = false
		b.Marked(true, nil, func() { writeSetting(b, s) })
	case s.section != nil:
		b.Map(func() {
			for key, part := range s.section {
				b.Key(key)
				writeSetting(b, part)
			}
		})
	default:
		b.Text(s.text)
	}
}

var settings = direct.Option([]codec.Option{codec.Adapt(adaptSetting, nil)}, direct.For(writeSetting, nil))

func Example() {
	login := setting{section: map[string]setting{"user": {text: "ann"}, "password": {text: "hunter2", hidden: true}}}
	v, err := codec.ValueOf(login, settings)
	if err != nil {
		log.Fatal(err)
	}
	for key, part := range v.Entries() {
		fmt.Println(key, part)
	}
	// Output:
	// password [secret]
	// user "ann"
}

package form

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// cliLog is the log that the CLI writes of every command, and what pulumi -v prints. Each line
// is a JSON record of log/slog. Console output may stand between those.
var cliLog = Form{
	Name:     "a log of the CLI",
	Traits:   HasResources | SpellsRPC | HasDecisions,
	Lacks:    SomeSides | SomeOptions,
	Spelling: pvjson.Either,
	detect: func(p *probe) bool {
		// This runs for every file, and bytes.Contains is far quicker than the pattern.
		return p.file.IsSealedLog() || bytes.Contains(p.head, []byte(`"level":`)) && slogLine.Match(p.head)
	},
	newReader: func(f *File, _ *probe) reader {
		f.IsList = true
		return cliLogReader{f}
	},
}

// slogLine matches a record as the CLI writes it, and with its keys sorted by pulumi logs decrypt.
var slogLine = regexp.MustCompile(`(?m)^\{("time": ?"[^"]*", ?)?"level": ?"(DEBUG|INFO|WARN|ERROR)[^"]*", ?"(msg|metadata)":`)

type cliLogReader struct{ file *File }

// split makes a record of each JSON line, and one of each run of other lines.
func (c cliLogReader) split(text io.Reader, emit func(*Record) error) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, pvjson.MaxPieceSize)
	lines.Split(scanWholeLines)
	at, count := pvjson.Piece{Line: 1, Column: 1}, 0
	var console pvjson.Piece
	flush := func(piece *pvjson.Piece, owner Owner) error {
		r := &Record{Owner: owner, Path: codec.Path{}.Index(count), Piece: *piece}
		r.Piece.Text, piece.Text = bytes.TrimRight(piece.Text, " \t\r\n"), nil
		if len(r.Piece.Text) == 0 {
			return nil
		}
		count++
		return emit(r)
	}
	for ; lines.Scan(); at.Offset, at.Line = at.Offset+int64(len(lines.Bytes())), at.Line+1 {
		line := lines.Bytes()
		var err error
		switch {
		case line[0] == '{' && jsontext.Value(line).IsValid():
			if at.Text, err = line, flush(&console, OfNobody); err == nil {
				err = flush(&at, OfHeader)
			}
		case line[0] == '{' && line[len(line)-1] != '\n':
			c.file.noteCutOff(errors.New("the last line breaks off"), count)
		case len(console.Text)+len(line) > pvjson.MaxPieceSize:
			err = bufio.ErrTooLong
		default:
			if console.Text == nil {
				console = at
			}
			console.Text = append(console.Text, line...)
		}
		if err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errors.New("a line is longer than the limit of 128 MiB")
	} else if lines.Err() != nil {
		return lines.Err()
	}
	if c.file.BreaksOff() {
		c.file.noteCutOff(errors.New("the log breaks off"), count)
	}
	return flush(&console, OfNobody)
}

// scanWholeLines keeps each line's end, so that the lengths add up to offsets.
func scanWholeLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if advance = bytes.IndexByte(data, '\n') + 1; advance == 0 && atEOF {
		advance = len(data)
	}
	if advance == 0 {
		return 0, nil, nil
	}
	return advance, data[:advance], nil
}

func (c cliLogReader) decode(r *Record) (err error) {
	if r.Owner == OfNobody {
		r.Value, r.IsText = codec.String(string(r.Piece.Text)), true
		return nil
	}
	if r.Value, err = c.file.decodeJSON(r); err == nil && bytes.Contains(r.Piece.Text, []byte(LoggedValueStart)) {
		r.decodeLoggedValues()
	}
	return err
}

func (cliLogReader) describe(r *Record) {
	entry := inspect.Of(r.Value)
	if entry.Tag() != inspect.Map {
		r.addWhole(Prose)
		return
	}
	decision, isDecision := r.Decision()
	if isDecision {
		r.Owner, r.URN = OfResource, decision.URN
	}
	for i, member := range entry.Children() {
		key, role := entry.Key(i), Prose
		switch {
		case key == "time", key == "level", key == "v", isDecision && member.Text() == string(r.URN):
			continue
		case key == decision.oldKey && member.Tag() == inspect.Map:
			role = OldInputs
		case key == decision.newKey && member.Tag() == inspect.Map:
			role = Inputs
		case slices.Contains(r.loggedKeys, key):
			role = Other
		}
		r.addField(role, role == Inputs, r.URN, codec.Path{}.Key(key), member.Value())
	}
}

package check_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/tool/check"
	"github.com/pvwire/pvwire/tool/leak"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// open takes the text of a file in wiretest's shorthand.
func open(t *testing.T, short string, opts ...pvfile.Option) *pvfile.File {
	t.Helper()
	file, err := pvfile.NewGroup(opts...).OpenBytes("file", []byte(wiretest.JSON(short)))
	require.NoError(t, err)
	return file
}

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(text)
}

func reportOn(t *testing.T, file *pvfile.File, opts ...check.Option) *check.Report {
	t.Helper()
	report, err := check.Files([]*pvfile.File{file}, opts...)
	require.NoError(t, err)
	require.Empty(t, report.Unread)
	return report
}

// findingsIn also shows that no finding holds a secret, and that each has a description.
func findingsIn(t *testing.T, file *pvfile.File, opts ...check.Option) []check.Finding {
	t.Helper()
	findings := slices.Collect(reportOn(t, file, opts...).Findings())
	for _, f := range findings {
		assert.NotContains(t, fmt.Sprintf("%+v", f), "CANARY")
		assert.True(t, slices.ContainsFunc(check.Rules(), func(d check.Description) bool { return d.Rule == f.Rule }), f.Rule)
	}
	return findings
}

func brief(findings []check.Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Rule, " ", f.Path))
	}
	return lines
}

func redacted(t *testing.T, file *pvfile.File) string {
	t.Helper()
	set, err := leak.Learn(file)
	require.NoError(t, err)
	var text strings.Builder
	_, err = set.Redact(&text, file)
	require.NoError(t, err)
	return text.String()
}

func stateOf(resources ...string) string {
	return `{"version":3,"deployment":{"resources":[` + strings.Join(resources, ",") + `]}}`
}

func resource(name, inputs, outputs string) string {
	typ, _, _ := strings.Cut(name, "::")
	return `{"urn":"urn:pulumi:s::p::` + name + `","type":"` + typ + `","inputs":` + inputs + `,"outputs":` + outputs + `}`
}

func shown(value string) string { return `{@secret,"plaintext":` + strconv.Quote(value) + `}` }

func call(method, rest string) string { return `{"method":"/pulumirpc.` + method + `",` + rest + "}\n" }

func TestFaultsThatWereReportedInPublic(t *testing.T) {
	for name, want := range map[string]struct {
		findings []string
		severity lint.Severity
		cure     string
	}{
		"plain-input-secret-output.json": {[]string{"plain-input inputs.password", "sealed outputs.password"}, lint.Warning, "pass it in as a secret"},
		"secret-in-id.json":              {[]string{"secret-copy id"}, lint.Warning, "an ID cannot be made secret"},
		"duplicate-urn.json":             {[]string{"duplicate-urn urn"}, lint.Warning, "pulumi state repair"},
		"java-output-as-text.json":       {[]string{"output-as-text name"}, lint.Error, "Output.format"},
		"archive-absolute-path.json":     {slices.Repeat([]string{"absolute-path inputs.code", "absolute-path outputs.code"}, 2), lint.Info, "relative"},
		"unmarked-token.json": {[]string{
			"plain-credential outputs.dbUrl", "plain-credential inputs.registry.password", "plain-credential outputs.kubeConfigs[0].token",
		}, lint.Warning, "export it as a secret"},
		"leading-zero.Pulumi.test.yaml": {[]string{
			`misread-number config["farm:allowedAccountIds"][0]`, `misread-number config["farm:allowedAccountIds"][1]`,
			`misread-number config["orchard:account"]`, `misread-number config["orchard:app"].version`,
		}, lint.Warning, "quotes"},
	} {
		file := open(t, sample(t, name))
		findings := findingsIn(t, file)
		require.Equal(t, want.findings, brief(findings), name)
		assert.Equal(t, want.severity, findings[0].Severity, name)
		assert.Contains(t, findings[0].Fix, want.cure, name)
		assert.NotContains(t, redacted(t, file), "CANARY", name)
	}
}

func TestCheckWarnsOfTheCredentialsThatRedactHides(t *testing.T) {
	const urn = `"urn":"urn:pulumi:s::p::a:b:C::r"`
	for text, want := range map[string][]string{
		"config:\n  p:dbPassword: CANARY\n  p:url: pg://u:CANARY@h\n  p:app: {apiKey: CANARY}\n  p:secretName: db\n  p:clientToken: a1\n": {
			`plain-credential config["p:app"].apiKey`, `plain-credential config["p:dbPassword"]`, `plain-credential config["p:url"]`,
		},
		`{"p:token":{"value":"CANARY","secret":false}}`:                                      {`plain-credential ["p:token"].value`},
		stateOf(resource("a:b:C::r", `{"password":"CANARY"}`, `{"password":"CANARY"}`)):      {"plain-credential inputs.password"},
		stateOf(resource("a:b:C::r", `{"secretName":"db","clientToken":"Ab3dE-9xQ"}`, `{}`)): nil,
		stateOf(`{` + urn + `,"initErrors":["no route to pg://u:CANARY@h"]}`):                {"plain-credential initErrors[0]"},
		`{` + urn + `,"inputs":{"token":"CANARY","url":"pg://u:CANARY@h"}}`:                  {"plain-credential inputs.token", "plain-credential inputs.url"},
		call("ResourceProvider/Create", `"errors":["no route to pg://u:CANARY@h"]`):          nil,
		`{"url":"pg://u:CANARY-long@h"}`:                                                     {"plain-credential url"},
		call("ResourceProvider/Check", `"request":{`+urn+`,"news":{"token":"CANARY"}}`) +
			call("ResourceMonitor/RegisterResource", `"request":{"type":"a:b:C","name":"r","object":{"token":"CANARY"}},"response":{`+urn+`,"object":{"token":"CANARY"}}`): {
			"plain-credential [1].request.object.token",
		},
	} {
		assert.Equal(t, want, brief(findingsIn(t, open(t, text))), text)
		clean := redacted(t, open(t, text))
		assert.NotContains(t, clean, "CANARY")
		assert.False(t, reportOn(t, open(t, clean)).Fails(lint.Warning), clean)
	}
}

// Package lint must agree, because a rule's id means one thing.
func TestACopyOfAWholeSecretListOrMap(t *testing.T) {
	for _, c := range []struct{ secret, plain, want string }{
		{`["CANARY-one","CANARY-two"]`, `["CANARY-one","CANARY-two"]`, "copy"},
		{`["CANARY-one"]`, `{"deep":[["CANARY-one"]]}`, "copy.deep[0]"},
		{`["481516","234248","151623"]`, `["481516","234248","151623"]`, "copy"},
		{`{"a":"CANARY-one","b":[1,true]}`, `{"a":"CANARY-one","b":[1,true]}`, "copy"},
		{`{"user":"u","password":"CANARY-one"}`, `{"user":"u","password":"CANARY-one"}`, "copy.password"},
		{`{"a":"CANARY-one","b":[1,true]}`, `{"a":"CANARY-one","b":[1,false]}`, ""},
		{`["CANARY-one","CANARY-two"]`, `["CANARY-one"]`, ""},
		{`["us-west-2"]`, `["us-west-2"]`, ""},
		{`[80,443]`, `[80,443]`, ""},
	} {
		bag := `{"secret":S(` + c.secret + `)S,"copy":` + c.plain + `}`
		findings, linted := findingsIn(t, open(t, bag)), lint.Check(wiretest.Value(t, bag))
		if c.want == "" {
			assert.Empty(t, findings, bag)
			assert.Empty(t, linted, bag)
			continue
		}
		require.Equal(t, []string{"secret-copy " + c.want}, brief(findings), bag)
		f := findings[0]
		assert.Contains(t, f.Message, "secret at secret")
		require.Len(t, linted, 1, bag)
		assert.Equal(t, fmt.Sprint(f.Rule, f.Path, f.Message, f.Fix), fmt.Sprint(linted[0].Rule, linted[0].Path, linted[0].Message, linted[0].Fix))
	}
	apart := stateOf(resource("a:b:C::r", `{"a":`+shown(`["CANARY-one","two"]`)+`}`, `{}`), resource("a:b:C::s", `{"b":["CANARY-one","two"]}`, `{}`))
	assert.Equal(t, []string{"secret-copy inputs.b"}, brief(findingsIn(t, open(t, apart))))
}

func TestAPublicKeyIsNoCopyOfItsPrivateKey(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	asPEM := func(label string) func([]byte, error) string {
		return func(der []byte, err error) string {
			require.NoError(t, err)
			return strconv.Quote(string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der})))
		}
	}
	var wire []byte
	for _, part := range [][]byte{[]byte("ssh-rsa"), big.NewInt(int64(key.E)).Bytes(), append([]byte{0}, key.N.Bytes()...)} {
		wire = append(binary.BigEndian.AppendUint32(wire, uint32(len(part))), part...)
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	private := asPEM("PRIVATE KEY")(x509.MarshalPKCS8PrivateKey(key))
	outputs := `"privateKeyPemPkcs8":` + shown(private) +
		`,"privateKeyPem":` + shown(asPEM("RSA PRIVATE KEY")(x509.MarshalPKCS1PrivateKey(key), nil)) +
		`,"publicKeyPem":` + asPEM("PUBLIC KEY")(x509.MarshalPKIXPublicKey(&key.PublicKey)) +
		`,"publicKeyOpenssh":"ssh-rsa ` + base64.StdEncoding.EncodeToString(wire) + `\n"` +
		`,"certPem":` + asPEM("CERTIFICATE")(x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key))
	assert.Empty(t, brief(findingsIn(t, open(t, stateOf(resource("tls:index:PrivateKey::k", `{}`, `{`+outputs+`}`))))))
	leaky := stateOf(resource("tls:index:PrivateKey::k", `{}`, `{`+outputs+`,"copy":`+private+`}`))
	assert.Equal(t, []string{"secret-copy outputs.copy"}, brief(findingsIn(t, open(t, leaky))))
}

func TestEachOfManyFindingsInOneRecordHasItsLine(t *testing.T) {
	const count = 2000
	var properties, settings strings.Builder
	for i := range count {
		fmt.Fprintf(&properties, "\n\"p%d\":9007199254740992,", i+2)
		fmt.Fprintf(&settings, "\n  p%d: 0123", i+2)
	}
	for _, text := range []string{stateOf(resource("a:b:C::r", `{`+properties.String()+`"last":1}`, `{}`)), "config:" + settings.String()} {
		findings := findingsIn(t, open(t, text), check.WithLines())
		require.Len(t, findings, count)
		for _, f := range findings {
			require.Equal(t, "p"+strconv.Itoa(f.Line), f.Path.Steps()[1].Key)
		}
	}
}

func TestEveryRuleIsDescribedAndDocumented(t *testing.T) {
	var declared, described []string
	for _, name := range []string{"rules.go", "../../codec/lint/lint.go"} {
		code, err := os.ReadFile(name)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`Rule = "(.*)"`).FindAllSubmatch(code, -1) {
			declared = append(declared, string(match[1]))
		}
	}
	page, err := os.ReadFile("../../docs/lint.md")
	require.NoError(t, err)
	for _, d := range check.Rules() {
		described = append(described, string(d.Rule))
		assert.Contains(t, string(page), "| `"+string(d.Rule)+"` |")
	}
	assert.ElementsMatch(t, declared, described)
}

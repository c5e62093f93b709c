// Package regaddr has the names that the bridge needs to compile. It parses no address,
// so the lab's bridge can run a provider from a local path and cannot look one up in a registry.
package regaddr

import "github.com/opentofu/svchost"

const (
	DefaultProviderRegistryHost     = svchost.Hostname("registry.invalid")
	TransitionalBuiltInProviderHost = svchost.Hostname("builtin.invalid")
	BuiltInProviderNamespace        = "builtin"
	LegacyProviderNamespace         = "-"
)

type Provider struct {
	Type      string
	Namespace string
	Hostname  svchost.Hostname
}

func NewProvider(hostname svchost.Hostname, namespace, typeName string) Provider {
	return Provider{Type: typeName, Namespace: namespace, Hostname: hostname}
}

func (p Provider) String() string {
	return string(p.Hostname) + "/" + p.Namespace + "/" + p.Type
}

func (p Provider) ForDisplay() string { return p.String() }

func (p Provider) IsZero() bool { return p == Provider{} }

func (p Provider) LessThan(other Provider) bool { return p.String() < other.String() }

func (p Provider) HasKnownNamespace() bool { return p.Namespace != "" }

type ParserError struct {
	Summary string
	Detail  string
}

func (e *ParserError) Error() string { return e.Summary + ": " + e.Detail }

func ParseProviderSource(source string) (Provider, error) {
	return Provider{}, &ParserError{Summary: "the lab runs providers from local paths only", Detail: source}
}

func ParseProviderPart(part string) (string, error) {
	return "", &ParserError{Summary: "the lab runs providers from local paths only", Detail: part}
}

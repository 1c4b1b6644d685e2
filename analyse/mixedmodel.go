package analyse

var mixedModelKind Kind

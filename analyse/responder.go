package analyse

var responderKind Kind

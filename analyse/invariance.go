package analyse

var invarianceKind Kind

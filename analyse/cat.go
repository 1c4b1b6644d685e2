package analyse

var catKind Kind

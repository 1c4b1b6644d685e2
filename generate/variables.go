package generate

var variablesKind Kind

package generate

var fileKind Kind

package analyse

var calibrationKind Kind

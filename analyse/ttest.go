package analyse

var tTestKind Kind

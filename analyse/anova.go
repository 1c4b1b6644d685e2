package analyse

var anovaKind Kind

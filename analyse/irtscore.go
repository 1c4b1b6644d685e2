package analyse

var irtScoreKind Kind
